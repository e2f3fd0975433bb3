"""What belongs in `plugins/satchel/`, and whether a home's copy is whole, current and loaded by Hermes."""

import hashlib
import json
from pathlib import Path

import satchel
from satchel_hermes.errors import SetupError
from satchel_hermes.home.paths import Home
from satchel_hermes.memory import PluginCheck
from satchel_hermes.setup import hermes_config, hermes_probe

CONTENTS = "contents.json"

_PLUGIN_PACKAGE = Path(__file__).parents[1]
_PACKAGES = (Path(satchel.__file__).parent, _PLUGIN_PACKAGE)
_MANIFEST = f"""\
name: satchel
version: "{satchel.__version__}"
description: Long-term memory that loses no turn and holds up no reply
requires_hermes: ">=0.18.0"
"""


def files() -> dict[str, bytes]:
    """The whole folder, by relative path, made from the packages that are running."""
    tree = {
        f"lib/{path.relative_to(package.parent).as_posix()}": path.read_bytes()
        for package in _PACKAGES
        for path in sorted(package.rglob("*.py"))
    }
    tree["cli.py"] = (_PLUGIN_PACKAGE / "shims" / "cli.py").read_bytes()
    tree["__init__.py"] = (_PLUGIN_PACKAGE / "shims" / "provider.py").read_bytes()
    tree["config_schema.py"] = (_PLUGIN_PACKAGE / "shims" / "config_schema.py").read_bytes()
    tree["plugin.yaml"] = _MANIFEST.encode()
    contents = {"version": satchel.__version__, "files": _digests(tree)}
    return tree | {CONTENTS: (json.dumps(contents, indent=2) + "\n").encode()}


def check(home: Home) -> PluginCheck:
    """All that `status` says about the plugin."""
    found = [problem for problem in (_folder_problem(home), _selection_problem(home)) if problem]
    # From the plugin folder, this code is running only because Hermes did load it.
    trial = hermes_probe.Trial() if found or _runs_from_a_plugin_folder() else hermes_probe.try_loading(home)
    if trial.failure:
        found.append(trial.failure)
    return PluginCheck(found, [trial.untried] if trial.untried else [], stranded_siblings(home))


def problems(home: Home) -> list[str]:
    """Why Hermes would not run this Satchel in `home`: sentences with their cure."""
    return check(home).problems


def stranded_siblings(home: Home) -> list[str]:
    """A sentence for each other profile that selects Satchel but lacks it, as a cloned one does."""
    return [
        f"Profile {sibling.profile} selects Satchel but lacks it. Run `satchel --profile {sibling.profile} install`."
        for sibling in home.siblings()
        if not ((sibling.plugin / "__init__.py").is_file() and sibling.settings.is_file()) and _selects_us(sibling)
    ]


def _folder_problem(home: Home) -> str | None:
    repair = f"Run `{home.command('install')}`."
    if not home.plugin.is_dir():
        return f"The plugin folder {home.plugin} is missing. {repair}"
    try:
        contents = json.loads((home.plugin / CONTENTS).read_bytes())
        version, digests = contents["version"], dict(contents["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return f"The plugin in {home.plugin} is damaged: {CONTENTS} is missing or unreadable. {repair}"
    if damage := [harm for name, digest in digests.items() if (harm := _damage(home.plugin, name, digest))]:
        more = f", and {len(damage) - 3} more" if len(damage) > 3 else ""
        return f"The plugin in {home.plugin} is damaged: {', '.join(damage[:3])}{more}. {repair}"
    if version == satchel.__version__:
        if _runs_from_a_plugin_folder() or contents == json.loads(files()[CONTENTS]):
            return None
        return f"The plugin in {home.plugin} is out of date: it is from another build of {version}. {repair}"
    if _runs_from_a_plugin_folder():
        return (
            f"The plugin in {home.plugin} is version {version}, but this process loaded {satchel.__version__} from "
            f"{_PLUGIN_PACKAGE.parent.parent}. Run `satchel install` for each profile, then restart Hermes."
        )
    return f"The plugin in {home.plugin} is version {version}, but this command is {satchel.__version__}. {repair}"


def _damage(folder: Path, name: str, digest: str) -> str | None:
    try:
        return None if _digest((folder / name).read_bytes()) == digest else f"{name} has been changed"
    except OSError as error:
        return f"{name} is {'missing' if isinstance(error, FileNotFoundError) else 'unreadable'}"


def _selection_problem(home: Home) -> str | None:
    try:
        selected = hermes_config.selected_provider(home)
        if selected != hermes_config.PROVIDER:
            return (
                f"{home.hermes_config} selects {repr(selected) if selected else 'no provider'} for memory, "
                f"not Satchel. Run `{home.command('install')}`."
            )
        if hermes_config.is_disabled(home):
            return f"{home.hermes_config} lists satchel under plugins.disabled. Take it off that list."
    except SetupError as error:
        return str(error)
    return None


def _selects_us(home: Home) -> bool:
    try:
        return hermes_config.selected_provider(home) == hermes_config.PROVIDER
    except SetupError:
        return False  # Hermes cannot read that file either, so it selects nothing.


def _runs_from_a_plugin_folder() -> bool:
    return _PLUGIN_PACKAGE.parent.name == "lib" and (_PLUGIN_PACKAGE.parent.parent / CONTENTS).exists()


def _digests(tree: dict[str, bytes]) -> dict[str, str]:
    return {name: _digest(content) for name, content in tree.items()}


def _digest(content: bytes) -> str:
    # Git for Windows changes the line endings of a plugin that Hermes clones.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
