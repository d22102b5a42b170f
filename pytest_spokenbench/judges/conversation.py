"""A conversation as a judge gets it: one recording with spoken cues, or transcripts with measured delivery."""

import asyncio
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Exchange
from pytest_spokenbench.judges.lookup import Judges
from pytest_spokenbench.measure import delivery
from pytest_spokenbench.text import markup

AUDIO = "audio/2"
"""Raise it with any change to the cues, the gaps, the resampling or the levelling."""
TRANSCRIPTS_AND_DELIVERY = f"transcripts+{delivery.VERSION}"
TRANSCRIPTS = "transcripts"

_CUES = Path(__file__).with_name("cues")
_RATE = 24_000
_GAP_S = 1


class Round(NamedTuple):
    """One question and its reply, each as a transcript and as audio."""

    question: str
    question_audio: Path | None
    reply: str
    reply_audio: Path | None
    references: tuple[str, ...] = ()


def evidence_for(judges: Judges, *, spoken: bool) -> str:
    """What these judges are given of a conversation, as the signature's `evidence` part names it."""
    if spoken and judges.audio:
        return AUDIO
    if not spoken:
        return f"{TRANSCRIPTS}+{markup.VERSION}"
    return TRANSCRIPTS if judges.text.name == "local" else TRANSCRIPTS_AND_DELIVERY


async def exchanges(rounds: Sequence[Round], evidence: str) -> tuple[Exchange, ...]:
    """The rounds as text, with each reply's measured delivery if the evidence includes it."""
    sounded = [""] * len(rounds)
    if evidence == TRANSCRIPTS_AND_DELIVERY:
        sounded = await asyncio.to_thread(lambda: [delivery.describe(_read(r.reply_audio), r.reply) for r in rounds])
    return tuple(Exchange(r.question, r.reply, r.references, how) for r, how in zip(rounds, sounded, strict=True))


async def deliveries(replies: Sequence[tuple[Path | None, str]]) -> list[delivery.Delivery | None]:
    """How each reply was spoken, from its audio and its transcript. None is silence."""
    return await asyncio.to_thread(lambda: [delivery.measure(_read(path), words) for path, words in replies])


async def recording(evidence: str, *sides: Sequence[Round]) -> bytes | None:
    """For a judge that hears: one conversation, or the two of a battle, as a WAV file."""
    return await asyncio.to_thread(_joined, sides) if evidence == AUDIO else None


def _joined(sides: Sequence[Sequence[Round]]) -> bytes:
    segments = []
    for letter, rounds in zip("ab", sides, strict=False):
        if any(each.question_audio is None for each in rounds):
            raise Unscored("the user's audio was not kept, so an audio judge cannot hear the conversation")
        segments += [_cue(f"model-{letter}")] if len(sides) > 1 else []
        questions = delivery.levelled([_read(each.question_audio).converted(_RATE, 1) for each in rounds])
        replies = delivery.levelled([_read(each.reply_audio).converted(_RATE, 1) for each in rounds])
        for number, (question, reply) in enumerate(zip(questions, replies, strict=True), 1):
            turn = f"turn-{number}" if (_CUES / f"turn-{number}.ogg").is_file() else "turn-next"
            segments += [_cue(turn), question, _cue("response"), reply]
    return audio.join([clip for segment in segments for clip in (segment, _silence(_GAP_S))]).wav()


def _read(path: Path | None) -> audio.Clip:
    """Read a turn's audio, or give silence for a turn with no path.

    A file that cannot be read is never taken for silence.
    """
    try:
        return audio.read(path) if path else _silence(0)
    except audio.AudioError as error:
        raise Unscored(f"{path} cannot be given to the judge: {error}") from error


@cache
def _cue(name: str) -> audio.Clip:
    return delivery.levelled([_read(_CUES / f"{name}.ogg").converted(_RATE, 1)])[0]


def _silence(duration_s: int) -> audio.Clip:
    return audio.Clip(np.zeros((duration_s * _RATE, 1), np.float32), _RATE)
