"""The one client that a home's threads share, kept in step with its settings and its private service."""

import threading
import time
from collections.abc import Callable

import satchel
from satchel import Account, AuthenticationError, DeadlineError, SatchelError, UnavailableError
from satchel_hermes.errors import SetupError
from satchel_hermes.home.config import Config
from satchel_hermes.home.paths import Home
from satchel_hermes.screen.redact import redact
from satchel_hermes.screen.screening import screened
from satchel_hermes.service.private_service import PrivateService, StillStartingError, service_home
from satchel_hermes.state.transaction import State

LONGEST_RETRY_AFTER = 60  # The most seconds that are waited because a service asks for it.

_ACCOUNT_SECONDS = 30


class Deadline:
    """A time limit that several calls share."""

    def __init__(self, seconds: float) -> None:
        self._began = time.monotonic()
        self._seconds = seconds

    def spent(self) -> float:
        return time.monotonic() - self._began

    def left(self) -> float:
        return max(0.0, self._seconds - self.spent())


class Connection:
    def __init__(self, config: Callable[[], Config], state: State) -> None:
        self._config = config
        self._state = state
        self._lock = threading.Lock()
        self._client: satchel.Client | None = None
        self._client_for: tuple[Config, str | None] | None = None
        self._private: dict[Home, PrivateService] = {}
        self._answering: str | None = None

    def client(self, deadline: Deadline, *, retries: int = 1, config: Config | None = None) -> "satchel.Client":
        """A client for a call that must end by `deadline`. Starts the private service if need be."""
        config = config or self._config()
        url = self._private_service(config).wait(config, deadline.left()) if config.is_private else None
        with self._lock:
            if self._client is None or self._client_for != (config, url):
                self._client, self._client_for = config.client(url), (config, url)
            client = self._client
        if url != self._answering and url:
            self._await_first_answer(client, config, deadline)
            self._answering = url
        return client.with_options(deadline=deadline.left(), retries=retries)

    def warm_up(self) -> None:
        if (config := self._config()).is_private:
            self._private_service(config).start(config)

    def account(self, deadline: Deadline | None = None, config: Config | None = None) -> Account:
        """Check the credentials, and record the account that they open."""
        config = config or self._config()
        account = self.client(deadline or Deadline(_ACCOUNT_SECONDS), config=config).check()
        with self._state.read_only() as tx:
            is_recorded = tx.routes.leads_to(config, account)
        if not is_recorded:
            with self._state.transaction() as tx:
                tx.routes.verify(config, account)
        return account

    def explain(self, error: SatchelError) -> str:
        """The error's message without secrets. For a refused key it adds where the key came from."""
        try:
            config = self._config()
        except SetupError:
            return redact(str(error))
        if not isinstance(error, AuthenticationError):
            return screened(str(error), config)
        if config.api_key:
            where = f"It is read from {config.key_source}"
        else:
            where = f"Set SATCHEL_API_KEY in {config.home.env}"
        return screened(f"{error} {where}; `{config.home.command('install')}` replaces it.", config)

    def release(self) -> None:
        """Let go of the client. Its sockets close once no call is using it."""
        with self._lock:
            self._client = None

    def _private_service(self, config: Config) -> PrivateService:
        home = service_home(config)
        return self._private.get(home) or self._private.setdefault(home, PrivateService(home))

    def _await_first_answer(self, client: "satchel.Client", config: Config, deadline: Deadline) -> None:
        """Wait until the private service has loaded. It listens before that, and a search would seem to time out."""
        try:
            client.with_options(deadline=deadline.left(), retries=0).check()
        except DeadlineError as error:
            cure = "Try again in a moment; if it never does, `satchel install` restarts it."
            raise StillStartingError(f"The private service has not answered yet. {cure}") from error
        except UnavailableError:
            self._private_service(config).raise_if_it_failed(deadline.left())
            raise
