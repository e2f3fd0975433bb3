"""Finds the JSON object in a model's reply. Models wrap it in reasoning, fences and pleasantries."""

import json
import re
from itertools import islice
from typing import TypeVar

from pydantic import BaseModel

Shape = TypeVar("Shape", bound=BaseModel)

_MOST_OPENINGS = 20
# How the model families mark their thinking. Some templates write the opening mark themselves.
_THINKING_BEGINS = re.compile(r"(?i)<(?:think|thinking|thought|reasoning)>|\[think\]|<\|channel\|>analysis")
_THINKING_ENDS = re.compile(r"(?i)</(?:think|thinking|thought|reasoning)>|\[/think\]|<\|channel\|>final")


def object_in(content: str, shape: type[Shape]) -> Shape | None:
    answer = _THINKING_BEGINS.split(_THINKING_ENDS.split(content)[-1])[0]
    for opening in islice(re.finditer("{", answer), _MOST_OPENINGS):
        try:
            return shape.model_validate(json.JSONDecoder().raw_decode(answer, opening.start())[0])
        except (ValueError, RecursionError):
            continue
    return None
