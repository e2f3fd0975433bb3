"""The service's own language model, which is asked for one JSON object at a time."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Protocol

from pydantic import BaseModel

from satchel_server.errors import ModelError, UnusableError
from satchel_server.highlights.distill.replies import Shape, object_in
from satchel_server.remote import Remote

_MAX_TOKENS = 3072  # Room for a model that reasons aloud before it answers.


class Ask(Protocol):
    def __call__(self, instructions: str, prompt: str, shape: type[Shape]) -> Shape: ...


class LanguageModel:
    def __init__(self, settings: Mapping[str, str]) -> None:
        self._remote = Remote(settings, "SATCHEL_LLM", "/chat/completions")
        self.identity, self.host = self._remote.identity, self._remote.host
        self.timeout = seconds(settings, "SATCHEL_LLM_TIMEOUT", 120)
        self._takes_options = True
        self._limits_length = True

    def ask(self, instructions: str, prompt: str, shape: type[Shape]) -> Shape:
        if found := object_in(self.reply(instructions, prompt, shape), shape):
            return found
        raise self.unusable()

    def reply(self, instructions: str, prompt: str, shape: type[BaseModel]) -> str:
        """The whole text of the model's reply."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}]
        content, is_cut_off = self._read(self._complete({"messages": messages}, shape))
        if is_cut_off and self._takes_options and self._limits_length:
            self._limits_length = False  # This model thinks at length.
            content, is_cut_off = self._read(self._complete({"messages": messages}, shape))
        if is_cut_off:  # Any JSON in it may be a draft.
            raise UnusableError(
                f"The replies of the model at {self.host} are cut off. "
                "Raise its limit on output there, or set SATCHEL_LLM_MODEL to one that thinks less."
            )
        if self._remote.holds_key(content):
            raise self.unusable()
        return content

    def unusable(self) -> UnusableError:
        return UnusableError(
            f"The model at {self.host} does not reply in the JSON asked for. Set SATCHEL_LLM_MODEL to an abler one."
        )

    def _read(self, reply: Any) -> tuple[str, bool]:
        """The text of a reply, and whether it was cut off."""
        try:
            for choice in reply["choices"]:
                content = choice["message"].get("content")
                if isinstance(content, list):  # In parts, of which some are thinking.
                    content = "".join(part["text"] for part in content if part.get("type") == "text")
                return content if isinstance(content, str) else "", choice.get("finish_reason") == "length"
        except (LookupError, TypeError, AttributeError):
            raise self._remote.foreign_reply() from None
        return "", False

    def _complete(self, plain: dict[str, Any], shape: type[BaseModel]) -> Any:
        """With a schema and no randomness, unless the endpoint turns out to refuse such options."""
        if self._takes_options:
            schema = {"name": shape.__name__, "schema": shape.model_json_schema()}
            response_format = {"type": "json_schema", "json_schema": schema}
            options = {"temperature": 0, "response_format": response_format}
            if self._limits_length:
                options["max_tokens"] = _MAX_TOKENS
            with suppress(UnusableError):
                return self._remote.post(plain | options, self.timeout)
        reply = self._remote.post(plain, self.timeout)
        self._takes_options = False
        return reply


def seconds(settings: Mapping[str, str], name: str, default: float) -> float:
    try:
        value = float(settings.get(name, "").strip() or default)
    except ValueError:
        value = math.nan
    if not 0 < value <= 86_400:
        raise ModelError(f"{name} must be a number of seconds above 0 and up to a day, such as {default}.")
    return value
