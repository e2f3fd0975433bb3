"""Whatever the order of writes, faults and crashes, the service ends up holding what a plain dictionary does."""

from contextlib import suppress
from itertools import count
from unittest import mock

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from satchel import SatchelError
from satchel_hermes.hermes.chat import Chat
from satchel_hermes.memory import HomeMemory
from satchel_hermes.service.connection import Deadline
from satchel_hermes.spaces import OWNER
from satchel_hermes.state.outbox import Outbox
from support import faults
from support.profile import Profile
from support.service import ServiceProcess, without_model

FAULTS = [faults.PASS, faults.DOWN, faults.LOSE_REPLY, faults.GARBAGE, faults.status(401), faults.status(503)]
RESTARTS = 3  # Each costs a second.


class Crash(BaseException):
    pass


class Machine(RuleBasedStateMachine):
    def __init__(self, folder, service, network, restarts):
        super().__init__()
        self.service, self.network, self.restarts = service, network, restarts
        self.client = service.client(key := service.new_key())
        self.profile = Profile(folder, network.url, key)
        self.words = (f"item{number}x" for number in count())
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

    @rule()
    def say(self):
        self.chat.finish_turn(self.new_word(False), "", "session", None)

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
        """A forget that met a fault says so, and the person runs it again."""
        del self.expected[word := data.draw(st.sampled_from([*self.expected]))]
        for self.network.mode in (fault, faults.PASS):
            preview = self.memory.forget.preview(word, [self.profile.space], Deadline(30))
            targets = [(memory.id, memory.space) for memory in preview.memories]
            if not (self.memory.forget.erase(targets, word, Deadline(30)).error or preview.error):
                return
        raise AssertionError("forgetting failed on a sound network")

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
        assert stored == [*self.expected]


def test_the_service_agrees_with_a_simple_model(tmp_path):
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
        run_state_machine_as_test(lambda: Machine(next(homes), service, network, restarts), settings=quick)
