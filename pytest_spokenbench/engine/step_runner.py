"""Takes each step of each job once, after the steps that it needs."""

import asyncio
from collections.abc import Callable, Sequence

from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.engine.contention import Contention
from pytest_spokenbench.engine.plan import Plan
from pytest_spokenbench.engine.redaction import describe
from pytest_spokenbench.engine.rpc.messages import Step
from pytest_spokenbench.engine.steps import Job, Steps
from pytest_spokenbench.processes.child import priority


class StepRunner:
    """Whoever asks for a step that is under way waits for it. An error that is no one sample's stops the run."""

    def __init__(self, plan: Plan, steps: Steps, contention: Contention) -> None:
        self.stopped = ""
        """Why nothing more can be done, once that is so."""
        self.on_stop: Callable[[], None] = lambda: None
        self.may_score = asyncio.Event()
        """While it is clear, the steps after `respond` wait."""
        self.under_way: dict[tuple[str, Step], Job] = {}
        """By the record's id and the step, oldest first."""
        self.steps_taken = 0
        self._plan = plan
        self._steps = steps
        self._contention = contention

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason
        self.may_score.set()
        self.on_stop()

    def sample_of(self, job: Job) -> Sample:
        return self._plan.sample(job.sample) if isinstance(job.sample, str) else job.sample

    async def take_all(self, job: Job, steps: Sequence[Step]) -> None:
        """Side by side where the steps wait for measuring models, and otherwise in turn, which saves their tasks."""
        for place, step in enumerate(steps):
            if (
                job.reply
                and job.reply.spoken
                and len(left := [s for s in steps[place:] if job.started.get(s, True)]) > 1
            ):
                await asyncio.gather(*(self.take(job, each) for each in left))
                return
            await self.take(job, step)

    async def take(self, job: Job, step: Step) -> None:
        if step in job.started:
            if busy := job.started[step]:
                await asyncio.shield(busy)
            return
        done = job.started[step] = asyncio.get_running_loop().create_future()
        try:
            if step != "respond":
                await self.take(job, "respond" if step == "transcribe" else "transcribe")
                if job.reply and not job.in_call:
                    await self.may_score.wait()
            if step == "respond" or job.reply:
                job.cut_short |= not await self._try(job, step)
        finally:
            job.started[step] = None
            done.set_result(None)

    async def _try(self, job: Job, step: Step) -> bool:
        """Takes the step unless the run has stopped, and says whether it was taken."""
        if self.stopped:
            return False
        priority.set(job.priority)
        try:
            if job.in_call:
                turn = self._steps.conductors.contention.our_turn()
            else:
                turn = self._contention.step(replying=step == "respond")
            async with turn:
                self.under_way[job.record.id, step] = job
                await self._steps.take(step, job, self.sample_of(job))
        except BaseException as error:
            self.stop(describe(error))
            return False
        self.under_way.pop((job.record.id, step), None)
        self.steps_taken += 1
        return True
