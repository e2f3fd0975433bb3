"""Takes over the key, endpoint, ids and tunables of another memory plugin. Its own files are only read."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from satchel_hermes.errors import SetupError
from satchel_hermes.home import envfile
from satchel_hermes.home.files import read_json_object, read_text
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import Settings, parse_value
from satchel_hermes.setup import hermes_config
from satchel_hermes.setup.destination import Destination
from satchel_hermes.terminal.output import ask, is_interactive, tell

_VITY_TUNABLES = ("auto_recall", "auto_capture", "max_recall_tokens", "min_prompt_length", "profile_warmup")
_METRONIX_TUNABLES = {
    "prefetch": "auto_recall",
    "prefetch_top_k": "recall_top_k",
    "prefetch_types": "recall_types",
    "cite_sources": "cite_sources",
    "write_through": "mirror",
    "write_scope": "write_scope",
    "sync_turns": "auto_capture",
}
_METRONIX_KINDS = {"fact": ["fact", "episode", "emotion", "knowledge"], "preference": ["preference", "profile"]}


class NothingToAdoptError(SetupError):
    """The plugin is not set up to reach a service."""


@dataclass(frozen=True)
class Adoption:
    destination: Destination
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Plugin:
    """What a plugin would find in a home."""

    home: Home
    variables: Mapping[str, str] = field(repr=False)

    def environment(self, **names: str) -> dict[str, Any]:
        """For each key, the first that is set of its variables, which spaces separate."""
        values = {key: [self.variables.get(name, "").strip() for name in each.split()] for key, each in names.items()}
        return {key: next(filter(None, found)) for key, found in values.items() if any(found)}

    def file(self, name: str) -> dict[str, Any]:
        path = self.home.path / name
        values = (read_json_object(path) if (read_text(path) or "").strip() else None) or {}
        stripped = {key: value.strip() if isinstance(value, str) else value for key, value in values.items()}
        return {key: value for key, value in stripped.items() if value not in (None, "")}


def adopt(home: Home, earlier: Settings | None) -> Adoption:
    """What `--adopt` takes: the plugin in use, or else the one that Satchel replaced."""
    for provider in (hermes_config.selected_provider(home), earlier and earlier.install.previous_provider):
        if isinstance(provider, str) and provider in _PLUGINS:
            return read(home, provider)
    raise NothingToAdoptError(
        f"There is nothing to adopt: memory.provider in {home.hermes_config} is none of {', '.join(_PLUGINS)}."
    )


def offer(home: Home, *, may_ask: bool) -> Adoption | None:
    """The plugin in use, if the user agrees to take it over. Otherwise say what was passed over, and why."""
    provider = hermes_config.selected_provider(home)
    if provider is None or provider not in _PLUGINS:
        return None
    try:
        adoption = read(home, provider)
    except SetupError as error:
        tell(str(error))
        return None
    if may_ask and is_interactive():
        answer = ask(f"This profile uses {provider}. Take over its key, endpoint, ids and settings? [Y/n]")
        return adoption if (answer or "y").lower() in ("y", "yes") else None
    tell(f"This profile uses {provider}. To go on with its memories, run `{home.command('install --adopt')}`.")
    return None


def read(home: Home, provider: str) -> Adoption:
    return _PLUGINS[provider](_Plugin(home, {**os.environ, **envfile.read(home.env)}))


def _vity(plugin: _Plugin) -> Adoption:
    values = plugin.environment(api_key="MAXIMEM_API_KEY VITY_API_KEY", endpoint="MAXIMEM_ENDPOINT MAXIMEM_API_URL")
    values |= plugin.file("vity.json")
    _require("api_key" in values, "The Vity plugin has no MAXIMEM_API_KEY")
    tunables = {key: values.get(key) for key in (*_VITY_TUNABLES, "recall_deadline", "recall_min_score")}
    tunables["mirror"] = values.get("auto_capture")  # One switch there covers both.
    return _adoption("vity", values.get("endpoint"), {envfile.API_KEY: values["api_key"]}, tunables, _unused(values))


def _metronix(plugin: _Plugin) -> Adoption:
    def variables(*keys: str) -> dict[str, Any]:
        return plugin.environment(**{key: f"METRONIX_{key.upper()}" for key in keys})

    values = variables("base_url", "workspace_id", *_METRONIX_TUNABLES) | plugin.file("metronix.json")
    values |= variables("auth_token", "email", "password", "agent_id")
    _require("base_url" in values, "The Metronix plugin has no base_url")
    _require("auth_token" in values or {"email", "password"} <= values.keys(), "The Metronix plugin has no credentials")
    tunables = {ours: values.get(theirs) for theirs, ours in _METRONIX_TUNABLES.items()}
    kinds = str(values.get("prefetch_types", "")).lower()
    types = [name for kind, names in _METRONIX_KINDS.items() if kind in kinds for name in names]
    tunables["recall_types"] = types if types and not all(kind in kinds for kind in _METRONIX_KINDS) else None
    if str(tunables["write_scope"]).lower() == "global":
        tunables["write_scope"] = "workspace"
    agent = values.get("agent_id", "hermes")  # The plugin takes "hermes" for unset, and uses the profile's name.
    tunables |= {
        "workspace_id": values.get("workspace_id"),
        "agent_id": plugin.home.profile if agent == "hermes" else agent,
    }
    credentials = dict(zip(envfile.CREDENTIALS, map(values.get, ("auth_token", "email", "password")), strict=True))
    return _adoption("metronix", values["base_url"], credentials, tunables, _unused(values))


def _mem0(plugin: _Plugin) -> Adoption:
    values = plugin.environment(
        **{key: f"MEM0_{key.upper()}" for key in ("api_key", "host", "mode", "user_id", "agent_id")}
    )
    values |= plugin.file("mem0.json")
    if str(values.get("mode")).lower() == "oss":
        raise NothingToAdoptError(
            "Mem0 runs inside Hermes here (mode oss), so it has no endpoint to adopt and Satchel cannot read its "
            "memories. Serve them with a Mem0 server, and install with `--service mem0-server --url URL`."
        )
    _require("api_key" in values or "host" in values, "The Mem0 plugin has neither MEM0_API_KEY nor a host")
    ids = {"user_id": values.get("user_id", "hermes-user"), "agent_id": values.get("agent_id", "hermes")}
    notes = _unused(values)
    if ids["user_id"] == "hermes-user":
        notes.append(
            "Mem0 kept gateway chats under each person's gateway id, apart from the terminal's. Satchel reads the "
            f"terminal's; `{plugin.home.command('config user_id ID')}` reads another instead."
        )
    service = "mem0-server" if "host" in values else "mem0"
    return _adoption(service, values.get("host"), {envfile.API_KEY: values.get("api_key")}, ids, notes)


def _hy_memory(plugin: _Plugin) -> Adoption:
    values = plugin.environment(**{key: f"HY_MEMORY_{key.upper()}" for key in ("user_id", "agent_id", "server_url")})
    _require("user_id" in values, "The Hy-Memory plugin has no HY_MEMORY_USER_ID")
    ids = {"user_id": values["user_id"], "agent_id": values.get("agent_id", "hermes")}
    note = "Hy-Memory's plugin started its server, which Satchel does not. Keep `python -m hy_memory.server` running."
    return _adoption("hy-memory", values.get("server_url"), {}, ids, [note])


_PLUGINS: dict[str, Callable[[_Plugin], Adoption]] = {
    "maximem_vity": _vity,
    "metronix": _metronix,
    "mem0": _mem0,
    "hy-memory": _hy_memory,
}


def _require(present: bool, lack: str) -> None:
    if not present:
        raise NothingToAdoptError(f"{lack}, so there is nothing to adopt. Install with --api-key or --service instead.")


def _unused(values: Mapping[str, Any]) -> list[str]:
    names = [name for name in ("recall_timeout", "timeout_seconds", "rerank") if values.get(name)]
    return [f"Satchel has no setting like {name}, so that was not taken over." for name in names]


def _adoption(
    service: str, url: object, credentials: Mapping[str, object], tunables: Mapping[str, object], notes: list[str]
) -> Adoption:
    settings = {}
    for key, value in ((key, value) for key, value in tunables.items() if value is not None):
        try:
            settings[key] = parse_value(key, value)
        except SetupError:
            if key.endswith("_id"):  # Any other id would open other memories.
                raise SetupError(f"The plugin's {key} is not a name, so nothing was adopted. Correct it.") from None
            notes.append(f"The plugin's value for {key} is not one that Satchel takes, so the default stands.")
    secrets = {name: str(value).strip() for name, value in credentials.items() if value}
    return Adoption(Destination(service, str(url).strip() if url else None, secrets, settings), notes)
