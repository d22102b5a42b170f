"""Reads numbers, ranges, measures and money, with their signs and units."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from pytest_spokenbench.answers.mentions import Said, Span, Value
from pytest_spokenbench.text.numbers import plain

# The size of each unit in one unit of its dimension. A name that is listed twice, such as "pound", may mean either.
_DIMENSIONS = {
    "length": "mm millimeter millimetre 毫米=1; cm centimeter centimetre 厘米=10; 分米=100; m meter metre 米=1000; "
    "km kilometer kilometre 千米 公里=1000000; inch inches 英寸=25.4; ft foot feet 英尺=304.8; yard=914.4; "
    "mile 英里=1609344",
    "mass": "mcg microgram 微克=0.000001; mg milligram 毫克=0.001; g gram 克=1; 斤=500; "
    "kg kilogram kilo 千克 公斤=1000; tonne 吨=1000000; oz ounce 盎司=28.349523125; lb pound 磅=453.59237",
    "area": "square_centimeter 平方厘米=1; 平方分米=100; square_meter square_metre 平方米=10000",
    "volume": "ml milliliter millilitre 毫升 立方厘米=1; l liter litre 升 立方分米=1000; 立方米=1000000",
    "time": "ms millisecond 毫秒=0.001; sec second 秒 秒钟=1; min minute 分钟=60; hr hour 小时 个小时=3600; "
    "day 天=86400; week 周 个星期=604800",
    "age": "month 个月=1; year 年=12; decade=120; century=1200",
    "speed": "km/h kph kilometers_per_hour kilometres_per_hour kilometers_an_hour=1; "
    "mph miles_per_hour miles_an_hour=1.609344",
    "data": "kb kilobyte=1; mb megabyte=1000; gb gig gigabyte=1000000; tb terabyte=1000000000",
    "frequency": "hz hertz 赫兹=1; khz kilohertz=1000; mhz megahertz=1000000; ghz gigahertz=1000000000",
    "energy": "kwh kilowatt_hour 千瓦时=1",
    "share": "% percent per_cent=0.01; 成=0.1",
    "discount": "折=1",
    "celsius": "° degree 度 °c celsius degree_celsius degrees_celsius 摄氏度=1",
    "fahrenheit": "° degree °f fahrenheit degree_fahrenheit degrees_fahrenheit 华氏度=1",
    "ordinal": "st nd rd th=1",
    "dollars": "$ usd dollar us_dollar u.s._dollar buck 美元 美金=1; ¢ cent 美分=0.01",
    "euros": "€ eur euro 欧元=1; cent euro_cent=0.01",
    "pounds": "£ gbp pound quid 英镑=1; p pence penny=0.01",
    "yuan": "¥ cny rmb yuan 元 块 块钱=1; 角 毛 毛钱=0.1; 分钱=0.01",
    "yen": "¥ jpy yen 日元=1",
    "rupees": "₹ inr rupee=1",
}
_CURRENCIES = {"dollars", "euros", "pounds", "yuan", "yen", "rupees"}
UNITS: dict[str, dict[str, Fraction]] = {}
"""For each unit's name, without spaces, its size in each dimension that it may measure."""
_NAMES = set()
for _dimension, _entries in _DIMENSIONS.items():
    for _names, _, _size in (entry.partition("=") for entry in _entries.split("; ")):
        for _name in _names.split():
            UNITS.setdefault(_name.replace("_", ""), {})[_dimension] = Fraction(_size)
            _NAMES.add(re.escape(_name).replace("_", "[ -]") + ("s?(?![a-z])" if _name[-1].islower() else ""))

UNIT = f"(?:{'|'.join(sorted(_NAMES, key=lambda name: (-len(name.partition('s?(')[0]), name)))})"
_SYMBOL = r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|cny|rmb|jpy|inr)) ?"
_NUMBER = (
    r"(?:\d{1,9}(?: and | |又)\d/\d(?![\d/])|\d{1,30}(?:/[1-9]\d{0,8}|\.\d{1,30}|,\d\d?(?![\d,]))?|\.\d{1,30})(?!\d)"
)
_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9, "grand": 10**3, "mil": 10**6}
_SHORTHAND = re.compile(r"(?<![\w.])(\d{1,9}(?:\.\d{1,9})?)([kKM]| ?mil| ?bn| grand)\b", re.ASCII)
"""It may as well be a seat or a code, as 12K is."""
_SIGN = r"(?:(?<![a-z\d%)-])-|(?<![\d%] )\b(?:minus|negative) |负|零下)"
_ENDS = r"(?= ?(?:$|[^\w\s%$/:]|:\s|\n)| (?:a|an|per|each|for|in|on|to|plus|and|or|with|please|today|including)\b)"
"""No noun follows, so the number counts nothing else."""
_AMOUNT = re.compile(
    rf"(?=[-\d$€£¥₹.负零半]|\b[mnuegcrjihaq])(?P<sign>{_SIGN})?"
    rf"(?:(?P<symbol>{_SYMBOL})(?P<inner_sign>-)?|(?<![a-z\d.])(?<!\d[:/]))"
    rf"(?P<number>{_NUMBER}|(?:half |(?:a )?quarter of )?an?(?= [a-z]{{3}})(?= {UNIT})|半(?=个?小时))"
    r"(?![:.]\d)(?P<half>个半)?"
    rf"(?P<scale>(?(symbol)(?:k|m|bn| mil)\b|(?!))| grand(?={_ENDS}))?"
    rf"(?:(?:(?<=/\d)|(?P<quarters> quarters?))(?: of)? an?(?= {UNIT}))?"
    rf"(?:(?P<pair> (?:[1-9]\d|oh? \d))(?![\d.:/]\d| \d)(?={_ENDS}| (?:dollars|euros|pounds)))?"
    rf"(?:[ -]?(?P<unit>{UNIT})(?!(?<=[$€£¥₹])\d))?"
    r"(?P<and_a_half> and 1/2|(?<=[块元天年])半(?!价))?"
    r"(?:(?<=[块元])(?P<jiao>0?\d)[毛角]?(?:(?P<fen>\d)?分)?(?![\d个件])钱?)?",
    re.ASCII,
)
_SMALL_CHANGE = re.compile(
    r",?(?: and)? (?P<cents>\d\d?)(?: ?(?:cents?|pence|penny|p)\b|¢)"
    rf"|(?: and(?= \d\d))? (?P<bare>\d\d?|oh? \d)(?![.:]\d){_ENDS}"
)
_PER = re.compile(r"(?:\d(?: ?[^\s,.;]+)?|\b(?:once|twice)) $")
"""What stands before a rate, as in "$15 a month"."""
_THROUGH = re.compile(r" ?(?:-|~|到|至) ?|[ -](?:to|through)[ -]")


class _Mention(NamedTuple):
    span: Span
    ends: tuple[Fraction, ...]
    """One number, or the two ends of a range."""
    unit: str
    vague: bool = False
    """It gives the value away without stating it, as one end of a range does."""
    implied: bool = False
    """Its number is only an article, as in "an hour"."""

    @property
    def is_money(self) -> bool:
        return not _CURRENCIES.isdisjoint(UNITS.get(self.unit, ()))

    def sizes(self) -> set[tuple[str, tuple[Fraction, ...]]]:
        units = UNITS.get(self.unit, {})
        return {(dimension, tuple(end * size for end in self.ends)) for dimension, size in units.items()}


@dataclass(frozen=True)
class Amount(Value):
    ends: tuple[Fraction, ...]
    unit: str = ""

    @property
    def is_money(self) -> bool:
        return self._as_mention.is_money

    @property
    def _as_mention(self) -> _Mention:
        return _Mention(Span(0, 0), self.ends, self.unit)

    def find(self, said: Said, *, loosely: bool = False) -> list[Span]:
        wanted = self._as_mention
        if loosely:
            return [each.span for each in _mentions(said) if _gives_away(each, wanted)]
        return [each.span for each in _mentions(said) if not each.vague and _states(each, wanted)]

    def mentions(self, said: Said) -> list[Span]:
        found = (each for each in _mentions(said) if not (each.vague or each.implied))
        if self.is_money:
            return [each.span for each in found if each.is_money]
        return [each.span for each in found if len(each.ends) >= len(self.ends) and (each.unit or not self.unit)]

    def __str__(self) -> str:
        kind = "range" if len(self.ends) > 1 else "amount" if self.unit else "number"
        sizes = (Decimal(end.numerator) / end.denominator for end in self.ends)
        ends = " to ".join(
            f"{size:.2f}" if self.is_money and size.as_tuple().exponent == -1 else plain(size) for size in sizes
        )
        if self.unit in ("$", "€", "£", "¥", "₹"):
            return f"the {kind} {self.unit}{ends}"
        return f"the {kind} {ends} {self.unit}".strip()


def amounts(said: Said) -> list[tuple[Span, Amount]]:
    """Each amount that the text states, in order. A range comes before its ends, where they count too."""
    found = [(each.span, Amount(each.ends, each.unit)) for each in _mentions(said) if not each.vague]
    return sorted(found, key=lambda each: (each[0].start, -each[0].end))


def _states(given: _Mention, wanted: _Mention) -> bool:
    if wanted.unit and given.unit:
        return not wanted.sizes().isdisjoint(given.sizes())
    if given.implied:
        return False
    # "Forty-two fifty" is a price even without its currency.
    is_price = wanted.is_money and wanted.ends[0].denominator > 1
    return given.ends == wanted.ends and (not wanted.unit or is_price)


def _gives_away(given: _Mention, wanted: _Mention) -> bool:
    """Whether the size is the same, whatever the sign, the currency and the cents."""
    given, wanted = (each._replace(ends=tuple(map(abs, each.ends))) for each in (given, wanted))
    if _states(given, wanted):
        return True
    if wanted.is_money and given.is_money:
        ours, theirs = (max(ends for kind, ends in each.sizes() if kind in _CURRENCIES) for each in (wanted, given))
        return ours in (theirs, tuple(map(int, theirs)))
    if given.unit:
        return given.is_money and not (wanted.unit or given.implied) and tuple(map(int, given.ends)) == wanted.ends
    # A transcriber may write "forty-two fifty" as 4250.
    in_cents = wanted.is_money and wanted.ends[0].denominator > 1 and given.ends == (wanted.ends[0] * 100,)
    return in_cents or given.ends == wanted.ends


@lru_cache(maxsize=64)
def _mentions(said: Said) -> list[_Mention]:
    text, at = said.lower, 0
    found: list[_Mention] = []
    while match := _AMOUNT.search(text, at):
        mention = _mention(match)
        at = mention.span.end
        if mention.implied and _PER.search(text[max(0, match.start() - 20) : match.start()]):
            continue
        if match["pair"]:  # "Four eighty" is 4.80 or 480, or else two numbers.
            whole, rest = _number(match["number"]), _number(match["pair"])
            found += [_Mention(mention.span, (each,), mention.unit, True) for each in (whole * 100 + rest, whole, rest)]
        last = found[-1] if found else None
        before = text[max(0, last.span.start - 8) : last.span.start] if last else ""
        gap = text[last.span.end : match.start()] if last else ""
        joined = _THROUGH.fullmatch(gap) or (gap == " and " and before.endswith("between "))
        if last and joined and len(last.ends) == 1 and (whole_range := _range(last, mention)):
            # "From 10 to 15" may be a change, in which each number is a value of its own.
            vague = not before.endswith(("from ", "从"))
            found[-1:] = [each._replace(unit=whole_range.unit, vague=vague) for each in (last, mention)]
            mention = whole_range
        elif last and gap in ("", " ", " and ") and (total := _total(last, mention)):
            found.pop()
            mention = total
        found.append(mention)
    for match in _SHORTHAND.finditer(said.text):
        size = _number(match[1]) * _SCALES[match[2].strip().lower()]
        found.append(_Mention(Span(*match.span()), (size,), "", vague=True))
    return found


def _total(large: _Mention, small: _Mention) -> _Mention | None:
    """The one measure that "an hour and thirty minutes" is."""
    for dimension, size in UNITS.get(small.unit, {}).items():
        ratio = UNITS.get(large.unit, {}).get(dimension, 0) / size
        if len(large.ends) == 1 and 0 < small.ends[0] < ratio > 1 and not small.implied:
            return _Mention(
                Span(large.span.start, small.span.end), (large.ends[0] * ratio + small.ends[0],), small.unit
            )
    return None


def _range(low: _Mention, high: _Mention) -> _Mention | None:
    same_unit = not (low.unit and high.unit) or UNITS[low.unit] == UNITS[high.unit]
    if low.ends >= high.ends or not same_unit:
        return None
    return _Mention(Span(low.span.start, high.span.end), low.ends + high.ends, low.unit or high.unit)


def _mention(match: re.Match[str]) -> _Mention:
    size, end = _number(match["number"]) * _SCALES.get((match["scale"] or "").strip(), 1), match.end()
    if match["quarters"]:
        size /= 4
    unit = re.sub("[ -]", "", match["symbol"] or match["unit"] or "")
    unit = unit if unit in UNITS else unit[:-1]
    if match["half"] or match["and_a_half"]:
        size += Fraction(1, 2)
    if match["pair"]:
        size += _number(match["pair"]) / 100
    if match["jiao"]:
        size += Fraction(f"0.{match['jiao']}{match['fen'] or ''}")
    is_whole_money = size.denominator == 1 and any(UNITS.get(unit, {}).get(each) == 1 for each in _CURRENCIES)
    if is_whole_money and (change := _SMALL_CHANGE.match(match.string, end)):
        size, end = size + _number(change["cents"] or change["bare"]) / 100, change.end()
    is_in_code = re.match("[a-z]", match.string[end : end + 1]) and match[0][-1].isdigit()
    negative = match["sign"] or match["inner_sign"]
    return _Mention(
        Span(match.start(), end), (-size if negative else size,), unit, bool(is_in_code), match["number"] in ("a", "an")
    )


def _number(written: str) -> Fraction:
    if written.startswith(("half", "半")):
        return Fraction(1, 2)
    if "quarter" in written:
        return Fraction(1, 4)
    if written in ("a", "an"):
        return Fraction(1)
    parts = re.findall(r"[\d./]+", written.replace(",", "."))
    return sum((Fraction(each) for each in parts if not each.endswith("/0")), Fraction())
