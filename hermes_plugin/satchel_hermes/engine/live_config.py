"""A home's settings and credentials, read again whenever their files change, so that a change reaches running chats."""

from satchel_hermes.errors import OutboxError, SetupError
from satchel_hermes.home import clones, settings
from satchel_hermes.home.config import Config, lent_credentials, load_config, with_credentials
from satchel_hermes.home.files import stamp
from satchel_hermes.home.paths import Home
from satchel_hermes.state.transaction import State


class LiveConfig:
    """Call it for the configuration as it is on disk now."""

    def __init__(self, home: Home, state: State) -> None:
        self.home = home
        self._state = state
        self._loaded: tuple[object, Config] | None = None

    def __call__(self) -> Config:
        stamps = (stamp(self.home.settings), stamp(self.home.env), lent_credentials(self.home))
        if self._loaded is None or self._loaded[0] != stamps:
            self._loaded = (stamps, self._load())
        return self._loaded[1]

    def _load(self) -> Config:
        clones.refuse(self.home)
        try:
            config = load_config(self.home)
        except SetupError as error:
            # A slip in the file must not cost turns: chats go on with the last good settings, and `status` says so.
            values = self._last_good_settings()
            if values is None:
                raise
            return with_credentials(self.home, settings.parse(values, self.home.settings), str(error))
        with self._state.best_effort() as tx:
            tx.marks.set("settings", config.settings.model_dump(exclude_unset=True))
        return config

    def _last_good_settings(self) -> dict[str, object] | None:
        if not self.home.is_installed():
            return None
        try:
            with self._state.read_only() as tx:
                values: dict[str, object] | None = tx.marks.get("settings")
        except OutboxError:
            return None
        return values
