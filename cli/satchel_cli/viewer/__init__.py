"""`satchel ui`: a page on loopback to read, correct and review memory."""

import argparse
import os
import sys
import threading
from contextlib import suppress

from satchel_hermes.commands.arguments import Subparsers, command, memory_of, whole_number
from satchel_hermes.errors import SetupError
from satchel_hermes.terminal.output import say, tell

_FLUSH_SECONDS = 3


def register(subparsers: Subparsers) -> None:
    summary = "See, correct and forget what Satchel knows, in a browser."
    parser = command(subparsers, "ui", _run, summary, "ui", "ui --no-browser --port 8765")
    parser.add_argument(
        "--port", type=whole_number(0, 65535), default=0, metavar="N", help="the port on 127.0.0.1 (any that is free)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def _run(options: argparse.Namespace) -> int:
    from satchel_cli.viewer.server import Viewer

    memory = memory_of(options)
    try:
        viewer = Viewer(memory, options.port)
    except OSError as error:
        raise SetupError(f"Cannot listen on port {options.port}: {error.strerror}. Choose another --port.") from error
    memory.worker.wake()
    with viewer, suppress(KeyboardInterrupt):
        say(viewer.link())
        tell("That address opens your memory, so keep it to yourself. Ctrl+C stops the viewer.")
        if not options.no_browser and _has_desktop():
            import webbrowser

            # Other users can read a command line, so the browser is started with a link that works only once.
            threading.Thread(target=webbrowser.open, args=[viewer.link_for_one_use()], daemon=True).start()
        viewer.serve_forever()
    memory.worker.flush(_FLUSH_SECONDS)
    return 0


def _has_desktop() -> bool:
    """Without one, `webbrowser` would take over the terminal with a text browser."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
