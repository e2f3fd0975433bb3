"""`satchel serve`, `keys` and `accounts`, for whoever hosts a service."""

from argparse import Namespace
from contextlib import closing
from typing import TYPE_CHECKING

from satchel import SatchelError, short_ids
from satchel_cli.service_options import (
    account_name,
    add_database,
    add_languages,
    add_models,
    add_option,
    address,
    model_settings,
)
from satchel_hermes.commands.arguments import Subparsers, command, whole_number
from satchel_hermes.terminal.output import confirm, counted, say, tell

if TYPE_CHECKING:
    from satchel_server.store.base import Store


def register(subparsers: Subparsers) -> None:
    _register_serve(subparsers)
    _register_keys(subparsers)
    _register_accounts(subparsers)


def _register_serve(subparsers: Subparsers) -> None:
    serve = command(
        subparsers,
        "serve",
        _serve,
        "Run the memory service, for others to reach with a key.",
        "serve --database memory.db",
        "serve --database postgresql://satchel@db.example.com/satchel --host 0.0.0.0",
    )
    add_database(serve)
    add_option(serve, "--host", "ADDRESS", "the address to listen on", "127.0.0.1", address)
    add_option(serve, "--port", "N", "the port; 0 picks a free one", 8765, whole_number(0, 65535))
    add_option(serve, "--rate-limit", "N", "requests a minute per key; 0 is no limit", 6000, whole_number(0, 10**9))
    add_option(serve, "--connections", "N", "the most connections to PostgreSQL", 10, whole_number(1, 1000))
    add_option(serve, "--grace-seconds", "N", "how long requests get to finish at shutdown", 5, whole_number(1, 3600))
    add_models(serve, "embedding", "llm")
    add_languages(serve)


def _register_keys(subparsers: Subparsers) -> None:
    examples = {
        "create": "keys create ines --database memory.db",
        "list": "keys list --database memory.db",
        "revoke": "keys revoke 3f9a1c07b2e4 --database memory.db",
    }
    keys = command(subparsers, "keys", None, "Manage a service's API keys.", *examples.values())
    actions = keys.add_subparsers(required=True, metavar="ACTION")
    create = command(actions, "create", _create_key, "Make a key and print it, once.", examples["create"])
    create.add_argument("name", type=account_name, metavar="NAME", help="its account, created if it is new")
    create.add_argument("--read-only", action="store_true", help="let it search and list, but change nothing")
    command(actions, "list", _list_keys, "List the keys by id.", examples["list"])
    revoke = command(actions, "revoke", _revoke_key, "Stop a key from working. Memories stay.", examples["revoke"])
    revoke.add_argument("id", metavar="ID", help="the key's id, from `satchel keys list`")
    for action in actions.choices.values():
        add_database(action)


def _register_accounts(subparsers: Subparsers) -> None:
    examples = {"list": "accounts list --database memory.db", "erase": "accounts erase ines --database memory.db"}
    accounts = command(subparsers, "accounts", None, "List or erase a service's accounts.", *examples.values())
    actions = accounts.add_subparsers(required=True, metavar="ACTION")
    command(actions, "list", _list_accounts, "List the accounts and what they hold.", examples["list"])
    erase = command(actions, "erase", _erase_account, "Erase an account, its keys and its memories.", examples["erase"])
    erase.add_argument("name", type=account_name, metavar="NAME", help="the account, from `satchel accounts list`")
    erase.add_argument("--yes", action="store_true", help="do not ask first")
    for action in actions.choices.values():
        add_database(action)


def _serve(options: Namespace) -> int:
    from satchel_server.serve import serve

    serve(
        options.database,
        options.host,
        options.port,
        model_settings(options),
        connections=options.connections,
        rate_limit=options.rate_limit,
        grace_seconds=options.grace_seconds,
    )
    return 0


def _create_key(options: Namespace) -> int:
    from satchel_server import keys

    key = keys.mint()
    with _store(options, create=True) as store:
        store.accounts.add_key(options.name, keys.digest(key), read_only=options.read_only)
    say(key)
    return 0


def _list_keys(options: Namespace) -> int:
    with _store(options) as store:
        keys = store.accounts.keys()
    for key in keys:
        rights = "read-only" if key.read_only else "read-write"
        say(f"{key.id}  {key.created_at.astimezone():%Y-%m-%d %H:%M}  {rights:10}  {key.account_name}")
    if not keys:
        tell("There are no keys. Make one with `satchel keys create`.")
    return 0


def _revoke_key(options: Namespace) -> int:
    with _store(options) as store:
        # The argument is not repeated: it may be the key itself.
        found = short_ids.matching(options.id, [key.id for key in store.accounts.keys()]) if options.id else []  # noqa: SIM118
        if len(found) > 1:
            raise SatchelError("Several ids begin so. Give more of the one that `satchel keys list` shows.")
        if not (found and store.accounts.revoke(found[0])):
            raise SatchelError("No key has that id. `satchel keys list` shows the ids.")
    say(f"Revoked {found[0]}.")
    return 0


def _list_accounts(options: Namespace) -> int:
    with _store(options) as store:
        accounts = store.accounts.all()
    for account in accounts:
        say(f"{counted(account.memories, 'memory', 'memories'):>18}  {counted(account.keys, 'key'):>8}  {account.name}")
    if not accounts:
        tell("There are no accounts. Make one with `satchel keys create`.")
    return 0


def _erase_account(options: Namespace) -> int:
    with _store(options) as store:
        account = next((account for account in store.accounts.all() if account.name == options.name), None)
        if account is None:
            raise SatchelError("No account has that name. `satchel accounts list` shows the names.")
        what = (
            f"{account.name}, with {counted(account.memories, 'memory', 'memories')} and {counted(account.keys, 'key')}"
        )
        if not (options.yes or confirm(f"Erase {what}? This cannot be undone.")):
            tell(f"Nothing was erased. To erase {what}, add --yes.")
            return 1
        store.erase_account(account.number)
    say(f"Erased {what}.")
    return 0


def _store(options: Namespace, *, create: bool = False) -> "closing[Store]":
    from satchel_server.store import open_store

    return closing(open_store(options.database, create=create))
