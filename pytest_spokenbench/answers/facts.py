"""Reads an expected value as the kind of fact that it is written as, and finds that fact in a reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from pytest_spokenbench.answers.amounts import Amount, amounts
from pytest_spokenbench.answers.dates import dates, weekdays
from pytest_spokenbench.answers.mentions import Said, Span, Value, read
from pytest_spokenbench.answers.spelling import HOMOPHONES, Dictation
from pytest_spokenbench.answers.times import times
from pytest_spokenbench.answers.words import Words, words
from pytest_spokenbench.text.chinese import simplified
from pytest_spokenbench.text.normalise import tidy

_ADDRESS = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?:https?://)?(?:[\w-]+\.)+(?:com|org|net|edu|gov|io|ai|co|uk|cn|de)\b(?:/[\w./-]*\w)?",
    re.ASCII,
)
_CODE = re.compile(r"(?<![\w.])(?=[\w-]*\d)(?=[\w-]*[a-z])[a-z\d]+(?:[-_][a-z\d]+)*", re.ASCII)
_NUMBER_AND_WORD = re.compile(r"\d+(?:-\d+)?(?:-[a-z]{3,})+")
_DIGITS = re.compile(r"(?<![\w.$€£¥-])\+?\(?\d+(?:(?:\) ?|[ .-]\(?|/(?=\d+\b))\d+)*", re.ASCII)
_JOINS = re.compile(r"(?:[\W_]|\b(?:at|on|the|of|to|from|and|until|between|in)\b|[的到至从和在])*")
"""What only joins the parts of a value, such as the "at" between a date and a time."""
_NEXT_TO = re.compile(r"(?:[\W_]|\bnumber\b|个)*")
_PARTS_TWO = re.compile(r"[,;.。]|\b(?:or|and)\b|[或和]")
_NEAR = 12
"""How many mentions of a part are tried on each side of the part before it."""


@dataclass(frozen=True)
class Fact:
    """An expected value. As a string, it says how it was understood."""

    written: str
    parts: tuple[Value, ...]

    def __str__(self) -> str:
        return " with ".join(map(str, self.parts))

    @property
    def has_words(self) -> bool:
        return any(isinstance(part, Words) for part in self.parts)

    @property
    def is_plain(self) -> bool:
        """Whether it is only words, and no name."""
        return all(isinstance(part, Words) and not part.is_name for part in self.parts)

    def is_in(self, reply: str, *, loosely: bool = False) -> bool:
        """Whether the reply states the fact. With `loosely`, for a prohibition, whether it gives the fact away."""
        if self.find(read(reply), loosely=loosely):
            return True
        # Whether "second" or 一 is a number depends on its sentence, so such words are also compared as they stand.
        literal = _as_written(self.written)
        has_number_words = read(self.written).text != literal.text and not re.search(r"\d", literal.text)
        may_be_words = has_number_words and (self.has_words or (loosely and len(words(literal)) == 1))
        if may_be_words and Words(literal.text).find(_as_written(reply), loosely=loosely):
            return True
        # Numbers in words run on across a comma, so "four thousand, five of them new" would be 4,005.
        apart = re.sub(r"(hundred|thousand|illion),", r"\1.", reply)
        return loosely and apart != reply and bool(self.find(read(apart), loosely=True))

    def find(self, said: Said, *, loosely: bool = False) -> list[list[Span]]:
        """Each place where the text has all the parts together, as the span of each part."""
        places = [_find(part, said, loosely) for part in self.parts]
        found = [[span] for span in places[0]]
        for number, spans in enumerate(places[1:], 1):
            found = [[*so_far, span] for so_far in found for span in self._beside(so_far, number, spans, said, loosely)]
        return found

    def _beside(self, so_far: list[Span], number: int, spans: list[Span], said: Said, loosely: bool) -> list[Span]:
        """The nearest place of part `number` that belongs with the parts before it, if there is one."""
        last, part = so_far[-1], self.parts[number]
        spans = sorted(spans, key=lambda span: abs(span.start - last.end))[:_NEAR]
        if self.has_words:
            return [s for s in spans if s.start >= last.end and _NEXT_TO.fullmatch(said.lower, last.end, s.start)][:1]
        if type(part) is type(self.parts[number - 1]):
            return [span for span in spans if span.start >= last.end][:1]
        if loosely:
            return spans[:1]
        # "Tuesday at four, or Thursday at three" offers nothing on Tuesday at three.
        for span in spans:
            gap = Span(min(last.end, span.end), max(last.start, span.start))
            rivals = [
                [each for each in value.mentions(said) if not any(map(each.overlaps, value.find(said)))]
                for value in (self.parts[number - 1], part)
            ]
            is_parted = all(rivals) and _PARTS_TWO.search(said.lower, *gap)
            if not is_parted and not any(gap.overlaps(each) for each in (*rivals[0], *rivals[1])):
                return [span]
        return []


@lru_cache(maxsize=4096)
def fact(written: str) -> Fact:
    """Read an expected value. Its kind is seen from how it is written, and what is of no kind is plain words."""
    said = read(written.strip())
    taken: list[tuple[Span, Value]] = []
    for span, value in _values(said):
        if not any(span.overlaps(other) for other, _ in taken):
            taken.append((span, value))
    parts: list[Value] = []
    at = 0
    for span, found in [*sorted(taken, key=lambda each: each[0]), (Span(len(said.text), 0), None)]:
        if words(Said.of(between := said.text[at : span.start].strip(), "")):
            parts.append(Words(between))
        parts += [found] if found else []
        at = span.end
    if taken and all(_JOINS.fullmatch(part.written.lower()) for part in parts if isinstance(part, Words)):
        parts = [part for part in parts if not isinstance(part, Words)]
    return Fact(written, tuple(parts or [Words(said.text)]))


def whole_answer(reply: str) -> str:
    """The reply, or the digit that it sounds like if it is one word such as "Too."."""
    return HOMOPHONES.get(reply.strip(" \n.,!?").lower(), reply)


def _values(said: Said) -> Iterator[tuple[Span, Value]]:
    """The values that the text may hold. Where two overlap, the one that comes first here is meant."""
    for match in _ADDRESS.finditer(said.lower):
        yield Span(*match.span()), Dictation("address", match[0])
    for span, date in dates(said):
        is_fraction = re.fullmatch(r"\d/(?:\d|10)|24/7", said.text[slice(*span)])
        if "month" in date.readings[0] and not is_fraction:
            yield span, date
    yield from times(said)
    yield from weekdays(said)
    stated = amounts(said)
    for match in _CODE.finditer(said.lower):
        span = Span(*match.span())
        # 500mg is an amount, and 12C a seat.
        is_amount = any(each.start <= span.start and span.end <= each.end for each, _ in stated)
        is_seat = re.fullmatch(r"\d+[A-Z]", said.text[slice(*span)]) and "$" not in said.text
        if (is_seat or not is_amount) and not _NUMBER_AND_WORD.fullmatch(match[0]):
            yield span, Dictation("code", said.text[slice(*span)])
    for match in _DIGITS.finditer(said.lower):
        span = Span(*match.span())
        has_unit = any(span.overlaps(each) and amount.unit for each, amount in stated)
        if not has_unit and _is_dictated(match[0], said.original):
            yield span, Dictation("digits", match[0])
    yield from stated


def _is_dictated(digits: str, original: str) -> bool:
    """Whether the digits name something, as a PIN or a phone number does, and count nothing."""
    groups = re.findall(r"\d+", digits)
    if len(groups) == 1:
        return (digits.startswith("0") and len(digits) > 1) or (len(groups[0]) > 3 and groups[0] in tidy(original))
    if len(groups) > 2 or digits[0] in "+(" or digits == "24/7":
        return True
    if re.search("[./]", digits):
        return False
    low, high = map(int, groups)
    is_round = low % 50 == high % 50 == 0 or 1900 <= low < high < 2100
    is_range = "-" in digits and low < high and groups[1][0] != "0" and (is_round or len("".join(groups)) < 7)
    return not is_range and len("".join(groups)) > 3


def _find(part: Value, said: Said, loosely: bool) -> list[Span]:
    found = part.find(said, loosely=loosely)
    if isinstance(part, Amount) and not part.unit and len(part.ends) == 1 and (digits := str(part.ends[0])).isdigit():
        if whole_answer(said.text) == digits:
            found.append(Span(0, len(said.text)))
        elif len(digits) > 2:  # A number may be read out, as room "two oh four" is.
            read_out = Dictation("digits", digits).find(said, loosely=loosely)
            found += [span for span in read_out if not re.search(r"\d{3}|\d\.\d", said.text[slice(*span)])]
    return found


def _as_written(text: str) -> Said:
    return Said.of(simplified(tidy(text)).strip(), text)
