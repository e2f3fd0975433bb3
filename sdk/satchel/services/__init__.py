"""The wire protocols, by name. Each is imported on first use."""

from importlib import import_module

from satchel.errors import InvalidRequestError
from satchel.services.base import Service

KEY_PREFIX = "satchel_"

_PROTOCOLS = {
    "satchel": ("native", "Satchel"),
    "vity": ("vity", "Vity"),
    "metronix": ("metronix", "Metronix"),
    "mem0": ("mem0", "Mem0"),
    "mem0-server": ("mem0_server", "Mem0Server"),
    "hy-memory": ("hy_memory", "HyMemory"),
}
_KEY_PREFIXES = {KEY_PREFIX: "satchel", "mx_": "vity", "mtk_": "metronix", "m0-": "mem0", "m0sk_": "mem0-server"}

NAMES = tuple(_PROTOCOLS)


def protocol(name: str) -> type[Service]:
    if name not in _PROTOCOLS:
        raise InvalidRequestError(f"There is no service called {name!r}. Choose one of: {', '.join(NAMES)}.")
    module, class_name = _PROTOCOLS[name]
    found: type[Service] = getattr(import_module(f"{__name__}.{module}"), class_name)
    return found


def detect(api_key: str | None) -> str | None:
    """The service that issues keys like this one."""
    return next((name for prefix, name in _KEY_PREFIXES.items() if (api_key or "").startswith(prefix)), None)
