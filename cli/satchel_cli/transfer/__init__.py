"""`export` and `import`. What they need is loaded only when one of them runs."""

from argparse import Namespace
from pathlib import Path

from satchel_hermes.commands.arguments import Subparsers, command, memory_of
from satchel_hermes.errors import UsageError
from satchel_hermes.home.files import expanded


def register(subparsers: Subparsers) -> None:
    summary = "Write every memory of this profile to a folder of Markdown files."
    parser = command(subparsers, "export", _export, summary, "export ~/memory")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder, or an earlier export to refresh")
    parser.add_argument("--overwrite", action="store_true", help="replace files even if they hold what Satchel lacks")

    summary = "Bring in chats from ChatGPT, Claude or Hermes, another plugin's memories, notes or a Satchel export."
    examples = [
        "import ~/memory",
        "import ~/wiki --dry-run",
        "import ~/wiki --prune",
        "import --history",
    ]
    parser = command(subparsers, "import", _import, summary, *examples)
    parser.add_argument(
        "path", nargs="?", type=Path, metavar="PATH", help="a folder, or a zip, JSON, Markdown or database file"
    )
    parser.add_argument("--history", action="store_true", help="this profile's earlier chats")
    parser.add_argument("--dry-run", action="store_true", help="say what would happen, and store nothing")
    parser.add_argument("--overwrite", action="store_true", help="let the files win over changes made in Satchel")
    parser.add_argument("--prune", action="store_true", help="also remove what has gone from the folder")
    parser.add_argument(
        "--user",
        action="append",
        default=[],
        metavar="NAME",
        help="whose memories to take from a file of several users",
    )
    parser.add_argument("--include-archive", action="store_true", help="take a wiki's _archive folder too")
    parser.add_argument("--name", help="what tells these notes from other folders' (the folder's own name)")


def _export(options: Namespace) -> int:
    from satchel_cli.transfer.exporter import Exporter

    memory = memory_of(options)
    exporter = Exporter(
        memory.config, memory.connection, memory.mirror, memory.delivery, memory.transfer, memory.access
    )
    exporter.export(expanded(options.folder), overwrite=options.overwrite)
    return 0


def _import(options: Namespace) -> int:
    from satchel_cli.transfer.importer import Importer
    from satchel_cli.transfer.sources import Choices, recognise
    from satchel_cli.transfer.sources.history import History

    if options.history == (options.path is not None):
        raise UsageError("Give either a PATH or --history.")
    memory = memory_of(options)
    path = memory.home.transcripts if options.history else expanded(options.path)
    history = History(memory.config(), memory.transfer, memory.pause, memory.connection)
    choices = Choices(options.name, options.include_archive, options.user, options.prune)
    source = recognise(memory.config(), history, path, choices)
    importer = Importer(
        memory.config,
        memory.connection,
        memory.mirror,
        memory.delivery,
        memory.transfer,
        path,
        dry_run=options.dry_run,
        overwrite=options.overwrite,
        prune=options.prune,
    )
    return importer.run(source)
