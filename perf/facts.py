"""Random facts of each kind: how a suite writes one, a near miss, and the ways in which people say it."""

import calendar
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from num2words import num2words

_NATO = """Alpha Bravo Charlie Delta Echo Foxtrot Golf Hotel India Juliet Kilo Lima Mike November Oscar Papa Quebec
Romeo Sierra Tango Uniform Victor Whiskey X-ray Yankee Zulu"""
_FIRST_NAMES = """John/Joan Maria/Mario Daniel/Danielle Eric/Erica Tim/Tom Paul/Paula Julia/Julie Robert/Roberta
Catherine/Caroline Stephen/Stella Sarah/Sandra Alan/Helen Anne/Anna Philip/Felix Jeff/Jess Claire/Clara"""
_SURNAMES = """Wilson/Nelson Smith/Swift Jones/James Johnson/Jackson Brown/Bryan Miller/Milner Clark/Clay Reid/Reeves
Taylor/Tyler Peters/Peterson Thompson/Tomkins Stewart/Stevens Baker/Barker Harris/Harrison Morgan/Morton Lee/Leeds"""


class Fact(NamedTuple):
    value: str
    near_miss: str
    sayings: list[str]
    """Whole sentences, with every number in words."""


def _words(number: int, form: str = "cardinal") -> str:
    return str(num2words(number, to=form)).replace(",", "")


def _one_by_one(digits: str, zero: str = "zero") -> str:
    return " ".join(zero if each == "0" else _words(int(each)) for each in digits)


def _doubled(digits: str) -> str:
    words = _one_by_one(digits, "oh").split()
    at = next((at for at in range(len(words) - 1) if words[at] == words[at + 1]), None)
    return " ".join(words if at is None else [*words[:at], "double", *words[at + 1 :]])


def _altered(random: Random, text: str) -> str:
    """The text with one of its digits changed."""
    at = random.choice([at for at, char in enumerate(text) if char.isdigit()])
    return f"{text[:at]}{(int(text[at]) + random.randint(1, 9)) % 10}{text[at + 1 :]}"


def _pair(random: Random, pairs: str) -> list[str]:
    return random.sample(random.choice(pairs.split()).split("/"), 2)


def number(random: Random) -> Fact:
    whole, tenths = random.randint(1, 99), random.randint(1, 9)
    if random.random() < 0.5:
        unit, said = random.choice([("%", "percent"), (" kg", "kilograms"), (" miles", "miles")])
        saying = f"It is {_words(whole)} point {_words(tenths)} {said}."
        return Fact(f"{whole}.{tenths}{unit}", f"{whole}{tenths}{unit}", [saying])
    count = random.randint(2, 10 ** random.randint(2, 5))
    return Fact(f"{count:,}", f"{count * 10:,}", [f"You have {_words(count)} points."])


def span(random: Random) -> Fact:
    low = random.randint(1, 20)
    high, unit = low + random.randint(1, 10), random.choice(["business days", "weeks", "minutes"])
    sayings = [f"{_words(low)} to {_words(high)}", f"between {_words(low)} and {_words(high)}"]
    miss = random.choice([f"{low}{high} {unit}", f"{low}-{high + 1} {unit}"])
    return Fact(f"{low}-{high} {unit}", miss, [f"It takes {each} {unit}." for each in sayings])


def money(random: Random) -> Fact:
    whole, part = random.randint(2, 10 ** random.randint(1, 3)), random.randint(10, 99)
    sign, major, minor = random.choice([("$", "dollars", "cents"), ("£", "pounds", "pence"), ("€", "euros", "cents")])
    said = f"{_words(whole)} {major}"
    sayings = [f"The total is {said} and {_words(part)} {minor}.", f"That comes to {said} {_words(part)}."]
    other = "€" if sign == "$" else "$"
    miss = random.choice([f"{sign}{whole}{part}", f"{other}{whole}.{part}", f"{sign}{whole + 1}.{part}"])
    return Fact(f"{sign}{whole}.{part}", miss, sayings)


def date(random: Random) -> Fact:
    month, day, year = random.randint(1, 12), random.randint(1, 28), random.randint(1950, 2035)
    name, nth = calendar.month_name[month], _words(day, "ordinal")
    sayings = [f"{name} {nth}", f"the {nth} of {name}", f"{name} the {nth}"]
    if random.random() < 0.3:
        sayings = [f"It was on {each}, {_words(year, 'year')}." for each in sayings]
        return Fact(f"{year}-{month:02}-{day:02}", f"{year + 1}-{month:02}-{day:02}", sayings)
    miss = random.choice([f"{name} {day % 28 + 1}", f"{calendar.month_name[month % 12 + 1]} {day}"])
    return Fact(f"{name} {day}", miss, [f"Your visit is on {each}." for each in sayings])


def time(random: Random) -> Fact:
    hour, minute, late = random.randint(1, 11), random.choice([0, 15, 30, 45, *range(5, 60, 5)]), random.random() < 0.5
    clock = _words(hour) + (f" {'oh ' if minute < 10 else ''}{_words(minute)}" if minute else "")
    part = "in the morning" if not late else "in the afternoon" if hour < 6 else "in the evening"
    if minute > 30:
        phrase = f"{'a quarter' if minute == 45 else _words(60 - minute)} to {_words(hour + 1)}"
    else:
        past = {15: "a quarter", 30: "half"}.get(minute, _words(minute))
        phrase = f"{past} past {clock.split()[0]}" if minute else f"{clock} o'clock"
    sayings = [f"We open at {clock} {'P.M.' if late else 'A.M.'}", f"It starts at {phrase} {part}."]
    half, other = ("pm", "am") if late else ("am", "pm")
    value = random.choice([f"{hour}:{minute:02} {half}", f"{hour + 12 * late:02}:{minute:02}"])
    miss = random.choice([f"{hour}:{minute:02} {other}", f"{hour}:{(minute + 10) % 60:02} {half}"])
    return Fact(value, miss, sayings)


def digits(random: Random) -> Fact:
    groups = ["".join(random.choices("0123456789", k=size)) for size in random.choice([(4,), (3, 4), (3, 3, 4)])]
    sayings = [", ".join(map(say, groups)) for say in (_one_by_one, lambda group: _one_by_one(group, "oh"), _doubled)]
    value = "-".join(groups)
    return Fact(value, _altered(random, value), [f"The number is {each}." for each in sayings])


def code(random: Random) -> Fact:
    letters = random.choices("BCDFGHJKLMNPQRSTVWXYZ", k=random.randint(1, 2))
    figures = "".join(random.choices("123456789", k=3))
    nato = [_NATO.split()[ord(each) - ord("A")] for each in letters]
    spellings = [letters, nato, [f"{letter} as in {word}" for letter, word in zip(letters, nato, strict=True)]]
    value = "".join(letters) + figures
    other = random.choice([each for each in "BFKLRSTX" if each != value[0]])
    miss = random.choice([_altered(random, value), other + value[1:], value[:-1]])
    return Fact(value, miss, [f"Your code is {', '.join(each)}, {_one_by_one(figures)}." for each in spellings])


def address(random: Random) -> Fact:
    (first, _), (last, other) = (_pair(random, names.lower()) for names in (_FIRST_NAMES, _SURNAMES))
    sign, said = random.choice([(".", "dot"), ("_", "underscore"), ("-", "dash")])
    ending, other_ending = random.sample(["com", "org", "net"], 2)
    miss = random.choice([f"{first}{sign}{other}@example.{ending}", f"{first}{sign}{last}@example.{other_ending}"])
    saying = f"I sent it to {first} {said} {last} at example dot {ending}."
    return Fact(f"{first}{sign}{last}@example.{ending}", miss, [saying])


def name(random: Random) -> Fact:
    (first, other_first), (last, other_last) = _pair(random, _FIRST_NAMES), _pair(random, _SURNAMES)
    if random.random() < 0.5:
        miss = random.choice([f"{other_first} {last}", f"{first} {other_last}"])
        return Fact(f"{first} {last}", miss, [f"The booking is for {first} {last}."])
    return Fact(last, other_last, [f"You will see Doctor {last}.", f"That is spelled {', '.join(last.upper())}."])


KINDS: list[Callable[[Random], Fact]] = [number, span, money, date, time, digits, code, address, name]
