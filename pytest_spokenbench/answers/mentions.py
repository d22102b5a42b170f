"""A reply as the readers of facts see it, and what each kind of expected value provides."""

import re
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import NamedTuple

from pytest_spokenbench.text.tokens import with_digits

_DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)"
_DICTATED = re.compile(rf"(hundred|thousand),? (?={_DIGIT},? {_DIGIT}\b)")
"""In "eight hundred five five five", the fives are no part of the hundreds."""
_RUN_TOGETHER = re.compile("(?=[A-Z][a-z]{2})(?<=[a-z]{3})")
"""A transcriber may write the words of a code as one, as in "FoxtrotLima"."""
_CHINESE_WEEKDAY = re.compile("(?:星期|礼拜|禮拜|[周週])([一二三四五六日天])(?![次天子期])")
RUNS_ON = re.compile(
    r" (?!(?:at|on|in|to|for|from|with|by|and|or|but|so|if|as|is|was|will|until|through|please|today)\b)[a-z]{2}"
)
"""A word follows that is likely to belong with the one before it, as "flights" does in "2 flights"."""
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Span(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Said(NamedTuple):
    """A text with its numbers in digits. Every span is a place in `text`, and in `lower`."""

    text: str
    lower: str
    original: str

    @classmethod
    def of(cls, text: str, original: str) -> "Said":
        text = text.replace("İ", "I")  # The one letter that is longer in lower case.
        return cls(text, text.lower(), original)


class Value(ABC):
    """An expected value of one kind. As a string, it says how it was understood."""

    @abstractmethod
    def find(self, said: Said, *, loosely: bool = False) -> list[Span]:
        """Where the text states the value. With `loosely`, also where it only gives the value away."""

    @abstractmethod
    def mentions(self, said: Said) -> list[Span]:
        """Where the text plainly states any value of this kind."""

    @abstractmethod
    def __str__(self) -> str: ...


@lru_cache(maxsize=64)
def read(written: str) -> Said:
    """Prepare a reply, or an expected value, for the readers."""
    # 周三十点 is ten on Wednesday, so the day is taken out before the numerals are read.
    text = _CHINESE_WEEKDAY.sub(lambda day: f" {WEEKDAYS[min(6, '一二三四五六日天'.index(day[1]))]} ", written)
    text = "\n".join(" ".join(line.split()) for line in text.replace("*", " ").splitlines())
    text = _RUN_TOGETHER.sub(" ", _DICTATED.sub(r"\1 - ", text))
    return Said.of(with_digits(text, years=False), written)
