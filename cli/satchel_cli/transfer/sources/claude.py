"""Claude's export: conversations, projects, and what Claude has noted about the user."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from satchel_cli.transfer.items import Entry
from satchel_cli.transfer.reading import checked
from satchel_cli.transfer.sources import chats, dates, pages
from satchel_hermes.home.config import Config

_SECTION = re.compile(r"(?m)^(?:\*\*([^*\n]+)\*\*:?|#+ (.+))[ \t]*$")
# What stands in `text` for a tool call or an artifact.
_PLACEHOLDER = re.compile(r"```\s*This block is not supported on your current device yet\.\s*```")
_REASONING = re.compile(r"(?s)<antThinking>.*?(?:</antThinking>|\Z)")


class _Message(BaseModel):
    uuid: str | None = None
    sender: Literal["human", "user", "assistant", "system"]
    created_at: Any = None
    text: str | None = None
    content: list[dict[str, Any]] | str | None = None
    parent_message_uuid: str | None = None

    def words(self) -> str:
        if isinstance(self.content, list) and self.content:
            text = chats.texts_of(block.get("text") for block in self.content if block.get("type") == "text")
            if text or any(block.get("type") != "text" for block in self.content):
                return text
        return chats.texts_of([self.text or self.content])


class _Conversation(BaseModel):
    uuid: str
    name: str | None = None
    created_at: Any = None
    current_leaf_message_uuid: str | None = None
    chat_messages: list[_Message]


class _Document(BaseModel):
    uuid: str | None = None
    filename: str = ""
    content: str | None = None
    created_at: Any = None


class _Project(BaseModel):
    uuid: str
    name: str = ""
    created_at: Any = None
    prompt_template: str | None = None
    is_starter_project: bool | None = None
    docs: list[_Document] | None = None


class _Memories(BaseModel):
    account_uuid: str = ""
    conversations_memory: str | None = None
    project_memories: dict[str, str | None] | None = None


def recognises(record: dict[str, Any]) -> bool:
    return "chat_messages" in record or _is_project(record) or _is_memories(record)


def _is_project(record: dict[str, Any]) -> bool:
    return "uuid" in record and ("prompt_template" in record or "docs" in record)


def _is_memories(record: dict[str, Any]) -> bool:
    return "conversations_memory" in record or "project_memories" in record


class ClaudeReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._project_names: dict[str, str] = {}
        self._memories: list[tuple[_Memories, datetime]] = []  # Kept until the projects have been named.

    def read(self, record: Any, modified: datetime) -> Iterator[Entry]:
        with checked():
            if isinstance(record, dict) and _is_memories(record):
                self._memories.append((_Memories.model_validate(record), modified))
            elif isinstance(record, dict) and _is_project(record):
                yield from self._project(_Project.model_validate(record), modified)
            else:
                yield from self._conversation(_Conversation.model_validate(record), modified)

    def finish(self) -> Iterator[Entry]:
        for memories, modified in self._memories:
            yield from self._sections(memories.account_uuid, "", memories.conversations_memory or "", modified)
            for project, text in (memories.project_memories or {}).items():
                yield from self._sections(project, self._project_names.get(project, "A project"), text or "", modified)

    def _conversation(self, conversation: _Conversation, modified: datetime) -> Iterator[Entry]:
        shown = []
        for key, message in _kept(conversation).items():
            said_at = dates.moment_of(message.created_at)
            if message.sender in ("human", "user"):
                shown.append(chats.SourceMessage(key, "user", message.words(), said_at))
            elif message.sender == "assistant":
                text = _REASONING.sub("", _PLACEHOLDER.sub("", message.words()))
                shown.append(chats.SourceMessage(key, "assistant", text, said_at))
        began = dates.moment_of(conversation.created_at) or modified
        chat = chats.SourceChat("claude", conversation.uuid, conversation.name or "", began, shown)
        yield from chats.items(self._config, chat)

    def _project(self, project: _Project, modified: datetime) -> Iterator[Entry]:
        self._project_names[project.uuid] = project.name
        if project.is_starter_project:  # Anthropic's own example.
            return
        instructions = _Document(filename="instructions", content=project.prompt_template)
        for document in (instructions, *(project.docs or ())):
            if document.content and document.content.strip():
                title = f"{project.name}: {document.filename}"
                key = f"claude:{project.uuid}/{document.uuid or document.filename}"
                said_at = dates.moment_of(document.created_at or project.created_at)
                fields = {"type": "knowledge", "space": self._config.settings.space}
                text = f"# {title}\n\n{document.content.strip()}"
                page = pages.SourcePage(
                    title, "chat", key, text, modified, tags=["claude"], fields=fields, said_at=said_at
                )
                yield from pages.entries(self._config, page)

    def _sections(self, owner: str, project: str, text: str, modified: datetime) -> Iterator[Entry]:
        """Claude rewrites its notes every day, so a section is known by its heading, and a newer one replaces it."""
        opening, *pieces = _SECTION.split(text)
        sections = {"": opening}
        for bold, marked, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            sections[bold or marked] = sections.get(bold or marked, "") + body
        for heading, body in sections.items():
            if body.strip():
                title = ": ".join(filter(None, [project, heading]))
                fields = {"type": "fact", "space": self._config.settings.space}
                key = f"claude:{owner}/{heading}"
                section = f"# {title}\n\n{body.strip()}" if title else body.strip()
                page = pages.SourcePage(
                    f"Claude's memory of {title or 'you'}",
                    "chat",
                    key,
                    section,
                    modified,
                    tags=["claude"],
                    fields=fields,
                )
                yield from pages.entries_with_facts(self._config, page)


def _kept(conversation: _Conversation) -> dict[str, _Message]:
    """The branch that ends in the latest message. A message that names no parent follows the one before it."""
    messages = {message.uuid or str(number): message for number, message in enumerate(conversation.chat_messages)}
    if not any(message.parent_message_uuid in messages for message in messages.values()):
        return messages
    parents: dict[str, str | None] = {}
    previous = None
    for key, message in messages.items():
        is_first = message.parent_message_uuid is None and "parent_message_uuid" in message.model_fields_set
        parents[key] = None if is_first else message.parent_message_uuid or previous
        previous = key
    with_replies = set(parents.values())
    times = {key: dates.moment_of(messages[key].created_at) for key in reversed(messages) if key not in with_replies}
    latest = max(times, key=lambda key: moment.timestamp() if (moment := times[key]) else 0, default=str(previous))
    leaf = conversation.current_leaf_message_uuid
    return {key: messages[key] for key in chats.branch(parents, leaf if leaf and leaf in messages else latest)}
