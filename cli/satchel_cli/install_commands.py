"""`satchel install` and `satchel uninstall`. The installer is imported only when one of them runs."""

import argparse

from satchel_hermes import envfile
from satchel_hermes.commands.arguments import Subparsers, command, home_of
from satchel_hermes.errors import UsageError
from satchel_hermes.home import find_home
from satchel_hermes.settings import PRIVATE, SERVICES


def register(subparsers: Subparsers) -> None:
    install = command(
        subparsers,
        "install",
        _install,
        "Make Satchel the memory of a Hermes profile, or update it.",
        "install                                    # asks for a key; Enter keeps memories on this machine",
        "install --url https://memory.example.com   # asks for the key, or takes SATCHEL_API_KEY",
        "install --owner telegram:101               # your Telegram chats share your memory",
        "install --profile work --share-with default",
    )
    install.add_argument("--api-key", metavar="KEY", help="the service's key; the prompt keeps it out of your history")
    install.add_argument("--url", help="the service's address")
    place = install.add_mutually_exclusive_group()
    place.add_argument(
        "--service", type=str.lower, choices=SERVICES, metavar="NAME", help=f"one of {', '.join(SERVICES)}"
    )
    place.add_argument(
        "--local", dest="service", action="store_const", const=PRIVATE, help="use the private service on this machine"
    )
    place.add_argument("--share-with", metavar="PROFILE", help="use the same service as that profile")
    install.add_argument(
        "--owner", action="append", default=[], metavar="ID", help="a gateway identity that is you; may be repeated"
    )
    install.add_argument("--dry-run", action="store_true", help="show the changes without making them")

    uninstall = command(
        subparsers,
        "uninstall",
        _uninstall,
        "Remove Satchel and restore the previous provider.",
        "uninstall           # memories stay, and the next install finds them",
        "uninstall --purge",
    )
    uninstall.add_argument("--purge", action="store_true", help="also delete the private memories and the queue")


def _install(options: argparse.Namespace) -> int:
    from satchel_hermes.setup.destination import Destination
    from satchel_installer.install import install
    from satchel_installer.plan import Request

    if any(value is not None and not value.strip() for value in (options.api_key, options.url, options.share_with)):
        raise UsageError("An option was given an empty value. Check the variable that should hold it.")
    if (options.api_key or options.url) and (options.service == PRIVATE or options.share_with):
        raise UsageError("--api-key and --url name a service, so they cannot go with --local or --share-with.")
    credentials = {envfile.API_KEY: options.api_key.strip()} if options.api_key else {}
    request = Request(
        wish=Destination(options.service, options.url, credentials),
        owners=[owner for listed in options.owner for owner in listed.split(",")],
        share_with=find_home(options.share_with) if options.share_with else None,
        dry_run=options.dry_run,
    )
    install(home_of(options), request)
    return 0


def _uninstall(options: argparse.Namespace) -> int:
    from satchel_installer.uninstall import uninstall

    uninstall(home_of(options), purge=options.purge)
    return 0
