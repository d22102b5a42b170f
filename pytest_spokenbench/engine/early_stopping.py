"""Lets a run end before its last sample: on time, or as soon as the gate is sure to fail.

Results are read in the planned order, since short replies finish first. A test runs only once every sample up to its
own is read, so the run's samples are always the start of that order.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable, Container, Sequence

from pytest_spokenbench.core.records import EarlyStop
from pytest_spokenbench.engine.steps import Job
from pytest_spokenbench.gate.sequential import Watch

MOST_AHEAD = 200
"""How far generation may run ahead of the results that have been read."""
_LEAST_AHEAD = 16
"""Beyond what the model works on at once, so that the measuring models still get batches."""


class Pacer:
    """Reads the results of the planned jobs in order, and decides where the run ends."""

    def __init__(
        self, jobs: Sequence[Job], capacity: int, watch: Watch | None, deadline: float | None, settled: Container[str]
    ) -> None:
        self.read = 0
        """How many results have been read."""
        self.stop: EarlyStop | None = None
        self._jobs = jobs
        self._capacity = capacity
        self._watch = watch
        self._deadline = deadline
        self._settled = next((place for place, job in enumerate(jobs) if job.record.id not in settled), len(jobs))
        self._finished: set[int] = set()
        self._abandoned = False
        self._changed = asyncio.Event()
        self._began, self._fresh = time.monotonic(), 0

    @property
    def is_over(self) -> bool:
        return self._abandoned or self.stop is not None

    def limit(self) -> int:
        """How many jobs may have been started by now. Near the deadline, only as many as will still be scored."""
        ahead = max(self._capacity + _LEAST_AHEAD, self.read // 2)
        if self._deadline and self._fresh:
            pace_s = (time.monotonic() - self._began) / self._fresh
            ahead = min(ahead, max(self._capacity, int((self._deadline - time.time()) / pace_s)))
        return self.read + min(ahead, MOST_AHEAD)

    def finish(self, place: int) -> None:
        """Says that every planned step of this job is done."""
        self._finished.add(place)
        if place == self.read:
            self.wake()

    def abandon(self) -> None:
        """Lets every test through, to hear of the error that has stopped the run."""
        self._abandoned = True
        self.wake()

    def wake(self) -> None:
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()

    async def until(self, condition: Callable[[], bool]) -> None:
        """Waits until the condition holds, or the run is over."""
        while not (condition() or self.is_over):
            await self._changed.wait()

    async def catch_up(self, count: int) -> None:
        """Waits until so many results have been read."""
        await self.until(lambda: self.read >= count)

    async def admits(self, place: int) -> bool:
        """Whether the job at this place is part of the run, once that is known."""
        await self.catch_up(place + 1)
        return self.stop is None or place < self.read

    async def follow(self) -> None:
        """Reads results until the run ends. The deadline takes away none that the run had before a `--resume`."""
        await self._read_up_to(self._settled)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._deadline and self._deadline - time.time()):
                await self._read_up_to(len(self._jobs))
                return
        self._end(EarlyStop("time", "The --time-budget ran out.", len(self._jobs) - self.read))

    async def _read_up_to(self, count: int) -> None:
        while self.read < count:
            await self.until(lambda: self.read in self._finished)
            if self.is_over:
                return
            job, reason = self._jobs[self.read], ""
            if self._watch and not job.record.made_by_tests:
                reason = self._watch.add(job.record)
                if not reason and self._watch.is_due:
                    reason = await asyncio.to_thread(self._watch.look)
            self._finished.remove(self.read)
            self._fresh += job.reply is not None
            self.read += 1
            if reason:
                self._end(EarlyStop("gate", reason, len(self._jobs) - self.read))
            self.wake()

    def _end(self, stop: EarlyStop) -> None:
        if stop.left and not self._abandoned:
            self.stop = stop
            self.wake()
