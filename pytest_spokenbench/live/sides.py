"""The two sides of a live conversation: readies the user's audio, and stores what the model played."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.samples import Sample, Timeline, Utterance
from pytest_spokenbench.files.limits import MAX_AUDIO_S
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.models.host.cueing import longest_s
from pytest_spokenbench.models.host.messages import CueFields, ScriptFields
from pytest_spokenbench.models.pool.chunks import decode_chunks
from pytest_spokenbench.models.pool.dialogue import Dialogue, blaming_the_model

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
        clips = [audio.read_data(part.value).converted(rate, 1) for part in sample.turns[0].inputs]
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


async def converse(user: UserSide, talk: Dialogue, path: Path) -> Utterance:
    """Have the host play the user's side to the model's `converse`. The model's track becomes a WAV file at `path`."""
    parts = await asyncio.to_thread(lambda: [talk.stager.write("audio", clip.wav()) for clip in user.clips])
    request = talk.request([{"role": "user", "parts": parts}], last_turn=True)
    request["script"] = user.script
    if user.script["clock"] == "wall":
        request["limit_s"] += longest_s(user.script)
    reply = await talk.ask(request)
    with blaming_the_model():
        track, _ = await asyncio.to_thread(decode_chunks, reply["chunks"], Path(request["audio_file"]))
    text = storable(reply["text"] or "").strip() or None
    return await asyncio.to_thread(store_track, track, reply["starts"], reply["cuts"], text, path)


def store_track(track: audio.Clip, starts: list[float], cuts: list[float], text: str | None, path: Path) -> Utterance:
    """The model's side as an utterance, with its track as a WAV file at `path`."""
    track.save(path)
    timeline = Timeline(tuple(round(each, 3) for each in starts), cuts=tuple(sorted({round(each, 2) for each in cuts})))
    return Utterance(text, str(path), track.duration_s, timeline=timeline)
