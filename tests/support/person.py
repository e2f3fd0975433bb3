"""Someone who chats with a service over some weeks, and then asks it things, through the routes themselves."""

from datetime import timedelta

from satchel import Turn, wire
from satchel.models import Query
from support import life
from support.service import wait_until_indexed

SPACES = ["default"]


class Person:
    def __init__(self, client, http):
        self.client = client
        self._http = http
        self._days_ago = 60

    def chat(self, *turns, days_ago=None, space="default"):
        """A turn is the user's message, or that and the reply. Each chat is two days after the last."""
        self._days_ago = self._days_ago - 2 if days_ago is None else days_ago
        began = life.TODAY - timedelta(days=self._days_ago)
        pairs = [(turn, "") if isinstance(turn, str) else turn for turn in turns]
        self.client.capture(
            Turn(
                user=user, assistant=reply, session=began.isoformat(), space=space, said_at=began + timedelta(minutes=n)
            )
            for n, (user, reply) in enumerate(pairs)
        )
        wait_until_indexed(self.client)

    def matches(self, text, spaces=SPACES, **situation):
        query = Query(text=text, spaces=spaces, purpose="recall", limit=80, max_chars=3900, now=life.TODAY)
        request = wire.RecallRequest(query=query, own_spaces=SPACES, **situation)
        return self._post("/v1/recall", request, wire.Recalled).matches

    def near_misses(self, text, earlier=(), **fields):
        """The reason for each, by its text. `fields` are those of the query."""
        fields = {"limit": 80, "max_chars": 3900, **fields}
        query = Query(text=text, spaces=SPACES, purpose="recall", now=life.TODAY, **fields)
        request = wire.RecallRequest(query=query, own_spaces=SPACES, earlier=earlier)
        misses = self._post("/v1/recall/misses", request, wire.NearMisses).misses
        return {miss.match.text: miss.reason for miss in misses}

    def notes(self, text, **situation):
        return "\n".join(match.text for match in self.matches(text, **situation))

    def brief(self, spaces=SPACES, max_chars=1200):
        wanted = wire.BriefRequest(spaces=spaces, own_spaces=SPACES, max_chars=max_chars, now=life.TODAY)
        return self._post("/v1/recall", wire.RecallRequest(brief=wanted), wire.Recalled).brief

    def briefed(self, spaces=SPACES):
        return "\n".join(match.text for match in self.brief(spaces).matches)

    def shown(self, text):
        """All that the first message of a chat is given."""
        return f"{self.briefed()}\n{self.notes(text)}"

    def about(self, spaces=SPACES):
        request = wire.HighlightsRequest(spaces=spaces, now=life.TODAY)
        return self._post("/v1/highlights", request, wire.Highlights).highlights

    def _post(self, path, body, reply):
        response = self._http.post(path, content=body.model_dump_json())
        assert response.status_code == 200, response.text
        return reply.model_validate_json(response.content)
