"""`satchel serve` and `satchel keys`, for whoever hosts a service."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter, _SubParsersAction
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from satchel import SatchelError

if TYPE_CHECKING:
    from satchel_server.store.base import Accounts

    Subparsers = _SubParsersAction[ArgumentParser]

_DEFAULT_PORT = 8765
_MAX_NAME = 256


def register(subparsers: "Subparsers") -> None:
    serve = _command(
        subparsers,
        "serve",
        "Run the memory service",
        "satchel serve --database memory.db",
        "satchel serve --database /srv/satchel/memory.db --host 0.0.0.0 --port 9000",
    )
    _add_database(serve)
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    serve.add_argument("--port", type=_port, default=_DEFAULT_PORT, help="0 picks a free one (default: %(default)s)")
    serve.set_defaults(run=_serve)

    examples = {
        "create": "satchel keys create ines --database memory.db",
        "list": "satchel keys list --database memory.db",
        "revoke": "satchel keys revoke 3f9a1c07b2e4 --database memory.db",
    }
    keys = _command(subparsers, "keys", "Manage a service's API keys", *examples.values())
    actions = keys.add_subparsers(required=True, metavar="ACTION")

    create = _command(actions, "create", "Make a key and print it, once", examples["create"])
    create.add_argument("name", type=_name, metavar="NAME", help="the account that it opens, created if it is new")
    create.set_defaults(run=_create_key)

    listing = _command(actions, "list", "List the keys by id", examples["list"])
    listing.set_defaults(run=_list_keys)

    revoke = _command(actions, "revoke", "Stop a key from working; the account's memories stay", examples["revoke"])
    revoke.add_argument("id", metavar="ID", help="the key's id, from `satchel keys list`")
    revoke.set_defaults(run=_revoke_key)

    for action in (create, listing, revoke):
        _add_database(action)


def _serve(options: Namespace) -> int:
    from satchel_server.serve import serve

    serve(options.database, options.host, options.port)
    return 0


def _create_key(options: Namespace) -> int:
    from satchel_server import keys

    key = keys.mint()
    with _accounts(options.database, create=True) as accounts:
        accounts.add_key(options.name, keys.digest(key))
    print(key)
    return 0


def _list_keys(options: Namespace) -> int:
    with _accounts(options.database) as accounts:
        records = accounts.keys()
    for record in records:
        print(f"{record.id}  {record.created_at.astimezone():%Y-%m-%d %H:%M}  {record.account_name}")
    if not records:
        print("There are no keys. Make one with `satchel keys create`.", file=sys.stderr)
    return 0


def _revoke_key(options: Namespace) -> int:
    with _accounts(options.database) as accounts:
        # The argument is not repeated: it may be the key itself.
        if not (options.id.isascii() and accounts.revoke(options.id)):
            raise SatchelError("No key has that id. `satchel keys list` shows the ids.")
    print(f"Revoked {options.id}.")
    return 0


@contextmanager
def _accounts(database: str, *, create: bool = False) -> Iterator["Accounts"]:
    from satchel_server.store import open_store

    with closing(open_store(database, create=create)) as store:
        yield store.accounts


def _command(subparsers: "Subparsers", name: str, summary: str, *examples: str) -> ArgumentParser:
    epilog = "\n  ".join(("examples:", *examples))
    return subparsers.add_parser(
        name, help=summary, description=f"{summary}.", epilog=epilog, formatter_class=RawDescriptionHelpFormatter
    )


def _add_database(parser: ArgumentParser) -> None:
    parser.add_argument("--database", required=True, metavar="PATH_OR_URL", help="the service's SQLite file")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("give a number from 0 to 65535")
    return int(text)


def _name(text: str) -> str:
    if not text.strip() or not text.isprintable() or len(text) > _MAX_NAME:
        raise ArgumentTypeError(f"give a name of 1 to {_MAX_NAME} printable characters")
    return text.strip()
