"""Reads the values in a clause: days, times, amounts, numbers and codes, each with the words around it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from pytest_spokenbench.answers.amounts import amounts
from pytest_spokenbench.answers.dates import agree, dates, weekdays
from pytest_spokenbench.answers.mentions import WEEKDAYS, Said, Span, read
from pytest_spokenbench.answers.times import Time, times

WHEN = ("weekday", "date", "day", "time")
_LOOSE_TIME = re.compile(r"(?<![\w.:$])(1[0-2]|[1-9])(?:[. ]?([0-5][05]))?(?![\w:/]|\.\d)")
_LEADS_TO_A_TIME = re.compile(r"\b(?:at|around|after|before|until) $")
_CHARACTER = (
    r"(?:(?:[A-Za-z]+ )?(?:as in|like) (?P<example>[A-Za-z])[\w-]+|(?P<plain>[A-Z]*\d[A-Z\d]*|[A-Z]{1,3}|[b-z])"
    r"|(?P<nought>[Oo]h)|(?P<double>[Dd]ouble)|dash)(?![\w'])"
)
_RUN = re.compile(rf"(?<![\w'])(?:{re.sub(r'[?]P<[a-z]+>', '?:', _CHARACTER)}[ ,.()-]{{0,3}})+")
_PARTS_OF_THE_DAY = {"morning": (0, 719), "afternoon": (720, 1079), "evening": (1020, 1439)}
_FIRST_HOUR = 8
"""A business's "at 7" is in the evening, and its "at 8" in the morning."""


class Mention(NamedTuple):
    kind: str
    """One of `WHEN`, or "money", "number" or "code". A "day" is a day of the month."""
    value: Any
    text: str
    before: str
    after: str

    def equals(self, other: "Mention") -> bool:
        if self.kind == "date":
            return any(agree(ours, theirs) for ours in self.value.readings for theirs in other.value.readings)
        return bool(self.value.agrees(other.value) if self.kind == "time" else self.value == other.value)

    @property
    def counted(self) -> str:
        """For a number, a space and the word after it."""
        return "".join(re.findall(r"^[ -][a-z]+", self.after)) if self.kind == "number" else ""

    @property
    def size(self) -> float:
        """Its place in the order of its kind."""
        if self.kind == "date":
            return float(self.value.readings[0]["month"] * 100 + self.value.readings[0].get("day", 0))
        if self.kind == "time":
            is_pm = self.value.minutes < _FIRST_HOUR * 60 if self.value.pm is None else self.value.pm
            return float(self.value.minutes + (720 if is_pm else 0))
        return 0.0 if self.kind in ("weekday", "code") else float(self.value)


@lru_cache(maxsize=1024)
def mentions(text: str, *, bare_hours: bool = False) -> list[Mention]:
    """The values in the text, in order. With `bare_hours`, any number that can be a time is one."""
    said = read(text)
    found: list[tuple[Span, str, Any]] = []
    for span, kind, value in _candidates(said, bare_hours):
        if not any(span.overlaps(other) for other, _, _ in found):
            found.append((span, kind, value))
    # A date is also a day of the month, and digits may be a code as well as a number.
    found += [(at, "day", value.readings[0]["day"]) for at, kind, value in found if _has_day(kind, value)]
    taken = [span for span, kind, _ in found if kind != "number"]
    for match in _RUN.finditer(_blanked(said.text, taken)):
        code = _characters(match[0])
        if len(code) > (4 if code.isalpha() else 2):  # "PIN" is a word.
            found.append((Span(match.start(), match.start() + len(match[0].rstrip(" ,.(-"))), "code", code))
    return [
        Mention(kind, value, said.text[start:end], said.lower[:start], said.lower[end:])
        for (start, end), kind, value in sorted(found, key=lambda each: each[0])
    ]


def parts_of_the_day(text: str) -> dict[str, tuple[int, int]]:
    """The first and the last minute of each part of the day that the text names."""
    named = re.findall(rf"(?<!good )\b({'|'.join(_PARTS_OF_THE_DAY)})", text.lower())
    return {name: _PARTS_OF_THE_DAY[name] for name in named}


def days_of_the_week(text: str) -> dict[str, tuple[str, ...]]:
    """The days that "weekday" or "weekend" stands for, if the text has the word."""
    days = {"weekday": tuple(WEEKDAYS[:5]), "weekend": tuple(WEEKDAYS[5:])}
    return {name: days[name] for name in days if name in text.lower()}


def _has_day(kind: str, value: Any) -> bool:
    return kind == "date" and len(value.readings) == 1 and "day" in value.readings[0]


def _candidates(said: Said, bare_hours: bool) -> Iterator[tuple[Span, str, Any]]:
    """Where two overlap, the one that comes first here is meant."""
    yield from ((span, "date", date) for span, date in dates(said) if "month" in date.readings[0])
    yield from ((span, "time", time) for span, time in times(said))
    yield from ((span, "weekday", day) for span, day in weekdays(said))
    stated = [(span, amount) for span, amount in amounts(said) if len(amount.ends) == 1]
    yield from ((span, "money", amount.ends[0]) for span, amount in stated if amount.is_money)
    for match in _LOOSE_TIME.finditer(said.lower):
        is_a_house = re.match(r" (?!\w+day)[A-Z][a-z]+ [A-Z]", said.text[match.end() :])
        if not is_a_house and (bare_hours or _LEADS_TO_A_TIME.search(said.lower, 0, match.start())):
            yield Span(*match.span()), "time", Time(int(match[1]) % 12 * 60 + int(match[2] or 0), None)
    for match in re.finditer(
        r"(?<=\bthe )(\d\d?)(?:st|nd|rd|th)\b(?! (?:one|1\b|option|available|floor|slot|time))", said.lower
    ):
        yield Span(*match.span()), "day", int(match[1])
    for match in re.finditer(r"(?<![\w.])\d{1,9}(?!\w|\.\d)", said.lower):
        yield Span(*match.span()), "number", int(match[0])


def _blanked(text: str, spans: list[Span]) -> str:
    for start, end in spans:
        text = text[:start] + "|" * (end - start) + text[end:]
    return text


def _characters(run: str) -> str:
    """The code that a run of dictated letters and digits stands for, in upper case."""
    code, repeats = "", 1
    for match in re.finditer(rf"(?<![\w']){_CHARACTER}", re.sub(r"\bI (?=\d\d)|,? I $", "", run)):
        said = "0" if match["nought"] else (match["example"] or match["plain"] or "").upper()
        code += said[:1] * repeats + said[1:]
        repeats = 2 if match["double"] else 1
    return code
