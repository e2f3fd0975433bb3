"""`satchel serve` and `satchel keys`, for whoever hosts a service."""

import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from satchel import SatchelError
from satchel_hermes.commands.arguments import Subparsers, command

if TYPE_CHECKING:
    from satchel_server.store.base import Accounts

_DEFAULT_PORT = 8765
_MAX_NAME = 256


def register(subparsers: Subparsers) -> None:
    serve = command(
        subparsers,
        "serve",
        _serve,
        "Run the memory service, for others to reach with a key.",
        "serve --database memory.db",
        "serve --database /srv/satchel/memory.db --host 0.0.0.0 --port 9000",
    )
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
    serve.add_argument("--port", type=_port, default=_DEFAULT_PORT, help="the port, or 0 for a free one (%(default)s)")

    examples = {
        "create": "keys create ines --database memory.db",
        "list": "keys list --database memory.db",
        "revoke": "keys revoke 3f9a1c07b2e4 --database memory.db",
    }
    keys = command(subparsers, "keys", None, "Manage a service's API keys.", *examples.values())
    actions = keys.add_subparsers(required=True, metavar="ACTION")
    create = command(actions, "create", _create_key, "Make a key and print it, once.", examples["create"])
    create.add_argument("name", type=_name, metavar="NAME", help="the account that it opens, created if it is new")
    listing = command(actions, "list", _list_keys, "List the keys by id.", examples["list"])
    revoke = command(actions, "revoke", _revoke_key, "Stop a key from working. Memories stay.", examples["revoke"])
    revoke.add_argument("id", metavar="ID", help="the key's id, from `satchel keys list`")

    for parser in (serve, create, listing, revoke):
        parser.add_argument("--database", required=True, metavar="PATH_OR_URL", help="the service's SQLite file")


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


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("give a number from 0 to 65535")
    return int(text)


def _name(text: str) -> str:
    if not text.strip() or not text.isprintable() or len(text) > _MAX_NAME:
        raise ArgumentTypeError(f"give a name of 1 to {_MAX_NAME} printable characters")
    return text.strip()
