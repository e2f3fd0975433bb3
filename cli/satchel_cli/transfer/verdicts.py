"""Decides what one imported memory is: new, a change to make, or something to leave as it is."""

from dataclasses import dataclass

from satchel_cli.transfer.items import Item, Skip, revision_of, undated
from satchel_cli.transfer.report import Outcome
from satchel_hermes.memory import Imported, Write

# In place of a revision.
RETIRED = "retired"  # Archived, since its page no longer has it.
PRUNED = "pruned"  # Erased, since its source no longer has it. Unlike what a person forgot, it may come back.


@dataclass(frozen=True)
class Known:
    """All that is known under the id of an item. `stored` is the revision that the service has, or is about to."""

    stored: str | None
    imported: Imported | None
    waiting: Write | None  # Waiting for review.


def verdict(item: Item, revision: str, known: Known, *, overwrite: bool) -> Outcome | Skip:
    """`revision` is that of the item once it is screened."""
    as_read = revision_of(item.memory)
    mine = {revision, as_read} if item.dated else {undated(revision), undated(as_read)}

    def is_mine(other: str | None) -> bool:
        return (other if item.dated else undated(other)) in mine

    last = known.imported or Imported("taken")
    if is_mine(known.stored):
        return "unchanged"
    if known.waiting and is_mine(revision_of(known.waiting.memory())):
        return "held" if known.waiting.state == "held" else Skip(item.where, "it waits in `satchel review`")
    if last.fate == "rejected" and is_mine(last.revision) and not overwrite:
        return Skip(item.where, "it was rejected in review; --overwrite offers it again")
    if known.stored is None:
        return "forgotten" if last.fate == "forgotten" else "new"
    if overwrite or last.revision == RETIRED:
        return "updated"
    if is_mine(item.base) or is_mine(last.revision):
        return Skip(item.where, "Satchel has another version, which is kept; --overwrite takes this one")
    if known.stored in (item.base, last.revision, last.replaced):
        return "updated"
    return Skip(
        item.where, "it was changed both here and in Satchel, whose version is kept; --overwrite takes this one"
    )
