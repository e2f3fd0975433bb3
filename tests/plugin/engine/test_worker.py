"""The background thread: when it runs, and what waiting for it means."""

import threading

from satchel_hermes.engine import worker
from satchel_hermes.engine.worker import Worker


def scripted(*outcomes):
    left = [*outcomes]
    return Worker(lambda: left.pop(0), lambda: None), left


def test_a_flush_tries_a_failing_service_once_more_without_waiting_out_the_backoff(monkeypatch):
    monkeypatch.setattr(worker, "_FIRST_BACKOFF", 600)
    monkeypatch.setattr(worker, "_GATHER_SECONDS", 600)
    subject, left = scripted("failed", "failed", "done")
    subject.wake()

    for expected in (["failed", "done"], ["done"], []):
        subject.flush(30)
        assert left == expected


def test_a_flush_does_not_cut_short_a_pause_that_the_service_asked_for():
    subject, left = scripted("done")
    subject.hold_off(600)
    subject.wake()

    subject.flush(30)

    assert left == ["done"]


def test_the_thread_ends_when_idle_and_new_work_starts_another(monkeypatch):
    monkeypatch.setattr(worker, "IDLE_SECONDS", 0)
    threads, idle = [], threading.Semaphore(0)
    subject = Worker(lambda: threads.append(threading.current_thread()) or "done", idle.release)

    for _ in range(2):
        subject.wake()
        assert idle.acquire(timeout=30)

    assert len(set(threads)) == 2
