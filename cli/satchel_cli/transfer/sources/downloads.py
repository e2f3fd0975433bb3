"""Tells from their records which program wrote some JSON files, and reads them as one source."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from satchel_cli.transfer.items import Entry, Skip, Source
from satchel_cli.transfer.json_files import JsonFile
from satchel_cli.transfer.json_stream import Oversized
from satchel_cli.transfer.reading import UnreadableError
from satchel_cli.transfer.sources import chatgpt, chats, claude, mem0, mnemosyne, providers
from satchel_hermes.home.config import Config

Program = Literal["ChatGPT", "Claude", "Mem0", "Mnemosyne"]

_RECORDS_TO_TRY = 50


def source(config: Config, path: Path, files: list[JsonFile], users: list[str]) -> Source | None:
    """None if no file is of a known kind. Beside chats, other JSON is only something that the user uploaded."""
    by_program: dict[Program | None, list[JsonFile]] = {}
    damaged: list[tuple[JsonFile, UnreadableError]] = []
    for file in files:
        try:
            by_program.setdefault(program_of(file), []).append(file)
        except UnreadableError as error:
            if len(files) == 1 or is_named_as_chats(file.name):
                damaged.append((file, error))
    chat_files = {program: by_program[program] for program in ("ChatGPT", "Claude") if program in by_program}
    if damaged and not chat_files:
        raise UnreadableError(f"Cannot import {damaged[0][0].name}: {damaged[0][1]}.")

    if chat_files:
        next(iter(chat_files.values())).extend(file for file, _ in damaged)  # To be reported when the rest are in.
        used = list(chain(*chat_files.values()))
        entries = chain(*(_chats(config, program, files) for program, files in chat_files.items()))
        title = " and ".join(chat_files)
    elif used := by_program.get("Mem0", []):
        entries = chain(
            providers.entries(config, "mem0", lambda: chain(*map(mem0.rows, used)), used[0].modified, users)
        )
        title = "Mem0"
    elif used := by_program.get("Mnemosyne", []):

        def rows() -> Iterator[providers.Row | Skip]:
            return mnemosyne.rows(chain(*(file.records() for file in used)))

        entries = chain(providers.entries(config, "mnemosyne", rows, used[0].modified, users))
        title = "Mnemosyne"
    else:
        return None
    for file in used:
        file.position = 0
    size = sum(file.size for file in used)
    return Source(f"the {title} export {path}", entries, lambda: sum(file.position for file in used) / size)


def is_named_as_chats(name: str) -> bool:
    return name.rpartition("/")[2].lower().startswith("conversations")


def program_of(file: JsonFile) -> Program | None:
    with closing(file.records()) as records:
        for section, record in islice(records, _RECORDS_TO_TRY):
            if not isinstance(record, dict):
                continue
            if section in mnemosyne.SECTIONS or section.endswith("_embeddings") or mnemosyne.MARK in record:
                return "Mnemosyne"
            if chatgpt.recognises(record):
                return "ChatGPT"
            if claude.recognises(record):
                return "Claude"
            if mem0.recognises(record):
                return "Mem0"
    return None


def _chats(config: Config, program: str, files: list[JsonFile]) -> Iterator[Entry]:
    reader = chatgpt.ChatGPTReader(config) if program == "ChatGPT" else claude.ClaudeReader(config)
    damage = None
    for file in files:
        try:
            yield from _conversations(reader, file)
        except UnreadableError as error:
            damage = damage or UnreadableError(f"Could not read to the end of {file.name}: {error}.")
    yield from reader.finish()
    if damage:
        raise damage


def _conversations(reader: chatgpt.ChatGPTReader | claude.ClaudeReader, file: JsonFile) -> Iterator[Entry]:
    is_wrapped = False
    for number, (section, record) in enumerate(file.records(), 1):
        is_wrapped |= bool(section)
        if is_wrapped and not section:  # What stood beside the list of conversations.
            continue
        try:
            if isinstance(record, Oversized):
                raise UnreadableError(record.why)
            if not isinstance(record, dict):
                raise UnreadableError("it is not a conversation")
            yield from reader.read(record, file.modified)
        except UnreadableError as error:
            yield Skip(_name(record, f"{number} of {file.name}"), str(error))


def _name(record: Any, place: str) -> str:
    title = record.get("title") or record.get("name") if isinstance(record, dict) else None
    return chats.name_of(title, place)
