"""A process that loads the installed plugin as Hermes does, says some turns, and ends in the way that it is told.

Usage: agent_process.py ENDING MESSAGE..., with HERMES_HOME set. A leading + makes a built-in memory write.
"""

import sys
import time

from agent.memory_manager import MemoryManager
from plugins.memory import load_memory_provider

ending, *messages = sys.argv[1:]
manager = MemoryManager()
manager.add_provider(load_memory_provider("satchel"))
manager.initialize_all(f"session-{time.time_ns()}", platform="cli", agent_context="primary")
for message in messages:
    if message.startswith("+"):
        manager.on_memory_write("add", "memory", message[1:])
    else:
        manager.sync_all(message, "Noted.")
manager.flush_pending()
print("said", flush=True)
if ending == "linger":
    time.sleep(120)
elif ending == "shutdown":
    manager.shutdown_all()
