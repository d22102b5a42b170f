"""The steps of one sample. Each gives the fields that it adds to the sample's record."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from pytest_spokenbench.core.errors import ModelFailed, Skipped
from pytest_spokenbench.core.records import InputRecord, TurnRecord
from pytest_spokenbench.core.samples import Response, Sample, Utterance
from pytest_spokenbench.evaluation.resume import ResumeStore, StoredReply
from pytest_spokenbench.evaluation.scoring import Scorer, timings
from pytest_spokenbench.files.limits import MAX_LOG_BYTES
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.providers.secrets import redact
from pytest_spokenbench.runs.media import MediaStore, reply_audio, sample_hash
from pytest_spokenbench.runtime.processes import Priority
from pytest_spokenbench.runtime.responder import Responder
from pytest_spokenbench.runtime.staging import with_media

Fields = dict[str, Any]


@dataclass(slots=True)
class Job(Priority):
    """The work on one sample."""

    id: str = ""
    own: Sample | None = None
    """A user's own sample, which is not in the plan and is never resumed."""
    response: Response | None = None
    """Set once there is something new to score."""
    said: list[str] | None = None
    results: "dict[str, asyncio.Future[bytes] | bytes]" = field(default_factory=dict)
    """Each step's answer to the tests, or the task that is working it out."""


@dataclass(frozen=True)
class Steps:
    folder: Path
    responder: Responder
    scorer: Scorer
    earlier: ResumeStore
    media: MediaStore
    unmeasurable: dict[str, str]
    """Why each dataset that this run cannot measure is skipped."""

    async def respond(self, job: Job, sample: Sample, fields: Fields) -> None:
        fields.update(id=sample.id, dataset=sample.dataset.key, **({"item": sample.item} if sample.item else {}))
        if reason := self.unmeasurable.get(sample.dataset.key):
            raise Skipped(reason)
        if stored := self.earlier.skip(sample.id):
            fields.update(msgspec.to_builtins(stored), stored=True)
            return
        if not self.earlier.covers(sample.id):
            await self.responder.require_fit(sample)
        fields["turns"] = [TurnRecord(turn.question, turn.references) for turn in sample.turns]
        fields["hash"], inputs = await with_media(sample, lambda: self._read(sample))
        if stored := self.earlier.record(sample.id, fields["hash"]):
            fields.update(msgspec.to_builtins(stored), stored=True)
            return
        fields["turns"] = self._turns(sample, inputs, (Utterance(),) * len(inputs))
        reply = self.earlier.reply(sample.id, fields["hash"]) or await self._generate(job, sample, fields)
        if reply.log:
            fields["log"] = reply.log
        if reply.response is None:
            raise ModelFailed(reply.failure)
        job.response = reply.response
        fields.update(turns=self._turns(sample, inputs, reply.response.turns), metrics=timings(reply.response))

    async def transcribe(self, job: Job, sample: Sample, fields: Fields) -> None:
        assert job.response is not None
        job.said = fields["said"] = await self.scorer.said(sample, job.response)

    async def correctness(self, job: Job, sample: Sample, fields: Fields) -> None:
        assert job.response is not None
        fields["said"] = job.said
        score = await self.scorer.score(sample, job.response, job.said or ())
        found = {"verdicts": score.verdicts, "flags": score.flags, "details": score.details}
        fields.update(
            {name: value for name, value in found.items() if value}, score=float(score.value), reason=score.reason
        )

    async def speech(self, job: Job, sample: Sample, fields: Fields) -> None:
        assert job.response is not None
        fields.update(said=job.said, metrics=await self.scorer.speech(sample, job.response, job.said or ()))

    def _read(self, sample: Sample) -> tuple[str, list[tuple[InputRecord, ...]]]:
        link = sample.dataset.source == "official"
        return sample_hash(sample), [tuple(self.media.keep(p, link=link) for p in turn.inputs) for turn in sample.turns]

    async def _generate(self, job: Job, sample: Sample, fields: Fields) -> StoredReply:
        await self.responder.require_fit(sample)
        printed: list[str] = []
        response, failure = None, ""
        try:
            response = await self.responder.respond(sample, lambda n: self.folder / reply_audio(sample.id, n), printed)
        except ModelFailed as error:
            failure = clean(str(error))
        finally:
            if log := clean("".join(printed)):
                half = MAX_LOG_BYTES
                fields["log"] = log if len(log) <= 2 * half else f"{log[:half]}\n[...]\n{log[-half:]}"
        reply = StoredReply(sample.id, fields["hash"], response, failure, fields.get("log", ""))
        if job.own is None:
            self.earlier.add(reply)
        return reply

    def _turns(
        self, sample: Sample, inputs: list[tuple[InputRecord, ...]], answers: tuple[Utterance, ...]
    ) -> list[TurnRecord]:
        return [
            TurnRecord(
                turn.question,
                turn.references,
                kept,
                text=answer.text,
                audio=self.earlier.relative(answer.audio),
                duration_s=answer.duration_s,
                first_audio_s=answer.first_audio_s,
                total_s=answer.total_s,
            )
            for turn, kept, answer in zip(sample.turns, inputs, answers, strict=True)
        ]


def clean(text: str) -> str:
    """Fit to be stored and shown: no keys, and nothing that UTF-8 cannot carry."""
    return redact(storable(text))
