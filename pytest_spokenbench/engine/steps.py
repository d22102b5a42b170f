"""The steps that build one sample's record: respond, transcribe, and then score and measure."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.benchmarks.context import Score
from pytest_spokenbench.core.errors import ModelFailed, SampleError, Skipped, SpokenbenchError, Unscored
from pytest_spokenbench.core.metrics import TEXT_SCORE
from pytest_spokenbench.core.records import Record, Status, TurnRecord
from pytest_spokenbench.core.responses import Response, Utterance
from pytest_spokenbench.core.samples import WRITTEN, Input, Sample, is_silence
from pytest_spokenbench.engine.calls.conductors import Conductors
from pytest_spokenbench.engine.causes import UNANSWERED, Diagnoser, cause_of, limit_flags, with_limits
from pytest_spokenbench.engine.interactions import interaction_of, is_reading
from pytest_spokenbench.engine.manifest import ManifestFile
from pytest_spokenbench.engine.redaction import describe, safe_text
from pytest_spokenbench.engine.responder import Responder
from pytest_spokenbench.engine.resume import ResumeStore, StoredReply, StoredTurns
from pytest_spokenbench.engine.rpc.messages import Step
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.files.limits import MAX_LOG_BYTES
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.metrics.speech_checks import waveform_of, wrong_language
from pytest_spokenbench.models.pool.dialogue import Conductor
from pytest_spokenbench.models.pool.staging import with_media
from pytest_spokenbench.processes.child import Priority
from pytest_spokenbench.providers.secrets import redact_output
from pytest_spokenbench.runs.corrections import Corrections, uncorrected
from pytest_spokenbench.runs.media import MediaStore, media_hashes, reply_audio, sample_hash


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
    media: dict[str, str] | None = None
    """The hashes that a user's own recordings had when the model heard them. The test may have rewritten them since."""
    stored: bool = False
    """The record is from before a `--resume`, and unchanged."""
    cut_short: bool = False
    """The run stopped before one of its steps was done."""
    conductor: Conductor | None = None
    """For a test's own call, what lets the test do the talking."""
    in_call: bool = False
    """The test that waits for it has a call open."""


class Steps:
    """Each step replaces the job's record with a fuller one."""

    def __init__(
        self,
        responder: Responder,
        scorer: Scorer,
        store: ResumeStore,
        manifest: ManifestFile,
        unmeasurable: dict[str, str],
        conductors: Conductors,
        corrections: Corrections,
        diagnoser: Diagnoser | None = None,
    ) -> None:
        """`unmeasurable` has the reason for skipping each dataset that this run cannot measure."""
        self.responder = responder
        self.scorer = scorer
        self.manifest = manifest
        self.conductors = conductors
        self.turns_answered = 0
        self._store = store
        self._unmeasurable = unmeasurable
        self._corrections = corrections
        self._diagnoser = diagnoser
        self._media = MediaStore(manifest.folder)
        self._replies: dict[str, asyncio.Future[StoredReply] | StoredReply] = {}

    async def take(self, step: Step, job: Job, sample: Sample) -> None:
        """Takes one step. An error that concerns only this sample becomes its status."""
        try:
            if step == "respond":
                await self._respond(job, sample)
            elif job.reply:
                response = Response.of(sample, job.reply.turns, job.reply.spoken)
                if step == "transcribe":
                    await self._transcribe(job, response)
                elif step == "correctness":
                    await self._score(job, response)
                else:
                    await self._measure(job, response, step)
            if job.reply and job.record.made_by_tests and not sample.variant.again:
                dataset = sample.dataset.under(job.record.dataset.partition("@")[2])
                self.manifest.select(job.record, await self.scorer.signature(dataset, step, spoken=job.reply.spoken))
        except SampleError as error:
            status: Status = "failed" if isinstance(error, ModelFailed) else "unscored"
            self._end(job, "skipped" if isinstance(error, Skipped) else status, str(error))
        except (SpokenbenchError, OSError):
            raise
        except Exception as error:
            self._end(job, "unscored", describe(error))

    def ended(self, record: Record, status: Status, reason: str) -> Record:
        """The record of a sample that ends without a score. It keeps only the metrics that came with the reply.

        One that its score rule skips, such as a conversation that is too short, keeps its readings too.
        """
        kept = {metric.name for metric in self.scorer.metrics["respond"]}
        if status == "skipped":
            kept |= {metric.name for metric in self.scorer.metrics["transcribe"] if is_reading(metric)}
        metrics = {name: value for name, value in record.metrics.items() if name in kept}
        return replace(
            record.with_status(status, safe_text(reason)), metrics=metrics, metric_errors={}, cause=None, broken=None
        )

    def again(self, job: Job, sample: Sample, number: int) -> Job:
        """The work on one more reply to the job's sample, under another seed."""
        variant = replace(sample.variant, original=sample.variant.original or sample.id, again=number)
        if isinstance(job.sample, Sample):
            # The test's own files may be gone by now, and the run has copies of what the model heard.
            variant, turns = replace(variant, condition=""), []
            for turn, stored in zip(sample.turns, job.record.turns, strict=True):
                kept = (Input(each.kind, str(self.manifest.folder / each.path)) for each in stored.inputs if each.path)
                turns.append(replace(turn, inputs=tuple(kept) or turn.inputs))
            sample = replace(sample, turns=tuple(turns))
        sample = replace(sample, id=f"{job.record.id} again {number}", variant=variant)
        steps = [step for step in dict.fromkeys([*job.planned, *job.started]) if step != "respond"]
        record = Record.start(sample.id, job.record.dataset)
        record = replace(record, hash=job.record.hash, pairing_hash=job.record.pairing_hash)
        return Job(record, sample, Priority(), tuple(steps))

    def so_far(self, job: Job, sample: Sample, replies: Sequence[Utterance]) -> Job:
        """The work on a call that is still open, as if it had ended with these replies."""
        response = Response.of(sample, replies, self.responder.spoken)
        turns = tuple(TurnRecord(turn.question) for turn in response.sample.turns)
        record = self._with_replies(replace(job.record, turns=turns), response)
        return Job(record, sample, job.priority, (), {"respond": None}, StoredTurns(response.turns, response.spoken))

    def forget(self, job: Job) -> None:
        """Has the model asked again if it failed. A good reply to a benchmark's sample stays, since tests share it."""
        sample_id, shared = (job.sample, True) if isinstance(job.sample, str) else (job.sample.id, False)
        self._store.forget(job.record.id, sample_id, keep_reply=shared)
        if isinstance(known := self._replies.get(sample_id), StoredReply) and not (shared and known.is_sound):
            del self._replies[sample_id]

    def _end(self, job: Job, status: Status, reason: str) -> None:
        job.record, job.reply = self.ended(job.record, status, reason), None
        if status == "failed" and isinstance(job.sample, Sample):
            # The test never got to name its reference. With no hash, the 0 still pairs with a baseline's score.
            job.record = replace(job.record, hash="", pairing_hash="")

    async def _respond(self, job: Job, sample: Sample) -> None:
        details = benchmark(sample.dataset.benchmark).details_without_reply(sample)
        job.record = replace(job.record, item=sample.item or job.record.item, details=details)
        if reason := self._unmeasurable.get(job.record.dataset):
            raise Skipped(reason)
        if self._restore(job):
            return
        try:
            async with self.conductors.contention.holding(sample):
                reply = await (self._generate(sample, job) if job.conductor else self._ask(job, sample))
        except Skipped:
            job.record = replace(job.record, declined=True)
            raise
        if reply is None:
            return
        job.record, job.reply = replace(job.record, log=reply.log), reply.response
        replies = reply.response or StoredTurns(reply.answered, self.responder.spoken)
        response = Response.of(sample, replies.turns, replies.spoken)
        if replies.turns:
            if sample.call:
                async with self.conductors.contention.staging():
                    await asyncio.to_thread(self._note_turns, job, response.sample)
            job.record = self._with_replies(job.record, response)
        if reply.response is None:
            raise ModelFailed(reply.failure)
        await self._measure(job, response, "respond")

    async def _ask(self, job: Job, sample: Sample) -> StoredReply | None:
        """The reply to a sample whose first turn is known. None if the job's whole record is from before a resume."""
        questions = self.scorer.questions
        if not self._store.covers(sample.id):
            await self.responder.require_fit(questions.as_offered(sample))
        turns = tuple(TurnRecord(turn.question, turn.references) for turn in sample.turns)
        job.record = replace(job.record, turns=turns)
        with contextlib.ExitStack() as files:
            read = partial(self._read, job, sample, files)
            if questions.alters(sample):
                async with self.conductors.contention.staging():
                    heard = await asyncio.to_thread(read)
            else:
                heard = await with_media(sample, read)
            return None if self._restore(job) else await self._reply_to(heard, job)

    def _note_turns(self, job: Job, held: Sample) -> None:
        """Gives the record the turns that a call really had, with the audio that the model got."""
        turns = tuple(
            TurnRecord(turn.question, said=next((part for part in turn.inputs if part.kind in WRITTEN), None))
            for turn in held.turns
        )
        job.record = replace(job.record, turns=turns)
        with self.scorer.questions.as_heard(held) as heard:
            self._keep_inputs(job, heard, media_hashes(heard))
        if job.conductor:
            # What a test goes on to say depends on the replies, so its call is known by how it opens.
            job.record = _hashed(job.record, replace(held, turns=held.turns[:1]), None)

    def _with_replies(self, record: Record, response: Response) -> Record:
        """The record of a sample that has its replies, which is `scored` unless a later step says otherwise."""

        def answered(turn: TurnRecord, reply: Utterance) -> TurnRecord:
            return replace(
                turn,
                text=reply.text,
                transcript=(reply.transcript or None) if reply.asked else None,  # Of a call that broke off.
                audio=reply.audio and self._store.relative(reply.audio),
                duration_s=reply.duration_s,
                first_audio_s=reply.first_audio_s,
                total_s=reply.total_s,
                tool_calls=reply.tool_calls,
                timeline=reply.timeline,
                cut_by=reply.cut_by,
                hung_up=reply.hung_up,
            )

        return replace(
            record.with_status("scored"),
            turns=(*map(answered, record.turns, response.turns), *record.turns[len(response.turns) :]),
            greeting=response.greeting and answered(TurnRecord(), response.greeting),
            ending=response.ending,
        )

    async def _transcribe(self, job: Job, response: Response) -> None:
        response = await self.scorer.transcribed(response)
        replies = response.turns
        job.reply = StoredTurns(replies, response.spoken)
        await self._measure(job, response, "transcribe")
        if not job.reply:
            return
        so_far = response.after_each_turn()
        drawn = response.spoken and interaction_of(response.sample).whole_replies
        waveforms = await asyncio.to_thread(list, map(waveform_of, so_far)) if drawn else [None] * len(so_far)
        turns = tuple(
            replace(
                turn,
                transcript=each.transcript,
                spoken_language=each.spoken_language,
                waveform=waveform,
                timeline=each.timeline,
            )
            for turn, each, waveform in zip(job.record.turns, replies, waveforms, strict=True)
        )
        if response.greeting and (greeting := job.record.greeting):
            job.record = replace(job.record, greeting=replace(greeting, transcript=response.greeting.transcript))
        transcript = "\n".join(each.transcript for each in replies)
        job.record = replace(job.record, turns=turns, transcript=transcript, flags=_transcript_flags(response))

    async def _score(self, job: Job, response: Response) -> None:
        sample, job.record = response.sample, uncorrected(job.record)
        if sample.call:
            # A test gives the replies of its own call their references only now.
            pairs = zip(job.record.turns, sample.turns, strict=True)
            asked_turns = (replace(turn, question=each.question, references=each.references) for turn, each in pairs)
            job.record = replace(job.record, turns=tuple(asked_turns), ending=response.ending)
        elif isinstance(job.sample, Sample):
            # A user's own recording gets its question, reference and mode only now.
            *earlier, last = job.record.turns
            turns = (*earlier, replace(last, question=sample.question, references=sample.references))
            asked = replace(sample, details={"mode": sample.dataset.mode})
            job.record = replace(_hashed(job.record, asked, job.media), turns=turns)
        score = await self.scorer.score(response)
        is_case = benchmark(sample.dataset.benchmark).has_cases and not is_silence(sample.variant.condition)
        if job.reply:
            job.record = replace(
                job.record,
                score=score.value,
                reason=with_limits(score.reason, response.turns),
                verdicts=score.verdicts,
                flags=tuple(dict.fromkeys(score.flags + _transcript_flags(response))),
                details=score.details or benchmark(sample.dataset.benchmark).details_without_reply(sample),
                broken=score.broken if is_case else None,
            )
            if not sample.variant.again:
                await self._explain(job, response, score)
            if sample.call and not (sample.call.most_turns or job.conductor):
                job.record = self._corrections.for_reply_in_call(job.record)
            else:
                job.record = self._corrections.for_record(job.record, self.manifest.manifest)

    async def _explain(self, job: Job, response: Response, score: Score) -> None:
        """Adds the text score and the cause. Whatever goes wrong here leaves the score as it is."""
        try:
            if (written := await self.scorer.text_score(response, score)) is not None:
                self._add_metrics(job, {TEXT_SCORE: written}, {})
        except Unscored as error:
            self._add_metrics(job, {}, {TEXT_SCORE: str(error)})
        if self._diagnoser and cause_of(job.record) == "wrong_answer":
            try:
                found = await self._diagnoser.diagnose(response.sample)
                job.record = replace(job.record, diagnosis=found and replace(found, answer=safe_text(found.answer)))
            except SampleError as error:
                job.record = replace(job.record, log=f"{job.record.log}{UNANSWERED}{safe_text(str(error))}\n")
        if job.record.cause != (cause := cause_of(job.record)):
            job.record = replace(job.record, cause=cause)

    async def _measure(self, job: Job, response: Response, step: Step) -> None:
        self._add_metrics(job, *await self.scorer.measure(response, step))

    def _add_metrics(self, job: Job, values: dict[str, float], errors: dict[str, str]) -> None:
        if job.reply and (values or errors):
            errors = {name: safe_text(error) for name, error in errors.items()}
            job.record = replace(
                job.record,
                metrics=dict(sorted((job.record.metrics | values).items())),
                metric_errors=dict(sorted((job.record.metric_errors | errors).items())),
            )

    def _restore(self, job: Job) -> bool:
        """Takes the finished record from before a `--resume`, if there is one with the job's hash."""
        if stored := self._store.record(job.record.id, job.record.hash):
            job.record, job.stored = self._corrections.for_record(stored, self.manifest.manifest), True
        return job.stored

    def _read(self, job: Job, sample: Sample, files: contextlib.ExitStack) -> Sample:
        """The sample as the model gets it. The record gains its hash, and copies of its inputs in the run folder."""
        heard, media = sample, media_hashes(sample)  # First, since it names a missing file better than a decoder does.
        job.record = _hashed(job.record, sample, media)
        if isinstance(job.sample, Sample):
            job.media = media
        if self.scorer.questions.alters(sample):
            heard = files.enter_context(self.scorer.questions.as_heard(sample))
            media = media_hashes(heard)
        self._keep_inputs(job, heard, media)
        return heard

    def _keep_inputs(self, job: Job, heard: Sample, media: Mapping[str, str]) -> None:
        keep = partial(self._media.keep, media=media, link=heard.dataset.source == "official")
        pairs = zip(job.record.turns, heard.turns, strict=True)
        turns = tuple(replace(stored, inputs=tuple(map(keep, turn.inputs))) for stored, turn in pairs)
        job.record = replace(job.record, turns=turns)

    async def _reply_to(self, sample: Sample, job: Job) -> StoredReply:
        """The model's reply, which every test of the sample shares."""
        while isinstance(known := self._replies.get(sample.id), asyncio.Future):
            await asyncio.wait([known])
        if reply := known or self._store.reply(sample.id, job.record.hash):
            return reply
        generating = self._replies[sample.id] = asyncio.get_running_loop().create_future()
        try:
            reply = self._replies[sample.id] = await self._generate(sample, job)
            self._store.add(reply)
        except BaseException:
            del self._replies[sample.id]
            raise
        finally:
            generating.cancel()
        return reply

    def _audio_path(self, sample_id: str, turn: int) -> Path:
        self.turns_answered += 1
        return self.manifest.folder / reply_audio(sample_id, turn)

    async def _generate(self, sample: Sample, job: Job) -> StoredReply:
        await self.responder.require_fit(sample)
        printed: list[str] = []
        turns, failure, answered = None, "", tuple[Utterance, ...]()
        try:
            audio_path = partial(self._audio_path, sample.id)
            async with self.conductors.of(sample, printed, job.conductor) as conductor:
                response = await self.responder.respond(sample, audio_path, printed, conductor)
            turns = StoredTurns(response.turns, response.spoken)
        except ModelFailed as error:
            failure = safe_text(str(error))
            answered = tuple(each.with_audio(self._store.relative) for each in error.answered)
        finally:
            log, half = redact_output(storable("".join(printed))), MAX_LOG_BYTES
            job.record = replace(job.record, log=log if len(log) <= 2 * half else f"{log[:half]}\n[...]\n{log[-half:]}")
        return StoredReply(sample.id, job.record.hash, turns, failure, job.record.log, answered)


def _hashed(record: Record, sample: Sample, media: Mapping[str, str] | None) -> Record:
    if sample.variant.again:
        return record  # It keeps the hashes of the first reply, by which corrections find it.
    essence, whole = benchmark(sample.dataset.benchmark).essence(sample), sample_hash(sample, media)
    return replace(record, hash=whole, pairing_hash="" if essence == sample else sample_hash(essence, media))


def _transcript_flags(response: Response) -> tuple[str, ...]:
    """The flags that transcription alone decides, which a record has whether or not it is scored."""
    no_audio = response.spoken and not all(turn.audio for turn in response.turns)
    flags = ("no_audio",) * no_audio + ("wrong_language",) * any(map(wrong_language, response.after_each_turn()))
    return flags + limit_flags(response.turns)
