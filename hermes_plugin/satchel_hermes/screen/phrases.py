"""Plain lists of phrases, compared by their words in any script."""

from functools import cache
from itertools import product

from satchel.text import is_unspaced, words
from satchel_hermes.screen._patterns import compiled

Units = tuple[str, ...]


def units(text: str) -> Units:
    """The words of `text`, or its characters where the script does not mark words."""
    return tuple(unit for word in words(text) for unit in (word if is_unspaced(word) else [word]))


class Phrases:
    """Phrases separated by commas, in which `(a|b)` stands for either."""

    def __init__(self, listed: str) -> None:
        self.all = frozenset(phrase for entry in listed.split(",") for phrase in _expanded(entry) if phrase)
        self._first_units = frozenset(phrase[0] for phrase in self.all)
        self._longest = max(map(len, self.all))

    def ends(self, said: Units, start: int) -> list[int]:
        """Where each phrase that begins at `start` ends."""
        if start >= len(said) or said[start] not in self._first_units:
            return []
        last = min(len(said), start + self._longest)
        return [end for end in range(start + 1, last + 1) if said[start:end] in self.all]

    def reach(self, said: Units, start: int) -> set[int]:
        """Every position that a run of phrases from `start` leads to, `start` included."""
        reached = {start}
        unexplored = [start]
        while unexplored:
            new = set(self.ends(said, unexplored.pop())) - reached
            reached |= new
            unexplored += new
        return reached


@cache
def phrases(listed: str) -> Phrases:
    """Lists are read on first use, which keeps the plugin quick to load."""
    return Phrases(listed)


def _expanded(entry: str) -> list[Units]:
    choices = [[units(choice) for choice in part.split("|")] for part in compiled("[()]").split(entry)]
    return [sum(chosen, ()) for chosen in product(*choices)]
