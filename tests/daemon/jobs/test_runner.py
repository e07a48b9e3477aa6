"""The runner, with made-up jobs that end when they are told to."""

import asyncio
from collections import defaultdict

import pytest

from formgrove.daemon.errors import Unavailable
from formgrove.daemon.jobs import runner as module
from formgrove.daemon.jobs.due import Due
from formgrove.daemon.jobs.runner import JobRunner
from formgrove.daemon.jobs.table import Job
from formgrove.daemon.processes.loops import in_background

A, B, C = (Job("sections", site) for site in "abc")


class Jobs(JobRunner):
    def __init__(self):
        super().__init__(self.look)
        self.due, self.started, self.looks = [], [], 0
        self.outcomes = defaultdict(asyncio.Queue)
        self.steps["sections"] = self.step

    async def look(self):
        self.looks += 1
        return self.due

    async def step(self, run):
        self.started.append(run.due.job.subject)
        self.due = [due for due in self.due if due.job != run.due.job]
        if isinstance(outcome := await self.outcomes[run.due.job].get(), Exception):
            raise outcome
        return outcome

    async def settle(self, **outcomes):
        """End some jobs, and return what each of the others waits for."""
        for site, outcome in outcomes.items():
            self.outcomes[Job("sections", site)].put_nowait(outcome)
        looks = self.looks
        while self.looks < looks + 3:
            await asyncio.sleep(0.005)
        return [(status.subject, status.waits_for) for status in self.report()]


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(module, "_SHORTEST_PAUSE", 0.005)

    async def with_runner(scenario):
        async with in_background((jobs := Jobs()).run), asyncio.timeout(60):
            await scenario(jobs)

    return lambda scenario: asyncio.run(with_runner(scenario))


def test_a_job_waits_for_a_slot_and_one_that_is_asked_for_goes_first(run):
    async def scenario(jobs):
        jobs.due = [Due(job, "changed") for job in (A, B, C)]
        assert await jobs.settle() == [("a", None), ("b", None), ("c", "its turn")]
        jobs.ask(Job("sections", "d"))
        assert await jobs.settle(b=None) == [("a", None), ("d", None), ("c", "its turn")]

    run(scenario)


def test_requests_during_a_run_share_the_next_one(run):
    async def scenario(jobs):
        first, second, third = (jobs.ask(A) for _ in range(3))
        assert first is not second is third
        assert await jobs.settle() == [("a", None), ("a", "its last run to end")]
        await jobs.settle(a=None)
        assert (first.ended.is_set(), second.ended.is_set()) == (True, False)

    run(scenario)


def test_a_job_gives_way_until_its_patience_ends_and_is_dropped_if_no_longer_due(run):
    async def scenario(jobs):
        jobs.due = [Due(A, "changed", "calm", 3600), Due(B, "changed", "calm", 3600)]
        assert await jobs.settle() == [("a", "calm"), ("b", "calm")]
        jobs.due = [Due(A, "changed", "calm", 0.001)]
        assert await jobs.settle() == [("a", None)]

    run(scenario)


def test_a_failure_is_retried_later_and_holds_up_no_other_subject(run):
    async def scenario(jobs):
        jobs.ask(A)
        await jobs.settle(a=KeyError())
        jobs.due = [Due(A, "failed"), Due(B, "changed")]
        [running, (_, waits_for)] = await jobs.settle()
        assert running == ("b", None) and waits_for.startswith("a retry in")
        assert [*jobs.failures] == [A]
        jobs.ask(A)
        await jobs.settle(a=None)
        assert not jobs.failures

    run(scenario)


def test_an_outage_fails_the_waiting_requests_without_trying_them(run):
    async def scenario(jobs):
        *_, waiting = map(jobs.ask, (A, B, C))
        await jobs.settle(a=(outage := Unavailable("no cluster")))
        assert waiting.ended.is_set() and waiting.error is outage
        assert (jobs.started, [*jobs.failures]) == (["a", "b"], [A, C])

    run(scenario)


def test_a_job_with_more_to_do_gives_way_between_its_steps(run):
    async def scenario(jobs):
        jobs.due = [Due(A, "changed")]
        await jobs.settle()
        jobs.due = [Due(A, "changed", "calm", 3600)]
        await jobs.settle()
        assert await jobs.settle(a=True) == [("a", "calm")]

    run(scenario)
