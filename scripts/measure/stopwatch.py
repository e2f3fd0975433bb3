"""Timing. Run as a module, it times the plugin's start in a process that has imported nothing of Satchel."""

import json
import sys
import time
from importlib import import_module
from uuid import uuid4

import pydantic

from measure import homes

_ALREADY_IN_HERMES = (
    "charset_normalizer",
    "dotenv",
    "httpx",
    "sqlite3",
    "toolsets",
    "agent.memory_manager",
    "plugins.memory",
    "hermes_cli.config",
)


def milliseconds(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return (time.perf_counter() - began) * 1000


def prefetch(manager, prompt):
    """The time of one recall in a new chat, and whether its block had notes on the prompt, beyond the brief."""
    session = uuid4().hex
    manager.on_session_switch(session, reset=True)
    began = time.perf_counter()
    block = manager.prefetch_all(prompt, session_id=session)
    spent = (time.perf_counter() - began) * 1000
    return spent, "\nSee " in block or " See " in block


def main():
    for module in _ALREADY_IN_HERMES:
        import_module(module)
    pydantic.create_model("First", field=(int, 0))  # Most of pydantic is imported only with its first model.
    began = time.perf_counter()
    manager = homes.start("satchel")
    load = (time.perf_counter() - began) * 1000
    recall, found = prefetch(manager, sys.argv[1])
    print(json.dumps({"load": load, "recall": recall, "found": found}))
    manager.shutdown_all()


if __name__ == "__main__":
    main()
