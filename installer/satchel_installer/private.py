"""What the private service needs before it can run: its packages and its model."""

import json
import subprocess
import sys
from importlib import metadata, util
from urllib.parse import urlsplit
from urllib.request import url2pathname

from satchel_hermes.commands.output import tell
from satchel_hermes.errors import SetupError

_SERVER_MODULES = ("fastapi", "huggingface_hub", "numpy", "onnxruntime", "tokenizers", "uvicorn")


def require_server_extra() -> None:
    if missing := [name for name in _SERVER_MODULES if util.find_spec(name) is None]:
        raise SetupError(
            f"The private service needs the `server` extra ({missing[0]} is missing). Install it with:\n"
            f"  {extra_install_line('server')}\n"
            "Or use a service elsewhere: pass --api-key and --url."
        )


def extra_install_line(extra: str) -> str:
    """The command that adds `extra` from wherever this copy of Satchel came."""
    try:
        origin = json.loads(metadata.distribution("hermes-satchel").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        origin = {}
    if "url" not in origin:
        return f'pip install ".[{extra}]"    (in a checkout of Satchel)'
    url = urlsplit(origin["url"])
    if vcs := origin.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        return f'pip install "hermes-satchel[{extra}] @ {vcs["vcs"]}+{origin["url"]}{revision}"'
    if url.scheme == "file":
        editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
        return f'pip install {editable}"{url2pathname(url.path)}[{extra}]"'
    return f'pip install "hermes-satchel[{extra}] @ {origin["url"]}"'


def fetch_model() -> str | None:
    """Download the embedding model, with progress on stderr, and return the cache that holds it."""
    tell("Fetching the embedding model from huggingface.co, unless it is already here.")
    done = subprocess.run(
        [sys.executable, "-P", "-X", "utf8", "-m", "satchel_server.fetch_model"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    if done.returncode or not done.stdout.strip():
        tell("Warning: without the model, memories are found by keyword only. Install again to retry.")
        return None
    return done.stdout.strip().splitlines()[-1]
