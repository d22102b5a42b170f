"""The steps that build one sample's record: respond, transcribe, and then score and measure."""

import asyncio
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from pytest_spokenbench.core.errors import ModelFailed, SampleError, Skipped, SpokenbenchError
from pytest_spokenbench.core.records import InputRecord, Record, Status, TurnRecord
from pytest_spokenbench.core.samples import OWN, Response, Sample, benchmark_of
from pytest_spokenbench.evaluation.manifest import ManifestFile
from pytest_spokenbench.evaluation.messages import Step
from pytest_spokenbench.evaluation.resume import ResumeStore, StoredReply, StoredTurns
from pytest_spokenbench.evaluation.scoring import Scorer
from pytest_spokenbench.files.limits import MAX_LOG_BYTES
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.metrics.builtin import wrong_language
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.providers.secrets import redact
from pytest_spokenbench.runs.media import MediaStore, reply_audio, sample_hash
from pytest_spokenbench.runtime.processes import Priority
from pytest_spokenbench.runtime.staging import with_media


class Responder(Protocol):
    """Where a run's replies come from: a live model or a replay. The attributes are known after `start`."""

    spoken: bool
    capabilities: ModelCapabilities
    capacity: int
    """How many samples it works on at once."""

    async def start(self) -> None:
        """Loads the model, once. Raises StopRun."""

    async def require_fit(self, sample: Sample) -> None:
        """Raises Skipped for a sample that will get no reply."""

    async def respond(self, sample: Sample, audio_path: Callable[[int], Path], log: list[str]) -> Response:
        """Stores each turn's audio at `audio_path(turn)`. Adds what the model printed to `log`, even on an error."""

    def activity(self) -> str:
        """What it is waiting for, if that is not a reply."""

    async def close(self) -> None:
        """Frees the model. A later `respond` loads it again."""


@dataclass(slots=True)
class Job:
    """The work on one record."""

    record: Record
    sample: str | Sample
    """The id of a sample in the data, which is read again when needed, or a user's own recordings."""
    priority: Priority
    planned: tuple[Step, ...] = ()
    """The steps after `respond` that are taken without being asked for."""
    started: "dict[Step, asyncio.Future[None] | None]" = field(default_factory=dict)
    """For each step that has begun, what to wait for, or None once it is done."""
    reply: StoredTurns | None = None
    """Set for as long as there is something to score."""
    stored: bool = False
    """The record is from before a `--resume`, and unchanged."""
    cut_short: bool = False
    """The run stopped before one of its steps was done."""


class Steps:
    """Each step replaces the job's record with a fuller one."""

    def __init__(
        self,
        responder: Responder,
        scorer: Scorer,
        store: ResumeStore,
        manifest: ManifestFile,
        unmeasurable: dict[str, str],
    ) -> None:
        """`unmeasurable` has the reason for skipping each dataset that this run cannot measure."""
        self.responder = responder
        self.scorer = scorer
        self.manifest = manifest
        self._store = store
        self._unmeasurable = unmeasurable
        self._media = MediaStore(manifest.folder)
        self._replies: dict[str, asyncio.Future[StoredReply] | StoredReply] = {}

    async def take(self, step: Step, job: Job, sample: Sample) -> None:
        """Takes one step. An error that concerns only this sample becomes its status."""
        try:
            if step == "respond":
                await self._respond(job, sample)
            elif job.reply:
                response = Response(sample, job.reply.turns, job.reply.spoken)
                if step == "transcribe":
                    await self._transcribe(job, response)
                elif step == "correctness":
                    await self._score(job, response)
                else:
                    await self._measure(job, response, step)
            if job.reply and benchmark_of(job.record.id) == OWN:
                signature = await self.scorer.signature(sample.dataset, step, spoken=job.reply.spoken)
                self.manifest.add_own_reply(job.record, signature)
        except SampleError as error:
            status: Status = "failed" if isinstance(error, ModelFailed) else "unscored"
            self._end(job, "skipped" if isinstance(error, Skipped) else status, str(error))
        except (SpokenbenchError, OSError):
            raise
        except Exception as error:
            self._end(job, "unscored", describe(error))

    def ended(self, record: Record, status: Status, reason: str) -> Record:
        """The record of a sample that ends without a score. It keeps only the metrics that came with the reply."""
        timings = {metric.name for metric in self.scorer.metrics["respond"]}
        metrics = {name: value for name, value in record.metrics.items() if name in timings}
        return replace(record.with_status(status, clean(reason)), metrics=metrics, metric_errors={})

    def forget(self, job: Job) -> None:
        """Has the model asked again if it failed. A good reply to a benchmark's sample stays, since tests share it."""
        sample_id, shared = (job.sample, True) if isinstance(job.sample, str) else (job.sample.id, False)
        self._store.forget(job.record.id, sample_id, keep_reply=shared)
        if isinstance(known := self._replies.get(sample_id), StoredReply) and not (shared and known.response):
            del self._replies[sample_id]

    def _end(self, job: Job, status: Status, reason: str) -> None:
        job.record, job.reply = self.ended(job.record, status, reason), None
        if status == "failed" and isinstance(job.sample, Sample):
            # The test never got to name its reference. With no hash, the 0 still pairs with a baseline's score.
            job.record = replace(job.record, hash="")

    async def _respond(self, job: Job, sample: Sample) -> None:
        job.record = replace(job.record, item=sample.item or job.record.item)
        if reason := self._unmeasurable.get(sample.dataset.key):
            raise Skipped(reason)
        if self._restore(job):
            return
        try:
            if not self._store.covers(sample.id):
                await self.responder.require_fit(sample)
            turns = tuple(TurnRecord(turn.question, turn.references) for turn in sample.turns)
            job.record = replace(job.record, turns=turns)
            digest, inputs = await with_media(sample, lambda: self._read(sample))
            turns = tuple(replace(turn, inputs=kept) for turn, kept in zip(turns, inputs, strict=True))
            job.record = replace(job.record, hash=digest, turns=turns)
            if self._restore(job):
                return
            reply = await self._reply_to(sample, job)
        except Skipped:
            job.record = replace(job.record, declined=True)
            raise
        job.record, job.reply = replace(job.record, log=reply.log), reply.response
        if reply.response is None:
            raise ModelFailed(reply.failure)
        turns = tuple(
            replace(
                turn,
                text=answer.text,
                audio=self._store.relative(answer.audio),
                duration_s=answer.duration_s,
                first_audio_s=answer.first_audio_s,
                total_s=answer.total_s,
            )
            for turn, answer in zip(turns, reply.response.turns, strict=True)
        )
        job.record = replace(job.record.with_status("scored"), turns=turns)
        await self._measure(job, Response(sample, reply.response.turns, reply.response.spoken), "respond")

    async def _transcribe(self, job: Job, response: Response) -> None:
        response = await self.scorer.transcribed(response)
        replies = response.turns
        turns = tuple(
            replace(turn, transcript=each.transcript, spoken_language=each.spoken_language)
            for turn, each in zip(job.record.turns, replies, strict=True)
        )
        job.reply = StoredTurns(replies, response.spoken)
        transcript = "\n".join(each.transcript for each in replies)
        job.record = replace(job.record, turns=turns, transcript=transcript, flags=_transcript_flags(response))

    async def _score(self, job: Job, response: Response) -> None:
        sample = response.sample
        if isinstance(job.sample, Sample):
            # A user's own recording gets its question, reference and mode only now.
            *earlier, last = job.record.turns
            turns = (*earlier, replace(last, question=sample.question, references=sample.references))
            digest = sample_hash(replace(sample, details={"mode": sample.dataset.mode}))
            job.record = replace(job.record, turns=turns, hash=digest)
        score = await self.scorer.score(response)
        if job.reply:
            job.record = replace(
                job.record,
                score=score.value,
                reason=score.reason,
                verdicts=score.verdicts,
                flags=tuple(dict.fromkeys(score.flags + _transcript_flags(response))),
                details=score.details,
            )

    async def _measure(self, job: Job, response: Response, step: Step) -> None:
        values, errors = await self.scorer.measure(response, step)
        if job.reply:
            errors = {name: clean(error) for name, error in errors.items()}
            job.record = replace(
                job.record,
                metrics=dict(sorted((job.record.metrics | values).items())),
                metric_errors=dict(sorted((job.record.metric_errors | errors).items())),
            )

    def _restore(self, job: Job) -> bool:
        """Takes the finished record from before a `--resume`, if there is one with the job's hash."""
        if stored := self._store.record(job.record.id, job.record.hash):
            job.record, job.stored = stored, True
        return job.stored

    def _read(self, sample: Sample) -> tuple[str, list[tuple[InputRecord, ...]]]:
        link = sample.dataset.source == "official"
        return sample_hash(sample), [
            tuple(self._media.keep(p, link=link) for p in turn.inputs) for turn in sample.turns
        ]

    async def _reply_to(self, sample: Sample, job: Job) -> StoredReply:
        """The model's reply, which every test of the sample shares."""
        while isinstance(known := self._replies.get(sample.id), asyncio.Future):
            await asyncio.wait([known])
        if reply := known or self._store.reply(sample.id, job.record.hash):
            return reply
        generating = self._replies[sample.id] = asyncio.get_running_loop().create_future()
        try:
            reply = self._replies[sample.id] = await self._generate(sample, job)
        except BaseException:
            del self._replies[sample.id]
            raise
        finally:
            generating.cancel()
        return reply

    async def _generate(self, sample: Sample, job: Job) -> StoredReply:
        await self.responder.require_fit(sample)
        printed: list[str] = []
        turns, failure = None, ""
        try:
            response = await self.responder.respond(
                sample, lambda turn: self.manifest.folder / reply_audio(sample.id, turn), printed
            )
            turns = StoredTurns(response.turns, response.spoken)
        except ModelFailed as error:
            failure = clean(str(error))
        finally:
            log, half = clean("".join(printed)), MAX_LOG_BYTES
            job.record = replace(job.record, log=log if len(log) <= 2 * half else f"{log[:half]}\n[...]\n{log[-half:]}")
        reply = StoredReply(sample.id, job.record.hash, turns, failure, job.record.log)
        self._store.add(reply)
        return reply


def _transcript_flags(response: Response) -> tuple[str, ...]:
    """The flags that transcription alone decides, which a record has whether or not it is scored."""
    return ("wrong_language",) if any(map(wrong_language, response.after_each_turn())) else ()


def clean(text: str) -> str:
    """The text as it may be stored and shown: with no keys, and nothing that UTF-8 cannot carry."""
    return redact(storable(text))


def describe(error: Exception) -> str:
    """An error in words for the user. Only one that nothing expected has a traceback."""
    if isinstance(error, SpokenbenchError):
        return clean(str(error))
    if isinstance(error, OSError):
        place = error.filename or f"The run folder or {tempfile.gettempdir()}"
        return clean(f"{place}: {error.strerror or error}. Put that right and resume.")
    trace = "".join(traceback.format_exception(error))
    return clean(f"An unexpected error. Unless it comes from an extension of yours, please report it:\n{trace}")
