"""Put the Vity, Metronix and Mem0 plugins through outages and secrets, then Satchel in the place of each.

Each runs under Hermes's memory manager, against the test suite's double of its service on loopback.
"""

import argparse
import logging
import os
import random
import shutil
import string
import tempfile
import time
from importlib import metadata
from pathlib import Path

from measure import homes
from measure.stopwatch import milliseconds
from support import faults
from support.peers.mem0 import Mem0ServerDouble
from support.peers.metronix import MetronixDouble
from support.peers.vity import VityDouble

DOUBLES = {"maximem_vity": VityDouble, "metronix": MetronixDouble, "mem0": Mem0ServerDouble}
OUTAGE_TURNS = 50
HUNG_TURNS = 10
CATCH_UP_SECONDS = 20
_KEY_SHAPES = (("sk-proj-", 48), ("sk-ant-api03-", 90), ("ghp_", 36), ("glpat-", 20), ("hf_", 34), ("sk_live_", 24))


def set_up(plugin, home, url, key):
    """As each plugin's installer leaves a home, with its telemetry off."""
    (home / "config.yaml").write_text(f"memory:\n  provider: {plugin}\nsecurity:\n  allow_lazy_installs: false\n")
    variables = {
        "maximem_vity": {"MAXIMEM_ENDPOINT": url, "MAXIMEM_API_KEY": key},
        "metronix": {"METRONIX_BASE_URL": url, "METRONIX_AUTH_TOKEN": key, "METRONIX_WORKSPACE_ID": "MTRNIX"},
        "mem0": {"MEM0_HOST": url, "MEM0_API_KEY": key},
    }[plugin]
    os.environ.update(variables, HERMES_HOME=str(home), MAXIMEM_ANALYTICS="0", MEM0_TELEMETRY="false")
    folder = home / "plugins" / plugin
    if plugin == "maximem_vity":
        shutil.copytree(metadata.distribution("hermes-maximem-vity").locate_file("hermes_maximem_vity/payload"), folder)
        (folder / "provider.py").rename(folder / "__init__.py")
    elif plugin == "metronix":
        shutil.copytree(metadata.distribution("hermes-memory-metronix").locate_file("metronix"), folder)


def turn(manager, message):
    """One turn's hooks. Returns the seconds for which the reply was held up."""
    waited = milliseconds(manager.prefetch_all, message, session_id="start") / 1000
    manager.sync_all(message, "That is noted.", session_id="start")
    manager.queue_prefetch_all(message, session_id="start")
    return waited


def stored(service, wanted, seconds=CATCH_UP_SECONDS):
    """How many of these texts the service holds, once it has all of them or the time is up."""
    ends = time.monotonic() + seconds
    while (count := sum(text in "\n".join(service.texts()) for text in wanted)) < len(wanted):
        if time.monotonic() > ends:
            break
        time.sleep(0.1)
    return count


def secrets_sent(manager, service, network):
    chance = random.Random(0)
    secrets = [start + "".join(chance.choices(string.ascii_letters + string.digits, k=n)) for start, n in _KEY_SHAPES]
    for number, secret in enumerate(secrets):
        turn(manager, f"Project {number} uses {secret} for its builds")
        assert stored(service, [f"Project {number} uses"]), "The plugin does not work even while the service does."
    sent = b"".join(request.body for request in network.requests).decode()
    return f"{sum(secret in sent for secret in secrets)} of {len(secrets)}"


def mirror(manager, service, home):
    entry, file = "The shed roof is made of tin", home / "memories" / "MEMORY.md"
    file.parent.mkdir(exist_ok=True)
    file.write_text(entry)
    manager.on_memory_write("add", "memory", entry)
    if not stored(service, [entry], 3):
        return "nothing"
    file.write_text("")
    manager.on_memory_write("remove", "memory", "", {"old_text": entry})
    time.sleep(3)
    return "additions" if stored(service, [entry], 0) else "additions and removals"


def outlast_outage(provider, service, network):
    messages = [f"Crate {number} of the move is packed" for number in range(OUTAGE_TURNS)]
    manager, network.mode = homes.start(provider), faults.DOWN
    for message in messages:
        turn(manager, message)
    manager.flush_pending()
    manager.shutdown_all()
    manager, network.mode = homes.start(provider), faults.PASS
    turn(manager, "The van comes on Friday morning")
    count = stored(service, messages)
    manager.shutdown_all()
    return f"{count} of {OUTAGE_TURNS}"


def try_plugin(plugin, provider):
    logging.disable()
    with DOUBLES[plugin]() as service, faults.FaultProxy(service.url) as network, tempfile.TemporaryDirectory() as path:
        set_up(plugin, home := Path(path), network.url, service.key)
        if provider == "satchel":
            homes.satchel("install", "--adopt")
        manager = homes.start(provider)
        found = {"keys sent": secrets_sent(manager, service, network), "mirrors": mirror(manager, service, home)}
        network.mode = faults.HANG
        waits = [turn(manager, f"Where did I put lamp {number}?") for number in range(HUNG_TURNS)]
        found[f"seconds that {HUNG_TURNS} replies wait on a hung service"] = round(sum(waits), 1)
        network.mode = faults.PASS
        manager.shutdown_all()
        found["turns stored after an outage"] = outlast_outage(provider, service, network)
    return found


def main():
    argparse.ArgumentParser("scripts/compare-plugins", description=__doc__).parse_args()
    for plugin in DOUBLES:
        for provider in (plugin, "satchel"):
            print(f"{provider} on the service of {plugin}:", homes.in_new_process(try_plugin, plugin, provider))


if __name__ == "__main__":
    main()
