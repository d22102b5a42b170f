"""Reads dates and days of the week, in either order of day and month."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from pytest_spokenbench.answers.mentions import RUNS_ON, WEEKDAYS, Said, Span, Value

_MONTH_NAMES = "January February March April May June July August September October November December"
_MONTHS = _MONTH_NAMES.split()
_MONTH = rf"(?P<name>{'|'.join(_MONTHS).lower()}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)(?![a-z])"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?P<nth>st|nd|rd|th)?(?![\da-z]|[:.]\d| ?[ap]\.?m\b)"
# In words, a year is said as two numbers.
_YEAR = r"(?P<year>1\d{3}|20\d\d|(?:1[1-9]|20) (?:[1-9]\d|oh? \d))(?![\ds]|[.:]\d| ?[ap]\.?m\b)"
_ALONE = r"(?<![\d.$:])(?=\d)"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"{_ALONE}(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)(?:[ t]00:00:00)?",
        rf"{_ALONE}(?P<either>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)(?P<year>\d{{4}}|(?<=/)\d\d)(?!\d)",
        rf"{_ALONE}(?:(?P<year>\d{{3,4}}) ?年的? ?)?(?P<month>\d\d?) ?月份? ?(?:(?P<day>\d\d?)(?![\d点:]) ?[日号]?)?",
        rf"\b{_MONTH} (?:the )?{_DAY}(?:,| of|,? in)? {_YEAR}",
        rf"{_ALONE}{_DAY}(?P<of>(?: day)? of)?[ -]{_MONTH}(?! \d\d?(?:st|nd|rd|th))(?:(?:,| of|,? in)?[ -]{_YEAR})?",
        rf"\b{_MONTH}(?:,| of)? {_YEAR}",
        rf"\b{_MONTH},? (?:the )?{_DAY}",
        rf"\b{_MONTH},? on the {_DAY}(?<=[a-z])",
        rf"{_ALONE}{_DAY}(?<=[a-z]),? in {_MONTH}",
        rf"{_ALONE}(?<!/)(?P<either>\d\d?)/(?P<other>\d\d?)(?![\d/])",
        rf"{_ALONE}{_YEAR}年?",
    )
]
"""From the fullest form to the barest. A later one is not read inside an earlier one."""
_ALSO = r"(?:,? (?:and|or|to|through)|,) (?:the )?"
_NEXT_DAY = re.compile(rf"(?<=[a-z]){_ALSO}{_DAY}(?<=[a-z])(?! of\b)")
_DAY_BEFORE = re.compile(rf"{_ALONE}{_DAY}(?<=[a-z]){_ALSO}$")
_WEEKDAY = re.compile(
    rf"\b(?:(?:{'|'.join(WEEKDAYS).lower()})s?\b"
    r"|(?:mon|tues?|wed|thu|thurs?|fri|sat|sun)\b\.?(?=,? (?:\d|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)))",
    re.ASCII,
)

Fields = dict[str, int]


@dataclass(frozen=True)
class Date(Value):
    readings: list[Fields]
    """The year, month and day, as far as they are given. 03/04/2021 has two readings."""

    def find(self, said: Said, *, loosely: bool = False) -> list[Span]:
        def matches(given: Fields, wanted: Fields) -> bool:
            # The day and the month give a date away.
            needed = wanted.keys() - {"year"} if loosely and "day" in wanted else wanted.keys()
            return needed <= given.keys() and agree(given, wanted)

        found = [
            span
            for span, date in dates(said)
            if any(matches(given, wanted) for given in date.readings for wanted in self.readings)
        ]
        if loosely and not found and self.readings[0].keys() == {"year", "month", "day"}:
            return [Span(*match.span()) for match in re.finditer(_in_digits(self.readings[0]), said.lower)]
        return found

    def mentions(self, said: Said) -> list[Span]:
        return [span for span, date in dates(said) if "month" in date.readings[0]]

    def __str__(self) -> str:
        def shown(fields: Fields) -> str:
            month = _MONTHS[fields["month"] - 1] if "month" in fields else None
            return " ".join(str(each) for each in (fields.get("day"), month, fields.get("year")) if each)

        return f"the date {' or '.join(map(shown, self.readings))}"


@dataclass(frozen=True)
class Weekday(Value):
    name: str

    def find(self, said: Said, *, loosely: bool = False) -> list[Span]:
        return [span for span, day in weekdays(said) if day == self]

    def mentions(self, said: Said) -> list[Span]:
        return [span for span, _ in weekdays(said)]

    def __str__(self) -> str:
        return f"the weekday {self.name}"


def agree(one: Fields, other: Fields) -> bool:
    """Whether the two have a field in common, and differ in none."""
    shared = one.keys() & other.keys()
    return bool(shared) and all(one[field] == other[field] for field in shared)


@lru_cache(maxsize=64)
def weekdays(said: Said) -> list[tuple[Span, Weekday]]:
    names = {name[:3].lower(): Weekday(name) for name in WEEKDAYS}
    return [(Span(*match.span()), names[match[0][:3]]) for match in _WEEKDAY.finditer(said.lower)]


@lru_cache(maxsize=64)
def dates(said: Said) -> list[tuple[Span, Date]]:
    """Each date in the text, in order. A year by itself is one too."""
    found, text = [], said.lower
    for form in _FORMS:
        unread = list(text)
        for match in form.finditer(text):
            if not _is_no_date(match, said) and (readings := _readings(match.groupdict())):
                found.append((Span(*match.span()), Date(readings)))
                unread[match.start() : match.end()] = "|" * len(match[0])
        text = "".join(unread)
    found += [each for span, date in found for each in _other_days(span, date, said.lower, text)]
    return sorted(found, key=lambda each: each[0])


def _other_days(span: Span, date: Date, text: str, unread: str) -> Iterator[tuple[Span, Date]]:
    """The days that share a date's month, as in "August 4th and 5th" and "the 4th or 5th of August"."""
    if "day" not in (fields := date.readings[0]):
        return
    start, end = span
    while text[start].isdigit() and (before := _DAY_BEFORE.search(unread, max(0, start - 20), start)):
        if int(before["day"]) >= fields["day"]:
            break
        start = before.start()
        yield Span(start, before.end("nth")), Date([fields | {"day": int(before["day"])}])
    while (after := _NEXT_DAY.match(text, end)) and "|" not in unread[end : after.end()]:
        if int(after["day"]) <= fields["day"] or RUNS_ON.match(text, end := after.end()):
            return
        yield Span(after.start("day"), end), Date([fields | {"day": int(after["day"])}])


def _in_digits(fields: Fields) -> str:
    """A pattern for a whole date that is dictated as digits, in any usual order."""
    gap = "[ ,./-]{0,2}"

    def digits(number: int) -> str:
        return gap.join("(?:0|oh?)" if each == "0" else each for each in f"{number:02}")

    # Without its nought a number must stand apart, or 1184 would be a date.
    month, day = (rf"(?:{digits(fields[each])}|\b{fields[each]}\b)" for each in ("month", "day"))
    year = f"(?:{digits(fields['year'] // 100)}{gap})?{digits(fields['year'] % 100)}"
    orders = ((month, day, year), (day, month, year), (year, month, day))
    return rf"(?=[\do])(?<![\da-z])(?:{'|'.join(map(gap.join, orders))})(?!\d)"


def _is_no_date(match: re.Match[str], said: Said) -> bool:
    """Whether the month is a verb, as in "all 20 may come", or the day a count, as in "in June, 2 flights leave"."""
    groups = match.groupdict()
    if groups.get("name") and groups.get("day") and match[0][0].isalpha() and RUNS_ON.match(said.lower, match.end()):
        before = said.lower[max(0, match.start() - 12) : match.start()]
        is_count = not (groups["nth"] or groups.get("year")) and re.search(r"(?<!check)(?<!check[ -])\bin $", before)
        if is_count or (said.text.startswith("may ", match.start()) and re.search(r"\b(?:i|you|we|they) $", before)):
            return True
    if groups.get("name") not in ("may", "march") or groups.get("nth") or groups.get("of") or groups.get("year"):
        return False
    return said.text[match.start("name")] == "m" and bool(re.match(r" \w", said.text[match.end() : match.end() + 2]))


def _readings(groups: dict[str, str | None]) -> list[Fields]:
    fields = {}
    if year := groups.get("year"):
        fields["year"] = int(re.sub("oh?", "0", year).replace(" ", ""))
        if len(year) == 2:
            fields["year"] += 2000 if fields["year"] < 50 else 1900
    if name := groups.get("name"):
        fields["month"] = [each[:3].lower() for each in _MONTHS].index(name[:3]) + 1
    fields |= {field: int(value) for field in ("month", "day") if (value := groups.get(field))}
    readings = [fields]
    if (either := groups.get("either")) and (other := groups.get("other")):
        orders = dict.fromkeys([(int(either), int(other)), (int(other), int(either))])
        readings = [fields | {"month": month, "day": day} for month, day in orders]
    return [each for each in readings if 1 <= each.get("month", 1) <= 12 and 1 <= each.get("day", 1) <= 31]
