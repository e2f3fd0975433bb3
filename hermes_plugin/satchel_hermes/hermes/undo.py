"""Follows `/undo` in `state.db`. The hook does not say how many turns went, and the gateway does not call it."""

from satchel_hermes.hermes.wrappers import read_message
from satchel_hermes.home import transcripts
from satchel_hermes.memory import HomeMemory


def follow_undoing(memory: HomeMemory, session: str = "") -> None:
    """Erase the turns that Hermes has marked as undone, in `session` and in the latest others."""
    if not memory.home.transcripts.is_file():
        return
    undone = transcripts.undone(memory.home, [session, *memory.undo.sessions()])
    for message in reversed(memory.undo.not_yet_followed(undone)):
        standing = [
            read_message(earlier.text, memory.home).request
            for earlier in transcripts.standing_before(memory.home, message)
        ]
        memory.undo.take_back(message._replace(text=read_message(message.text, memory.home).request), standing)
        memory.contexts.restart(message.session)  # The notes that came with the turn are out of the model's sight.
