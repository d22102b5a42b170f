"""The scheduler alone, over steps that only note when they are taken."""

import asyncio
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.engine.plan import CollectedTest
from pytest_spokenbench.engine.rpc.messages import Respond
from pytest_spokenbench.engine.scheduler import Scheduler

IDS = [f"toy/a/{number}" for number in range(40)]


class Steps:
    def __init__(self, during):
        self.taken = []
        self.turns_answered = 0
        self._during = during
        self.scorer = SimpleNamespace(metrics={"metrics": []})
        self.manifest = SimpleNamespace(select=lambda *_: None)
        self.responder = SimpleNamespace(capacity=1)

    async def take(self, step, job, sample):
        await self._during(step, sample)
        self.taken.append((step, sample))
        job.reply = SimpleNamespace(spoken=True)
        job.record = job.record.with_status("scored")


async def nothing(step, sample):
    await asyncio.sleep(0)


def drive(test, during=nothing, *, keeps_apart=False, watch=None):
    """Runs `test(scheduler)` while the scheduler works ahead, and returns its result and the steps that were taken."""
    steps = Steps(during)

    async def main():
        tests = [CollectedTest(each, Record.start(each, "toy/a"), each, ("correctness", "speech")) for each in IDS]
        contention = SimpleNamespace(keeps_apart=keeps_apart, step=lambda replying: nullcontext())
        scheduler = Scheduler(SimpleNamespace(sample=str), steps, tests, contention, unload=False)
        if watch:
            scheduler.ahead.pace(watch, None, ())
        scheduler.ahead.start(generating=2, scoring=4)
        return await asyncio.wait_for(test(scheduler), 60)

    return asyncio.run(main()), steps.taken


def ask(scheduler, sample_id):
    return scheduler.handle(Respond(Record.start(sample_id, "toy/a"), sample_id))


def ask_all(scheduler):
    return asyncio.gather(*(ask(scheduler, each) for each in [*IDS, *reversed(IDS)]), return_exceptions=True)


def test_each_step_is_taken_once_and_after_those_that_it_needs():
    updates, taken = drive(ask_all)
    assert {len(update.done) for update in updates} == {4}
    for each in IDS:
        steps = [step for step, sample in taken if sample == each]
        assert (steps[:2], sorted(steps[2:])) == (["respond", "transcribe"], ["correctness", "speech"])


def test_slow_scoring_never_holds_generation_back():
    replied = asyncio.Event()

    async def during(step, sample):
        if (step, sample) == ("respond", IDS[-1]):
            replied.set()
        elif step != "respond":
            await replied.wait()

    update, _ = drive(lambda scheduler: ask(scheduler, IDS[0]), during)
    assert update.record.status == "scored"


def test_kept_apart_nothing_is_scored_before_the_last_reply():
    _, taken = drive(lambda scheduler: ask(scheduler, IDS[0]), keeps_apart=True)
    assert [step for step, _ in taken[: len(IDS)]] == ["respond"] * len(IDS)


@pytest.mark.parametrize(
    "error", [StopRun("no key"), pytest.skip.Exception("no key"), asyncio.CancelledError("no key")]
)
def test_whatever_ends_a_step_reaches_every_test_that_waits(error):
    async def during(step, sample):
        await asyncio.sleep(0)
        if (step, sample) == ("respond", IDS[3]):
            raise error

    answers, _ = drive(ask_all, during)
    assert all(isinstance(each, StopRun) and "no key" in str(each) for each in answers)


@pytest.mark.parametrize("keeps_apart", [False, True])
def test_an_early_stop_admits_the_start_of_the_order_however_results_arrive(keeps_apart):
    async def during(step, sample):
        for _ in range((len(step) - 3 * IDS.index(sample)) % 7):
            await asyncio.sleep(0)

    watch = SimpleNamespace(is_due=False, add=lambda record: "enough" if record.id == IDS[5] else "")
    admitted, taken = drive(
        lambda scheduler: asyncio.gather(*map(scheduler.ahead.admits, IDS)),
        during,
        keeps_apart=keeps_apart,
        watch=watch,
    )
    assert admitted == [True] * 6 + [False] * 34
    assert ("respond", IDS[-1]) not in taken


def test_a_watch_that_breaks_stops_the_run():
    async def test(scheduler):
        assert await scheduler.ahead.admits(IDS[-1])
        with pytest.raises(StopRun, match="ZeroDivisionError"):
            await ask(scheduler, IDS[-1])

    drive(test, watch=SimpleNamespace(add=lambda record: 1 / 0))
