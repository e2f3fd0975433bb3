"""`satchel uninstall`: gives the home back as it was, and keeps the memories unless told otherwise."""

import shutil
import stat
from pathlib import Path

from satchel_hermes.errors import SetupError
from satchel_hermes.home import clones, envfile, settings
from satchel_hermes.home.files import once_closed
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import PRIVATE, Settings, earlier_settings
from satchel_hermes.service.private_service import PrivateService
from satchel_hermes.setup import destination, hermes_config, steps
from satchel_hermes.setup.changes import Change, Edit, applied, remove_if_empty
from satchel_hermes.setup.install_lock import install_lock
from satchel_hermes.terminal.output import confirm, is_interactive, say


def uninstall(home: Home, *, purge: bool) -> None:
    with install_lock(home):
        _uninstall(home, purge)


def _uninstall(home: Home, purge: bool) -> None:
    say(f"Hermes home: {home.path} (profile {home.profile})")
    earlier = earlier_settings(home)
    if purge and (guests := [other.profile for other in home.siblings() if destination.shares_service_of(other, home)]):
        raise SetupError(
            f"The memories of profile {guests[0]} are kept here too. "
            f"Run `satchel --profile {guests[0]} uninstall` first, or leave out --purge."
        )
    # A clone's settings name its source's space, which the next install must not take up.
    is_clone = clones.source_of(home) is not None
    changes = [change for change in _changes(home, earlier, keep_settings=not (purge or is_clone)) if change.edits]
    folders = [path for path in (home.plugin, *([home.state] if purge else [])) if path.is_symlink() or path.exists()]
    if not changes and not folders:
        say("Satchel is not installed here.")
        return
    if home.state in folders and is_interactive() and not confirm(_purge_question(home)):
        raise SetupError("Nothing was changed. Leave out --purge to keep the memories for the next install.")
    steps.show(home, changes)
    with applied(changes) as undo:
        if is_clone and not purge:
            say(clones.set_aside(home, undo))
        PrivateService(home).stop()
    for folder in folders:
        _delete(folder)
        steps.show(home, [Change(folder, "delete", (Edit(folder, None),))])
    remove_if_empty(home.plugin.parent)
    fate = _fate_of_memories(home, earlier, purge) if earlier and not is_clone else ""
    say(f"Satchel is uninstalled. {fate}".strip())
    say(steps.RESTART_NOTE)


def _purge_question(home: Home) -> str:
    what = "every memory" if (home.state / "memory.db").exists() else "any writes that still wait"
    return f"Delete {what} in {home.state} for good?"


def _changes(home: Home, earlier: Settings | None, *, keep_settings: bool) -> list[Change]:
    changes = []
    if hermes_config.selected_provider(home) == hermes_config.PROVIDER:
        previous = earlier.install.previous_provider if earlier else None
        edit = Edit(home.hermes_config, hermes_config.selecting(home, previous) or None)
        changes.append(Change.of(edit, f"memory.provider: {previous or 'none'}"))
    if names := [name for name in envfile.CREDENTIALS if name in envfile.read(home.env)]:
        edit = Edit(home.env, envfile.edited(home.env, dict.fromkeys(names)) or None)
        changes.append(Change.of(edit, f"remove {', '.join(names)}"))
    changes.append(Change.of(Edit(home.spare_env, None), "delete"))
    if earlier and home.settings.exists():
        removals = (Edit(home.settings, None), Edit(home.marker, None))
        if keep_settings:
            retired = Edit(home.retired_settings, settings.serialized(earlier), 0o600)
            changes.append(Change(home.settings, "move into satchel/", (retired, *removals)))
        else:
            changes.append(Change(home.settings, "delete", removals))
    return changes


def _delete(folder: Path) -> None:
    try:
        if folder.is_symlink():
            folder.unlink()
            return
        for path in folder.glob(".git/objects/*/*"):  # Read-only, which on Windows also forbids deleting.
            path.chmod(stat.S_IWRITE)
        once_closed(lambda: shutil.rmtree(folder))
    except OSError as error:
        raise SetupError(
            f"Satchel is switched off, but {error.filename} cannot be deleted: {error.strerror}. "
            "Close Hermes, then uninstall again."
        ) from error


def _fate_of_memories(home: Home, earlier: Settings, purge: bool) -> str:
    if earlier.service != PRIVATE or earlier.install.service_home:
        place = earlier.install.service_home or earlier.url or earlier.service
        return f"Its memories are still kept at {place}, in the space {earlier.space}."
    if purge:
        return "Its memories are deleted."
    return f"Its memories stay in {home.state} for the next install; `--purge` deletes them."
