"""`satchel install` and `satchel uninstall`. The installer is imported only when one of them runs."""

import argparse

from satchel_hermes.commands.arguments import Subparsers, command, home_of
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
    install.add_argument("--space", metavar="NAME", help="join this memory of the account, as a second machine")
    install.add_argument("--email", help="sign in with this, and a password from SATCHEL_PASSWORD or the prompt")
    install.add_argument("--generate-token", action="store_true", help="save a new key instead of the password")
    for scope in _SCOPES:
        install.add_argument(f"--{scope}-id", metavar="ID", help=f"for services that scope by {scope}")
    install.add_argument(
        "--owner", action="append", default=[], metavar="ID", help="a gateway identity that is you; may be repeated"
    )
    install.add_argument(
        "--distill",
        type=str.lower,
        choices=("off", "hermes"),
        help="with hermes, Hermes's own model reads each chat and marks what matters",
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
    from satchel_installer.flags import request_from
    from satchel_installer.install import install

    home = home_of(options)
    install(home, request_from(options, home))
    return 0


def _uninstall(options: argparse.Namespace) -> int:
    from satchel_installer.uninstall import uninstall

    uninstall(home_of(options), purge=options.purge)
    return 0
