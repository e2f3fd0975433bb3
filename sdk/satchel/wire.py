"""The request and reply bodies of Satchel's own routes, where they are not plain models."""

from typing import Annotated

from pydantic import Field

from satchel.models import MAX_BATCH, Ids, Match, Memory, Model, Receipt, Space, Spaces


class StoreRequest(Model):
    memories: Annotated[list[Memory], Field(min_length=1, max_length=MAX_BATCH)]
    replace: bool = Field(False, description="Overwrite a memory that has the same id, rather than leave it.")


class ForgetRequest(Model):
    ids: Ids
    spaces: Spaces


class SpacesRequest(Model):
    spaces: Spaces


class Receipts(Model):
    receipts: list[Receipt]


class Matches(Model):
    matches: list[Match]


class Memories(Model):
    memories: list[Memory]


class Forgotten(Model):
    ids: list[str]


class SpaceList(Model):
    spaces: list[Space]
