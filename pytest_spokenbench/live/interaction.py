"""The way of asking in which a sample's script is played into a microphone, while the model speaks when it likes."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.core.samples import Response, Sample, Utterance
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.live import timelines, timing
from pytest_spokenbench.live.metrics import LATENCIES
from pytest_spokenbench.live.sides import UserSide, converse
from pytest_spokenbench.live.turn_detection import DetectedTurns
from pytest_spokenbench.measure.voice_activity import VOICE_DETECTOR
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.interaction import AsHeard, Asking, Interaction, Transcribe
from pytest_spokenbench.models.pool.dialogue import Dialogue
from pytest_spokenbench.models.pool.staging import Stager


class Live(Interaction):
    """The reply is the model's whole track, whose silences and cuts may be just right."""

    whole_replies = False
    readings = LATENCIES

    def require_fit(self, sample: Sample, model: ModelCapabilities, settings: ModelSettings) -> None:
        if model.text_only:
            raise Skipped("the model declares `text_only`, and a live conversation needs speech")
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
                return timelines.with_speech(heard, response.turns[0])

        return [await timelines.with_words(response.sample, await asyncio.to_thread(timed), transcribe)]

    def asking_signature(self, timed_by: Signature) -> Signature:
        return timed_by

    def hearing_signature(self) -> Signature:
        return {"voice_detection": VOICE_DETECTOR, "timing": timing.VERSION}

    def in_real_time(self, model: ModelCapabilities, settings: ModelSettings) -> bool:
        return settings.clock == "wall" and (model.converses or settings.turn_detection is not None)
