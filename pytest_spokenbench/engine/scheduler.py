"""Runs each step of each record once, for the tests that ask and ahead of those that will."""

import asyncio
import math
import time
from collections.abc import Callable, Container, Coroutine, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import islice
from typing import Any

from msgspec.structs import replace

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.records import EarlyStop, Record
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.engine.contention import Contention
from pytest_spokenbench.engine.early_stopping import Pacer
from pytest_spokenbench.engine.plan import CollectedTest, Plan
from pytest_spokenbench.engine.redaction import describe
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
from pytest_spokenbench.engine.steps import Job, Steps
from pytest_spokenbench.gate.sequential import Watch
from pytest_spokenbench.processes.child import Priority, priority

_FEWEST_TO_TIME = 4
_MOST_SENT_AHEAD = 32
_MOST_NAMED = 3
_TURN_S = 20
"""For how long the model has the machine to itself, where generation and scoring take turns."""
_STUCK_S, _STUCK_RATIO = 5, 10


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
        self._places = {job.record.id: place for place, job in enumerate(self._planned)}
        self._pacer: Pacer | None = None
        self._next = 0
        """The place of the first planned job that has not been started."""
        self._takes_turns = unload or contention.keeps_apart
        """Whether generation and scoring must not overlap."""
        self._has_long_turns = unload
        """Whether a turn lasts as long as it can, since the models do not fit into memory together."""
        self._may_score = asyncio.Event()
        if not self._takes_turns:
            self._may_score.set()
        self._stopped = ""
        """Why nothing more can be done, once that is so."""
        self._generating = False
        self._replied = self._finished = self._fresh = self._steps_taken = self._asking_again = 0
        self._turn_ends = math.inf
        self._deadline: float | None = None
        self._under_way: dict[tuple[str, Step], None] = {}
        self._tasks: list[asyncio.Task[None]] = []

    def pace(self, watch: Watch | None, deadline: float | None, settled: Container[str]) -> None:
        """Lets the run end early. It comes before `work_ahead`. `settled` are the ids from before a `--resume`."""
        self._deadline = deadline
        self._pacer = Pacer(self._planned, self._steps.responder.capacity, watch, deadline, settled)
        self._following = self._begin(self._follow(self._pacer))

    def work_ahead(self, *, generating: int, scoring: int) -> None:
        """Starts on every planned sample, in order, with so many at once in each stage."""
        self._began = time.monotonic()
        self._generating_at_once, self._scoring_at_once = generating, scoring
        self._begin(self._work(generating, scoring))

    async def admits(self, record_id: str) -> bool:
        """Whether the record's test is part of the run. One with no sample always is, since no other stands for it."""
        return not self._pacer or record_id not in self._places or await self._pacer.admits(self._places[record_id])

    async def early_stop(self) -> tuple[EarlyStop | None, list[Record]]:
        """Why the run ended early, if it did, and the planned records that are no part of it."""
        if not self._pacer or not self._pacer.stop:
            return None, []
        stop = self._pacer.stop
        unread = [job.record for job in self._planned[self._pacer.read :]]
        if stop.by == "time":
            await self._following
            stop = replace(
                stop, stuck=tuple(record.id for record in unread if self._jobs[record.id].record.status == "failed")
            )
        return stop, unread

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
        await self._take_all(job, steps)
        if job.cut_short:
            raise StopRun(self._stopped)
        return _update(job)

    def progress(self, activity: str) -> EngineProgress:
        """The time left goes by the samples that needed work, so that stored and skipped ones do not flatter it."""
        planned, pace_s = len(self._planned), (time.monotonic() - self._began) / max(self._fresh, 1)
        left_s = pace_s * (planned - self._finished) if self._fresh >= _FEWEST_TO_TIME else None
        activity = activity or (f"asking {counted(self._asking_again, 'sample')} again" if self._asking_again else "")
        oldest = tuple(f"{step} of {record_id}" for record_id, step in islice(self._under_way, _MOST_NAMED))
        return EngineProgress(
            activity,
            planned,
            self._replied,
            self._finished,
            left_s,
            self._steps_taken + self._steps.turns_answered,
            oldest,
        )

    def hold_scoring(self) -> None:
        """Starts no further measuring until the model's turn is over."""
        if self._replied < len(self._planned) and not self._is_over:
            self._takes_turns = self._has_long_turns = True
            self._turn_ends = math.inf
            if self._generating:
                self._may_score.clear()
            if self._pacer:
                self._pacer.wake()

    def stop(self, reason: str) -> None:
        self._stopped = self._stopped or reason
        self._may_score.set()
        if self._pacer:
            self._pacer.abandon()

    @property
    def _is_over(self) -> bool:
        return bool(self._stopped or (self._pacer and self._pacer.is_over))

    def answered(self) -> Iterator[tuple[Record, Sample]]:
        """Each record that counts, with its sample."""
        return ((job.record, self._sample_of(job)) for job in list(self._jobs.values()) if job.record.counts)

    def answer_to(self, record_id: str) -> tuple[Record, Sample]:
        job = self._jobs[record_id]
        return job.record, self._sample_of(job)

    async def ask_again(self, numbers: Mapping[str, int]) -> list[Record]:
        """The records of one more reply to each of these, which has that number and a seed of its own.

        There are none if one of them is no part of this sitting of the run. A test's own call is left out, since
        only the test can make it. Raises StopRun.
        """
        if not numbers.keys() <= self._jobs.keys():
            return []
        numbers = {each: number for each, number in numbers.items() if not self._jobs[each].conductor}
        jobs = [
            self._steps.again(self._jobs[each], self._sample_of(self._jobs[each]), number)
            for each, number in numbers.items()
        ]

        async def in_parallel(count: int, steps: Callable[[Job], Sequence[Step]]) -> None:
            async def work(waiting: Iterator[Job]) -> None:
                for job in waiting:
                    await self._take_all(job, steps(job))

            await asyncio.gather(*map(work, [iter(jobs)] * min(count, len(jobs))))

        self._asking_again += len(jobs)
        async with self._contention.without_measuring() if self._unload else nullcontext():
            await in_parallel(self._generating_at_once, lambda _: ["respond"])
            if self._unload:
                await self._steps.responder.close()
        await in_parallel(self._scoring_at_once, lambda job: job.planned)
        self._asking_again -= len(jobs)
        if self._stopped:
            raise StopRun(self._stopped)
        return [replace(job.record, id=record_id) for record_id, job in zip(numbers, jobs, strict=True)]

    async def _fail_stuck_replies(self) -> None:
        """Once the time is up, fails the replies that have taken far longer than any other, rather than wait."""
        replying = [self._jobs[name] for name, step in self._under_way if step == "respond" and name in self._places]
        waits = [wait for job in replying[: self._steps.responder.capacity] if (wait := job.started["respond"])]
        if not (waits and self._replied):
            return
        slowest_s = max(sum(turn.total_s or 0 for turn in job.record.turns) for job in self._planned)
        self._steps.responder.give_up_after(patience_s := max(_STUCK_S, _STUCK_RATIO * slowest_s))
        await asyncio.wait(waits, timeout=patience_s + _STUCK_S)

    def _begin(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        """Starts a task whose death stops the run, so that no test waits for it in vain."""

        async def watched() -> None:
            try:
                await work
            except BaseException as error:
                self.stop(describe(error))

        self._tasks.append(task := asyncio.create_task(watched()))
        return task

    def _finished_after(self, job: Job) -> Iterator[Job]:
        """The planned jobs that follow this one, for as long as they are done and no test has asked for them."""
        start = self._places.get(job.record.id, len(self._planned)) + 1
        for each in self._planned[start : start + _MOST_SENT_AHEAD]:
            busy = any(each.started.get(step, True) for step in ("respond", *each.planned))
            if busy or each.cut_short or each.priority.awaited:
                return
            yield each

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
        asked = job is not None and (job.priority.awaited or request.asked)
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
        try:
            if step != "respond":
                await self._take(job, "respond" if step == "transcribe" else "transcribe")
                if job.reply and not job.in_call:
                    await self._may_score.wait()
            if step == "respond" or job.reply:
                job.cut_short |= not await self._try(job, step)
        finally:
            job.started[step] = None
            done.set_result(None)

    async def _try(self, job: Job, step: Step) -> bool:
        """Takes the step unless the run has stopped, and says whether it was taken."""
        if self._stopped:
            return False
        priority.set(job.priority)
        try:
            if job.in_call:
                turn = self._steps.conductors.contention.our_turn()
            else:
                turn = self._contention.step(replying=step == "respond")
            async with turn:
                self._under_way[job.record.id, step] = None
                await self._steps.take(step, job, self._sample_of(job))
        except BaseException as error:
            self.stop(describe(error))
            return False
        self._under_way.pop((job.record.id, step), None)
        self._steps_taken += 1
        return True

    async def _follow(self, pacer: Pacer) -> None:
        await pacer.follow()
        if pacer.is_over:
            self._may_score.set()
        if pacer.stop and pacer.stop.by == "time":
            await self._fail_stuck_replies()

    async def _work(self, generating: int, scoring: int) -> None:
        """Where generation and scoring may overlap, replies wait in an unbounded queue, and the model never waits.

        Otherwise the two take turns. A run that may end early also holds generation back.
        """
        replied: asyncio.Queue[int | None] = asyncio.Queue()
        scorers = [self._begin(self._score(replied)) for _ in range(scoring)]
        while True:
            self._generating = True
            if self._takes_turns and not self._has_long_turns:
                left_s = self._deadline - time.time() if self._deadline else math.inf
                self._turn_ends = time.monotonic() + min(_TURN_S, left_s / 3)
            async with self._contention.without_measuring() if self._unload and self._next else nullcontext():
                await asyncio.gather(*(self._generate(replied) for _ in range(generating)))
                if self._unload and not self._is_over:
                    await self._steps.responder.close()
            self._generating = False
            self._may_score.set()
            await (self._pacer.catch_up(self._next) if self._pacer else replied.join())
            if self._is_over or self._next == len(self._planned):
                break
            self._may_score.clear()
        for _ in scorers:
            replied.put_nowait(None)
        await asyncio.gather(*scorers)

    async def _generate(self, replied: "asyncio.Queue[int | None]") -> None:
        pacer = self._pacer
        while self._next < len(self._planned) and not self._is_over:
            if pacer and self._next >= pacer.limit():
                if self._takes_turns:
                    return
                await pacer.until(lambda: self._takes_turns or self._next < pacer.limit())
                continue
            place, self._next = self._next, self._next + 1
            await self._take(self._planned[place], "respond")
            self._replied += 1
            replied.put_nowait(place)
            # Skipped and stored samples wait for nothing, and would otherwise keep the tests from being served.
            await asyncio.sleep(0)
            if time.monotonic() > self._turn_ends:
                return

    async def _score(self, replied: "asyncio.Queue[int | None]") -> None:
        while (place := await replied.get()) is not None:
            job = self._planned[place]
            if job.reply and not self._is_over:
                await self._take_all(job, job.planned)
                self._fresh += 1
            self._finished += 1
            replied.task_done()
            if self._pacer:
                self._pacer.finish(place)


def _update(job: Job) -> RecordUpdate:
    return RecordUpdate(job.record, tuple(step for step, busy in job.started.items() if not busy), job.stored)
