"""References that cover a span of values: a date, a decade, a range, or "about" a number."""

import re

from pytest_spokenbench.judges.local.base import AnswerCheck
from pytest_spokenbench.judges.local.quantities import is_guess, result_at
from pytest_spokenbench.judges.local.terms import terms
from pytest_spokenbench.text.tokens import TokenizedText, is_number

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = _MONTH_NAMES.split()
_N = r"(\d{1,15}(?:\.\d{1,15})?)"
_RANGE = re.compile(rf"(?<![\d.-]){_N}(?:-| to |到|至|~){_N}(?![\d-])|between {_N} and {_N}", re.IGNORECASE)
_ROUGHLY = re.compile(rf"(?:\b(?:about|around|approximately|roughly|nearly) |大?约|~)\$?{_N}(?![\d/])", re.IGNORECASE)
_ROUGH_SHARE = 0.05


def by_span(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    """Right if the reply's number lies within what the reference allows. Anything else is left to other rules."""
    if (span := _span(reference, question)) is None:
        return None
    at = result_at(reply, question)
    if at is None or "/" in reply.words[at] or is_guess(reply, at, question):
        return None
    if span[0] <= float(reply.words[at]) <= span[1] and (not (own := _span(reply, question)) or span[0] <= own[0]):
        return AnswerCheck(True, f"Its {reply.words[at]} lies within the reference.")
    return None


def _span(text: TokenizedText, question: TokenizedText) -> tuple[float, float] | None:
    key = terms(text, question)
    numbers = sum(is_number(term.text) for term in key)
    if not numbers or len(key) - numbers > 3 or "=" in text.words or set(MONTHS) & set(text.words):
        return None
    if numbers == 2 and (found := _RANGE.search(text.text)) and not re.search(r"\bscore|比分", question.text):
        low, high = (float(end) for end in found.groups() if end)
        # 1914 to 1918 is no choice of years, but the answer as a whole.
        return (low, high) if low < high and not 1000 < low < 2100 else None
    if numbers > 1:
        return None
    if found := re.search(r"\b(\d\d?)(?:st|nd|rd|th)[ -]century(?! bc)", text.text, re.IGNORECASE):
        return 100 * (int(found[1]) - 1), 100 * int(found[1])
    if found := re.search(r"\b(\d{3}0)'?s\b", text.text):
        return int(found[1]), int(found[1]) + 9
    if found := _ROUGHLY.search(text.text):
        value = float(found[1])
        slack = 5 if 1000 < value < 2100 else value * _ROUGH_SHARE
        return value - slack, value + slack
    return None


def by_date(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    """For a reference that is a date: the year must agree, and the month and day where both give them."""
    wanted, given = _date(reference), _date(reply)
    key = terms(reference, question)
    if not wanted[0] or not key or sum(not is_number(t.text) and t.text not in MONTHS for t in key) * 2 > len(key):
        return None
    if not wanted[0] & given[0]:
        return AnswerCheck(False, "It does not give the reference's year.")
    if any(mine and theirs and not mine & theirs for mine, theirs in zip(wanted[1:], given[1:], strict=True)):
        return AnswerCheck(False, "It gives the reference's year, but another day.")
    years = [at for at, word in enumerate(reply.words) if word in wanted[0] and not reply.denies(at)]
    if all("or" in (reply.before(at, 1), reply.after(at, 1)) for at in years) and "or" not in reference.words:
        return AnswerCheck(False, "It denies the reference's year, or offers it as a guess.")
    return AnswerCheck(True, "It gives the reference's date.")


def _date(text: TokenizedText) -> tuple[set[str], set[str], set[str]]:
    years, months, days = set(), set(), set()
    for at, word in enumerate(text.words):
        if re.fullmatch(r"1\d{3}|20\d\d", word):
            years.add(word)
        elif word in MONTHS and any(map(is_number, text.words[max(0, at - 2) : at + 3])):
            months.add(str(MONTHS.index(word) + 1))
        elif re.fullmatch(r"\d\d?", word):
            if text.after(at, 1) == "月":
                months.add(word)
            elif text.after(at, 1) in ("日", "号") or set(MONTHS) & set(text.words[max(0, at - 1) : at + 4]):
                days.add(word)
    return years, months, days
