"""ChatGPT's export: an array of conversations, each a tree of messages."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from satchel.text import keywords
from satchel_cli.transfer.items import Entry
from satchel_cli.transfer.reading import UnreadableError, checked
from satchel_cli.transfer.sources import chats, dates, pages
from satchel_hermes.home.config import Config, digest

_SPOKEN = ("text", "multimodal_text")
_CITATION = re.compile(" ?\ue200[^\ue200\ue201]*\ue201| ?【[^【】]*†[^【】]*】|[\ue200-\ue206]")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')  # A name, shown as a link.
_SAVED_MEMORY = re.compile(r"(?m)^\d+\. (?:\[(\d{4}-\d\d-\d\d)\]\.? )?")
_INSTRUCTIONS = {  # The clean text's key, then that of the text within OpenAI's own words, and the type to give it.
    "about_user_message": ("user_profile", "profile"),
    "about_model_message": ("user_instructions", "preference"),
}


class _Author(BaseModel):
    role: str


class _Message(BaseModel):
    author: _Author
    create_time: Any = None
    content: dict[str, Any] | None = None
    recipient: str | None = None
    channel: str | None = None
    metadata: dict[str, Any] | None = None

    def text(self) -> str:
        content = self.content or {}
        parts = content.get("parts")
        if not isinstance(parts, list):
            parts = [parts or content.get("text")]
        return chats.texts_of(part.get("text") if isinstance(part, dict) else part for part in parts)

    def was_shown(self) -> bool:
        return (
            (self.content or {}).get("content_type") in _SPOKEN
            and self.recipient in (None, "all")
            and self.channel in (None, "final")
            and not (self.metadata or {}).get("is_visually_hidden_from_conversation")
        )


class _Node(BaseModel):
    parent: str | None = None
    message: Any = None  # Checked only on the branch that was kept.


class _Conversation(BaseModel):
    id: str | None = None
    conversation_id: str | None = None
    title: str | None = None
    create_time: Any = None
    current_node: str | None = None
    mapping: dict[str, _Node]
    is_do_not_remember: bool | None = None


def recognises(record: dict[str, Any]) -> bool:
    return "mapping" in record and ("title" in record or "current_node" in record or "create_time" in record)


class ChatGPTReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        # Instructions and saved memories stand in many chats. Only their latest state counts.
        self._instructions: tuple[datetime, dict[str, str]] | None = None
        self._memory_list: tuple[datetime, str] | None = None
        self._saved: list[tuple[datetime, str]] = []

    def read(self, record: Any, modified: datetime) -> Iterator[Entry]:
        with checked():
            conversation = _Conversation.model_validate(record)
            if conversation.is_do_not_remember:
                raise UnreadableError("ChatGPT was told not to remember it")
            nodes = conversation.mapping
            kept = chats.branch({key: node.parent for key, node in nodes.items()}, _leaf(conversation))
            messages = {key: _Message.model_validate(nodes[key].message) for key in kept if nodes[key].message}
        began = dates.moment_of(conversation.create_time) or modified
        shown = []
        for key, message in messages.items():
            said_at = dates.moment_of(message.create_time)
            self._note_memory(message, said_at or began)
            if message.was_shown() and message.author.role == "user":
                shown.append(chats.SourceMessage(key, "user", message.text(), said_at))
            elif message.was_shown() and message.author.role == "assistant":
                text = _CITATION.sub("", _ENTITY.sub(r"\1", message.text()))
                shown.append(chats.SourceMessage(key, "assistant", text, said_at))
        chat_id = conversation.conversation_id or conversation.id or digest(str(conversation.create_time), *kept[:2])
        yield from chats.items(
            self._config, chats.SourceChat("chatgpt", chat_id, conversation.title or "", began, shown)
        )

    def finish(self) -> Iterator[Entry]:
        if self._instructions:
            said_at, texts = self._instructions
            for key, text in texts.items():
                yield from self._page("custom instructions", key, text, _INSTRUCTIONS[key][1], said_at)
        for text, said_at in self._memories().items():
            yield from self._page("a saved memory", digest(text), text, "fact", said_at)

    def _page(self, where: str, key: str, text: str, memory_type: str, said_at: datetime) -> Iterator[Entry]:
        fields = {"type": memory_type, "space": self._config.settings.space}
        # Its date is that of the latest chat to repeat it, so a later one is no change.
        page = pages.SourcePage(where, "chat", f"chatgpt:{key}", text, said_at, tags=["chatgpt"], fields=fields)
        return pages.entries(self._config, page)

    def _note_memory(self, message: _Message, said_at: datetime) -> None:
        content = message.content or {}
        if message.recipient == "bio" and message.author.role == "assistant" and message.text():
            self._saved.append((said_at, message.text()))
        elif content.get("content_type") == "user_editable_context" or (message.metadata or {}).get(
            "user_context_message_data"
        ):
            if self._instructions is None or said_at > self._instructions[0]:
                self._instructions = said_at, _instructions(message)
        elif listed := chats.texts_of([content.get("model_set_context")]):
            self._memory_list = max(self._memory_list or (said_at, listed), (said_at, listed))

    def _memories(self) -> dict[str, datetime]:
        """The latest full list of saved memories, with what was saved or forgotten after it."""
        memories = {}
        listed_at = None
        if self._memory_list:
            listed_at, listed = self._memory_list
            unnumbered, *pieces = _SAVED_MEMORY.split(listed)
            for day, text in [(None, unnumbered), *zip(pieces[::2], pieces[1::2], strict=True)]:
                if text.strip():
                    memories[text.strip()] = dates.moment_of(day) or listed_at
        for said_at, text in sorted(self._saved):
            if listed_at and said_at < listed_at:
                continue
            if not text.lower().startswith("forget"):
                memories[text] = said_at
            elif subject := keywords(text) - {"forget", "user"}:
                memories = {kept: at for kept, at in memories.items() if not subject <= keywords(kept)}
        return memories


def _leaf(conversation: _Conversation) -> str:
    """The message that the user last saw or, where the export does not say, the latest that has no reply."""
    nodes = conversation.mapping
    if conversation.current_node in nodes:
        return str(conversation.current_node)
    parents = {node.parent for node in nodes.values()}
    times = {}
    for key, node in nodes.items():
        if key not in parents:
            said_at = dates.moment_of(node.message.get("create_time")) if isinstance(node.message, dict) else None
            times[key] = said_at.timestamp() if said_at else 0
    return max(reversed(times), key=times.__getitem__, default=next(iter(nodes), ""))


def _instructions(message: _Message) -> dict[str, str]:
    clean = (message.metadata or {}).get("user_context_message_data")
    found = {}
    for key, (wrapped_key, _) in _INSTRUCTIONS.items():
        if isinstance(clean, dict):
            text = clean.get(key)
        else:
            text = str((message.content or {}).get(wrapped_key)).partition("```")[2].rpartition("```")[0]
        if text := chats.texts_of([text]):
            found[key] = text
    return found
