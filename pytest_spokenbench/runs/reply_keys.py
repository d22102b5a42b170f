"""Tells whether two replies to a sample are the same one, as far as a score can depend on it."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from pytest_spokenbench.core.records import TIMING, WITHIN, Record, Signature, TurnRecord
from pytest_spokenbench.text.chinese import HAN, chinese_digits, has_han
from pytest_spokenbench.text.markup import without_markup
from pytest_spokenbench.text.normalise import tidy
from pytest_spokenbench.text.numbers import english_digits

UNKNOWN = "?"
"""The key of every reply in a baseline file from before there were keys."""
_TOKEN = re.compile(rf"(?:(?<!\w)(?:-\.?|\.))?\d+(?:[.:/*-]\d+)*| (?<=\d )[-*/](?= \d)|[{HAN}]|[^\W\d_{HAN}]+|\S")
_MEANINGFUL = frozenset("%#&@")


class Exchange(Struct, frozen=True, omit_defaults=True):
    """One question with what the model said to it."""

    question: str = ""
    references: tuple[str, ...] = ()
    reply: str = ""

    @classmethod
    def of(cls, turn: TurnRecord) -> "Exchange":
        return cls(turn.question, turn.references, turn.transcript or "")

    def normalised(self) -> tuple[str, list[str], str]:
        return words(self.question), sorted(map(words, self.references)), words(self.reply)


def words(text: str) -> str:
    """The text without case and punctuation, and with its numbers in digits.

    The error rate's normaliser would not do: it drops what is in brackets, and reads "1, 2" as 12.
    """
    text = english_digits(tidy(without_markup(text)).casefold().replace("'", ""))
    text = chinese_digits(text) if has_han(text) else text
    return " ".join(each for each in _TOKEN.findall(text.replace("...", " ")) if not _is_punctuation(each))


def why_not_correctable(record: Record) -> str:
    """Why no correction can hold for the record, or "" if one can."""
    if record.status == "failed":
        return "the model failed on it, so there is no reply"
    if record.score is None:
        return "it has no score"
    mute = any(not (turn.transcript or turn.tool_calls or turn.hung_up) for turn in record.turns)
    if mute or record.is_silent:
        return "the model was silent"
    if any(each.label in (TIMING, WITHIN) and each.score < 100 for each in record.verdicts):
        return "it lost points for its timing, which the same words do not settle"
    return "" if record.turns else "its reply was not stored"


def reply_key(record: Record, signature: Signature) -> str:
    """The key of a record's reply, or "" if it cannot be corrected. `signature` is that of its dataset."""
    if record.reply_key or why_not_correctable(record):
        return record.reply_key
    return key_of(map(Exchange.of, record.turns), context_of(record, signature))


def key_of(exchanges: Iterable[Exchange], context: str) -> str:
    return _digest([[each.normalised() for each in exchanges], context])


def context_of(record: Record, signature: Signature) -> str:
    """A hash of all beside the words of the replies that the score rests on, or "" if there is nothing."""
    turns, ending = record.greeting_and_turns, record.ending
    broken = (record.corrected.judge_broken if record.corrected else record.broken) or {}
    prohibited = sorted(label for label, kind in broken.items() if kind == "prohibition")
    parts = {
        "greeting": record.greeting and words(record.greeting.transcript or ""),
        "calls": [(n, call.name, call.arguments) for n, turn in enumerate(turns) for call in turn.tool_calls],
        "ending": ending and (ending.by, ending.fault, ending.state, sorted(ending.scored.items())),
        "after_interruption": [words(turn.timeline.said_after) for turn in turns if turn.timeline],
        # A prohibition also reads what was written, so a pardon for one must not cover another text.
        "prohibited": prohibited and (prohibited, [words(turn.text or "") for turn in turns]),
        "sound": _listens(signature) and [turn.waveform and turn.waveform.peaks for turn in turns],
    }
    present = {name: part for name, part in parts.items() if part}
    return _digest(present) if present else ""


def _listens(signature: Signature) -> bool:
    """Whether the score also rests on how a reply sounds."""
    by_delivery = "evidence" in signature and signature.get("output") == "speech"
    return by_delivery or "emotion" in signature or "+audio@" in signature.get("rubric", "")


def _is_punctuation(token: str) -> bool:
    return len(token) == 1 and unicodedata.category(token)[0] == "P" and token not in _MEANINGFUL


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:16]
