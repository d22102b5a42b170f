"""How a sample is put to a model and heard, and the usual way of doing so: turn by turn."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.metrics import MetricDefinition
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.core.responses import Response, Utterance
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.measure.base import Transcription
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.pool.dialogue import Dialogue
from pytest_spokenbench.models.pool.staging import Stager, with_media
from pytest_spokenbench.text.markup import without_markup

Transcribe = Callable[[str, str | None], Awaitable[Transcription]]
"""Given an audio file and the model's own text, gives what was heard."""
AsHeard = Callable[[Sample], AbstractContextManager[Sample]]
"""Gives a sample with the audio that the model got."""


class Reading(NamedTuple):
    """A metric that is read off a transcribed response, and needs no measuring model."""

    name: str
    definition: MetricDefinition
    read: Callable[[Response], float | None]


class Asking(NamedTuple):
    """A sample that is ready to be put to a model."""

    attempt: Callable[[Dialogue, Callable[[int], Path]], Awaitable[list[Utterance]]]
    """Gets the replies, and stores each turn's audio at the path for its number. A retry calls it again."""
    alone: bool = False
    """Whether it needs a replica to itself."""


class Interaction(ABC):
    """One way of putting samples to a model and hearing its replies. `engine.interactions` chooses among them."""

    whole_replies: bool
    """Whether each reply is a finished recording of an answer. Only then do the built-in metrics of a reply apply,
    does one with no words score 0 unseen, and may text stand in for speech."""
    readings: Sequence[Reading] = ()
    """The metrics that only this way has."""

    @abstractmethod
    def require_fit(self, sample: Sample, model: ModelCapabilities, settings: ModelSettings) -> None:
        """Raise Skipped if the model cannot be asked in this way."""

    @abstractmethod
    async def prepare(
        self, sample: Sample, stager: Stager, model: ModelCapabilities, settings: ModelSettings
    ) -> Asking:
        """Ready the sample's media before it takes up a replica. Raises Unscored for a file that is unusable."""

    @abstractmethod
    async def transcribed(self, response: Response, transcribe: Transcribe, as_heard: AsHeard) -> Sequence[Utterance]:
        """Each reply with its transcript."""

    def asking_signature(self, timed_by: Signature) -> Signature:
        """The parts that asking adds to a signature. `timed_by` is the responder's."""
        return {}

    def hearing_signature(self) -> Signature:
        """The parts that hearing adds to a signature, beside the transcriber."""
        return {}

    def in_real_time(self, model: ModelCapabilities, settings: ModelSettings) -> bool:
        """Whether other work on this machine would spoil it."""
        return False


class TurnByTurn(Interaction):
    """The model gets each turn as finished files, and its whole reply is awaited."""

    whole_replies = True

    def require_fit(self, sample: Sample, model: ModelCapabilities, settings: ModelSettings) -> None:
        if not model.responds:
            raise Skipped("the model has no `respond`, so it takes only live conversations")

    async def prepare(
        self, sample: Sample, stager: Stager, model: ModelCapabilities, settings: ModelSettings
    ) -> Asking:
        questions = await with_media(sample, lambda: [list(map(stager.stage, turn.inputs)) for turn in sample.turns])

        async def attempt(talk: Dialogue, audio_path: Callable[[int], Path]) -> list[Utterance]:
            for number, question in enumerate(questions):
                await talk.take_turn(question, last_turn=number == len(questions) - 1)
                talk.replies.append(await talk.end_turn(audio_path(number)))
            return talk.replies

        return Asking(attempt)

    def in_real_time(self, model: ModelCapabilities, settings: ModelSettings) -> bool:
        return model.real_time

    async def transcribed(self, response: Response, transcribe: Transcribe, as_heard: AsHeard) -> Sequence[Utterance]:
        """Only a text-only model is taken at its word."""
        if not response.spoken:
            return [replace(turn, transcript=without_markup(turn.text or "").strip()) for turn in response.turns]

        async def heard(turn: Utterance) -> Utterance:
            if not (turn.audio and turn.duration_s):
                return replace(turn, transcript="")
            text, language, first = await transcribe(turn.audio, without_markup(turn.text or "").strip())
            return replace(turn, transcript=text.strip(), first_hearing=first, spoken_language=language)

        return await asyncio.gather(*map(heard, response.turns))
