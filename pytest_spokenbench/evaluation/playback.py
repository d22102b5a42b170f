"""Answers from a recording, for `--model=replay:PATH`."""

import asyncio

from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import ModelFailed, Skipped, Unscored
from pytest_spokenbench.core.samples import Recording, Response, Sample, Utterance
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.runtime.responder import AudioPath


class Playback:
    capacity = 4

    def __init__(self, recording: Recording) -> None:
        self._answers = recording.answers
        self.spoken = recording.spoken

    async def start(self) -> None:
        """There is nothing to load."""

    async def require_fit(self, sample: Sample) -> None:
        if sample.id not in self._answers:
            raise Skipped("the replayed output has no reply to this sample")
        if reason := self._answers[sample.id].skipped:
            raise Skipped(reason)

    async def respond(self, sample: Sample, audio_path: AudioPath, log: list[str]) -> Response:
        recorded = self._answers[sample.id]
        if recorded.failure:
            raise ModelFailed(recorded.failure)
        if recorded.unscored:
            raise Unscored(recorded.unscored)
        turns = [
            await asyncio.to_thread(_stored, turn, audio_path, number) if turn.audio else turn
            for number, turn in enumerate(recorded.turns)
        ]
        return Response(tuple(turns), self.spoken)

    def activity(self) -> str:
        return ""

    async def close(self) -> None:
        """There is nothing to free."""


def _stored(turn: Utterance, audio_path: AudioPath, number: int) -> Utterance:
    try:
        clip = audio.read(str(turn.audio))
    except audio.AudioError as error:
        raise Unscored(f"the replayed file {turn.audio} is unusable: {error}") from error
    path = audio_path(number)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, clip.wav())
    return replace(turn, audio=str(path), duration_s=clip.duration_s)
