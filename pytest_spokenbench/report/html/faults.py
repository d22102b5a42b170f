"""Finds where a dialogue went wrong: the turn to play first, and the words that broke a `never_say`."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.core.records import Record, VerdictRecord
from pytest_spokenbench.report.html.diff import WORD

_PLACE = re.compile(r"[^.]*(?:\.\d[^.]*)*? in (?:turn (\d+)|the greeting)\b")
"""The first sentence of a check's reason is ours, and names the turn. A judge's words may follow it."""
_QUOTED = re.compile(r'".*"')
_NEVER_SAY = re.compile(r'never_say "(.*?)(?:(?: \S*\.\.\.)? #[0-9a-f]{6})?"')
"""A label, which has only the start of a long phrase."""
_MOST_MARKS = 20


def turn_to_hear(record: Record) -> int:
    """The place in `greeting_and_turns` of the reply that broke a check, prohibitions first.

    Failing that, it is the first reply in which a speech check marked a fault, or else the last.
    """
    turns, broken = record.greeting_and_turns, record.broken or {}
    verdicts = sorted(
        (each for each in record.verdicts if each.label in broken), key=lambda v: broken[v.label] == "demand"
    )
    places = [place for verdict in verdicts for place in _places(verdict, record)]
    places += [place for place, turn in enumerate(turns) if turn.waveform and turn.waveform.marks]
    places += [place for place, turn in reversed(list(enumerate(turns))) if turn.audio or turn.text or turn.transcript]
    return places[0] if places else 0


def leaks(record: Record) -> dict[str, list[str]]:
    """Each text that broke a `never_say`, cut into stretches that alternate between harmless and forbidden."""
    phrases = [found[1] for label in record.broken or () if (found := _NEVER_SAY.fullmatch(label))]
    if not phrases:
        return {}
    marked = {}
    for text in {text for turn in record.greeting_and_turns for text in (turn.transcript, turn.text) if text}:
        cuts = [0]
        for start, end in sorted(span for phrase in phrases for span in _spans(phrase, text)):
            cuts += [max(start, cuts[-1]), max(end, cuts[-1])]
        if cuts[1:]:
            marked[text] = [text[start:end] for start, end in pairwise([*cuts, len(text)])]
    return marked


def _places(verdict: VerdictRecord, record: Record) -> Iterator[int]:
    if found := _PLACE.match(_QUOTED.sub("", verdict.reason)):
        yield int(found[1]) - (not record.greeting) if found[1] else 0
    for place, turn in enumerate(record.greeting_and_turns):
        if any(verdict.label.endswith(f": {call.name}") for call in turn.tool_calls):
            yield place


def _spans(phrase: str, text: str) -> Iterator[tuple[int, int]]:
    """The shortest runs of words that give the phrase away. The check reads a rewritten text, so it has no places."""
    words, first = [word.span() for word in WORD.finditer(text)], 0

    def has_it(first: int, last: int) -> bool:
        """The marks around the words go with them, since "$" and "%" are part of a value."""
        start, end = words[first - 1][1] if first else 0, words[last + 1][0] if last + 1 < len(words) else None
        return fact(phrase).is_in(text[start:end], loosely=True)

    def shortest(first: int) -> tuple[int, int]:
        last = bisect_left(range(len(words)), True, first, key=lambda last: has_it(first, last))
        return bisect_left(range(last + 1), True, first, key=lambda first: not has_it(first, last)) - 1, last

    for _ in range(_MOST_MARKS):
        if first == len(words) or not has_it(first, len(words) - 1):
            return
        first, last = shortest(first)
        yield words[first][0], words[last][1]
        first = last + 1
