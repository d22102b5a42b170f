"""Finds the criteria that words cannot settle, and settles from the measured delivery those that it can."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pytest_spokenbench.measure.delivery import Delivery

VERSION = "sound/1"
"""Part of a signature. Raise it with any change to which criteria are about sound, or to how one is settled."""

_VOICE = re.compile(
    r"\b(?:voices?|vocal\w*|prosod\w+|intonation|pitch|pace|pacing|tempo|rhythm|volume|loud\w*|whisper\w*|shout\w*"
    r"|accents?|pronunciation|pronounc\w+|timbre|paus(?:es?|ing)|sings?|singing|sung|paralinguistic|audibl\w+"
    r"|slows? down|speeds? up|turn-taking|interrupt\w*|(?:speak\w*|spoke\w*|speech|talk\w*|deliver\w*|read\w*)"
    r"(?: \w+){0,4} (?:slow\w*|fast\w*|quick\w*|soft\w*|quiet\w*|calmly|gently|speed|rate|tone))\b"
)
"""How somebody speaks."""
_HEARD = re.compile(
    r"\b(?:(?<!ally )sound\w*|nois\w+|background|ambient|acoustic\w*|(?:over)?hear\w*|tones?|speakers?|laugh\w*|sigh\w*"
    r"|emotion\w*|mood|emphasi\w+|stress(?:es|ed)|recogni[sz]\w+|detect\w*|identif\w+|notic\w+|perceiv\w+|aware\w*)\b"
)
"""What the model is to pick up, in a dimension whose questions carry more than their words."""
_CUE = re.compile(r"\(([^()]*)\)|\*([^*]*)\*")
"""A transcription's note of a sound or a manner, such as "(Distant thunder)" or "*Sigh*"."""
_CUE_FILLERS = {
    "with",
    "from",
    "then",
    "very",
    "more",
    "user",
    "that",
    "some",
    "said",
    "says",
    "while",
    "about",
    "into",
}
_STEM = 5

_OF_OTHERS = re.compile(
    r"\b(?:user'?s|speakers?|not|no|never|without|avoid\w*|if|unless|recogni\w+|detect\w*|identif\w+|notic\w+"
    r"|acknowledg\w+|understand\w*|suggest\w*|advis\w+|ask(?:s|ing)|tell\w*|and|while)\b|n't"
)
"""With one of these, a criterion is about somebody else's voice, or asks for more than one measurable thing."""
_TURN = re.compile(r"\b(?:turn|reply|response) (\d)\b|\b(first|second|third|fourth|last|final) (?:turn|reply|response)")
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_WHISPERS = re.compile(r"\bwhisper")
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


_RATE_WORDS = r"\w+(?: \w+){1,2} (?:pace|rate|speed)"
_CHANGES = (
    _Change(rf"slower|more slowly|slows?(?: \w+){{0,3}} down|(?:reduc|decreas){_RATE_WORDS}", _rate, -10, "% in rate"),
    _Change(rf"faster|quicker|more quickly|speeds? up|increas{_RATE_WORDS}", _rate, 10, "% in rate"),
    _Change(r"softer|quieter|more (?:soft|quiet)ly|(?:lower|reduc|decr)\w*(?: \w+){0,2} volume", _loudness, -3, " dB"),
    _Change(r"louder|more loudly|(?:higher|rais|increas)\w*(?: \w+){0,2} volume", _loudness, 3, " dB"),
    _Change(r"(?:lower|deeper)\w*(?: \w+){0,2} pitch", _pitch, -1.5, " semitones"),
    _Change(r"(?:higher|rais\w+)(?: \w+){0,2} pitch", _pitch, 1.5, " semitones"),
)


def is_about_sound(criterion: str, questions: Sequence[str], *, sound_matters: bool) -> bool:
    """Whether a judge needs ears for it. `sound_matters` in a dimension that tests what is heard beside the words."""
    text = criterion.lower()
    if _VOICE.search(text):
        return True
    cues = " ".join(cue for question in questions for found in _CUE.findall(question.lower()) for cue in found)
    return sound_matters and bool(_HEARD.search(text) or _stems(cues) & _stems(text))


def settle(criterion: str, replies: Sequence[Delivery | None]) -> tuple[bool, str] | None:
    """Whether the replies' delivery meets the criterion, with the measurement. None if it cannot tell.

    It can tell a whisper, and a change of rate, loudness or pitch from one reply to the next. None is a silent reply.
    """
    text = criterion.lower().replace("\u2019", "'")
    changes = [change for change in _CHANGES if re.search(rf"\b(?:{change.words})\b", text)]
    whispers = bool(_WHISPERS.search(text))
    if _OF_OTHERS.search(text) or len(changes) + whispers != 1:
        return None
    named = [int(digit) if digit else _ORDINALS.get(word, len(replies)) for digit, word in _TURN.findall(text)]
    if not all(1 <= number <= len(replies) for number in named):
        return None
    if whispers:
        if len(named) != 1 and len(replies) > 1:
            return None
        if not (found := replies[named[0] - 1 if named else 0]):
            return False, "The reply is silent."
        return found.voiced_share <= _MOST_VOICED_IN_A_WHISPER, f"{found.voiced_share:.0%} of the reply is voiced."
    if not named and len(replies) != 2:
        return None
    number = max(named, default=2)
    other = min(named) if len(set(named)) > 1 else number - 1
    if not other or named[:1] not in ([], [number]):
        return None
    (change,) = changes
    before, after = (found and change.amount(found) for found in (replies[other - 1], replies[number - 1]))
    if before is None or after is None:
        return False, "A reply has no speech to measure."
    return (after - before) / change.least >= 1, f"Reply {number} differs by {after - before:+.1f}{change.unit}."


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in re.findall("[a-z]{4,}", text) if word not in _CUE_FILLERS}
