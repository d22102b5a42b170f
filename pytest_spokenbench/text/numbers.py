"""Converts English number words to digits, leaving the rest of the text as it is.

Whisper's normaliser reads numbers only after it has dropped punctuation, so "twenty, thirty" becomes 2030. A judge
cannot afford that.
"""

import re
from decimal import Decimal

_ONES = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_FIRSTS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"

_SMALL = {word: n for n, word in enumerate(f"{_ONES} {_TEENS}".split())}
_SMALL |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_ORDINALS = {word: n for n, word in enumerate(_FIRSTS.split(), 1)}
_ORDINALS |= {re.sub("y$", "ie", word) + "th": n for word, n in _SMALL.items() if n > 12}
_DECADES = {word[:-1] + "ies": _SMALL[word] for word in _TENS.split()}
_DENOMINATORS = {"half": 2, "halve": 2, "quarter": 4} | {word: n for word, n in _ORDINALS.items() if 2 < n <= 20}

_DIGIT = f"(?:{_ONES.replace(' ', '|')})"
_UNIT = _DIGIT.replace("zero|", "")
_TWO_DIGITS = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -]{_UNIT}\b)?|{_TEENS.replace(' ', '|')})\b"
_BELOW_100 = rf"(?:{_TWO_DIGITS}|{_UNIT}\b)"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_WRITTEN = r"(?<![\d.])\d{1,15}(?:\.\d{1,15})?(?=[ -](?:hundred\b|" + _SCALE + "))"
# In "one hundred and two hundred", the second number is one of its own.
_HUNDREDS = rf"(?:(?:{_BELOW_100}|a|{_WRITTEN})[ -])?hundred\b(?:[ -](?:and )?{_BELOW_100}(?![ -]hundred))?"
_GROUP = rf"(?:{_HUNDREDS}|{_BELOW_100}|zero\b)"
_POINT = rf"(?: point(?: (?:{_DIGIT}|oh)\b)+(?![ -]hundred)| point {_TWO_DIGITS}| and a half\b)"
_PART = rf"(?:(?:half a|a|{_WRITTEN}|{_GROUP}{_POINT}?)[ -]{_SCALE})"
# Most words start no number, and to see that at once is several times faster than to try each form.
_MAY_START = r"\b(?=[\dzotfsenha])(?=\d|ze|on|t[weh]|f[oi]|s[ie]|e[il]|ni|h[ua]|an? )"
_CARDINAL = re.compile(
    rf"{_MAY_START}(?:{_PART}(?:,?[ -](?:and )?{_PART}){{0,4}}(?:,?[ -](?:and )?{_GROUP}{_POINT}?|{_POINT})?"
    rf"|{_GROUP}{_POINT}?)",
    re.IGNORECASE | re.ASCII,
)
_YEAR = re.compile(
    rf"\b(?<!hundred )(?<!and )(?<!point )(?P<century>{'|'.join(_TEENS.split()[1:])}|twenty)[ -]"
    rf"(?:(?P<decade>{'|'.join(_DECADES)})\b|(?P<rest>oh[ -]{_UNIT}\b|{_TWO_DIGITS}))(?![ -](?:hundred|{_SCALE}))",
    re.IGNORECASE | re.ASCII,
)
_ORDINAL = re.compile(
    rf"{_MAY_START}(?:(?P<tens>[2-9]0|\d{{1,6}}00)[ -](?:and )?)?(?P<word>{'|'.join(_ORDINALS)})\b",
    re.IGNORECASE | re.ASCII,
)
_FRACTION = re.compile(
    rf"\b(?=[\da])(?:(?P<top>\d{{1,2}})[ -]|an? (?=half|(?:third|quarter|\w+th) of))"
    rf"(?P<word>{'|'.join(_DENOMINATORS)})s?\b",
    re.IGNORECASE | re.ASCII,
)
_BARE_POINT = re.compile(rf"(?=point {_DIGIT}\b)(?:^|(?<=\bis )|(?<== )|(?<=equals ))", re.IGNORECASE | re.ASCII)
_THOUSANDS = re.compile(r"\d(?<![\d.]\d)(?<!\d,\d)\d{0,2}(?:,\d{3})+(?!\d)", re.ASCII)


def ungrouped(text: str) -> str:
    """Remove thousands separators: 1,200 becomes 1200, while 1,2 stays."""
    return _THOUSANDS.sub(lambda match: match[0].replace(",", ""), text)


def plain(value: Decimal) -> str:
    """Format a number with no exponent and no trailing zeros."""
    digits = f"{value:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def english_digits(text: str, *, years: bool = True) -> str:
    """Write cardinals, ordinals, decimals, fractions and years in digits: "forty-eight" is 48, "two thirds" 2/3.

    Without `years`, "nineteen ninety" stays two numbers, since it may as well be a price or a time.
    """
    text = _BARE_POINT.sub("zero ", ungrouped(text))
    if years:
        text = _YEAR.sub(_year, text)
    text = _CARDINAL.sub(lambda match: _cardinal(match[0]), text)
    return _ORDINAL.sub(_ordinal, _FRACTION.sub(_fraction, text))


def _year(match: re.Match[str]) -> str:
    century = _SMALL[match["century"].lower()]
    if match["decade"]:
        return f"{century}{_DECADES[match['decade'].lower()]}s"
    return f"{century}{sum(_SMALL.get(word, 0) for word in re.split('[ -]', match['rest'].lower())):02}"


def _cardinal(phrase: str) -> str:
    total = group = Decimal(0)
    last_scale = 0
    decimals: str | None = None
    phrase = re.sub(r"^half a", "0.5", phrase.lower()).replace("and a half", "point five")
    phrase = re.sub(rf"(?<=point ){_TWO_DIGITS}", lambda match: _cardinal(match[0]), phrase)
    for word in re.split("[ ,-]+", phrase):
        if word in _SCALES:
            group, decimals, scale = group + Decimal(f"0.{decimals or 0}"), None, _SCALES[word]
            if last_scale and scale >= last_scale:
                # "Two thousand and three thousand" are two numbers.
                return _two_numbers(phrase, word)
            total, group, last_scale = total + group * scale, Decimal(0), scale
        elif word == "point":
            decimals = ""
        elif decimals is not None:
            decimals += word if word.isdigit() else str(_SMALL.get(word, 0))
        elif word == "hundred":
            group = (group or Decimal(1)) * 100
        elif word != "and":
            group += Decimal(word) if word[0].isdigit() else _SMALL.get(word, 1)
    return plain(total + group) + (f".{decimals}" if decimals else "")


def _two_numbers(phrase: str, scale: str) -> str:
    *_, joint = re.finditer(rf"(?<={'|'.join(name[-4:] for name in _SCALES)}),?[ -](?:and )?(?=.*{scale})", phrase)
    return _cardinal(phrase[: joint.start()]) + joint[0] + _cardinal(phrase[joint.end() :])


def _fraction(match: re.Match[str]) -> str:
    top, bottom = int(match["top"] or 1), _DENOMINATORS[match["word"].lower()]
    plural = match[0].lower().endswith("s")
    # "Twenty-third" is an ordinal, and "12 quarters" are coins.
    return f"{top}/{bottom}" if 0 < top < bottom and plural == (top > 1) else match[0]


def _ordinal(match: re.Match[str]) -> str:
    word, tens = match["word"].lower(), int(match["tens"] or 0)
    value = _ORDINALS[word]
    before = match.string[max(0, match.start() - 6) : match.start()].lower()
    if word == "second" and re.search(r"(?:\d|\ba|\bper|\beach)[ -]$", before):
        return match[0]  # The unit of time.
    kept = ""
    if tens % 100 and value > 9:
        kept, tens = f"{tens} ", 0
    value += tens
    return f"{kept}{value}{'th' if 10 < value % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(value % 10, 'th')}"
