"""Temporary Hermes homes, and Hermes's memory manager with one provider in it."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

PEERS = ("bm25", "mem0-library", "mnemosyne-library", "mnemosyne-provider")


@contextmanager
def home_with(provider, install=("--local",), prepare=lambda home: None):
    """A new home, which is HERMES_HOME for every process started meanwhile. `prepare` comes before the install."""
    with tempfile.TemporaryDirectory(prefix="satchel-measure-", ignore_cleanup_errors=True) as folder:
        os.environ["HERMES_HOME"] = folder
        Path(folder, "config.yaml").write_text("memory: {}\n", encoding="utf-8")
        prepare(Path(folder))
        if provider == "satchel":
            satchel("install", *install)
        try:
            yield Path(folder)
        finally:
            if provider == "satchel":
                satchel("uninstall")


def satchel(*words):
    command = [sys.executable, "-m", "satchel_cli", *map(str, words)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"satchel {words[0]} failed: {done.stderr}")


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def start(provider, embed=None):
    from agent.memory_manager import MemoryManager
    from plugins.memory import load_memory_provider

    if provider in PEERS:
        from measure import peers

        loaded = peers.load(provider, Path(os.environ["HERMES_HOME"]), embed)
    else:
        loaded = load_memory_provider(provider)
    if loaded is None or not loaded.is_available():
        raise SystemExit(f"Hermes could not load the provider {provider}.")
    manager = MemoryManager()
    manager.add_provider(loaded)
    manager.initialize_all("start", platform="cli", agent_context="primary")
    return manager
