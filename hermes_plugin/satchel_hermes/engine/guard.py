"""The boundary around each hook and background task: nothing escapes to Hermes, and `status` hears of it."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from satchel import SatchelError
from satchel_hermes.home.paths import Home
from satchel_hermes.state.health import Activity
from satchel_hermes.state.transaction import State

logger = logging.getLogger(__name__)


class Guard:
    """Use it as `with guard("recall"): …`."""

    def __init__(self, home: Home, state: State, explain: Callable[[SatchelError], str]) -> None:
        self.home = home
        self._state = state
        self._explain = explain

    @contextmanager
    def __call__(self, activity: Activity) -> Iterator[None]:
        try:
            yield
        except SatchelError as error:
            message = self._explain(error)
            logger.warning("Satchel: %s", message)
            self.record(activity, message)
        except Exception as error:  # noqa: BLE001
            # The traceback is logged without the exception's own words, which may quote the user's.
            logger.error("Satchel failed unexpectedly:\n%s", "".join(traceback.format_tb(error.__traceback__)))
            where = traceback.extract_tb(error.__traceback__)[-1]
            self.record("internal", f"{type(error).__name__} in {where.name}. Hermes's log has the traceback.")

    def record(self, activity: Activity, message: str) -> None:
        """Keep a failure for `status`."""
        if self.home.is_installed():  # After an uninstall, a running chat must not bring the folder back.
            with self._state.best_effort() as tx:
                tx.health.failed(activity, message)
