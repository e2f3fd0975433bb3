"""Pages of memories. A cursor is the position of the last one shown, so writes meanwhile shift nothing."""

from base64 import urlsafe_b64decode, urlsafe_b64encode

from pydantic import TypeAdapter

from satchel.models import Id, Listing, Moment, Name, Page
from satchel_server.errors import Refusal
from satchel_server.store.base import Position, Store

_CURSOR: TypeAdapter[tuple[Moment, Id, Name]] = TypeAdapter(tuple[Moment, Id, Name])


def page(store: Store, account: int, listing: Listing) -> Page:
    after = position_of(listing.cursor) if listing.cursor else None
    memories = store.page(account, listing, after, listing.page_size + 1)
    if len(memories) <= listing.page_size:
        return Page(memories=memories)
    last = memories[-2]
    return Page(memories=memories[:-1], next_cursor=cursor_at(Position(last.said_at, last.id, last.space)))


def cursor_at(position: Position) -> str:
    return urlsafe_b64encode(_CURSOR.dump_json((position.said_at, position.id, position.space))).decode("ascii")


def position_of(cursor: str) -> Position:
    try:
        return Position(*_CURSOR.validate_json(urlsafe_b64decode(cursor)))
    except ValueError:
        raise Refusal(422, "The cursor is not one that this service gave. Start the listing again.") from None
