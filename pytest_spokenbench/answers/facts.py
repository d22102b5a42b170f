"""Reads an expected value as the kind of fact that it is written as, and finds that fact in a reply."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from pytest_spokenbench.answers.amounts import Amount, amounts
from pytest_spokenbench.answers.dates import Date, Weekday, dates, weekdays
from pytest_spokenbench.answers.mentions import Said, Span, Value, read
from pytest_spokenbench.answers.spelling import HOMOPHONES, Dictation
from pytest_spokenbench.answers.times import times
from pytest_spokenbench.answers.words import RATE, Rate, Words, words
from pytest_spokenbench.text.chinese import HAN, has_han, simplified
from pytest_spokenbench.text.normalise import tidy
from pytest_spokenbench.text.sounds import sound_alike

_ADDRESS = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?:https?://)?(?:[\w-]+\.)+(?:com|org|net|edu|gov|io|ai|co|uk|cn|de)\b(?:/[\w./-]*\w)?",
    re.ASCII,
)
_CODE = re.compile(r"(?<![\w.])(?=[\w-]*\d)(?=[\w-]*[a-z])[a-z\d]+(?:[-_][a-z\d]+)*", re.ASCII)
_SPACED_CODE = re.compile(r"(?=.*\d)(?=.*[A-Z])(?!.*[A-Z]{4})[A-Z\d]+(?: [A-Z\d]+)+")
_NUMBER_AND_WORD = re.compile(r"\d+(?:-\d+)?(?:-[a-z]{3,})+")
_DIGITS = re.compile(r"(?<![\w.$€£¥-])\+?\(?\d+(?:(?:\) ?|[ .-]\(?|/(?=\d+\b))\d+)*", re.ASCII)
_CHINESE_NAME = re.compile(rf"(?![第周上下中早晚])[{HAN}](?:\d|[{HAN}]\d|\d(?![点月元块天年折])[{HAN}])")
"""A name with a numeral in it, such as 张三, once that is a digit."""
_JOINS = re.compile(r"(?:[\W_]|\b(?:at|on|the|of|to|from|and|until|between|in)\b|[的到至从和在])*")
"""What only joins the parts of a value, such as the "at" between a date and a time."""
_NEXT_TO = re.compile(r"(?:[\W_]|\bnumber\b|个)*")
_PARTS_TWO = re.compile(r"[,;.。]|\b(?:or|and)\b|[或和]")
_NOT_IN_PIECES = re.compile(r"\d{3}|\d[.:]\d|^\d+(?:-| to )\d+$")
_ONE_WORD = re.compile(r"\W*(?:(?:the answer is|it is|it's|that's) |答案是)?(\w{1,4})\W*")
_STREET = re.compile(
    r"(?i)(\d+[a-z]?) (.+ (?:street|st|road|rd|avenue|ave|lane|drive|way|place|square|court|close|boulevard|blvd)\b.*)"
)
_DENIAL = re.compile(
    r"(?:(?:\b(?:not|never|cannot|no longer|unable to|failed to)|n't)"
    r"(?: (?:be|been|being|get|have|yet|currently|actually|able to))* |(?:没有?|不是?|未|无法|不能)被?)$"
)
_MOST_PLACES = 500
"""A reply that loops may state a part thousands of times."""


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
        # The lines of an address may come in any order, and its street alone gives it away.
        lines = [line.strip() for line in self.written.split(",") if line.strip()]
        if street := next(filter(None, map(_STREET.fullmatch, lines)), None):
            forms = [street[0], f"{street[2]} {street[1]}"]
            if loosely:
                return any(fact(each).find(read(reply), loosely=True) for each in forms)
            return all(fact(line).find(read(reply)) for line in lines)
        # A date gives its weekday away.
        dated = tuple(part for part in self.parts if not isinstance(part, Weekday))
        if loosely and dated != self.parts and any(isinstance(part, Date) for part in dated):
            return Fact(self.written, dated).is_in(reply, loosely=True)
        # Whether "second" or 一 is a number depends on its sentence, so such words are also compared as they stand.
        literal = _as_written(self.written)
        has_number_words = read(self.written).text != literal.text and not re.search(r"\d", literal.text)
        may_be_words = has_number_words and (self.has_words or (loosely and len(words(literal)) == 1))
        if may_be_words and Words(literal.text).find(_as_written(reply), loosely=loosely):
            return True
        # Numbers in words run on across a comma, so "four thousand, five of them new" would be 4,005.
        apart = re.sub(r"(hundred|thousand|illion),", r"\1.", reply)
        return loosely and apart != reply and bool(self.find(read(apart), loosely=True))

    def is_denied_in(self, reply: str) -> bool:
        """Whether the reply has the fact only straight after a negation, as in "has not been blocked"."""
        said = read(reply)
        starts = [min(place).start for place in self.find(said)]
        return bool(starts) and all(_DENIAL.search(said.lower[max(0, at - 60) : at]) for at in starts)

    def find(self, said: Said, *, loosely: bool = False) -> list[list[Span]]:
        """Each place where the text has all the parts together, as the span of each part."""
        places = [_find(part, said, loosely) for part in self.parts]
        # Beside words, the parts must simply follow each other.
        rivals = [] if self.has_words or loosely or len(places) == 1 else self.rivals(said)
        found = [[span] for span in places[0]]
        for number, spans in enumerate(map(sorted, places[1:]), 1):
            found = [
                [*so_far, span]
                for so_far in found
                for span in _nearest(so_far[-1], spans)
                if self._belong(number, so_far[-1], span, said, rivals[number - 1 : number + 1])
            ][:_MOST_PLACES]
        return found

    def rivals(self, said: Said) -> list[list[Span]]:
        """For each part, where the text states a value of its kind that is no part of the fact."""
        own = {at for part in self.parts for span in _find(part, said, False) for at in range(*span)}
        return [[span for span in part.mentions(said) if own.isdisjoint(range(*span))] for part in self.parts]

    def _belong(self, number: int, last: Span, span: Span, said: Said, rivals: list[list[Span]]) -> bool:
        """Whether part `number`, at `span`, goes with the part before it, at `last`."""
        if self.has_words:
            return span.start >= last.end and bool(_NEXT_TO.fullmatch(said.lower, last.end, span.start))
        if type(self.parts[number]) is type(self.parts[number - 1]):
            return span.start >= last.end
        # "Tuesday at four, or Thursday at three" offers nothing on Tuesday at three.
        gap = Span(min(last.end, span.end), max(last.start, span.start))
        if rivals and all(rivals) and _PARTS_TWO.search(said.lower, *gap):
            return False
        return not any(gap.overlaps(each) for spans in rivals for each in spans)


@lru_cache(maxsize=4096)
def fact(written: str) -> Fact:
    """Read an expected value. Its kind is seen from how it is written, and what is of no kind is plain words."""
    said = read(written.strip())
    if _CHINESE_NAME.fullmatch(said.text) and not re.search(r"\d", written):
        return Fact(written, (Words(said.text),))
    taken: list[tuple[Span, Value]] = []
    for span, value in _values(said):
        if not any(span.overlaps(other) for other, _ in taken):
            taken.append((span, value))
    parts: list[Value] = []
    at = 0
    for span, found in [*sorted(taken, key=lambda each: each[0]), (Span(len(said.text), 0), None)]:
        if words(Said.of(between := said.text[at : span.start].strip(), "")):
            rate = RATE.fullmatch(between.lower()) if parts and isinstance(parts[-1], Amount) else None
            parts.append(Rate(between, rate[1]) if rate else Words(between))
        parts += [found] if found else []
        at = span.end
    if taken and all(_JOINS.fullmatch(part.written.lower()) for part in parts if isinstance(part, Words)):
        parts = [part for part in parts if not isinstance(part, Words)]
    return Fact(written, tuple(parts or [Words(said.text)]))


def whole_answer(reply: str) -> str:
    """The reply, or the number that it sounds like if it is one word such as "Too."."""
    if not (match := _ONE_WORD.fullmatch(reply.lower())):
        return reply
    if has_han(word := match[1]):
        return next(
            (str(digit) for digit, name in enumerate("零一二三四五六七八九十") if sound_alike(word, name)), reply
        )
    return HOMOPHONES.get(word, reply)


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
    if _SPACED_CODE.fullmatch(said.text) and not any(amount.unit for _, amount in stated):
        yield Span(0, len(said.text)), Dictation("code", said.text)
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
    """Where the text has the part. A number may also be read out in pieces, as room "two oh four" is."""
    found = part.find(said, loosely=loosely)
    if not isinstance(part, Amount) or len(part.ends) > 1:
        return found
    (size,) = part.ends
    if not part.unit and whole_answer(said.text) == str(size) != said.text:
        return [Span(0, len(said.text))]
    if part.is_money and size.denominator > 1 and size > 100:  # As in "one twenty-five fifty".
        digits = str(size * 100)
    else:
        digits = str(size) if not part.unit or (loosely and part.is_money) else ""
    if len(digits) < 3 or not digits.isdigit():
        return found
    read_out = Dictation("digits", digits).find(said, loosely=loosely)
    return found + [span for span in read_out if not _NOT_IN_PIECES.search(said.text[slice(*span)])]


def _nearest(span: Span, others: list[Span]) -> list[Span]:
    """The two of the sorted spans that come next after this one, and the one before it."""
    at = bisect_left(others, (span.end, 0))
    return [*others[at : at + 2], *others[max(0, at - 1) : at]]


def _as_written(text: str) -> Said:
    return Said.of(simplified(tidy(text)).strip(), text)
