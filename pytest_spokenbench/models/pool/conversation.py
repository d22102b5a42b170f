"""The engine's side of a live conversation: readies the user's audio, and stores what the model played."""

from dataclasses import dataclass
from pathlib import Path

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.samples import Input, Sample, Timeline, Utterance
from pytest_spokenbench.files.limits import MAX_AUDIO_S
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.models.host.cueing import longest_s
from pytest_spokenbench.models.host.messages import CueFields, MessageFields, PartFields, ReplyFields, ScriptFields
from pytest_spokenbench.models.pool.chunks import decode_chunks
from pytest_spokenbench.models.pool.dialogue import blaming_the_model
from pytest_spokenbench.models.pool.staging import Stager

_DEFAULT_RATE = 16_000


@dataclass(frozen=True)
class UserSide:
    """A live sample's inputs as mono clips at the microphone's rate, with their cues."""

    clips: list[audio.Clip]
    script: ScriptFields

    @classmethod
    def of(cls, sample: Sample, rate: int | None, clock: str) -> "UserSide":
        """Read a live sample's inputs and time their cues. Raises Unscored for a file that is unusable."""
        assert sample.script is not None
        rate = rate or _DEFAULT_RATE
        clips = [_read(part).converted(rate, 1) for part in sample.turns[0].inputs]
        cues = []
        for place, (cue, clip) in enumerate(zip(sample.script.cues, clips, strict=True)):
            # A delay is between sounds, so the silence at the files' edges is part of it.
            edges_s = (clip.onset_s() or 0.0) if place else 0.0
            if place and not cue.after_reply:
                edges_s += audio.Clip(clips[place - 1].frames[::-1], rate).onset_s() or 0.0
            delay_s = max(0.0, cue.delay_s - edges_s)
            cues.append(CueFields(delay_s=delay_s, after_reply=cue.after_reply, duration_s=clip.duration_s))
        script = ScriptFields(clock=clock, rate=rate, cues=cues, listen_s=sample.script.listen_s)
        if longest_s(script) > MAX_AUDIO_S:
            raise Unscored(f"the conversation could last longer than the limit of {MAX_AUDIO_S:,} s")
        return cls(clips, script)

    def message(self, stager: Stager, files: list[str]) -> MessageFields:
        """The clips as files that the host can play. They are added to `files`."""
        parts: list[PartFields] = []
        for clip in self.clips:
            files.append(path := stager.new_path(".wav"))
            Path(path).write_bytes(clip.wav())
            parts.append({"kind": "audio", "text": None, "path": path})
        return {"role": "user", "parts": parts}


def store_played(reply: ReplyFields, file: Path, path: Path) -> Utterance:
    """The host's answer as an utterance, with its track as a WAV file at `path`."""
    with blaming_the_model():
        track, _ = decode_chunks(reply["chunks"], file.read_bytes())
    return store_track(track, reply["starts"], reply["cuts"], storable(reply["text"] or "").strip() or None, path)


def store_track(track: audio.Clip, starts: list[float], cuts: list[float], text: str | None, path: Path) -> Utterance:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, track.wav())
    timeline = Timeline(tuple(round(each, 3) for each in starts), cuts=tuple(sorted({round(each, 2) for each in cuts})))
    return Utterance(text, str(path), track.duration_s, timeline=timeline)


def _read(part: Input) -> audio.Clip:
    try:
        return audio.read(part.value)
    except audio.AudioError as error:
        raise Unscored(f"the data file {part.value} is unusable: {error}") from error
