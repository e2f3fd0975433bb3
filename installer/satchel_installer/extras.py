"""The optional parts of the distribution, and the line that installs one."""

import json
import sys
from importlib import metadata, util
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

_MODULES = {
    "server": (
        "starlette",
        "uvicorn",
        "numpy",
        "dateparser",
        "py3langid",
        "sentencex",
        "tiktoken",
        "tokenizers",
        "huggingface_hub",
        "Stemmer",
        "prometheus_client",
    ),
    "postgres": ("psycopg", "psycopg_pool", "pgvector"),
    "mcp": ("mcp",),
}
# By the file that each leaves in an environment of its own, which the user's pip does not reach.
_TOOLS = {"pipx_metadata.json": "pipx install --force", "uv-receipt.toml": "uv tool install --force"}


def providing(module: str) -> str | None:
    return next((extra for extra, modules in _MODULES.items() if module.partition(".")[0] in modules), None)


def is_installed(extra: str) -> bool:
    return all(util.find_spec(module) for module in _MODULES[extra])


def install_line(extra: str) -> str:
    """The command that adds `extra` to this copy of Satchel, from wherever that came."""
    tool = next((command for mark, command in _TOOLS.items() if Path(sys.prefix, mark).exists()), None)
    # These make the environment again, with only the extras named.
    extras = ",".join(name for name in _MODULES if name == extra or (tool and is_installed(name)))
    install = tool or "pip install"
    try:
        origin = json.loads(metadata.distribution("hermes-satchel").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        origin = {}
    if "url" not in origin:
        return f'{install} ".[{extras}]"    (in a checkout of Satchel)'
    url = urlsplit(origin["url"])
    if vcs := origin.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        return f'{install} "hermes-satchel[{extras}] @ {vcs["vcs"]}+{origin["url"]}{revision}"'
    if url.scheme == "file":
        editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
        return f'{install} {editable}"{url2pathname(url.path)}[{extras}]"'
    return f'{install} "hermes-satchel[{extras}] @ {origin["url"]}"'
