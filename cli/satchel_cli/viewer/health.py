"""The profile's standing: what its service can do, a quick pulse, and the report of `satchel status`."""

from satchel import Capability, SatchelError, __version__
from satchel.models import Model
from satchel_cli.viewer.showing import Json
from satchel_cli.viewer.wording import plain
from satchel_hermes.memory import Deadline, HomeMemory
from satchel_hermes.setup import plugin_folder

_PULSE_SECONDS = 2


class HealthView:
    def __init__(self, memory: HomeMemory) -> None:
        self._memory = memory

    def profile(self, _: Model) -> Json:
        """What can be said without asking the service."""
        config = self._memory.config()
        return {
            "version": __version__,
            "service": config.service_title,
            "space": config.settings.space,
            "can": [capability for capability in Capability if config.can(capability)],
        }

    def pulse(self, _: Model) -> Json:
        """Cheap enough to ask for every few seconds. When it changes, the page asks for the report."""
        backlog = self._memory.delivery.backlog()
        return {
            "pending": backlog.pending,
            "to_review": backlog.held + backlog.refused + backlog.stranded,
            "paused": self._memory.pause.is_on(),
            "answers": self._answers(),
        }

    def report(self, _: Model) -> Json:
        report = self._memory.status.report(plugin_folder.check(self._memory.home))
        stranded = self._memory.delivery.backlog().stranded if report.pending else 0
        return report.as_json() | {
            "to_review": report.held + report.refused + stranded,
            "problems": list(map(plain, report.problems)),
            "notes": list(map(plain, report.notes)),
            "last_error": report.last_error and plain(report.last_error),
        }

    def _answers(self) -> bool | None:
        if not self._memory.config().can(Capability.BATCH):
            return None  # Other makers' services may count or charge for each request.
        try:
            client = self._memory.connection.client(Deadline(_PULSE_SECONDS), retries=0)
            client.page(spaces=[self._memory.config().settings.space], page_size=1)  # The least work that it does.
        except SatchelError:
            return False
        return True
