"""Reads times of day, on either clock."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from pytest_spokenbench.answers.amounts import UNIT
from pytest_spokenbench.answers.mentions import Said, Span, Value

_HOUR = r"(?P<hour>2[0-4]|[01]?\d)"
_NAMED = r"(?P<named>noon|midday|midnight)\b"
_START = r"(?<![\w.:$€£¥/])"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"{_START}(?:a )?(?P<offset>quarter|1/4|half|1/2|[1-5]?\d)(?P<minutes> minutes?)?[ -]"
        rf"(?:(?P<past>past|after)|to|till?|before|(?<=[r4] )of)[ -](?:{_HOUR}(?::00|\.00)?(?![\d:]|\.\d)|{_NAMED})",
        rf"差(?P<offset>1刻|\d\d?)分?{_HOUR}(?P<mark>点)",
        rf"{_START}{_HOUR}(?P<mark>点)差(?P<offset>1刻|\d\d?)分?",
        rf"{_START}{_HOUR} ?(?P<mark>点|时(?=\d)|\.(?=\d\d分(?!钟)))(?:(?P<part>半|[13]刻)"
        r"|过?(?P<minute>[0-5]?\d)(?!\d)分?|[钟整])?",
        rf"{_START}{_HOUR}(?P<mark>:)(?P<minute>[0-5]\d)(?::[0-5]\d)?(?!\d)",
        rf"{_START}(?<!\d[ -]){_HOUR}(?P<gap>[. -]|,? (?=o))(?P<minute>[0-5]\d|oh?[ -]\d)(?!\d|[.:-]\d)",
        rf"{_START}{_HOUR}(?P<gap> )(?P<minute>[0-5]\d|oh?[ -]\d)(?!\d|[.:-]\d)",
        rf"{_START}{_HOUR}(?P<minute>[0-5]\d)(?!\d|[.:-]\d)(?P<mark> hours)?",
        rf"\b(?P<part>half) {_HOUR}(?![\d:]|\.\d)",
        rf"(?:\b12 (?:o'clock )?)?\b{_NAMED}",
        rf"{_START}{_HOUR}(?![\d:/]|\.\d)",
    )
]
"""From the fullest form to the barest. A later one is not read inside an earlier one."""
_HALF_AFTER = re.compile(
    r"(?P<oclock> o'? ?clock)?(?:,? ?(?P<half>[ap])(?:\.? ?m\b\.?)"
    r"|,? (?:in the|this|that|at|tomorrow|(?:on )?\w+day) (?P<word>morning|afternoon|evening|night)"
    r"| (?P<late>tonight))?"
)
_HALF_BEFORE = re.compile(
    r"(?:(?P<word>morning|afternoon|evening|night),? (?:at|by|around|from)"
    r"|(?P<chinese>[上下中]午|[早晚]上|[今明]?[早晚]|凌晨|[清早]晨|傍晚|夜里|半夜)的?) ?$"
)
_UNTIL = re.compile(rf" ?(?:-|to|until|till|and) ?{_HOUR}(?:[:. ]\d\d)? ?(?P<half>[ap])\.? ?m\b")
_LEADS = re.compile(
    r"^$|(?:\b(?:at|by|until|till|from|around|before|after|between|for|is|it's|do|about|say)|\d(?: ?[ap]\.?m\.?)? to) $"
)
_NOTHING_COUNTED = re.compile(
    r" ?(?:$|[^\w\s%]|\n)| (?:on|to|and|or|until|till|sharp|today|tomorrow|every|each|daily|with|so|if|\w+days?)\b"
)
_COUNTS = re.compile(rf"[ -]?(?!p\.? ?m\b){UNIT}| (?:business|working)")
_OFFSETS = {"quarter": 15, "1/4": 15, "half": 30, "1/2": 30, "半": 30, "1刻": 15, "3刻": 45}


@dataclass(frozen=True)
class Time(Value):
    minutes: int
    """Since twelve o'clock."""
    pm: bool | None
    """None where the half of the day is not given."""

    def agrees(self, other: "Time") -> bool:
        return self.minutes == other.minutes and {self.pm, other.pm} != {True, False}

    def find(self, said: Said, *, loosely: bool = False) -> list[Span]:
        return [each.span for each in _mentions(said) if self.agrees(each.time) and (loosely or not each.vague)]

    def mentions(self, said: Said) -> list[Span]:
        return [span for span, _ in times(said)]

    def __str__(self) -> str:
        half = {True: "pm", False: "am", None: "am or pm"}[self.pm]
        return f"the time {self.minutes // 60 or 12}:{self.minutes % 60:02} {half}"


class _Mention(NamedTuple):
    span: Span
    time: Time
    plain: bool
    """It can be nothing but a time, as "4:45" can and "4.45" cannot."""
    vague: bool = False
    """It is more likely something else, as the 7 of "ten to seven" is."""


def times(said: Said) -> list[tuple[Span, Time]]:
    """Each time in the text that can be nothing else, in order."""
    return sorted(((each.span, each.time) for each in _mentions(said) if each.plain), key=lambda each: each[0])


@lru_cache(maxsize=64)
def _mentions(said: Said) -> list[_Mention]:
    found, text = [], said.lower
    for form in _FORMS:
        unread = list(text)
        for match in form.finditer(text):
            if not (mention := _mention(match, said.lower)):
                continue
            found.append(mention)
            if not mention.vague:
                unread[match.start() : match.end()] = "|" * len(match[0])
            if match.groupdict().get("offset") in ("5", "10") and " to " in match[0] and match["hour"]:
                # "Ten to seven" may be the hours of opening.
                for hour in (match["offset"], match["hour"]):
                    found.append(_Mention(mention.span, Time(int(hour) % 12 * 60, None), plain=False, vague=True))
        text = "".join(unread)
    return found


def _mention(match: re.Match[str], text: str) -> _Mention | None:
    groups, (start, end) = match.groupdict(), match.span()
    before = text[max(0, start - 20) : start]
    after, earlier = _HALF_AFTER.match(text, end), _HALF_BEFORE.search(before)
    assert after is not None  # It matches the empty text.
    if not after[0] and not groups.get("mark") and _COUNTS.match(text, end):
        return None
    offset = groups.get("offset") or ""
    in_words = groups.get("past") or groups.get("minutes") or (offset and not offset.isdigit())
    is_range = offset.isdigit() and not in_words and not groups.get("mark")
    if is_range and (offset not in ("5", "10", "20", "25") or before.endswith(("from ", "open "))):
        return None
    plain = bool(after[0] or earlier or in_words or groups.get("mark") or groups.get("named"))
    likely = groups.get("gap") or groups.get("part") or is_range
    if not (plain or likely or (_LEADS.search(before) and _NOTHING_COUNTED.match(text, end))):
        return _Mention(Span(start, end), _time(groups, ""), plain=False, vague=True) if groups.get("minute") else None
    said_half = next((each for each in (*after.groups()[1:], *(earlier.groups() if earlier else ())) if each), "")
    if earlier and earlier["chinese"]:
        start -= len(earlier[0])
    time = _time(groups, said_half)
    # "From 2:30 to 3:30 am" gives the half of the day once.
    if time.pm is None and (until := _UNTIL.match(text, end)) and time.minutes < int(until["hour"]) % 12 * 60:
        time = Time(time.minutes, until["half"] == "p")
    return _Mention(Span(start, after.end()), time, plain)


def _time(groups: dict[str, str | None], said_half: str) -> Time:
    written, named = groups.get("hour") or "12", groups.get("named")
    hour, pm = int(written), None
    if named:
        pm = named != "midnight"
    elif hour > 12 or written.startswith("0"):
        pm = 12 < hour < 24
    elif re.search("night|[晚夜]", said_half):
        pm = 4 < hour < 12
    elif said_half:
        pm = hour != 11 if said_half == "中午" else said_half in ("p", "afternoon", "evening", "下午")
    minutes = hour % 12 * 60 + _OFFSETS.get(groups.get("part") or "", 0)
    minutes += int(re.sub(r"\D", "", groups.get("minute") or "0"))
    if offset := groups.get("offset"):
        minutes += (_OFFSETS.get(offset) or int(offset)) * (1 if groups.get("past") else -1)
    # Ten to noon is in the morning, though "ten to twelve in the morning" is too.
    if minutes < 0 and (named or said_half in ("a", "p")):
        pm = not pm
    return Time(minutes % 720, pm)
