"""Temporary Hermes homes, and Hermes's memory manager with one provider in it."""

import json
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


def distill(url, model):
    """Have Hermes ask this model about every chat so far."""
    settings = {"provider": "custom", "base_url": url, "default": model, "api_key": "unused", "context_length": 128_000}
    with Path(os.environ["HERMES_HOME"], "config.yaml").open("a", encoding="utf-8") as config:
        config.write(f"model: {json.dumps(settings)}\n")
    satchel("sync")
    satchel("config", "distill", "hermes")
    satchel("config", "distill_daily_requests", 100_000)
    command = [sys.executable, "-m", "hermes_cli.main", "satchel", "distill", "--since", "1971"]
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False)  # A weak model's failures count.
    satchel("config", "distill", "off")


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
