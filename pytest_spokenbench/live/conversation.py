"""Holds a live conversation, through a model's `converse` or by detecting turns for its `respond`."""

import asyncio
from array import array
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.responses import Timeline, ToolCall, Utterance
from pytest_spokenbench.core.samples import Sample, Span
from pytest_spokenbench.files.limits import MAX_AUDIO_S
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.measure.voice_activity import heard_as_speech, joined
from pytest_spokenbench.models.host.cueing import FRAME_S, Cueing, longest_s
from pytest_spokenbench.models.host.messages import CueFields, ScriptFields
from pytest_spokenbench.models.host.playback import Playback
from pytest_spokenbench.models.pool.chunks import decode_chunks
from pytest_spokenbench.models.pool.dialogue import Dialogue

_DEFAULT_RATE = 16_000
_SPEECH_S = 0.2
"""After this much speech, the user has the turn and the playback stops."""
_SILENCE_S = 0.5
"""After this much silence, the user's turn is over."""
_MARGIN_S = 0.3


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
    track, _ = await asyncio.to_thread(decode_chunks, reply["chunks"], Path(request["audio_file"]))
    text = storable(reply["text"] or "").strip() or None
    said = await asyncio.to_thread(_store_track, track, reply["starts"], reply["cuts"], text, path)
    greeting = None
    if size := reply.get("greeting"):
        greeting = await asyncio.to_thread(_store_greeting, Path(request["audio_file"]), size, path)
    return replace(said, greeting=greeting, hung_up=reply.get("hung_up", False))


def _store_greeting(file: Path, size: int, track_path: Path) -> Utterance:
    """The greeting that ends the host's file, as a WAV file beside the track."""
    clip, path = audio.decode(file.read_bytes()[-size:]), track_path.with_suffix(".greeting.wav")
    clip.save(path)
    return Utterance(None, str(path), clip.duration_s)


def _store_track(track: audio.Clip, starts: list[float], cuts: list[float], text: str | None, path: Path) -> Utterance:
    """The model's side as an utterance, with its track as a WAV file at `path`."""
    track.save(path)
    timeline = Timeline(tuple(round(each, 3) for each in starts), cuts=tuple(sorted({round(each, 2) for each in cuts})))
    return Utterance(text, str(path), track.duration_s, timeline=timeline)


class DetectedTurns:
    """`--turn-detection=silero`: one conversation with a model that takes finished recordings.

    The user's audio is known in advance, so nothing has to wait for real time. The detector hears it in order, the
    model is asked where a turn ends, and its reply is placed as late as it really came. On the `steps` clock it comes
    at once. With `remembers`, the model gets the earlier turns too.
    """

    def __init__(self, user: UserSide, talk: Dialogue, *, remembers: bool) -> None:
        self._user = user
        self._talk = talk
        self._remembers = remembers
        self._cueing, self._playback = Cueing(user.script), Playback(longest_s(user.script))
        self._texts: list[str] = []
        self._calls: list[ToolCall] = []
        self._question_s = 0.0
        """Where the user's turn began."""
        self._reply_s: float | None = None
        """When the latest reply begins to play."""

    async def hold(self, path: Path) -> Utterance:
        """The model's side of the conversation, with its track as a WAV file at `path`."""
        cueing, playback = self._cueing, self._playback
        speech = await asyncio.to_thread(list, map(heard_as_speech, self._user.clips))
        begun = ended = 0
        while not cueing.is_over:
            cueing.advance(playback.first_sound_s(cueing.now_s, cueing.now_s + FRAME_S))
            turns = self._turns(speech)
            if begun == ended < len(turns) and cueing.now_s >= turns[begun][0] + _SPEECH_S:
                self._give_way(turns[begun][0], first_reply=ended > 0 and len(self._texts) == 1)
                begun += 1
            if ended < begun and cueing.now_s > turns[ended][1] + _SILENCE_S:
                ended += 1
                await self._ask(
                    turns[ended - 1][1], last_turn=ended == len(turns) and len(cueing.starts) == len(speech)
                )
        playback.end(cueing.now_s)
        track = audio.from_array(np.asarray(playback.track), playback.rate)
        text = " ".join(filter(None, self._texts)) or None
        reply = await asyncio.to_thread(_store_track, track, cueing.starts, playback.cuts, text, path)
        return self._talk.with_greeting(replace(reply, tool_calls=tuple(self._calls)), path)

    def _turns(self, speech: list[list[Span]]) -> list[Span]:
        """The user's turns in the inputs that have begun."""
        placed = zip(self._cueing.starts, speech, strict=False)
        spans = [(at_s + start, at_s + end) for at_s, found in placed for start, end in found]
        return [(start, end) for start, end in joined(spans, _SILENCE_S) if end - start >= _SPEECH_S]

    def _give_way(self, start_s: float, *, first_reply: bool) -> None:
        now_s = self._cueing.now_s
        self._playback.flush(now_s)
        if self._reply_s is not None and self._reply_s >= now_s and first_reply and not self._calls:
            # Nothing has been heard of the model yet, so the user is still asking the first question.
            # A reply that called a tool is kept, or the model would be blamed for calling it again.
            self._talk.forget()
            self._texts.clear()
            return
        if self._reply_s is not None:
            self._talk.cut_reply(max(0.0, now_s - self._reply_s))
        self._question_s = start_s

    async def _ask(self, end_s: float, *, last_turn: bool) -> None:
        talk, now_s = self._talk, self._cueing.now_s
        if not self._remembers:
            talk.forget()
        question = await asyncio.to_thread(talk.stager.stage_clip, self._heard(self._question_s, end_s))
        await talk.take_turn([question], last_turn=last_turn or not self._remembers)
        self._texts.append(talk.text or "")
        self._calls += talk.calls
        self._reply_s = None
        for clip, arrivals in talk.sounds:
            rate = self._playback.rate or clip.rate
            ends = np.rint(np.cumsum([length_s for _, length_s in arrivals]) * rate).astype(int)
            for (arrived_s, _), frames in zip(arrivals, np.split(clip.mono(rate), ends), strict=False):
                at_s = now_s + arrived_s * (self._user.script["clock"] == "wall")
                self._reply_s = at_s if self._reply_s is None else self._reply_s
                self._playback.add(array("f", frames.tobytes()), rate, at_s)

    def _heard(self, start_s: float, end_s: float) -> audio.Clip:
        """What the microphone picked up around these times."""
        rate = self._user.script["rate"]
        track = np.zeros((round((end_s + _MARGIN_S) * rate), 1), np.float32)
        for at_s, clip in zip(self._cueing.starts, self._user.clips, strict=False):
            part = track[round(at_s * rate) :][: len(clip.frames)]
            part += clip.frames[: len(part)]
        return audio.Clip(track[max(0, round((start_s - _MARGIN_S) * rate)) :], rate)
