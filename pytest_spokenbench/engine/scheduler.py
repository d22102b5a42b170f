"""Keeps the job of each record, and serves what the tests and the gate ask about it."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import islice

from msgspec.structs import replace

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.engine.contention import Contention
from pytest_spokenbench.engine.plan import CollectedTest, Plan
from pytest_spokenbench.engine.rpc.messages import (
    Attach,
    EndTest,
    EngineProgress,
    RecordRequest,
    RecordUpdate,
    Respond,
    RunStep,
    Step,
)
from pytest_spokenbench.engine.step_runner import StepRunner
from pytest_spokenbench.engine.steps import Job, Steps
from pytest_spokenbench.engine.work_ahead import WorkAhead
from pytest_spokenbench.processes.child import Priority

_MOST_SENT_AHEAD = 32
_MOST_NAMED = 3


class Scheduler:
    """A test that asks for a planned sample joins the work that `ahead` does on it, and makes that work urgent."""

    def __init__(
        self, plan: Plan, steps: Steps, tests: Sequence[CollectedTest], contention: Contention, *, unload: bool
    ) -> None:
        """With `unload`, nothing is measured until every planned reply is made and the model is freed."""
        self._contention = contention
        self._unload = unload
        self._runner = StepRunner(plan, steps, contention)
        self._steps = steps
        self._always: tuple[Step, ...] = ("metrics",) if steps.scorer.metrics["metrics"] else ()
        self._jobs: dict[str, Job] = {}
        self._priorities: dict[str, Priority] = {}
        self._attempts: dict[str, int] = {}
        self._pending = {test.record.id: test.record for test in tests if not test.sample_id}
        for test in (test for test in tests if test.sample_id):
            job = self._job(test.record, test.sample_id)
            job.planned = tuple(dict.fromkeys(job.planned + test.steps))
        self.ahead = WorkAhead(list(self._jobs.values()), self._runner, steps.responder, contention, unload=unload)
        self._asking_again = 0

    async def handle(self, request: RecordRequest) -> RecordUpdate:
        """Serves a test. Raises StopRun if the run stopped before the record was ready."""
        if isinstance(request, EndTest):
            return self._end_test(request)
        if isinstance(request, Respond):
            job = self.job_for(request)
            update = await self.take(job, ("respond", *job.planned))
            ahead = tuple(map(_update, self._finished_after(job))) if request.attempt == 1 else ()
            return replace(update, ahead=ahead)
        if isinstance(request, RunStep):
            job = self._jobs[request.record_id]
            if request.sample:
                job.sample = request.sample
                job.started.pop(request.step, None)
            return await self.take(job, [request.step], in_call=request.in_call)
        return await self.take(self._attach(request), ())

    def job_for(self, request: Respond) -> Job:
        """The job of the reply that a test asks for, which is from now on part of the run, and urgent."""
        if request.attempt > self._attempts.get(request.record.id, 1):
            self._start_again(request)
        job = self._job(request.record, request.sample)
        self._steps.manifest.select(job.record, {})
        job.priority.awaited = True
        return job

    async def take(self, job: Job, steps: Sequence[Step], *, in_call: bool = False) -> RecordUpdate:
        """Takes these steps for a test. Raises StopRun if the run stopped before they were done.

        A test that is `in_call` holds the model, so its steps cannot wait for the model's turn to end.
        """
        job.in_call = in_call
        await self._runner.take_all(job, steps)
        if job.cut_short:
            raise StopRun(self._runner.stopped)
        return _update(job)

    def progress(self, activity: str) -> EngineProgress:
        ahead, runner = self.ahead, self._runner
        activity = activity or (f"asking {counted(self._asking_again, 'sample')} again" if self._asking_again else "")
        oldest = tuple(f"{step} of {record_id}" for record_id, step in islice(runner.under_way, _MOST_NAMED))
        work_done = runner.steps_taken + self._steps.turns_answered
        return EngineProgress(
            activity, len(ahead.planned), ahead.replied, ahead.finished, ahead.left_s, work_done, oldest
        )

    def stop(self, reason: str) -> None:
        self._runner.stop(reason)

    def answered(self) -> Iterator[tuple[Record, Sample]]:
        """Each record that counts, with its sample."""
        return ((job.record, self._runner.sample_of(job)) for job in list(self._jobs.values()) if job.record.counts)

    def answer_to(self, record_id: str) -> tuple[Record, Sample]:
        job = self._jobs[record_id]
        return job.record, self._runner.sample_of(job)

    async def ask_again(self, numbers: Mapping[str, int]) -> list[Record]:
        """The records of one more reply to each of these, which has that number and a seed of its own.

        There are none if one of them is no part of this sitting of the run. A test's own call is left out, since
        only the test can make it. Raises StopRun.
        """
        if not numbers.keys() <= self._jobs.keys():
            return []
        numbers = {each: number for each, number in numbers.items() if not self._jobs[each].conductor}
        jobs = [
            self._steps.again(self._jobs[each], self._runner.sample_of(self._jobs[each]), number)
            for each, number in numbers.items()
        ]

        async def in_parallel(count: int, steps: Callable[[Job], Sequence[Step]]) -> None:
            async def work(waiting: Iterator[Job]) -> None:
                for job in waiting:
                    await self._runner.take_all(job, steps(job))

            await asyncio.gather(*map(work, [iter(jobs)] * min(count, len(jobs))))

        self._asking_again += len(jobs)
        async with self._contention.without_measuring() if self._unload else nullcontext():
            await in_parallel(self.ahead.generating_at_once, lambda _: ["respond"])
            if self._unload:
                await self._steps.responder.close()
        await in_parallel(self.ahead.scoring_at_once, lambda job: job.planned)
        self._asking_again -= len(jobs)
        if self._runner.stopped:
            raise StopRun(self._runner.stopped)
        return [replace(job.record, id=record_id) for record_id, job in zip(numbers, jobs, strict=True)]

    def _finished_after(self, job: Job) -> Iterator[Job]:
        """The planned jobs that follow this one, for as long as they are done and no test has asked for them."""
        start = self.ahead.places.get(job.record.id, len(self.ahead.planned)) + 1
        for each in self.ahead.planned[start : start + _MOST_SENT_AHEAD]:
            busy = any(each.started.get(step, True) for step in ("respond", *each.planned))
            if busy or each.cut_short or each.priority.awaited:
                return
            yield each

    def _job(self, record: Record, sample: str | Sample) -> Job:
        if record.id not in self._jobs:
            # The tests of one sample share its reply, so whichever of them waits makes that reply urgent.
            shared = self._priorities.setdefault(sample if isinstance(sample, str) else sample.id, Priority())
            self._jobs[record.id] = Job(record, sample, shared, self._always)
        return self._jobs[record.id]

    def _start_again(self, request: Respond) -> None:
        """Gives a test that `--reruns` repeats a new job, with the steps that were planned for the one before."""
        self._attempts[request.record.id] = request.attempt
        before = self._jobs.pop(request.record.id, None)
        job = self._job(request.record, request.sample)
        job.planned = before.planned if before else job.planned
        self._steps.forget(job)

    def _attach(self, request: Attach) -> Job:
        self._steps.manifest.add_metric(request.name, request.definition)
        job = self._jobs[request.record_id]
        metrics = {name: value for name, value in job.record.metrics.items() if name != request.name}
        metrics |= {} if request.value is None else {request.name: request.value}
        if metrics != job.record.metrics:
            job.record, job.stored = replace(job.record, metrics=dict(sorted(metrics.items()))), False
        return job

    def _end_test(self, request: EndTest) -> RecordUpdate:
        job = self._jobs.get(request.record_id)
        record = job.record if job else self._pending[request.record_id]
        # What the engine did ahead of a test that never asked for it depends on timing, so none of it is kept.
        asked = job is not None and (job.priority.awaited or request.asked)
        record = record if asked else Record.start(record.id, record.dataset, record.test)
        return RecordUpdate(replace(self._steps.ended(record, request.status, request.reason), declined=False))


def _update(job: Job) -> RecordUpdate:
    return RecordUpdate(job.record, tuple(step for step, busy in job.started.items() if not busy), job.stored)
