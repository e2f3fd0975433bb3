"""Reads a JSON file of any size, one record at a time."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import ijson

from satchel_cli.transfer.reading import MAX_FILE_BYTES, UnreadableError

MAX_DEPTH = 100
_CHUNK_CHARS = 128 * 1024
_LONGEST_ESCAPE = 12
# Half an emoji, as a cut-off message leaves it, would stop the parser. Whole ones and escaped backslashes must pass.
_SURROGATES = re.compile(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)")
_OPENINGS = ("start_map", "start_array")
_CLOSINGS = ("end_map", "end_array")

Event = tuple[str, Any]


@dataclass(frozen=True)
class Oversized:
    """Stands for a record that was passed over."""

    why = f"it is larger than {MAX_FILE_BYTES >> 20} MB, or nests more than {MAX_DEPTH} deep"


class JsonStream:
    def __init__(self, file: IO[bytes]) -> None:
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        self._text = io.TextIOWrapper(file, encoding, newline="")
        self._chars_read = 0
        self._events = self._parse()

    def records(self, lists: frozenset[str]) -> Iterator[tuple[str, Any]]:
        """The elements of a top-level array, or of an object's arrays that `lists` names, each with that name.

        What else the object holds comes last, as one record. It and the elements of a bare array have no name.
        """
        for event, value in self._events:
            if event == "start_array":
                yield from (("", element) for element in self._elements())
            elif event == "start_map":
                yield from self._object(lists)
            else:
                yield "", value

    def _object(self, lists: frozenset[str]) -> Iterator[tuple[str, Any]]:
        rest = {}
        rest_chars = 0
        for event, key in self._events:
            if event == "end_map":
                break
            start, first = self._chars_read, next(self._events)
            if key in lists and first[0] == "start_array":
                yield from ((key, element) for element in self._elements())
                continue
            value = self._value(first)
            rest_chars += self._chars_read - start
            if rest_chars <= MAX_FILE_BYTES:
                rest[key] = value
        yield "", rest if rest_chars <= MAX_FILE_BYTES else Oversized()

    def _elements(self) -> Iterator[Any]:
        for first in self._events:
            if first[0] == "end_array":
                return
            yield self._value(first)

    def _value(self, first: Event) -> Any:
        """Build the value that begins with this event. ijson's own builder has no limits on size or depth."""
        if first[0] not in _OPENINGS:
            return first[1]
        last_char = self._chars_read + MAX_FILE_BYTES
        root: Any = {} if first[0] == "start_map" else []
        open_values, key = [root], ""
        for event, value in self._events:
            if event == "map_key":
                key = value
            elif event in _CLOSINGS:
                open_values.pop()
                if not open_values:
                    break
            else:
                parent = open_values[-1]
                if event in _OPENINGS:
                    value = {} if event == "start_map" else []
                    open_values.append(value)
                if isinstance(parent, dict):
                    parent[key] = value
                else:
                    parent.append(value)
                if self._chars_read > last_char or len(open_values) > MAX_DEPTH:
                    self._pass_over(len(open_values))
                    return Oversized()
        return root

    def _pass_over(self, depth: int) -> None:
        for event, _ in self._events:
            depth += (event in _OPENINGS) - (event in _CLOSINGS)
            if not depth:
                return

    def _parse(self) -> Iterator[Event]:
        events = ijson.sendable_list()
        parser = ijson.basic_parse_coro(events, multiple_values=True)
        last_event_at = 0
        try:
            while chunk := self._chunk():
                self._chars_read += len(chunk)
                parser.send(chunk.encode())
                if events:
                    last_event_at = self._chars_read
                elif self._chars_read - last_event_at > MAX_FILE_BYTES:
                    raise UnreadableError(f"one of its values is larger than {MAX_FILE_BYTES >> 20} MB")
                yield from events
                events.clear()
            parser.close()
        except UnicodeError as error:
            raise UnreadableError("it is not UTF-8 text; save it again as UTF-8") from error
        except (ijson.JSONError, ValueError, ArithmeticError) as error:  # The last two are from absurd numbers.
            yield from events
            raise UnreadableError("its JSON is damaged or cut short; download it again") from error
        yield from events

    def _chunk(self) -> str:
        """The next stretch of text, which does not end within an escape."""
        pieces = [self._text.read(_CHUNK_CHARS)]
        while "\\" in pieces[-1][-_LONGEST_ESCAPE:] and len(pieces) < _CHUNK_CHARS:
            pieces.append(self._text.read(_LONGEST_ESCAPE))
        chunk = "".join(pieces)
        if "\\ud" in chunk or "\\uD" in chunk:
            return _SURROGATES.sub(lambda escape: "\\ufffd" if escape[1] else escape[0], chunk)
        return chunk
