"""Writes codes, dates, times, addresses and amounts as people say them, in a form that Piper pronounces rightly.

Left alone, Piper reads B915 as "B nine hundred fifteen", $42.50 as "dollar forty-two point five zero", and the letter A
as the article.
"""

import calendar
import re
from collections.abc import Iterable

from pytest_spokenbench.answers.dates import dates
from pytest_spokenbench.answers.mentions import Said

_ALPHABET = """alpha bravo Charlie delta echo foxtrot golf hotel India Juliet kilo Lima Mike November Oscar papa Quebec
Romeo Sierra tango uniform Victor whiskey X-ray Yankee Zulu"""
_EXAMPLES = {word[0].upper(): word for word in _ALPHABET.split()}
_SIGNS = {".": "dot", "@": "at", "_": "underscore", "-": "dash", "+": "plus"}
_CURRENCIES = {"$": ("dollar", "cents"), "€": ("euro", "cents"), "£": ("pound", "pence"), "₹": ("rupee", "paise")}
_IN_FULL = {
    r"\bDr\.?(?= [A-Z])": "Doctor", r"\bSt\.?(?= [A-Z][a-z])": "Saint", r"(?<=\w )St\b": "Street", r"\bAve\b": "Avenue",
    r"\bRd\b": "Road", r"\bBlvd\b": "Boulevard", r"\bApt\b\.?": "apartment", r"\bPIN\b": "pin", r"\bZIP\b": "zip",
    r"(?i)\bdob\b": "date of birth", r"\bid\b": "ID", r"#(?=\w)": "number ", r"(?<=\d) ?mg\b": " milligrams",
    r"(?<=\d) ?kg\b": " kilograms", r"(?<=\d) ?GB\b": " gigabytes", r"\bA(?= as in\b)": "eigh",
}  # fmt: skip
EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
CODE = re.compile(
    r"(?<![\w$€£₹.,:/])(?:"
    r"(?!\d+(?:st|nd|rd|th|[ap]m|[AP]M|[mk]g|GB|-[a-z]+)\b)(?=[\w-]*\d)(?=[\w-]*[A-Z])[A-Z\d]+(?:-[A-Z\d]+)*"
    r"|(?!\d{4}-\d\d-\d\d\b)(?:\+\d{1,3}[ -]?)?(?:\(\d+\) ?|\d{3,5}[ .-])(?:\d{2,4}[ .-]){0,3}\d{3,6}"
    r"|\+\d(?:[ -]?\d){6,}"
    r"|0\d{2,}|\d{5,})(?![\w/]|[:.,]\d| (?:dollars|euros|pounds|miles|points))"
)
"""What is said character by character wherever it stands: a code, a phone number or a long string of digits."""
_MONEY = re.compile(r"([$€£₹]) ?(\d+(?:,\d{3})*)(?:\.(\d\d?))?(?!\d)( (?:thousand|million))?")
_TIME = re.compile(
    r"(?<![\w:.])([01]?\d|2[0-3])(?:(?::|\.(?=\d\d ?[ap]))([0-5]\d)|(?= ?[ap]\.?m\b))(?: ?([ap])\.?m\b)?", re.I
)
_GROUP = 4


def spoken(text: str, codes: Iterable[str] = ()) -> str:
    """The text as the voice is to be given it. `codes` are further values that are said character by character."""
    text = EMAIL.sub(lambda match: _email(match[0]), text)
    known = [rf"(?<![\w$€£₹]){re.escape(code)}(?!\w)" for code in sorted(codes, key=len, reverse=True)]
    text = re.sub("|".join([*known, CODE.pattern]), lambda match: dictated(match[0]), text)
    text = _MONEY.sub(_money, _TIME.sub(_time, _with_dates(text)))
    for short, full in _IN_FULL.items():
        text = re.sub(short, full, text)
    return text


def dictated(code: str) -> str:
    """The code's characters, with a pause after each letter and each short group of digits."""
    pieces = ["plus"] if code.startswith("+") else []
    for run in re.findall(r"[^\W\d_]|\d+", code.upper()):
        while len(run) > _GROUP:
            pieces.append(" ".join(run[:3]))
            run = run[3:]
        pieces.append(" ".join(run))
    return ", ".join(pieces)


def spelled(value: str, *, with_examples: bool = False) -> str:
    """The value one character at a time, as in "B, 9, 1, 5", or with examples, "B as in bravo, 9, 1, 5"."""
    signs = _SIGNS if "@" in value else {}

    def character(each: str) -> str:
        # Whisper takes Piper's lone E for B, and its "N as in" for "and as in".
        needs_one = each == "E" or (with_examples and each in _EXAMPLES and each != "N")
        return f"{each} as in {_EXAMPLES[each]}" if needs_one else signs.get(each, each)

    words = ([character(each) for each in word.upper() if each.isalnum() or each in signs] for word in value.split())
    is_name = not re.search(r"\d", value)
    return (". " if is_name else ", ").join(", ".join(word) for word in words if word)


def _email(address: str) -> str:
    pieces = re.findall(r"[^\W\d_]+|\d|[._+@-]", address)
    said = (_SIGNS.get(each) or (f"{each.upper()}," if len(each) == 1 and each.isalpha() else each) for each in pieces)
    return " ".join(said).replace(" at ", ", at ").replace(",,", ",")


def _with_dates(text: str) -> str:
    said = Said.of(text, text)
    for (start, end), date in reversed(dates(said)):
        fields, written = date.readings[0], text[start:end]
        if "month" not in fields:
            continue
        if len(date.readings) > 1 or re.fullmatch(r"\d+/\d+", written):  # The caller does not guess which is the month.
            words = " slash ".join(_year(int(each)) for each in re.findall(r"\d+", written))
        else:
            words = calendar.month_name[fields["month"]]
            words += f" {ordinal(fields['day'])}" if "day" in fields else ""
            words += f", {_year(fields['year'])}" if "year" in fields else ""
        text = text[:start] + words + ("." if written.endswith(".") else "") + text[end:]
    return text


def ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _year(year: int) -> str:
    century, rest = divmod(year, 100)
    if not 11 <= century <= 19 or not rest:
        return str(year)
    return f"{century} {rest}" if rest > 9 else f"{century} oh {rest}"


def _time(match: re.Match[str]) -> str:
    hour, minute, half = int(match[1]), int(match[2] or 0), (match[3] or "").upper()
    if not half and (hour > 12 or match[1].startswith("0")):
        hour, half = hour % 12 or 12, "P" if hour >= 12 else "A"
    minutes = f" {minute}" if minute > 9 else f" oh {minute}" if minute else "" if half else " o'clock"
    return f"{hour}{minutes} {half}M" if half else f"{hour}{minutes}"


def _money(match: re.Match[str]) -> str:
    unit, small = _CURRENCIES[match[1]]
    if match[4]:
        return f"{match[0][1:].strip()} {unit}s"
    whole = f"{match[2]} {unit}{'' if match[2] == '1' else 's'}"
    cents = int((match[3] or "").ljust(2, "0"))
    return f"{whole} and {cents} {small}" if cents else whole
