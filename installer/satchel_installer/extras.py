"""The optional parts of the distribution, and the line that installs one."""

import json
from importlib import metadata, util
from urllib.parse import urlsplit
from urllib.request import url2pathname

_MODULES = {
    "server": (
        "fastapi",
        "starlette",
        "uvicorn",
        "numpy",
        "onnxruntime",
        "tokenizers",
        "huggingface_hub",
        "Stemmer",
        "prometheus_client",
    ),
    "postgres": ("psycopg", "psycopg_pool", "pgvector"),
    "mcp": ("mcp",),
}


def providing(module: str) -> str | None:
    return next((extra for extra, modules in _MODULES.items() if module.partition(".")[0] in modules), None)


def is_installed(extra: str) -> bool:
    return all(util.find_spec(module) for module in _MODULES[extra])


def install_line(extra: str) -> str:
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
