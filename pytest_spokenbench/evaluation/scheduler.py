"""Runs each step of each sample once, for the tests that ask and ahead of those that will."""

import asyncio
import tempfile
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from pytest_spokenbench.core.errors import InputError, ModelFailed, Skipped, StopRun, Unscored
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.evaluation.plan import Plan
from pytest_spokenbench.evaluation.steps import Fields, Job, Steps, clean
from pytest_spokenbench.runtime.processes import priority

_OUTCOMES = {ModelFailed: ("failed", 0.0), Unscored: ("unscored", None), Skipped: ("skipped", None)}
_NOTHING = b"{}"
# A score rule may well compute with NumPy, whose numbers neither JSON nor xdist can carry.
_encode = msgspec.json.Encoder(enc_hook=lambda number: number.item()).encode
_FOLLOWING = {"respond": ("correctness", "speech"), "correctness": ("speech",)}


class Evaluation:
    def __init__(self, plan: Plan, steps: Steps, *, scoring_width: int, unload: bool) -> None:
        self._plan = plan
        self._steps = steps
        self._scoring_width = scoring_width
        self._jobs: dict[str, Job] = {}
        self._may_score = asyncio.Event()
        if not unload:
            self._may_score.set()
        self._ahead: asyncio.Task[None] | None = None
        self.stopped = ""
        """Why nothing more can be done, once that is so."""
        self.planned = self.replied = self.finished = 0
        self._fresh = 0
        self._first_fresh_at = 0.0

    async def ask(self, step: str, sample_id: str, own: Sample | None = None) -> bytes:
        """For a waiting test: JSON with the fields of this step, and of the later ones that are done, by step.

        `own` is a user's sample, which each call may describe anew.
        """
        job = self._job(sample_id)
        job.awaited = True
        if own is not None:
            job.own = own
            job.results.pop("correctness", None)
        found = {step: await self._step(job, step)}
        if own is None:
            found |= {
                name: done for name in _FOLLOWING.get(step, ()) if isinstance(done := job.results.get(name), bytes)
            }
        return msgspec.json.encode({name: msgspec.Raw(fields) for name, fields in found.items()})

    def work_ahead(self, wanted: Mapping[str, Sequence[str]], *, width: int) -> None:
        """Start on every sample, in order, with the scorers that its tests use."""
        self.planned = len(wanted)
        self._ahead = asyncio.create_task(self._work(wanted, width))

    def seconds_left(self) -> float | None:
        """At the pace of the samples that needed work, so stored and skipped ones do not flatter it."""
        if self._fresh < 4:
            return None
        return (time.monotonic() - self._first_fresh_at) / self._fresh * (self.planned - self.finished)

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason
        self._may_score.set()

    def _job(self, sample_id: str) -> Job:
        if sample_id not in self._jobs:
            self._jobs[sample_id] = Job(id=sample_id)
        return self._jobs[sample_id]

    async def _step(self, job: Job, step: str) -> bytes:
        result = job.results.get(step)
        if isinstance(result, bytes):
            return result
        if result is not None:
            return await asyncio.shield(result)
        done = job.results[step] = asyncio.get_running_loop().create_future()
        answer = job.results[step] = await self._run(job, step)
        done.set_result(answer)
        return answer

    async def _run(self, job: Job, step: str) -> bytes:
        if step != "respond":
            await self._step(job, "respond")
            if job.response is None:
                return _NOTHING
            await self._may_score.wait()
            if step != "transcribe" and job.said is None:
                heard = await self._step(job, "transcribe")
                if job.said is None:
                    return heard
        fields: Fields = {}
        priority.set(job)
        try:
            if not self.stopped:
                await getattr(self._steps, step)(job, job.own or self._plan.sample(job.id), fields)
                return _encode(fields)
        except (ModelFailed, Unscored, Skipped) as error:
            status, score = next(outcome for kind, outcome in _OUTCOMES.items() if isinstance(error, kind))
            return _encode(fields | {"status": status, "score": score, "reason": clean(str(error))})
        except (StopRun, InputError) as error:
            self.stop(clean(str(error)))
        except OSError as error:
            place = error.filename or f"{self._steps.folder} or {tempfile.gettempdir()}"
            self.stop(clean(f"{place}: {error.strerror or error}. Put that right and resume."))
        except Exception:
            reason = clean(f"an error in spokenbench itself; please report it:\n{traceback.format_exc()}")
            return _encode(fields | {"status": "unscored", "score": None, "reason": reason})
        return msgspec.json.encode({"stop": self.stopped})

    async def _work(self, wanted: Mapping[str, Sequence[str]], width: int) -> None:
        """Generation has its own pace: replies wait in an unbounded queue for scoring, never the other way round."""
        self._first_fresh_at = time.monotonic()
        ids = iter(wanted)
        replied: asyncio.Queue[Job | None] = asyncio.Queue()
        scorers = [asyncio.create_task(self._score(replied, wanted)) for _ in range(self._scoring_width)]
        await asyncio.gather(*(self._generate(ids, replied) for _ in range(width)))
        if not self._may_score.is_set():
            await self._steps.responder.close()
            self._may_score.set()
        for _ in scorers:
            replied.put_nowait(None)
        await asyncio.gather(*scorers)

    async def _generate(self, ids: Iterator[str], replied: "asyncio.Queue[Job | None]") -> None:
        for sample_id in ids:
            if self.stopped:
                return
            await self._step(job := self._job(sample_id), "respond")
            self.replied += 1
            replied.put_nowait(job)
            # Skipped and stored samples wait for nothing, and would otherwise keep the tests from being served.
            await asyncio.sleep(0)

    async def _score(self, replied: "asyncio.Queue[Job | None]", wanted: Mapping[str, Sequence[str]]) -> None:
        while job := await replied.get():
            if job.response is not None:
                steps = [self._step(job, step) for step in wanted[job.id]]
                if job.response.spoken:
                    await asyncio.gather(*steps)
                else:
                    for step in steps:
                        await step
                self._fresh += 1
            self.finished += 1
