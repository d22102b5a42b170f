"""Finds the number that a worked reply settles on."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from pytest_spokenbench.answers.cues import ANSWER, OPEN, SENTENCE, SO

_STATED = re.compile(rf"{ANSWER}[ :*$]*$")
_TOTAL = re.compile(
    r"(?:(?:\b(?:total|sum|count|altogether|in all)\b|[共剩])[^\d]{0,60}"
    rf"|(?:=|等于|得|\b(?:equals?(?: to)?|makes|making|gives(?: \w+)?|leaves|up to))[ :*$]*|{SO}[^\d]{{0,80}})$"
)
_TOTAL_AFTER = re.compile(r"(?: [a-z]+){0,3} (?:in total|total|altogether|in all)\b")
_HAS = re.compile(r"(?:\b(?:have|has|are|is|own|count|counted|got)|'s|'ve|[有是])[ :*$]*(?:exactly |only |just )?$")
_TERM = re.compile(r"(?: \(?[a-z]+\)?){0,3} ?(?:\+|\bplus\b|(?:[-*x×÷/加减乘除]以?|times|minus|divided by) ?\$?\d)")
_LISTED = re.compile(r"(?: [a-z]+){1,3}(?:,| and|, and) (?:\d|an? )|, \d+,")
_EITHER = re.compile(
    r"\bbetween \d+ and \d+|(?<!from )\b\d+ to \d+(?!,? (?:\w+ )?(?:gives|makes|is|equals|we|you|to get))"
    r"|(?<![\d.])\d+(?:\.\d+)?(?:, \d+){0,20}(?: ?[^\W\d]{1,12}?)?,? ?"
    r"(?:\bor|或者?|还是|\b(?:or )?(?:maybe|perhaps|possibly|it (?:could|may|might) be)) ?\$?\d+"
)
_NOT_THE_COUNT = re.compile(
    r"(?:(?:(?:\bnot|n't)(?: have| be)?|\b(?:(?:more|fewer|less) than|at (?:least|most))) |不是|不等于)$"
)
_LAST_LISTED = re.compile(r"\ban? (?:\w+ )?\w+(?:,| and|, and) $")
_SUBTRACTS = re.compile(r"\b(?:less|minus|off|away|left)\b|减")
_EXPLAINS = re.compile(r"\D{0,40}?(?:\b(?:because|since|check|verify)\b|因为|验[算证])")


class Number(NamedTuple):
    start: int
    end: int
    value: Fraction


class Result(NamedTuple):
    number: Number
    hedged: bool = False
    """It is one of several that are offered side by side, as in "12 or 13"."""


def find_result(text: str, numbers: Sequence[Number]) -> Result | None:
    """Which of these numbers of a lower-case text is its answer. None if the text does not show which.

    It is the last that is given as the answer or as a total. Failing that, it is one with no rival.
    """
    sentences = [each.span() for each in SENTENCE.finditer(text)]
    offered = [each.span() for each in _EITHER.finditer(text)]
    called: list[Result] = []
    totals: list[Result] = []
    had: list[Result] = []
    every: list[Result] = []
    last_sentence: list[Result] = []
    for number in numbers:
        start, end = sentences[bisect_right(sentences, (number.start + 1, len(text))) - 1]
        before, after = text[max(start, number.start - 120) : number.start], text[number.end : end][:80]
        if _NOT_THE_COUNT.search(before):
            continue
        result = Result(number, any(low < number.end and number.start < high for low, high in offered))
        every.append(result._replace(hedged=result.hedged or bool(_LAST_LISTED.search(before))))
        if (start, end) == sentences[-1]:
            last_sentence.append(every[-1])
        if _STATED.search(before) and not _TERM.match(after):
            called.append(result)
        elif _TERM.match(after) or OPEN.search(before):
            continue
        elif _TOTAL_AFTER.match(after) or (_TOTAL.search(before) and not _LISTED.match(after)):
            totals.append(result)
        elif _HAS.search(before) and not _LISTED.match(after):
            had.append(result)
    if not every:
        return None
    first, last = every[0], every[-1]
    concludes = re.search(SO, text[first.number.end :])
    if called and not (totals and re.search(SO, text[called[-1].number.end : totals[-1].number.start])):
        return called[-1]
    # A reply that opens with its answer may go on to explain it.
    if (
        first not in totals
        and all(each.number.start < sentences[0][1] for each in totals)
        and not concludes
        and first.number.start < sentences[0][1]
        and _EXPLAINS.match(text, first.number.end)
    ):
        return first
    alone = len({each.number.value for each in last_sentence}) == 1
    if totals:
        # A closing sentence with one number of its own, such as "You have 9 left", comes later than any sum.
        return had[-1] if had and alone and had[-1].number == last.number else totals[-1]
    if len(every) > 2 and not any(each.hedged for each in every):
        whole = sum(each.number.value for each in every)
        between = text[first.number.end : last.number.start]
        is_sum = re.search(r"[^\W\d]", between) and not _SUBTRACTS.search(between)
        for total in (first, last) if is_sum else ():  # A total, before its parts or after them.
            if total.number.value * 2 == whole:
                return total
    if had:
        return had[-1]
    if len({each.number.value for each in every}) == 1 or (
        alone and not re.search("[a-z]", text[slice(*sentences[-1])])
    ):
        return last
    return last if any(low < last.number.end and last.number.start < high for low, high in offered) else None
