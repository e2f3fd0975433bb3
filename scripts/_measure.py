"""Runs a module of `measure` in an environment that has Hermes and the providers that Satchel is compared with."""

import os
import subprocess
import sys

from _environment import ROOT, prepare

_REQUIREMENTS = [
    "hermes-agent==0.19.0",
    "hermes-maximem-vity==1.3.0",
    "hermes-memory-metronix==2026.34.1",
    "mem0ai==2.2.1",
    "mnemosyne-memory==3.15.1",
    "psutil",
    "sqlite-vec",
    "time-machine",
]


def launch(module):
    python = prepare("measure", ["server", "postgres"], _REQUIREMENTS)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(ROOT / folder) for folder in ("scripts", "tests"))}
    sys.exit(subprocess.call([python, "-m", f"measure.{module}", *sys.argv[1:]], env=environment))
