"""Works through the planned samples ahead of their tests. A fixture blocks, so batches cannot come from the tests."""

import asyncio
import math
import time
from collections.abc import Container, Coroutine, Sequence
from contextlib import nullcontext
from typing import Any

from msgspec.structs import replace

from pytest_spokenbench.core.records import EarlyStop, Record
from pytest_spokenbench.engine.contention import Contention
from pytest_spokenbench.engine.early_stopping import Pacer
from pytest_spokenbench.engine.redaction import describe
from pytest_spokenbench.engine.responder import Responder
from pytest_spokenbench.engine.step_runner import StepRunner
from pytest_spokenbench.engine.steps import Job
from pytest_spokenbench.gate.sequential import Watch

_FEWEST_TO_TIME = 4
_TURN_S = 20
"""For how long the model has the machine to itself, where generation and scoring take turns."""
_STUCK_S, _STUCK_RATIO = 5, 10


class WorkAhead:
    """Generates and scores the planned jobs in their order, until they are done or the run ends early."""

    def __init__(
        self, planned: Sequence[Job], runner: StepRunner, responder: Responder, contention: Contention, *, unload: bool
    ) -> None:
        """With `unload`, nothing is measured until every planned reply is made and the model is freed."""
        self.planned = planned
        self.places = {job.record.id: place for place, job in enumerate(planned)}
        self.replied = self.finished = self._fresh = 0
        self._runner = runner
        self._responder = responder
        self._contention = contention
        self._unload = unload
        self._pacer: Pacer | None = None
        self._next = 0
        """The place of the first planned job that has not been started."""
        self._takes_turns = unload or contention.keeps_apart
        """Whether generation and scoring must not overlap."""
        self._has_long_turns = unload
        """Whether a turn lasts as long as it can, since the models do not fit into memory together."""
        if not self._takes_turns:
            runner.may_score.set()
        self._generating = False
        self._turn_ends = math.inf
        self._deadline: float | None = None
        self._tasks: list[asyncio.Task[None]] = []

    def pace(self, watch: Watch | None, deadline: float | None, settled: Container[str]) -> None:
        """Lets the run end early. It comes before `start`. `settled` are the ids from before a `--resume`."""
        self._deadline = deadline
        self._pacer = Pacer(self.planned, self._responder.capacity, watch, deadline, settled)
        self._runner.on_stop = self._pacer.abandon
        self._following = self._begin(self._follow(self._pacer))

    def start(self, *, generating: int, scoring: int) -> None:
        """Starts on every planned sample, in order, with so many at once in each stage."""
        self._began = time.monotonic()
        self.generating_at_once, self.scoring_at_once = generating, scoring
        self._begin(self._work())

    @property
    def left_s(self) -> float | None:
        """The time left goes by the samples that needed work, so that stored and skipped ones do not flatter it."""
        if self._fresh < _FEWEST_TO_TIME:
            return None
        return (time.monotonic() - self._began) / self._fresh * (len(self.planned) - self.finished)

    async def admits(self, record_id: str) -> bool:
        """Whether the record's test is part of the run. One with no sample always is, since no other stands for it."""
        return not self._pacer or record_id not in self.places or await self._pacer.admits(self.places[record_id])

    async def early_stop(self) -> tuple[EarlyStop | None, list[Record]]:
        """Why the run ended early, if it did, and the planned records that are no part of it."""
        if not self._pacer or not self._pacer.stop:
            return None, []
        stop, jobs = self._pacer.stop, self.planned[self._pacer.read :]
        unread = [job.record for job in jobs]
        if stop.by == "time":
            await self._following
            stop = replace(stop, stuck=tuple(job.record.id for job in jobs if job.record.status == "failed"))
        return stop, unread

    def hold_scoring(self) -> None:
        """Starts no further measuring until the model's turn is over."""
        if self.replied < len(self.planned) and not self._is_over:
            self._takes_turns = self._has_long_turns = True
            self._turn_ends = math.inf
            if self._generating:
                self._runner.may_score.clear()
            if self._pacer:
                self._pacer.wake()

    @property
    def _is_over(self) -> bool:
        return bool(self._runner.stopped or (self._pacer and self._pacer.is_over))

    def _begin(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        """Starts a task whose death stops the run, so that no test waits for it in vain."""

        async def watched() -> None:
            try:
                await work
            except BaseException as error:
                self._runner.stop(describe(error))

        self._tasks.append(task := asyncio.create_task(watched()))
        return task

    async def _follow(self, pacer: Pacer) -> None:
        await pacer.follow()
        if pacer.is_over:
            self._runner.may_score.set()
        if pacer.stop and pacer.stop.by == "time":
            await self._fail_stuck_replies()

    async def _fail_stuck_replies(self) -> None:
        """Once the time is up, fails the replies that have taken far longer than any other, rather than wait."""
        under_way = self._runner.under_way.items()
        replying = [job for (name, step), job in under_way if step == "respond" and name in self.places]
        waits = [wait for job in replying[: self._responder.capacity] if (wait := job.started["respond"])]
        if not (waits and self.replied):
            return
        slowest_s = max(sum(turn.total_s or 0 for turn in job.record.turns) for job in self.planned)
        self._responder.give_up_after(patience_s := max(_STUCK_S, _STUCK_RATIO * slowest_s))
        await asyncio.wait(waits, timeout=patience_s + _STUCK_S)

    async def _work(self) -> None:
        """Where generation and scoring may overlap, replies wait in an unbounded queue, and the model never waits.

        Otherwise the two take turns. A run that may end early also holds generation back.
        """
        replied: asyncio.Queue[int | None] = asyncio.Queue()
        scorers = [self._begin(self._score(replied)) for _ in range(self.scoring_at_once)]
        while True:
            self._generating = True
            if self._takes_turns and not self._has_long_turns:
                left_s = self._deadline - time.time() if self._deadline else math.inf
                self._turn_ends = time.monotonic() + min(_TURN_S, left_s / 3)
            async with self._contention.without_measuring() if self._unload and self._next else nullcontext():
                await asyncio.gather(*(self._generate(replied) for _ in range(self.generating_at_once)))
                if self._unload and not self._is_over:
                    await self._responder.close()
            self._generating = False
            self._runner.may_score.set()
            await (self._pacer.catch_up(self._next) if self._pacer else replied.join())
            if self._is_over or self._next == len(self.planned):
                break
            self._runner.may_score.clear()
        for _ in scorers:
            replied.put_nowait(None)
        await asyncio.gather(*scorers)

    async def _generate(self, replied: "asyncio.Queue[int | None]") -> None:
        pacer = self._pacer
        while self._next < len(self.planned) and not self._is_over:
            if pacer and self._next >= pacer.limit():
                if self._takes_turns:
                    return
                await pacer.until(lambda: self._takes_turns or self._next < pacer.limit())
                continue
            place, self._next = self._next, self._next + 1
            await self._runner.take(self.planned[place], "respond")
            self.replied += 1
            replied.put_nowait(place)
            # Skipped and stored samples wait for nothing, and would otherwise keep the tests from being served.
            await asyncio.sleep(0)
            if time.monotonic() > self._turn_ends:
                return

    async def _score(self, replied: "asyncio.Queue[int | None]") -> None:
        while (place := await replied.get()) is not None:
            job = self.planned[place]
            if job.reply and not self._is_over:
                await self._runner.take_all(job, job.planned)
                self._fresh += 1
            self.finished += 1
            replied.task_done()
            if self._pacer:
                self._pacer.finish(place)
