"""Follows `/undo` in `state.db`. The hook does not say how many turns went, and the gateway does not call it."""

from satchel_hermes.hermes.wrappers import read_message
from satchel_hermes.home import transcripts
from satchel_hermes.home.paths import Home
from satchel_hermes.memory import ChatContexts, Undo


def follow_undoing(home: Home, undo: Undo, contexts: ChatContexts, session: str = "") -> None:
    """Erase the turns that Hermes has marked as undone, in `session` and in the latest others."""
    if not home.transcripts.is_file():
        return
    undone = transcripts.undone(home, [session, *undo.sessions()])
    for message in reversed(undo.not_yet_followed(undone)):
        standing = [read_message(each.text, home).request for each in transcripts.standing_before(home, message)]
        earlier = [read_message(each.text, home).request for each in transcripts.all_before(home, message)]
        undo.take_back(message._replace(text=read_message(message.text, home).request), standing, earlier)
        contexts.restart(message.session)  # The notes that came with the turn are out of the model's sight.
