"""From scored passages to the notes that a model is shown: short where a sentence will do, and none that misleads."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from satchel.models import Query
from satchel.text import pieces
from satchel_server.classifiers.bundle import Classifiers
from satchel_server.index.base import Excerpt, Floats, Integers
from satchel_server.index.passages import PASSAGE_CHARS, Trait, spans
from satchel_server.ranking import weights
from satchel_server.ranking.evidence import Evidence
from satchel_server.ranking.notes import SHORT_MESSAGE, Note
from satchel_server.ranking.question import unusual_terms
from satchel_server.ranking.selection import ChosenPassage, select
from satchel_server.store.base import Store

_SHORTEST_QUOTATION = 40
_NEARLY_AS_RELEVANT = 0.1
_SURELY_LASTING = 0.9
_ORPHAN_WORDS = 3
_LONGEST_BARE_QUESTION = 120
_BARE_QUESTION = 0.6
_SAME_MESSAGE = 0.8  # The cosine from which the user has sent this message before.


class Recalling:
    """`own_spaces` are those in which only the asker speaks, so that a rule there is the asker's wish."""

    def __init__(
        self, store: Store, account: int, evidence: Evidence, classifiers: Classifiers, own_spaces: Collection[str]
    ) -> None:
        self._store = store
        self._account = account
        self._evidence = evidence
        self._classifiers = classifiers
        self._own_spaces = own_spaces
        self._wants_advice = evidence.question.advice >= 0.5

    def notes(self, scores: Floats, merits: Floats, query: Query) -> list[Note]:
        """The most deserving first."""
        starts, lengths = self._quotations()
        chosen = select(self._store.index, self._evidence, np.flatnonzero(scores), merits, lengths, query)
        rows = {choice.row for choice in chosen}
        found = []
        for choice in chosen:
            note = self._note(choice, float(scores[choice.row]), starts, lengths)
            if not self.is_of_another_project(note, choice.row) and self._complete(note, choice, rows):
                found += self._with_rules_apart(note)
        return found

    def _quotations(self) -> tuple[Integers, Integers]:
        """Where the part to show of each passage begins in its memory, and its length. Advice needs only highlights."""
        evidence = self._evidence
        pool, highlights = evidence.pool, evidence.bearing.highlights
        if not self._wants_advice:
            return pool.starts, pool.chars
        bears = evidence.bearing.relevance[evidence.held] >= evidence.relevance[evidence.holder] - _NEARLY_AS_RELEVANT
        bears |= highlights.confidence[evidence.held] >= _SURELY_LASTING
        holder, held = evidence.holder[bears], evidence.held[bears]
        starts, stops = pool.starts + pool.chars, pool.starts.copy()
        np.minimum.at(starts, holder, highlights.starts[held])
        np.maximum.at(stops, holder, highlights.starts[held] + highlights.chars[held])
        narrowed = (pool.chars > SHORT_MESSAGE) & (stops - starts >= _SHORTEST_QUOTATION)
        narrowed &= evidence.meaning < weights.ON_SUBJECT
        return np.where(narrowed, starts, pool.starts), np.where(narrowed, stops - starts, pool.chars)

    def _note(self, choice: ChosenPassage, score: float, starts: Integers, lengths: Integers) -> Note:
        row = choice.row if choice.copy_row is None else choice.copy_row
        pool, start = self._evidence.pool, int(starts[row])
        number, vector = int(pool.memories[row]), pool.vectors[row]
        return Note(choice.excerpt.memory, start, start + int(lengths[row]), score, number, vector)

    def is_of_another_project(self, note: Note, row: int) -> bool:
        """Whether a follow-up's note is about another project. One that names nothing unusual may hold for any."""
        on_project = self._evidence.on_project
        is_elsewhere = self._evidence.question.follows_up and on_project.any() and not on_project[row]
        return bool(is_elsewhere and unusual_terms(note.text))

    def _complete(self, note: Note, choice: ChosenPassage, chosen: set[int]) -> bool:
        """Give a note the context that it needs. False if it is better left out."""
        evidence, row, role = self._evidence, choice.row, note.memory.origin.role
        before, after = int(evidence.before[row]), int(evidence.after[row])
        if role == "user" and not evidence.lasting[row]:
            has_answer = after != row and not evidence.denials[after]
            if evidence.meaning[row] >= _SAME_MESSAGE and has_answer:  # Then what was answered is what is wanted.
                note.context += self._answer_to(note)
            if self._is_bare_question(note, row) and not note.context and not (has_answer and after in chosen):
                # Only "Did I ask about…?" wants a question by itself.
                return len(chosen) == 1 and after == row and evidence.meaning[row] < _SAME_MESSAGE
        is_orphan = len(note.text) < _SHORTEST_QUOTATION and len(pieces(note.text)) <= _ORPHAN_WORDS
        corrects = len(note.text) < _SHORTEST_QUOTATION and evidence.corrections[row]
        if role and before != row and before not in chosen and (corrects or (is_orphan and not evidence.lasting[row])):
            note.context += self._passage(before, note.score)
        return True

    def _is_bare_question(self, note: Note, row: int) -> bool:
        if len(note.memory.text) > _LONGEST_BARE_QUESTION:
            return False
        if self._evidence.pool.traits[row] & Trait.ONLY_ASKS:
            return True
        vector = note.vector if self._evidence.pool.vectors.shape[1] else None
        return self._classifiers.sentences.chances(note.text, vector)["question"] >= _BARE_QUESTION

    def _answer_to(self, note: Note) -> list[Note]:
        memory = note.memory
        turn = self._store.turn(self._account, memory.space, memory.origin.turn) if memory.origin.turn else []
        for reply in turn:
            if reply.origin.role == "assistant" and reply.status == "active":
                opening = [span for span in spans(reply.text[: 3 * PASSAGE_CHARS]) if span[1] <= 2 * PASSAGE_CHARS]
                return [Note(reply, opening[0][0], opening[-1][1], note.score)] if opening else []
        return []

    def _passage(self, row: int, score: float) -> list[Note]:
        pool = self._evidence.pool
        found: list[Excerpt] = list(self._store.index.excerpts([int(pool.numbers[row])]).values())
        return [Note(each.memory, each.start, each.stop, score, int(pool.memories[row])) for each in found]

    def _with_rules_apart(self, note: Note) -> list[Note]:
        """Split a note that holds a rule into sentences, so that only the rule is shown as a wish to be followed."""
        highlights = self._evidence.bearing.highlights
        if not self._wants_advice or note.memory.space not in self._own_spaces:
            return [note]
        own = highlights.within(note.number, note.start, note.stop)
        is_rule = highlights.current & highlights.having("rule")
        if not is_rule[own].any():
            return [note]
        parts: list[Note] = []
        for row in own:
            start, stop = highlights.span(row)
            part = replace(note, start=start, stop=stop, is_rule=bool(is_rule[row]), corrected_by=[])
            follows_on = parts and not note.memory.text[parts[-1].stop : part.start].strip()
            if follows_on and len(pieces(part.text)) <= _ORPHAN_WORDS and not part.is_rule:
                parts[-1].stop = stop  # By itself it would mean nothing.
            else:
                parts.append(part)
        return parts


def room_for(query: Query, evidence: Evidence, brief_chars: int) -> int | None:
    """The characters that the notes may take. A task needs a few sentences, and a question about the past a page."""
    if query.max_chars is None:
        return None
    least = min(query.max_chars, max(weights.TASK_CHARS - brief_chars, weights.TASK_CHARS // 2))
    share = min(1, evidence.question.intent["task"] / weights.SURELY_A_TASK)
    on_subject = evidence.pool.chars[(evidence.meaning >= weights.ON_SUBJECT) & ~evidence.has(Trait.ESSAY)].sum()
    return min(query.max_chars, max(int(on_subject), round(query.max_chars - share * (query.max_chars - least))))
