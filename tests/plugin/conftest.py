import os
import subprocess
import sys

import pytest

from satchel_hermes.engine import recall
from support.environments import ROOT


@pytest.fixture
def patient_greeting(monkeypatch):
    """Whether a greeting gets the brief must not depend on how busy the machine is."""
    monkeypatch.setattr(recall, "_GREETING_SECONDS", 30)


@pytest.fixture
def agent_process():
    started = []

    def start(profile, ending, *messages):
        command = [sys.executable, "-P", ROOT / "tests" / "support" / "agent_process.py", ending, *messages]
        environment = os.environ | {"HERMES_HOME": str(profile.home.path)}
        started.append(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
