"""A small disk that really fills up or turns read-only, even for root: a tmpfs in a mount namespace of its own."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path


class Disk:
    """Mounted at `path`, where only commands that begin with `enter` see it. This process sees it at `outside`."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir()
        script = 'mount -t tmpfs -o size=24m tmpfs "$0" && echo mounted && exec cat'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, self.path]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline() == b"mounted\n", "these tests need Linux, with user namespaces"
        self.enter = [shutil.which("nsenter"), f"--target={self._holder.pid}", "-U", "-m", "--preserve-credentials"]
        self.outside = Path(f"/proc/{self._holder.pid}/root{self.path}")

    def fill(self):
        with (self.outside / "filler").open("ab", buffering=0) as filler, suppress(OSError):
            while True:
                filler.write(bytes(65536))
        assert shutil.disk_usage(self.outside).free == 0

    def make_room(self):
        (self.outside / "filler").unlink()

    def make_read_only(self):
        subprocess.run([*self.enter, "mount", "-o", "remount,ro,bind", self.path], check=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._holder.communicate()
