"""The live way of asking: a script is played into a microphone, and it is worked out who said what, and when."""

import asyncio
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import Skipped, Unscored
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.core.responses import Response, Timeline, Utterance
from pytest_spokenbench.core.samples import Sample, Script, Span
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.live.conversation import DetectedTurns, UserSide, converse
from pytest_spokenbench.live.metrics import HOLDING_LINE, LATENCIES
from pytest_spokenbench.live.phrases import asks_how_long
from pytest_spokenbench.live.timing import EARLY_S, OVERLAP_TASKS, VERSION, task_of
from pytest_spokenbench.measure.base import Transcription
from pytest_spokenbench.measure.voice_activity import VOICE_DETECTOR, speech_in
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.interaction import AsHeard, Asking, Interaction, Transcribe
from pytest_spokenbench.models.pool.dialogue import Dialogue
from pytest_spokenbench.models.pool.staging import Stager
from pytest_spokenbench.text.markup import without_markup

_MARGIN_S = 0.15


class Live(Interaction):
    """The reply is the model's whole track, whose silences and cuts may be just right."""

    whole_replies = False
    readings = (*LATENCIES, HOLDING_LINE)

    def require_fit(self, sample: Sample, model: ModelCapabilities, settings: ModelSettings) -> None:
        if model.text_only:
            raise Skipped("the model declares `text_only`, and a live conversation needs speech")
        if settings.turn_detection and model.real_time:
            raise Skipped("an agent on an open line detects turns itself; leave out --turn-detection")
        if settings.turn_detection:
            return
        if not model.converses:
            raise Skipped(
                "the model has no `converse`; pass --turn-detection=silero to let a turn-based model take part"
            )
        if sample.tools and sample.needs_tools:
            raise Skipped("`converse` takes no tools; pass --turn-detection=silero to offer them to `respond`")

    async def prepare(
        self, sample: Sample, stager: Stager, model: ModelCapabilities, settings: ModelSettings
    ) -> Asking:
        user = await asyncio.to_thread(UserSide.of, sample, model.input_rate, settings.clock)

        async def attempt(talk: Dialogue, audio_path: Callable[[int], Path]) -> list[Utterance]:
            if settings.turn_detection:
                return [await DetectedTurns(user, talk, remembers=not model.single_turn).hold(audio_path(0))]
            return [await converse(user, talk, audio_path(0))]

        # The host of a model that takes batches holds one conversation at a time.
        return Asking(attempt, alone=bool(model.batch_size and not settings.turn_detection))

    async def transcribed(self, response: Response, transcribe: Transcribe, as_heard: AsHeard) -> Sequence[Utterance]:
        def timed() -> Utterance:
            with as_heard(response.sample) as heard:
                return with_speech(heard, response.turns[0])

        return [await _with_words(response.sample, await asyncio.to_thread(timed), transcribe)]

    def asking_signature(self, timed_by: Signature) -> Signature:
        return timed_by

    def hearing_signature(self) -> Signature:
        return {"voice_detection": VOICE_DETECTOR, "timing": VERSION}

    def in_real_time(self, model: ModelCapabilities, settings: ModelSettings) -> bool:
        return settings.clock == "wall" and (model.converses or settings.turn_detection is not None)


def with_speech(heard: Sample, reply: Utterance) -> Utterance:
    """The reply with both sides' speech on its timeline. `heard` is the sample with the audio that the model got."""
    script, timeline = heard.script, reply.timeline
    if not (script and timeline and reply.audio):
        raise Unscored("the reply is not that of a live conversation")
    clips = [audio.read_data(part.value) for part in heard.turns[0].inputs]
    spoken = [
        [(round(at + start, 2), round(at + end, 2)) for start, end in speech_in(clip)]
        for at, clip in zip(timeline.starts, clips, strict=True)
    ]
    played_s = round(timeline.starts[-1] + clips[-1].duration_s, 2)
    question, overlap = _roles(script, spoken, (timeline.starts[-1], played_s))
    if not question:
        raise Unscored("no speech was detected in the question")
    timeline = Timeline(
        timeline.starts, played_s, tuple(question), overlap, speech_in(audio.read_data(reply.audio)), cuts=timeline.cuts
    )
    return replace(reply, timeline=replace(timeline, asks_how_long=asks_how_long(heard.question)))


async def _with_words(sample: Sample, reply: Utterance, transcribe: Transcribe) -> Utterance:
    """The reply with its transcript, made in two parts. Only what the voice detector found is transcribed."""
    timeline = reply.timeline
    assert timeline is not None
    asked = timeline.overlap if timeline.overlap and task_of(sample) == "interruption" else timeline.question[-1]
    written = without_markup(reply.text or "").strip()
    with tempfile.TemporaryDirectory(prefix="said-") as folder:
        paths = await asyncio.to_thread(_parts, str(reply.audio), timeline.model, asked[1] - EARLY_S, Path(folder))
        found = [await transcribe(str(path), written) if path else Transcription() for path in paths]
    before, after = (each.text.strip() for each in found)
    first = " ".join(each.first_hearing or each.text for each in found)
    return replace(
        reply,
        transcript=f"{before} {after}".strip(),
        first_hearing=first.strip() if any(each.first_hearing for each in found) else "",
        spoken_language=found[1].language,
        timeline=replace(timeline, said_before=before, said_after=after),
    )


def _roles(script: Script, spoken: list[list[Span]], last_input: Span) -> tuple[list[Span], Span | None]:
    """The user's speech as the question and the overlap. A hum or a faint voice may not be detected, yet it is one."""
    overlaps = script.task in OVERLAP_TASKS
    if script.marked:
        start, end = script.marked
        question = [(first, min(last, start) if overlaps else last) for first, last in spoken[0] if first < start]
        # The mark may lie a little inside the overlap's first sound.
        question = [(first, last) for first, last in question if not overlaps or first < start - EARLY_S]
        inside = [(max(first, start - EARLY_S), last) for first, last in spoken[0] if first < end and last > start]
    else:
        question = [span for spans in (spoken[:-1] if overlaps else spoken) for span in spans]
        inside = spoken[-1]
    if not overlaps:
        return question, None
    return question, (inside[0][0], inside[-1][1]) if inside else script.marked or last_input


def _parts(track: str, speech: tuple[Span, ...], cut_s: float, folder: Path) -> list[Path | None]:
    """A file with the speech before the cut and one with that after it, each None if there is none."""
    clip, paths = audio.read_data(track), list[Path | None]()
    for low, high in ((0.0, cut_s), (cut_s, clip.duration_s)):
        kept = np.zeros(len(clip.frames), bool)
        for start, end in speech:
            if min(end, high) > max(start, low):
                first, last = max(low, start - _MARGIN_S), min(high, end + _MARGIN_S)
                kept[max(0, round(first * clip.rate)) : round(last * clip.rate)] = True
        paths.append(path := folder / f"{len(paths)}.wav" if kept.any() else None)
        if path:
            path.write_bytes(audio.Clip(clip.frames[kept], clip.rate).wav())
    return paths
