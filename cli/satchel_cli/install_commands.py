"""`satchel install` and `satchel uninstall`. The installer is imported only when one of them runs."""

import argparse

from satchel_hermes.commands.arguments import Subparsers, command, home_of
from satchel_hermes.errors import UsageError
from satchel_hermes.home import envfile
from satchel_hermes.home.paths import find_home
from satchel_hermes.home.settings import PRIVATE, SERVICES

_SCOPES = ("user", "agent", "workspace")


def register(subparsers: Subparsers) -> None:
    install = command(
        subparsers,
        "install",
        _install,
        "Make Satchel the memory of a Hermes profile, or update it.",
        "install                                    # asks for a key; Enter keeps memories on this machine",
        "install --url https://memory.example.com   # asks for the key, or takes SATCHEL_API_KEY",
        "install --adopt                            # from the Vity, Metronix, Mem0 or Hy-Memory plugin",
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
    place.add_argument("--adopt", action="store_true", help="take over the account of the memory plugin in use")
    install.add_argument("--email", help="sign in with this, and a password from SATCHEL_PASSWORD or the prompt")
    install.add_argument("--generate-token", action="store_true", help="save a new key instead of the password")
    for scope in _SCOPES:
        install.add_argument(f"--{scope}-id", metavar="ID", help=f"for services that scope by {scope}")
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
    uninstall.add_argument(
        "--purge", action="store_true", help="also delete the private memories and the queue; asks on a terminal"
    )


def _install(options: argparse.Namespace) -> int:
    from satchel_hermes.setup.destination import Destination
    from satchel_installer import sign_in
    from satchel_installer.install import install
    from satchel_installer.plan import Request

    ids = {f"{scope}_id": getattr(options, f"{scope}_id") for scope in _SCOPES}
    values = (options.api_key, options.url, options.share_with, options.email, *ids.values())
    if any(value is not None and not value.strip() for value in values):
        raise UsageError("An option was given an empty value. Check the variable that should hold it.")
    if (options.api_key or options.url or options.email) and (options.service == PRIVATE or options.share_with):
        raise UsageError("--api-key, --email and --url name a service, so they cannot go with --local or --share-with.")
    credentials = {envfile.API_KEY: options.api_key.strip()} if options.api_key else {}
    if options.email:
        credentials |= sign_in.credentials_for(home_of(options), options.email.strip())
    request = Request(
        wish=Destination(options.service, options.url, credentials, {key: ids[key] for key in ids if ids[key]}),
        adopt=options.adopt,
        generate_token=options.generate_token,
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
