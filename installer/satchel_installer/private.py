"""What the private service needs before it can run: its packages and its model."""

import subprocess
import sys

from satchel_hermes.errors import SetupError
from satchel_hermes.terminal.output import tell
from satchel_installer import extras


def require_server_extra() -> None:
    if not extras.is_installed("server"):
        raise SetupError(
            "The private service needs the `server` extra. Install it with:\n"
            f"  {extras.install_line('server')}\n"
            "Or use a service elsewhere: pass --api-key and --url."
        )


def fetch_model(*, multilingual: bool) -> str | None:
    """Download the embedding model, with progress on stderr, and return the cache that holds it."""
    model = "multilingual model (220 MB)" if multilingual else "embedding model"
    tell(f"Fetching the {model} from huggingface.co, unless it is already here.")
    command = [sys.executable, "-P", "-X", "utf8", "-m", "satchel_server.fetch_model"]
    if multilingual:
        command.append("many")
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,  # On Ctrl-C this process ends it, so that it prints no traceback of its own.
    )
    if done.returncode or not done.stdout.strip():
        tell("Warning: without the model, memories are found by keyword only. Install again to retry.")
        return None
    return done.stdout.strip().splitlines()[-1]
