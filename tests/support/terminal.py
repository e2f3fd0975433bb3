"""Runs a command on a real pseudo-terminal, as a person would."""

import os
import re
import subprocess
import sys
from contextlib import suppress

HIGHLIGHTED = re.compile(r"\x1b\[1;33m(.*?)\x1b\[0m")


def on_terminal(profile, *arguments, columns=60, program=(sys.executable, "-m", "satchel_cli"), **variables):
    """All that the command shows. It must succeed."""
    import fcntl
    import pty
    import struct
    import termios

    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, columns, 0, 0))
    inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "NO_COLOR")}
    environment = inherited | {"HERMES_HOME": str(profile.home.path), "TERM": "xterm"} | variables
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen([*program, *arguments], env=environment, **streams) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux's way of saying that the command has ended.
            while more := os.read(screen, 65536):
                shown += more
    os.close(screen)
    assert process.returncode == 0, shown
    return shown.decode().replace("\r\n", "\n")
