"""Import a large, generated ChatGPT export, and give the command's time and peak memory.

Like a real one, most of it is metadata, tool traces and abandoned branches. The service runs without its model.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from support.exports import MAY_2023, chatgpt_chat, chatgpt_message
from support.profile import Profile
from support.service import ServiceProcess, without_model

WORDS = [f"{a}{b}{c}{d}" for a in "bdfgklmnpr" for b in "aeiou" for c in "klmnrstv" for d in "aeiou"]
TURNS = 4
# A child inherits its parent's peak, so a small process stands between this one and the command.
MEASURER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
print(f"{usage.ru_utime + usage.ru_stime:.0f} s of processor time, {megabytes:.0f} MB at its peak")
"""


def conversation(number, chance):
    def words(count):
        return " ".join(chance.choices(WORDS, k=count))

    messages, abandoned = [], []
    for turn in range(TURNS):
        said_at = MAY_2023 + 3600 * number + 60 * turn
        results = [
            {"url": f"https://example.org/{words(1)}", "title": words(8), "snippet": words(40), "ref_id": {"index": n}}
            for n in range(30)
        ]
        messages += [
            chatgpt_message("user", f"About order{number}: {words(25)}", create_time=said_at),
            chatgpt_message("assistant", words(10), recipient="web"),
            chatgpt_message("tool", words(5000), metadata={"search_result_groups": results}),
            chatgpt_message("assistant", words(200), metadata={"content_references": results}),
        ]
        abandoned.append(chatgpt_message("assistant", words(400), metadata={"content_references": results}))
    return chatgpt_chat(f"chat-{number}", messages, abandoned, title=words(3))


def write_export(path, size):
    """Returns the number of conversations."""
    chance = random.Random(0)
    count = written = 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as file,
    ):
        while written < size:
            written += file.write(f"{',' if count else '['}{json.dumps(conversation(count, chance))}".encode())
            count += 1
        file.write(b"]")
    return count


def timed_import(home, path):
    command = [sys.executable, "-c", MEASURER, sys.executable, "-m", "satchel_cli", "import", path]
    began = time.monotonic()
    subprocess.run(command, env=os.environ | {"HERMES_HOME": str(home.home.path)}, check=True)
    print(f"{time.monotonic() - began:.0f} s in all")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1024, help="the size of the JSON")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        count = write_export(folder / "export.zip", options.megabytes * 1024**2)
        print(f"{options.megabytes:,} MB of JSON, {count:,} conversations", flush=True)
        (folder / "service").mkdir()
        with ServiceProcess(folder / "service", env=without_model(folder)) as service:
            home = Profile(folder / "home", service.url, service.new_key())
            timed_import(home, folder / "export.zip")
            found = home.ok("search", f"order{count - 1}", "--json").json()
            print(f"A keyword search finds {len(found)} of the last conversation's {TURNS} questions")
            home.close()


if __name__ == "__main__":
    main()
