"""Brings `plugins/satchel/` up to date, one whole file at a time, so that a running chat never finds it gone."""

from pathlib import Path

from satchel import __version__
from satchel_hermes.home.paths import Home
from satchel_hermes.setup import plugin_folder
from satchel_hermes.setup.changes import Change, Edit

_READABLE = 0o644


def change_for(home: Home) -> Change:
    folder = home.plugin
    wanted = [Edit(folder / name, content, _READABLE) for name, content in plugin_folder.files().items()]
    if folder.is_symlink():
        return Change(folder, f"replace the link with Satchel {__version__}", (Edit(folder, None), *wanted))
    paths = {edit.path for edit in wanted}
    # Hermes runs every Python file at the top of the folder, so one from another release must not stay.
    present = sorted((*folder.glob("*.py"), *folder.glob("lib/**/*.py")))
    edits = [edit for edit in wanted if edit.is_needed()] + [Edit(path, None) for path in present if path not in paths]
    bytecode = [Edit(path, None) for edit in edits for path in _bytecode_of(edit.path)]
    summary = f"update to Satchel {__version__}" if folder.exists() else f"add Satchel {__version__}"
    return Change(folder, summary, (*edits, *bytecode))


def _bytecode_of(source: Path) -> list[Path]:
    """Python tells stale bytecode by size and whole seconds only."""
    return list(source.parent.glob(f"__pycache__/{source.stem}.*.pyc")) if source.suffix == ".py" else []
