"""The files of an export that hold what a language model marked, so that nobody pays for it twice."""

import json
from collections.abc import Iterator, Sequence

from pydantic import ValidationError

from satchel import Capability, UnsupportedError, distilling
from satchel.distilling import Reading, Readings, ReadingsRequest
from satchel_cli.transfer import documents
from satchel_cli.transfer.reading import UnreadableError, frontmatter
from satchel_cli.transfer.stored import client_of
from satchel_hermes.home.config import Config
from satchel_hermes.screen.screening import screened
from satchel_hermes.service.connection import Connection

FOLDER = "highlights"
_PER_REQUEST = 20


def fetch(connection: Connection, space: str) -> Iterator[Reading]:
    after: int | None = 0
    while after is not None:
        try:
            page = distilling.export(client_of(connection), ReadingsRequest(space=space, after=after))
        except UnsupportedError:  # Such a service has none.
            return
        yield from page.readings
        after = page.last if page.last and page.last > after else None


def name_beside(conversation_stem: str) -> str:
    return f"{conversation_stem.replace('/conversations/', f'/{FOLDER}/')}.md"


def render(readings: Sequence[Reading], space: str, owner_space: str) -> str:
    """A line of JSON for each stretch."""
    lines = sorted(json.dumps(reading.model_dump(mode="json", exclude_defaults=True)) for reading in readings)
    return documents.header(space, owner_space, {"holds": FOLDER}) + "\n```json\n" + "\n".join(lines) + "\n```\n"


def parse(text: str, owner_space: str) -> list[Readings] | None:
    """None if it is another kind of file."""
    if "holds:" not in text[:4096]:
        return None
    fields, body = frontmatter(text)
    if fields.get("holds") != FOLDER:
        return None
    space = documents.space_in(fields, owner_space)
    lines = (line for line in body.split("\n") if line.strip() and not line.startswith("```"))
    try:
        readings = [Reading.model_validate_json(line) for line in lines]
        starts = range(0, len(readings), _PER_REQUEST)
        return [Readings(space=space, readings=readings[start : start + _PER_REQUEST]) for start in starts]
    except ValidationError as error:
        raise UnreadableError("its highlights are damaged; export them again, or delete the file") from error


def send(config: Config, connection: Connection, readings: Readings) -> int:
    """Returns how many highlights were new to the service. Their messages must have been delivered."""
    if not config.can(Capability.BATCH):
        raise UnsupportedError(f"{config.service_title} keeps no highlights.")
    clean = [_screened(reading, config) for reading in readings.readings]
    return distilling.restore(client_of(connection), Readings(space=readings.space, readings=clean))


def _screened(reading: Reading, config: Config) -> Reading:
    marks = [
        mark.model_copy(update={"cues": [cue for cue in mark.cues if screened(cue, config) == cue]})
        for mark in reading.marks
    ]
    return reading.model_copy(update={"marks": marks})
