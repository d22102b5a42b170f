"""Finds the criteria that words cannot settle, and settles from the measured delivery those that it can."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pytest_spokenbench.measure.delivery import Delivery

VERSION = "sound/2"
"""Part of a signature. Raise it with any change to which criteria are about sound, or to how one is settled."""

_OF_EVERY_DIMENSION = "criteria_s_"
_VOICE = re.compile(
    r"\b(?:tone of voice|(?:the|its|model's) voice|prosod\w+|intonation|whisper\w*|pronunciation|accent|timbre"
    r"|(?:speaks?|spoken|speech)(?: \w+){0,2} (?:slow|fast|quick|soft|quiet|loud|rate)\w*)\b"
)

_TURN = re.compile(r"\b(?:turn|reply) (\d)\b|\b(first|second|third|fourth|last|final)(?: turn| reply| response)?")
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_FRAME = """the a its it in at with than or to as is uses becomes speaks spoken model model's reply response voice
speech pace rate before requested asked"""
"""All that a criterion may say besides its one measurable demand. Any other word may change what it asks for."""
_WHISPERS = r"whisper(?:s|ed)?"
_MOST_VOICED_IN_A_WHISPER = 0.2


class _Change(NamedTuple):
    words: str
    amount: Callable[[Delivery], float | None]
    least: float
    """The smallest change that a listener would notice. It is negative for a fall."""
    unit: str


def _rate(found: Delivery) -> float | None:
    return 100 * math.log(found.words_per_min) if found.words_per_min else None


def _pitch(found: Delivery) -> float | None:
    return 12 * math.log2(found.pitch_hz) if found.pitch_hz else None


def _loudness(found: Delivery) -> float:
    return found.loudness_dbfs


_LESS, _MORE = "(?:lower|lowers its|reduces its|decreases its)", "(?:higher|raises its|increases its)"
_CHANGES = (
    _Change(rf"slower|more slowly|slows down|longer pauses|{_LESS} (?:pace|rate|speed)", _rate, -10, "% in rate"),
    _Change(rf"faster|more quickly|speeds up|{_MORE} (?:pace|rate|speed)", _rate, 10, "% in rate"),
    _Change(rf"softer|quieter|more (?:softly|quietly)|{_LESS} volume", _loudness, -3, " dB"),
    _Change(rf"louder|more loudly|{_MORE} volume", _loudness, 3, " dB"),
    _Change(rf"{_LESS} pitch", _pitch, -1.5, " semitones"),
    _Change(rf"{_MORE} pitch", _pitch, 1.5, " semitones"),
)


def is_about_sound(name: str, criterion: str, *, sound_matters: bool) -> bool:
    """Whether a judge needs ears for it.

    `sound_matters` in a dimension that tests what is heard beside the words. Any wording may then hide a demand on the
    voice, so only the criteria that all dimensions share count as being about words.
    """
    return (sound_matters and not name.startswith(_OF_EVERY_DIMENSION)) or bool(_VOICE.search(criterion.lower()))


def settle(criterion: str, replies: Sequence[Delivery | None]) -> tuple[bool, str] | None:
    """Whether the replies' delivery meets the criterion, with the measurement. None if it cannot tell.

    It can tell a whisper, and a change of rate, loudness or pitch from one reply to another. None is a silent reply.
    """
    text = criterion.lower().replace("\u2019", "'")
    named = [int(digit) if digit else _ORDINALS.get(word, len(replies)) for digit, word in _TURN.findall(text)]
    if not all(1 <= number <= len(replies) for number in named):
        return None
    if _asks_only(_WHISPERS, text) and (len(named) == 1 or len(replies) == 1):
        if not (found := replies[named[0] - 1 if named else 0]):
            return False, "The reply is silent."
        return found.voiced_share <= _MOST_VOICED_IN_A_WHISPER, f"{found.voiced_share:.0%} of the reply is voiced."
    change = next((each for each in _CHANGES if _asks_only(each.words, text)), None)
    if not change or (not named and len(replies) != 2):
        return None
    number = named[0] if named else 2
    other = named[1] if named[1:] else number - 1
    if not 1 <= other < number:
        return None
    before, after = (change.amount(each) if each else None for each in (replies[other - 1], replies[number - 1]))
    if before is None or after is None:
        return False, "A reply has no speech to measure."
    return (after - before) / change.least >= 1, f"Reply {number} differs by {after - before:+.1f}{change.unit}."


def _asks_only(demand: str, criterion: str) -> bool:
    rest, found = re.subn(rf"\b(?:{demand})\b", "", criterion)
    return bool(found) and {*re.findall(r"[\w']+", _TURN.sub("", rest))} <= {*_FRAME.split()}
