"""An OpenAI-compatible endpoint on loopback that records the requests of distilling, and replays answers to them.

Each new request is written to FOLDER/requests/NNN.txt, with the instructions in FOLDER/instructions.txt, and marks
nothing. Once FOLDER/answers/NNN.txt exists, it is the reply.

A request is known by its chat. Its open highlights depend on earlier answers, so the numbers in an answer's `replaces`
are changed to those that the same sentences have now, and dropped where those are not shown.
"""

import argparse
import json
import re
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

_OPEN_HEADING = "\n\nOpen highlights from earlier."
_OPEN_LINE = re.compile(r"^\[(\d+)\] \(\w+, ([\d-]+\) .*)$", re.MULTILINE)
_REPLACES = re.compile(r'("replaces":\s*)\[([\d,\s]*)\]')


class Recording:
    def __init__(self, folder):
        self._folder = folder
        (folder / "requests").mkdir(parents=True, exist_ok=True)
        self._paths = {_chat_of(_read(path)): path for path in (folder / "requests").glob("*.txt")}

    def reply(self, instructions, prompt):
        if (path := self._paths.get(_chat_of(prompt))) is None:
            path = self._paths[_chat_of(prompt)] = self._folder / "requests" / f"{len(self._paths) + 1:03}.txt"
            path.write_text(prompt, encoding="utf-8")
            (self._folder / "instructions.txt").write_text(instructions, encoding="utf-8")
        answer = self._folder / "answers" / path.name
        if not answer.exists():
            print(f"{path.name} has no answer", flush=True)
            return '{"marks": []}'
        return _renumbered(_read(answer), _open_of(_read(path)), _open_of(prompt))


def _read(path):
    return path.read_text(encoding="utf-8")


def _chat_of(prompt):
    return prompt.partition(_OPEN_HEADING)[0]


def _open_of(prompt):
    """Each open highlight's day and text, by its number."""
    return dict(_OPEN_LINE.findall(prompt.partition(_OPEN_HEADING)[2]))


def _renumbered(answer, then, now):
    numbers = {text: number for number, text in now.items()}

    def changed(match):
        named = [numbers.get(then[number]) if number in then else number for number in re.findall(r"\d+", match[2])]
        return f"{match[1]}[{', '.join(filter(None, named))}]"

    return _REPLACES.sub(changed, answer)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith("/chat/completions"):
            return self.send_error(404)
        instructions, prompt = (message["content"] for message in body["messages"])
        if '{"marks"' not in instructions:  # Such as a summary.
            return self.send_error(400)
        message = {"role": "assistant", "content": self.server.recording.reply(instructions, prompt)}
        content = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def main():
    parser = argparse.ArgumentParser(
        "scripts/replay-model", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--port", type=int, default=0)
    options = parser.parse_args()
    with HTTPServer(("127.0.0.1", options.port), _Handler) as server, suppress(KeyboardInterrupt):
        server.recording = Recording(options.folder)
        print(f"Listening. Run: scripts/evaluate --distill http://127.0.0.1:{server.server_port}/v1 DATA", flush=True)
        server.serve_forever()
