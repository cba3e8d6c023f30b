import threading
import time

from kartoteka import pool
from kartoteka.pool import Pool
from tests.support import wait_until


def named(name):
    return sum(thread.name == name for thread in threading.enumerate())


def test_a_kind_keeps_its_order_and_its_limit_and_holds_up_no_other():
    threads, gate, done = Pool("kinds"), threading.Event(), []
    for number in range(5):
        threads.submit("slow", 1, lambda number=number: gate.wait(30) and done.append(number))
    threads.submit("quick", 1, lambda: done.append("quick"))
    assert wait_until(lambda: done) == ["quick"]
    assert named("kinds") == 2
    gate.set()
    wait_until(lambda: done == ["quick", *range(5)])


def test_a_job_that_is_hastened_is_the_next():
    threads, gate, done = Pool("hasty"), threading.Event(), []
    jobs = [lambda number=number: gate.wait(30) and done.append(number) for number in range(4)]
    for job in jobs:
        threads.submit("one", 1, job)
    threads.hasten("one", jobs[3])
    gate.set()
    wait_until(lambda: not threads.has("one"))
    assert done == [0, 3, 1, 2]


def test_jobs_that_wait_get_more_threads_and_those_end_when_idle(monkeypatch):
    monkeypatch.setattr(pool, "_IDLE_SECONDS", 0.01)
    threads, meeting = Pool("waiting", abreast=2), threading.Barrier(7, timeout=30)
    for number in range(6):
        threads.submit(number, 1, meeting.wait)
    meeting.wait()
    wait_until(lambda: not named("waiting"))
    threads.submit(0, 1, (again := threading.Event()).set)
    assert again.wait(30)


def test_jobs_that_are_quick_share_a_few_threads(monkeypatch):
    monkeypatch.setattr(pool, "_YOUNG_SECONDS", 30)
    monkeypatch.setattr(pool, "_BUSY_SHARE", 0)
    threads, used = Pool("busy", abreast=2), []
    for number in range(200):
        threads.submit(number, 1, lambda: used.append(time.sleep(0) or threading.get_ident()))
    wait_until(lambda: len(used) == 200)
    assert len(set(used)) <= 2
