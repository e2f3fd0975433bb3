"""A Hermes home with Satchel in it, driven in this process through Hermes's own memory manager and memory tool."""

import io
import json
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from uuid import uuid4

from agent.memory_manager import MemoryManager
from hermes_constants import reset_hermes_home_override, set_hermes_home_override
from tools.memory_tool import MemoryStore, memory_tool

from satchel_cli.main import build_parser
from satchel_hermes import commands
from satchel_hermes.engine.block import WISHES
from satchel_hermes.home.paths import Home
from satchel_hermes.memory import memory_for
from satchel_hermes.provider import SatchelProvider
from satchel_hermes.setup import plugin_folder


def dm(user, platform="telegram"):
    return {"platform": platform, "user_id": user, "chat_id": user, "chat_type": "dm"}


def group(chat, user, platform="telegram"):
    return {"platform": platform, "user_id": user, "chat_id": chat, "chat_type": "group"}


def wishes(block):
    """The lines of a block that stand under the heading of the user's standing wishes."""
    lines = block.partition(f"{WISHES}\n")[2].splitlines()
    return "\n".join(takewhile(lambda line: line.startswith("- "), lines))


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)


class Profile:
    """Writes what the installer would, without its checks, so that a test can start with a broken service."""

    def __init__(self, path, url, key, **settings):
        self.home = Home(Path(path).resolve())
        self.home.path.mkdir(parents=True, exist_ok=True)
        self.home.hermes_config.write_text("memory:\n  provider: satchel\n")
        for name, content in plugin_folder.files().items():
            (self.home.plugin / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home.plugin / name).write_bytes(content)
        self.settings = {"version": 1, "service": "satchel", "url": url, "space": f"test-{uuid4().hex[:6]}"}
        self.configure(**settings)
        self.set_key(key)
        self.memory = memory_for(self.home)

    @property
    def space(self):
        return self.settings["space"]

    def configure(self, **settings):
        self.settings |= settings
        self._replace(self.home.settings, json.dumps(self.settings))

    def set_key(self, key, more=""):
        self._replace(self.home.env, f"SATCHEL_API_KEY={key}\n{more}")

    def close(self):
        """Without settings, the home's background threads stop retrying."""
        self.home.settings.unlink(missing_ok=True)

    def chat(self, session=None, **caller):
        return Chat(self, session or uuid4().hex, caller)

    def run(self, *arguments, in_hermes=False):
        """A `satchel` command, with no terminal."""
        out, err, stdin = io.StringIO(), io.StringIO(), sys.stdin
        with redirect_stdout(out), redirect_stderr(err):
            try:
                options = build_parser().parse_args([*map(str, arguments)])
                options.in_hermes = in_hermes
                options.satchel_home, sys.stdin = self.home, io.StringIO()
                status = commands.run(options)
            except SystemExit as exit:
                status = exit.code
            finally:
                sys.stdin = stdin
        return Ran(status, out.getvalue(), err.getvalue())

    def ok(self, *arguments):
        ran = self.run(*arguments)
        assert ran.status == 0, ran.out + ran.err
        return ran

    def status(self):
        return self.run("status", "--json").json()

    def texts(self):
        """Everything that the service holds for this profile once the outbox is delivered, oldest first."""
        self.ok("sync")
        return [memory["text"] for memory in self.ok("list", "--all-spaces", "--json", "--limit", 5000).json()][::-1]

    def health(self, question):
        """Ask the home's record of deliveries and recalls, without the live check that `status` makes."""
        with self.memory.state.read_only() as tx:
            return question(tx.health)

    def state_bytes(self):
        return files_content(self.home.state)

    @contextmanager
    def active(self):
        """As a gateway that serves several profiles selects one."""
        token = set_hermes_home_override(str(self.home.path))
        try:
            yield
        finally:
            reset_hermes_home_override(token)

    @staticmethod
    def _replace(path, text):
        draft = path.with_suffix(".draft")
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)


def files_content(folder):
    """Another process reads them: closing a database file in this one would drop SQLite's locks on it."""
    script = "import sys\nfor name in sys.argv[1:]: sys.stdout.buffer.write(open(name, 'rb').read())"
    command = [sys.executable, "-I", "-S", "-c", script, *Path(folder).glob("*.db*")]
    return subprocess.run(command, capture_output=True, check=True).stdout


class Chat:
    def __init__(self, profile, session, caller):
        self.profile, self.session = profile, session
        self.manager = MemoryManager()
        with profile.active():
            self.provider = SatchelProvider()
            assert self.provider.is_available(), self.provider.unavailable_reason()
            self.manager.add_provider(self.provider)
            self.manager.initialize_all(session, **{"platform": "cli", "agent_context": "primary", **caller})

    def ask(self, message):
        """Begin a turn, and return the block that the model is shown."""
        self.manager.on_turn_start(1, message)
        return self.manager.prefetch_all(message)

    def finish(self, message, reply="Noted."):
        self.manager.sync_all(message, reply, session_id=self.session)
        assert self.manager.flush_pending(30)

    def turn(self, message, reply="Noted."):
        block = self.ask(message)
        self.finish(message, reply)
        return block

    def tool(self, name, **arguments):
        return json.loads(self.manager.handle_tool_call(f"satchel_{name}", arguments))

    def builtin(self, target="memory", *, hook=True, **arguments):
        """Hermes's own memory tool. Without the hook, this is what a background review does."""
        with self.profile.active():
            store = MemoryStore()
            store.load_from_disk()
            result = memory_tool(target=target, store=store, **arguments)
        assert json.loads(result)["success"], result
        if hook:
            self.manager.notify_memory_tool_write(result, {"target": target, **arguments})
