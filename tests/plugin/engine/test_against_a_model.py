"""Whatever the order of writes, faults and crashes, the service ends up holding what a plain dictionary does."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from unittest import mock

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from satchel import SatchelError
from satchel.models import Changes
from satchel_hermes.hermes.chat import Chat
from satchel_hermes.memory import HomeMemory, Selection
from satchel_hermes.service.connection import Deadline
from satchel_hermes.spaces import OWNER
from satchel_hermes.state.outbox import Outbox
from support import faults
from support.profile import Profile, files_content
from support.service import ServiceProcess, without_model

FAULTS = [faults.PASS, faults.DOWN, faults.LOSE_REPLY, faults.GARBAGE, faults.status(401), faults.status(503)]
REFUSALS = [faults.DOWN, faults.GARBAGE, faults.status(401), faults.status(503)]  # The service sees no request.
SESSIONS = ["monday", "tuesday"]
RESTARTS = 3  # Each costs a second.


class Crash(BaseException):
    pass


class Machine(RuleBasedStateMachine):
    def __init__(self, folder, service, network, restarts, clock):
        super().__init__()
        self.clock, self.in_order = clock, True  # The order is that of the wall clock, as long as that keeps going.
        self.sessions, self.forgotten = {}, []
        self.service, self.network, self.restarts = service, network, restarts
        self.client = service.client(key := service.new_key())
        self.profile = Profile(folder, network.url, key)
        self.words = (f"item{folder.name}n{number}x" for number in count())
        self.expected = {}  # The one word of each memory, and whether it mirrors a built-in entry.
        network.mode = faults.PASS
        self.start_process()

    def start_process(self):
        self.memory = HomeMemory(self.profile.home)
        self.memory.worker.spawn = lambda *_: mock.Mock()  # Delivery happens only where a rule says so.
        self.chat = Chat(self.memory, OWNER, "session", keeps_blocks=True)

    def mirrored(self):
        return [word for word, is_mirrored in self.expected.items() if is_mirrored]

    def new_word(self, is_mirrored):
        self.expected[word := next(self.words)] = is_mirrored
        return word

    @rule(session=st.sampled_from(SESSIONS))
    def say(self, session):
        self.sessions[word := self.new_word(False)] = session
        self.chat.finish_turn(word, "", session, None)

    @rule()
    def store(self):
        self.memory.writer.store([self.memory.writer.compose(self.new_word(False), space=self.profile.space)], "agent")

    @rule()
    def add(self):
        self.chat.mirror("memory", "", self.new_word(True))

    @precondition(mirrored)
    @rule(data=st.data(), replace=st.booleans())
    def replace_or_remove(self, data, replace):
        del self.expected[old := data.draw(st.sampled_from(self.mirrored()))]
        self.chat.mirror("memory", old, self.new_word(True) if replace else "")

    @precondition(lambda self: self.expected)
    @rule(data=st.data(), fault=st.sampled_from(FAULTS))
    def forget(self, data, fault):
        word = data.draw(st.sampled_from([*self.expected]))
        self.forget_until_it_works(fault, [word], partial(self.memory.forget.preview, word))

    @rule(session=st.sampled_from(SESSIONS), fault=st.sampled_from(FAULTS))
    def forget_a_chat(self, session, fault):
        words = [word for word in self.expected if self.sessions.get(word) == session]
        self.forget_until_it_works(fault, words, partial(self.memory.forget.preview_all, Selection(session=session)))

    def forget_until_it_works(self, fault, words, find):
        """A forget that met a fault says so, and the person runs it again."""
        for word in words:
            del self.expected[word]
        self.forgotten += words
        for self.network.mode in (fault, faults.PASS):
            preview = find([self.profile.space], Deadline(30))
            if not (self.memory.forget.erase(preview.targets, None, Deadline(30)).error or preview.error):
                return
        raise AssertionError("forgetting failed on a sound network")

    @rule(fault=st.sampled_from(REFUSALS))
    def edit_and_fail_to_forget(self, fault):
        """The person then changes their mind, so the edit must still arrive."""
        memory = self.client.store(f"A draft of {next(self.words)}", space=self.profile.space)
        self.network.mode = fault
        self.memory.writer.update(memory.id, memory.space, Changes(text=self.new_word(False)), "person")
        erasure = self.memory.forget.erase([(memory.id, memory.space)], None, Deadline(30))
        assert (erasure.ids, erasure.error is not None) == ([], True)

    @rule(days=st.sampled_from([-400, -1, 0.05, 2, 400]))
    def the_clock_jumps(self, days):
        self.clock.shift(timedelta(days=days))
        self.in_order = False

    @rule(fault=st.sampled_from(FAULTS))
    def deliver(self, fault):
        self.network.mode = fault
        with suppress(SatchelError):
            self.memory.delivery.deliver()

    @rule()
    def crash_between_the_reply_and_its_record(self):
        self.network.mode = faults.PASS
        with mock.patch.object(Outbox, "settle", side_effect=Crash), suppress(Crash):
            self.memory.delivery.deliver()
        self.start_process()

    @rule()
    def kill_the_service(self):
        if next(self.restarts) < RESTARTS:
            self.service.kill()
            self.service.start()

    def teardown(self):
        self.network.mode = faults.PASS
        self.memory.delivery.deliver()
        stored = [memory.text for memory in self.client.list(spaces=[self.profile.space], oldest_first=True)]
        assert sorted(stored) == sorted(self.expected)
        assert stored == [*self.expected] or not self.in_order
        backlog = self.memory.delivery.backlog()
        assert (backlog.pending, backlog.refused) == (0, 0)
        on_disk = self.profile.state_bytes() + files_content(self.service.folder)
        assert [word for word in self.forgotten if word.encode() in on_disk] == []


def test_the_service_agrees_with_a_simple_model(tmp_path, time_machine):
    time_machine.move_to(datetime.now(UTC))
    homes, restarts = (tmp_path / str(number) for number in count()), count()
    quick = settings(
        max_examples=20,
        stateful_step_count=25,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    with ServiceProcess(tmp_path, env=without_model(tmp_path)) as service, faults.FaultProxy(service.url) as network:
        run_state_machine_as_test(
            lambda: Machine(next(homes), service, network, restarts, time_machine), settings=quick
        )
