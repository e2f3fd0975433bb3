"""Works out everything that an install will change, before it changes anything."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from satchel import AuthenticationError, services
from satchel_hermes.errors import SetupError, UsageError
from satchel_hermes.home import clones, envfile
from satchel_hermes.home.config import Config, load_config
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import PRIVATE, Settings, earlier_settings, parse_value
from satchel_hermes.service.private_service import host_is_gone, host_of, service_home
from satchel_hermes.setup import activation, consent, copies, destination, hermes_config, joining, proof
from satchel_hermes.setup.changes import Change
from satchel_hermes.setup.destination import Destination
from satchel_hermes.setup.languages import expects_another_language
from satchel_hermes.terminal.output import ask_hidden, is_interactive, tell
from satchel_installer import adopt, owners, plugin, private, sign_in

_KEY_PROMPT = "API key (hidden), or Enter to keep memories on this machine: "


@dataclass(frozen=True)
class InstallRequest:
    """What the user asked for."""

    wish: Destination = field(default_factory=Destination)
    owners: Sequence[str] = ()
    share_with: Home | None = None
    dry_run: bool = False
    adopt: bool = False
    generate_token: bool = False
    space: str | None = None
    distill: str | None = None


@dataclass(frozen=True)
class Plan:
    config: Config
    changes: Sequence[Change]
    notes: Sequence[str]  # What to tell the user once it is done.


def make_plan(home: Home, request: InstallRequest) -> Plan:
    """Read the home, ask what is open and check the key. Whatever is wrong is raised here, with nothing changed."""
    earlier = earlier_settings(home)
    hermes_config.selecting(home, hermes_config.PROVIDER)  # Refuses a broken file before any question is asked.
    adopted = _adopted(home, request, earlier)
    chosen, host = (adopted, None) if adopted else _connect(home, request, earlier)
    if chosen.service == PRIVATE:
        private.require_server_extra()
    if linked := _owners(home, request, earlier):
        chosen = replace(chosen, settings={**chosen.settings, "owners": linked})
    languages = earlier.languages if earlier and "languages" in earlier.model_fields_set else None
    runs_own_service = chosen.service == PRIVATE and host is None
    if languages is None and runs_own_service and expects_another_language(home):
        languages = "many"
        chosen = replace(chosen, settings={**chosen.settings, "languages": languages})
    multilingual = languages == "many" and runs_own_service and not _names_a_model(home)
    record = _install_record(chosen, host, dry_run=request.dry_run, multilingual=multilingual)
    config = activation.configure(home, chosen, earlier, record)
    sign_in.require_support(config, for_token=request.generate_token)
    if not config.is_private:
        config = _checked(config, may_ask=request.share_with is None)
    config, notes = _with_space(config, request, earlier)
    config, about_distilling = _with_distilling(config, request)
    if request.generate_token and not request.dry_run:  # After every check, since the service keeps the key.
        config = sign_in.with_new_key(config)
    changes = [plugin.change_for(home), *activation.changes_for(config)]
    return Plan(config, changes, [*notes, *about_distilling, *_notes(config, earlier)])


def _with_distilling(config: Config, request: InstallRequest) -> tuple[Config, list[str]]:
    """`config` with distilling as the user wants it, and what they must be told. It is offered until it is set."""
    is_possible = consent.is_possible(config.settings.service)
    may_ask = is_possible and not request.dry_run and "distill" not in config.settings.model_fields_set
    wanted = request.distill
    if wanted is None and may_ask and consent.offer():
        wanted = "hermes"
    if wanted is None:
        return config, []
    config = replace(config, settings=config.settings.model_copy(update={"distill": wanted}))
    if wanted != "hermes":
        return config, []
    if not is_possible:
        raise UsageError(f"{consent.ONLY_SATCHEL} Leave out --distill.")
    return config, [consent.notice(config.home, config.settings.distill_daily_requests)]


def _with_space(config: Config, request: InstallRequest, earlier: Settings | None) -> tuple[Config, list[str]]:
    """`config` in the space that the user names or picks, and what there is to say about its space."""
    home = config.home
    others = {} if request.space or request.share_with else joining.joinable(config, earlier)
    space = request.space or (None if request.dry_run else joining.offer(others))
    if space is None:
        notes = [joining.hint(others, home.command("install --space NAME"))] if others else []
        if earlier and earlier.space != config.settings.space and not clones.source_of(home):
            notes.append(_new_space_note(config, earlier))
        return config, notes
    config = activation.joined(config, joining.checked_name(space, config.settings.service))
    notes = [] if config.is_private else [joining.outcome(config)]
    if earlier and earlier.space != config.settings.space and not copies.origin_of(home, earlier):
        notes.append(f"This home's earlier memories stay in the space {earlier.space}, which it no longer reads.")
    return config, notes


def _checked(config: Config, *, may_ask: bool) -> Config:
    """`config` with a key that works. The prompt is the one way to replace a key that keeps it out of the history."""
    while True:
        try:
            proof.check(config)
        except AuthenticationError:
            if not (may_ask and config.api_key and is_interactive()):
                raise
            tell(f"{config.settings.url or config.service_title} rejected the API key.")
            if not (key := (ask_hidden("Another key (hidden), or Enter to stop: ") or "").strip()):
                raise
            config = replace(config, variables={**config.variables, envfile.API_KEY: key})
        else:
            return config


def _adopted(home: Home, request: InstallRequest, earlier: Settings | None) -> Destination | None:
    """What another plugin is connected to, if the user wants that, amended by the options given."""
    wish = request.wish
    undecided = wish == Destination() and request.share_with is None and not home.settings.exists()
    adoption = adopt.adopt(home, earlier) if request.adopt else adopt.offer(home, may_ask=undecided)
    if adoption is None:
        return None
    for note in adoption.notes:
        tell(note)
    found = adoption.destination
    credentials, settings = wish.credentials or found.credentials, {**found.settings, **wish.settings}
    return Destination(found.service, wish.url or found.url, credentials, settings)


def _connect(home: Home, request: InstallRequest, earlier: Settings | None) -> tuple[Destination, Home | None]:
    """The destination, and the other home whose private service it reaches, if any."""
    other = request.share_with
    if other is None and request.wish == Destination() and earlier and earlier.install.service_home:
        host = host_of(home, earlier.install.service_home)
        if not host.state.is_dir():
            raise host_is_gone(host, home)
        if not host.settings.exists() or not load_config(host).is_private:
            return destination.private(host, {}), host
        other = host
    if other is None:
        return destination.choose(home, request.wish, earlier, key_prompt=_KEY_PROMPT), None
    theirs = load_config(other)
    if home in (other, service_home(theirs)):
        raise UsageError(f"That is already the service of profile {home.profile}. Give --share-with another profile.")
    beside = activation.ids_in(theirs.settings.model_dump())
    ids = {**services.protocol(theirs.settings.protocol).ids_for(home.profile, beside), **request.wish.settings}
    shared = Destination(theirs.settings.service, theirs.settings.url, destination.stored_credentials(other), ids)
    return shared, service_home(theirs) if theirs.is_private else None


def _owners(home: Home, request: InstallRequest, earlier: Settings | None) -> list[str]:
    picked = list(request.owners)
    may_ask = not picked and earlier is None and not request.dry_run and is_interactive()
    if may_ask and (candidates := owners.allow_listed(home)):
        picked = owners.offer(candidates)
    try:
        checked = parse_value("owners", picked)
    except SetupError:
        raise UsageError("--owner takes a platform and an id, such as telegram:101.") from None
    return list(dict.fromkeys([*(earlier.owners if earlier else []), *checked]))


def _names_a_model(home: Home) -> bool:
    return bool({**os.environ, **envfile.read(home.env)}.get("SATCHEL_EMBEDDING_MODEL", "").strip())


def _install_record(
    chosen: Destination, host: Home | None, *, dry_run: bool, multilingual: bool
) -> Mapping[str, str | None]:
    """Where the private service finds its Python, its home and its model. The model is fetched here."""
    if chosen.service != PRIVATE:
        return dict.fromkeys(("python", "model_cache", "service_home"))
    cache = None if dry_run else private.fetch_model(multilingual=multilingual)
    record = {"python": sys.executable, "service_home": str(host.path) if host else None}
    return record | ({"model_cache": cache} if cache else {})


def _notes(config: Config, earlier: Settings | None) -> list[str]:
    home, notes = config.home, []
    if not home.hermes_config.exists():
        notes.append(
            f"Hermes has not been set up in {home.path} yet, and will find Satchel once it is. "
            "If your Hermes has another home, set HERMES_HOME to that and install again."
        )
    if earlier and _place(home, earlier) != _place(home, config.settings):
        notes.append(
            "Earlier memories stay with the service used until now. "
            f"`{home.command('import DIR')}` brings in an export of them. "
            f"If you have none, install with that service again and run `{home.command('export DIR')}`."
        )
    if not config.settings.owners and (candidates := owners.allow_listed(home)):
        notes.append(
            f"The gateway admits {', '.join(candidates[:10])}. Each gets a memory of their own. "
            f"If one is you, run `{home.command('install --owner ID')}`."
        )
    if home.is_managed():
        notes.append("This home is managed, so set memory.provider to satchel there too, or a rebuild may undo it.")
    return notes


def _place(home: Home, settings: Settings) -> object:
    return settings.service, settings.url, host_of(home, settings.install.service_home)


def _new_space_note(config: Config, earlier: Settings) -> str:
    home, before, after = config.home, earlier.model_dump(), config.settings.model_dump()
    origin = copies.origin_of(home, earlier)
    cause = f"This home is a copy of {origin.path}" if origin else "Another profile there has a space of the same name"
    note = f"{cause}, so this one now has a new, empty space."
    if _place(home, earlier) != _place(home, config.settings):
        return note
    changed = [key for key in ("space", *activation.ids_in(after)) if before[key] != after[key]]
    commands = []
    for key in changed:
        value = shlex.quote(before[key]) if before[key] else "--unset"
        commands.append(home.command(f"config {key} {value}"))
    return f"{note} To go on with the original's memories, as after a restore: `{'` and `'.join(commands)}`."
