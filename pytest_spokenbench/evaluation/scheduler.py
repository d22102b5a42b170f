"""Runs each step of each record once, for the tests that ask and ahead of those that will."""

import asyncio
import time
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pytest_spokenbench.core.errors import SpokenbenchError, StopRun
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.evaluation.contention import Contention
from pytest_spokenbench.evaluation.messages import (
    Attach,
    EndTest,
    EngineProgress,
    RecordRequest,
    RecordUpdate,
    Respond,
    RunStep,
    Step,
)
from pytest_spokenbench.evaluation.plan import CollectedTest, Plan
from pytest_spokenbench.evaluation.steps import Job, Steps, describe
from pytest_spokenbench.runtime.processes import Priority, priority

_FEWEST_TO_TIME = 4


class Scheduler:
    """A fixture blocks, so batches cannot come from the tests. This works through the samples ahead of them."""

    def __init__(
        self, plan: Plan, steps: Steps, tests: Sequence[CollectedTest], contention: Contention, *, unload: bool
    ) -> None:
        """With `unload`, nothing is measured until every planned reply is made and the model is freed."""
        self._contention = contention
        self._unload = unload
        self._plan = plan
        self._steps = steps
        self._always: tuple[Step, ...] = ("metrics",) if steps.scorer.metrics["metrics"] else ()
        self._jobs: dict[str, Job] = {}
        self._priorities: dict[str, Priority] = {}
        self._attempts: dict[str, int] = {}
        self._pending = {test.record.id: test.record for test in tests if not test.sample_id}
        for test in (test for test in tests if test.sample_id):
            job = self._job(test.record, test.sample_id)
            job.planned = tuple(dict.fromkeys(job.planned + test.steps))
        self._planned = list(self._jobs.values())
        self._may_score = asyncio.Event()
        if not (unload or contention.keeps_apart):
            self._may_score.set()
        self._stopped = ""
        """Why nothing more can be done, once that is so."""
        self._replied = self._finished = self._fresh = 0

    def work_ahead(self, *, generating: int, scoring: int) -> None:
        """Starts on every planned sample, in order, with so many at once in each stage."""
        self._began = time.monotonic()
        self._working = asyncio.create_task(self._work(generating, scoring))

    async def handle(self, request: RecordRequest) -> RecordUpdate:
        """Serves a test. Raises StopRun if the run stopped before the record was ready."""
        if isinstance(request, EndTest):
            return self._end_test(request)
        if isinstance(request, Respond):
            if request.attempt > self._attempts.get(request.record.id, 1):
                self._start_again(request)
            job = self._job(request.record, request.sample)
            if job.record.test:
                self._steps.manifest.add_own_reply(job.record, {})
            job.priority.awaited = True
            await self._take_all(job, ("respond", *job.planned))
        elif isinstance(request, RunStep):
            job = self._jobs[request.record_id]
            if request.sample:
                job.sample = request.sample
                job.started.pop(request.step, None)
            await self._take(job, request.step)
        else:
            job = self._attach(request)
        if job.cut_short:
            raise StopRun(self._stopped)
        return RecordUpdate(job.record, tuple(step for step, busy in job.started.items() if not busy), job.stored)

    def progress(self, activity: str) -> EngineProgress:
        """The time left goes by the samples that needed work, so that stored and skipped ones do not flatter it."""
        planned, pace_s = len(self._planned), (time.monotonic() - self._began) / max(self._fresh, 1)
        left_s = pace_s * (planned - self._finished) if self._fresh >= _FEWEST_TO_TIME else None
        return EngineProgress(activity, planned, self._replied, self._finished, left_s)

    def hold_scoring(self) -> None:
        """Starts no further measuring until every planned reply is made."""
        if self._replied < len(self._planned) and not self._stopped:
            self._may_score.clear()

    def stop(self, reason: str) -> None:
        self._stopped = self._stopped or reason
        self._may_score.set()

    def answered(self) -> Iterator[tuple[Record, Sample]]:
        """Each record that counts, with its sample."""
        return ((job.record, self._sample_of(job)) for job in list(self._jobs.values()) if job.record.counts)

    def _sample_of(self, job: Job) -> Sample:
        return self._plan.sample(job.sample) if isinstance(job.sample, str) else job.sample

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
        asked = job is not None and job.priority.awaited
        record = record if asked else Record.start(record.id, record.dataset, record.test)
        return RecordUpdate(replace(self._steps.ended(record, request.status, request.reason), declined=False))

    async def _take_all(self, job: Job, steps: Sequence[Step]) -> None:
        """Side by side where the steps wait for measuring models, and otherwise in turn, which saves their tasks."""
        for place, step in enumerate(steps):
            if (
                job.reply
                and job.reply.spoken
                and len(left := [s for s in steps[place:] if job.started.get(s, True)]) > 1
            ):
                await asyncio.gather(*(self._take(job, each) for each in left))
                return
            await self._take(job, step)

    async def _take(self, job: Job, step: Step) -> None:
        if step in job.started:
            if busy := job.started[step]:
                await asyncio.shield(busy)
            return
        done = job.started[step] = asyncio.get_running_loop().create_future()
        if step != "respond":
            await self._take(job, "respond" if step == "transcribe" else "transcribe")
            if job.reply:
                await self._may_score.wait()
        if step == "respond" or job.reply:
            job.cut_short |= not await self._try(job, step)
        job.started[step] = None
        done.set_result(None)

    async def _try(self, job: Job, step: Step) -> bool:
        """Takes the step unless the run has stopped, and says whether it was taken."""
        if self._stopped:
            return False
        priority.set(job.priority)
        try:
            async with self._contention.step(replying=step == "respond"):
                await self._steps.take(step, job, self._sample_of(job))
        except (SpokenbenchError, OSError) as error:
            self.stop(describe(error))
            return False
        return True

    async def _work(self, generating: int, scoring: int) -> None:
        """Generation has its own pace: replies wait in an unbounded queue for scoring, never the other way round."""
        jobs = iter(self._planned)
        replied: asyncio.Queue[Job | None] = asyncio.Queue()
        scorers = [asyncio.create_task(self._score(replied)) for _ in range(scoring)]
        await asyncio.gather(*(self._generate(jobs, replied) for _ in range(generating)))
        if self._unload and not self._stopped:
            await self._steps.responder.close()
        self._may_score.set()
        for _ in scorers:
            replied.put_nowait(None)
        await asyncio.gather(*scorers)

    async def _generate(self, jobs: Iterator[Job], replied: "asyncio.Queue[Job | None]") -> None:
        for job in jobs:
            if self._stopped:
                return
            await self._take(job, "respond")
            self._replied += 1
            replied.put_nowait(job)
            # Skipped and stored samples wait for nothing, and would otherwise keep the tests from being served.
            await asyncio.sleep(0)

    async def _score(self, replied: "asyncio.Queue[Job | None]") -> None:
        while job := await replied.get():
            if job.reply:
                await self._take_all(job, job.planned)
                self._fresh += 1
            self._finished += 1
