"""What Satchel needs from Hermes beyond the provider interface. Features are detected, never assumed."""

import re
import threading
from collections.abc import Callable
from pathlib import Path

import hermes_cli
import hermes_constants
from agent import memory_provider, secret_scope

from satchel_hermes.home import builtin, envfile
from satchel_hermes.home.paths import Home
from satchel_hermes.memory import plain_thread

_LONGEST_PROJECT = 100


def current_home(named: object = None) -> Home:
    return Home(Path(str(named or hermes_constants.get_hermes_home())).resolve())


def keeps_blocks(platform: str) -> bool:
    """Whether Hermes re-sends each block. It does not before 0.19, or when an API client supplies the history."""
    version = tuple(int(part) for part in re.findall(r"\d+", getattr(hermes_cli, "__version__", ""))[:2])
    return platform != "api_server" and not (0, 1) <= version < (0, 19)


def project_of(working_directory: object) -> str:
    """The name of the working directory that Hermes gave, if any. Newer releases do."""
    path = Path(str(working_directory or ""))
    return path.name[:_LONGEST_PROJECT]


def builtin_targets_in_prompt(home: Home) -> list[str]:
    present = [target for target in builtin.TARGETS if builtin.path_of(home, target).exists()]
    if not present:
        return []
    from hermes_cli.config import load_config

    memory = load_config().get("memory") or {}
    return [target for target in present if memory.get(builtin.SWITCHES[target], True)]


def spawn(target: Callable[[], None], name: str) -> threading.Thread:
    """Make a thread. Newer releases carry the profile into it, so that its log lines reach the right file."""
    if with_context := getattr(memory_provider, "spawn_context_thread", None):
        thread: threading.Thread = with_context(target, name=name)
        return thread
    return plain_thread(target, name)


def credentials() -> dict[str, str]:
    """Satchel's secrets as Hermes holds them for the active profile, such as those from a password manager."""
    if secret_scope.current_secret_scope() is None:
        return {}  # Hermes would then read the environment, which may be another home's.
    return {name: value for name in envfile.CREDENTIALS if (value := secret_scope.get_secret(name))}


def show_recall(status_callback: Callable[[str], None] | None, count: int) -> None:
    """Tell the terminal that notes were recalled, unless Hermes does so itself from `recall_status`."""
    if status_callback and count and not hasattr(memory_provider, "RecallStatus"):
        status_callback(f"🧠 Satchel recalled {count} {'memory' if count == 1 else 'memories'}")


def recall_status(count: int) -> object:
    status = getattr(memory_provider, "RecallStatus", None)
    return status("Satchel", count) if status and count else None
