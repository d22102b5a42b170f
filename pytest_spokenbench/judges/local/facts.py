"""Checks a reply against a reference that is a fact: a date, a time, a price, a range, a code, an address or a name."""

import re
from itertools import chain

from rapidfuzz import fuzz

from pytest_spokenbench.answers.amounts import Amount
from pytest_spokenbench.answers.dates import Date, Weekday, agree, dates
from pytest_spokenbench.answers.facts import Fact, fact, whole_answer
from pytest_spokenbench.answers.mentions import Said, Span, Value, read
from pytest_spokenbench.answers.spelling import Dictation
from pytest_spokenbench.answers.times import Time, times
from pytest_spokenbench.answers.words import TITLES, Words, words
from pytest_spokenbench.judges.local.base import AnswerCheck
from pytest_spokenbench.judges.local.terms import asks_twice, terms, wavers
from pytest_spokenbench.text.tokens import TokenizedText

_DENIES = re.compile(r"(?:\bnot|n't|instead of|rather than|不是|而非)(?: (?!but\b)\w+){0,2} ?$")
_OR = re.compile(r"\W*(?:or|maybe|perhaps|或者?|还是)(?: \w+){0,2}\W*")
_FRACTION = re.compile(r"(?<![\d/])\d\d?/\d\d?(?![\d/])")
_ASKS_FOR_A_DATE = re.compile(
    r"\b(?:when(?:'s| (?:is|was|are|were|do|does|did|will|should|can))|date|(?:what|which) day|birthday)\b"
    r"|日期|哪一?天|几[月号]|什么时候|生日"
)
_ALIKE = 70
_LONGEST_FACT = 80
"""In characters. A longer reference is an explanation."""


def respelled(reply: TokenizedText, reference: TokenizedText) -> TokenizedText:
    """The reply with the reference's own spelling where it has the same thing, as "Jon" or "J-O-H-N" for John."""
    if len(reference.original) > _LONGEST_FACT:
        return reply
    wanted, said = _fact(reference), read(reply.original)
    first, *others = wanted.parts
    if isinstance(first, Amount) and whole_answer(reply.original) != reply.original:
        return TokenizedText(whole_answer(reply.original))
    is_spelled = wanted.has_words or (not others and isinstance(first, Amount | Dictation))
    if not is_spelled or reply.find(reference.words) or not (found := wanted.find(said)):
        return reply
    return TokenizedText(said.text[: found[-1][0].start] + wanted.written + said.text[found[-1][-1].end :])


def by_fact(reply: TokenizedText, reference: TokenizedText, question: TokenizedText, exact: bool) -> AnswerCheck | None:
    """Compare the values that the two state. Return None where another rule knows the reference's kind better.

    With `exact`, nothing less than the whole value will do. Otherwise a year may pass for a date.
    """
    if len(reference.original) > _LONGEST_FACT:
        return None
    wanted, said, asked = _fact(reference), read(reply.original), read(question.original)
    if wanted.has_words:
        return _lacks_a_part(wanted, said, asked) if exact else None
    first, *others = wanted.parts
    # These may be the result of a sum, a rounded figure or a date given in part, which other rules weigh.
    is_loose = isinstance(first, Date | Weekday) or (isinstance(first, Amount) and not first.is_money)
    if not others and (_is_count(first) or (is_loose and not exact)):
        return None
    stated = wanted.find(said)
    found = [place for place in stated if not _DENIES.search(said.lower[: min(place).start][-40:])]
    rivals = list(chain(*wanted.rivals(said)))
    if not stated and isinstance(first, Amount) and not others:
        # So is "fifteen" for $15, which lacks only its unit.
        is_bare = any(not any(map(span.overlaps, rivals)) for span in Amount(first.ends).find(said))
        if is_bare or not (rivals and exact):
            return None
    if not found:
        if not (exact or stated or (rivals and not isinstance(first, Time))):
            return None
        # A rival that the question has may only be repeated.
        sure = bool(rivals) and exact and not (any(wanted.rivals(asked)) or asks_twice(question))
        return AnswerCheck(False, f"It does not give {wanted}.", sure)
    gaps = ((min(one.end, other.end), max(one.start, other.start)) for one in found[0] for other in rivals)
    if any(_OR.fullmatch(said.lower, *gap) for gap in gaps):
        return AnswerCheck(False, f"It offers {wanted} as one of several guesses.", unparsed=True)
    if rivals and isinstance(first, Amount) and not others and len(first.ends) == 1:
        return None  # The rule for numbers finds the result of a sum.
    sentence = max(said.lower.rfind(mark, 0, min(found[0]).start) for mark in (". ", "! ", "? ", "。", "\n")) + 1
    from_there = TokenizedText(said.text[sentence:])
    at = len(TokenizedText(said.text[sentence : min(found[0]).start]).words)
    doubts = wavers(from_there, min(at, len(from_there.words) - 1), question)
    ambiguous = any(isinstance(part, Date) and len(part.readings) > 1 for part in wanted.parts)
    sure = not (rivals or doubts or ambiguous or asks_twice(question) or wanted.find(asked))
    return AnswerCheck(True, f"It gives {wanted}.", sure)


def by_date(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    """Right if the reply's date or time agrees with the one in the reference, in every field that both give."""
    texts = [read(text.original) for text in (question, reference, reply)]
    for kind, find in (("date", _dates), ("time", _times)):
        if not find(texts[1]):
            continue
        if kind == "date" and _FRACTION.search(texts[1].text) and not _ASKS_FOR_A_DATE.search(texts[0].lower):
            continue  # 3/4 is a number, unless a date was asked for.
        known, wanted, given = ([readings for _, readings in find(text)] for text in texts)
        wanted, given = ([each for each in found if each not in known] or found for found in (wanted, given))
        reference_rest, others = (_without(text, [span for span, _ in find(text)]) for text in texts[1:])
        rest = terms(TokenizedText(reference_rest), question)
        if len(wanted) != 1 or not given or len(rest) > 1:
            continue
        meant = wanted[0]
        agrees = [any(agree(one, other) for one in each for other in meant) for each in given]
        whole = len(meant) == len(given[0]) == 1 and meant[0].keys() - {"pm"} <= given[0][0].keys()
        # Another number may be the answer in a form that was not read, as in "two years later".
        unread = re.search(r"\d" if kind == "time" else r"\d ?(?:(?:year|month|week|day)s?\b|[年天]|个月|BC)", others)
        right = any(agrees) and "or" not in reply.words[: len(reference.words) + 3]
        plain = whole and all(each == given[0] for each in given) and not wavers(reply, 0, question)
        # Where every date that it gives is another, it does not matter which was its answer.
        missed = not any(agrees) and all(len(each) == 1 and each[0].keys() & meant[0] for each in (meant, *given))
        sure = (plain or missed) and given[0] not in known and not (unread or rest or asks_twice(question))
        return AnswerCheck(right, f"It gives {'the right' if right else 'another'} {kind}.", sure)
    return None


def _fact(reference: TokenizedText) -> Fact:
    return fact(reference.original.strip(" .。"))


def _dates(said: Said) -> list[tuple[Span, list[dict[str, int]]]]:
    return [(span, date.readings) for span, date in dates(said)]


def _times(said: Said) -> list[tuple[Span, list[dict[str, int]]]]:
    return [
        (span, [{"minutes": time.minutes} | ({} if time.pm is None else {"pm": time.pm})]) for span, time in times(said)
    ]


def _without(said: Said, spans: list[Span]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(said.text)]
    return " ".join(said.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _is_count(value: Value) -> bool:
    """Whether it may be the result of a sum, which has a rule of its own."""
    if isinstance(value, Dictation):
        return value.written.isdigit() and not value.written.startswith("0")
    return isinstance(value, Amount) and len(value.ends) == 1 and not value.unit


def _lacks_a_part(wanted: Fact, said: Said, asked: Said) -> AnswerCheck | None:
    """Wrong if the reply lacks a value that the reference has among its words, or has another name."""
    for part in wanted.parts:
        is_measure = isinstance(part, Amount) and len(part.ends) == 1
        if is_measure or _is_count(part) or part.find(said) or (len(wanted.parts) > 1 and part.find(asked)):
            continue
        if not isinstance(part, Words):
            return AnswerCheck(False, f"It does not give {part}.")
        if len(wanted.parts) == 1 and part.is_name and _has_another_name(part, said):
            return AnswerCheck(False, f"It gives another name in place of {part}.")
    return None


def _has_another_name(name: Words, said: Said) -> bool:
    """Whether the text has a name that is only like this one, or a part of it with another name beside that."""
    heard = words(said)
    pieces = [Words(each) for each in name.written.split()]
    places = [piece.find(said) for piece in pieces]
    if not any(places) and not name.find(said, loosely=True):
        names = (word.text for word in heard if said.text[word.span.start].isupper())
        is_alike = any(fuzz.ratio(each, piece.written.lower()) >= _ALIKE for each in names for piece in pieces)
        return is_alike or bool(Dictation("spelling", name.written).mentions(said))
    for number, spans in enumerate(places):
        for step in (-1, 1):
            if not 0 <= number + step < len(pieces) or places[number + step]:
                continue
            for at in (at for at, word in enumerate(heard) if word.span in spans and 0 <= at + step < len(heard)):
                other = heard[at + step]
                gap = said.text[min(other.span.end, heard[at].span.end) : max(other.span.start, heard[at].span.start)]
                is_name = said.text[other.span.start].isupper() and bool(terms(TokenizedText(other.text)))
                if is_name and other.text not in TITLES and (gap == " " or heard[at].text in TITLES):
                    return True
    return False
