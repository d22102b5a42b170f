"""Checks a reply against a reference that is a number."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from pytest_spokenbench.answers.amounts import UNITS
from pytest_spokenbench.answers.refusals import cannot_answer
from pytest_spokenbench.answers.results import Number, find_result
from pytest_spokenbench.judges.local.base import AnswerCheck
from pytest_spokenbench.judges.local.terms import CONCLUDES, asks_twice, last_sentence, places, restates, terms, wavers
from pytest_spokenbench.text.tokens import TokenizedText, is_number

_COUNTING = re.compile(
    r"\bhow (?:many|much|old|long|far|fast|tall|large|big|high)\b|多 [少大长远高久重]|几(?! [乎何])"
    r"|\d (?:plu|minus|time|divided|[+*×÷加减乘除])"
)
_ASKED_UNIT = re.compile(r"(?:\bhow many|\bin(?= \w+$)|多 少|几) (.+)")
_OPERATORS = {*"+*×÷/x加减乘除以", "plus", "minus", "time", "by", "divided", "multiplied"}
_RESULT = re.compile(r"(?:=|equal|equal to|等 于|得)$")
_ANSWER = re.compile(r"\b(?:answer|result)(?: is| would be| should be| will be)?$|(?:答 案|结 果)(?: [就是为])*$")
_WORKS_ON = re.compile(
    r"\b(?:so|therefore|thus|then|but|total|altogether|now|leave|wait|actually|sorry)\b|所 以|因 此|[共再但剩]|不 对"
)
_WORKING = re.compile(r"[=+*×÷]|\d (?:plus|minus|time|divided|[x加减乘除])|等 于|答 案|\b(?:equal|answer|therefore)\b")
_EXPLAINS = re.compile(r"\b(?:because|since|check|verify)\b|因 为|验 [算证]")
_REJECTS = re.compile(r"(?:\bnot(?: think it(?: is)?)?|instead of|rather than|不 是|并 非|不 等 于)$")
_RATE = re.compile(r"(?:每|\b(?:per|an?|each|every)) (second|minute|hour|day|week|month|year|[秒分天周月年]|小 时)")
_ROUGHLY = re.compile(r"\b(?:about|around|approximately|roughly) \$?\d{1,3}\b|约|左右", re.IGNORECASE)
_INEXACT = re.compile(
    r"\b(?:about|around|approximately|roughly|nearly|over|under|than|least|up to|or|not)\b|[约或余]|左 右|以 [上下]"
)


class _Quantity(NamedTuple):
    word: str
    value: Fraction
    unit: str
    at: int


def by_number(
    reply: TokenizedText, reference: TokenizedText, question: TokenizedText, exact: bool
) -> AnswerCheck | None:
    """Compare the reply's result with the reference's. Return None if the reference is not one number.

    With `exact`, a result that is only close is wrong, unless the reference itself is rough.
    """
    if "####" in reference.text:
        reference = TokenizedText(reference.text.rpartition("####")[2])
    if (found := _answer_of(reference, question)) is None:
        return None
    wanted, closed = found
    if not wanted.unit and (asked := _ASKED_UNIT.search(" ".join(last_sentence(question).words))):
        wanted = wanted._replace(unit=_unit(asked[1].split()))
    numbers = _quantities(reply)
    if not numbers:
        if wanted.value == 0 and reply.words[0] in ("none", "nothing", "no", "没") and not cannot_answer(reply.text):
            return AnswerCheck(True, "It says none, and the answer is 0.")
        return AnswerCheck(False, "It gives no number.", unparsed=True)
    fresh = _candidates(reply, question, wanted)
    if not fresh and cannot_answer(reply.text):
        return AnswerCheck(False, "It says that it cannot answer.", unparsed=True)
    given = {each.value for each in _quantities(question)}
    # A fact is stated and then talked about, while a sum is worked towards.
    recalled = len(given) < 2 and len(set(question.clauses)) <= 2 and not _WORKING.search(" ".join(reply.words))
    fresh = [each for each in fresh if not recalled or _is_year(wanted) or not _is_year(each)] or fresh
    opening = [each for each in fresh if recalled and reply.sentences[each.at] == reply.sentences[fresh[0].at]]
    result, is_guess = _result(reply, opening or fresh or numbers[-1:])
    result = next(
        (each for each in (result, *(opening or _beside(reply, result, fresh))) if _same(each, wanted)), result
    )
    if is_guess:
        return AnswerCheck(False, "It offers several numbers and settles on none.", unparsed=True)
    right = _same(result, wanted) or ("多少万" in question.text and result.value == wanted.value * 10**4)
    rounded = recalled and not exact and not _is_year(wanted) and _near(result, wanted, Fraction(1, 100))
    rough = _ROUGHLY.search(reference.text) and _near(result, wanted, Fraction(1, 20), inexact=True)
    if not right and (rounded or rough):
        return AnswerCheck(True, f"Its result is {result.word}, which is close to {wanted.word}.")
    alone = len(numbers) == 1 and (len(reply.words) <= 3 or result.value not in given)
    alone = alone or (opening == [result] and restates(reply, result.at, last_sentence(question)))
    alone = alone or (result in fresh and result.value not in given and _stands_alone(reply, result, fresh))
    plain = _comparable(result, wanted, question) and not _is_part(reply, result)
    # A word that neither the question nor the reference has may be another unit, as in "24 light years" or "a week".
    novel = {term.at for term in terms(reply, question) if not places(term, reference)}
    plain = plain and bool(result.unit or not wanted.unit or result.at + 1 not in novel)
    periods = _RATE.findall(f"{reply.before(result.at, 8)} {reply.after(result.at, 5)}")
    plain = plain and all(question.find(each.split()) or reference.find(each.split()) for each in periods)
    sure = closed and alone and plain and not wavers(reply, result.at, question)
    sure = sure and (right or not any(_resembles(each, wanted) for each in numbers))
    return AnswerCheck(right, f"Its result is {result.word}, and the answer is {wanted.word}.", sure)


def other_amount(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> str:
    """How the reply replaces an amount that the reference states exactly, as "90 days" does "30 days", or ""."""
    if _INEXACT.search(" ".join(reference.words)) or _INEXACT.search(" ".join(reply.words)):
        return ""
    stated, given = _candidates(reference, question), _quantities(reply)
    others = [each for each in _candidates(reply, question) if not any(_resembles(each, one) for one in stated)]
    for wanted in (one for one in stated if not any(_resembles(each, one) for each in given)):
        for other in others:
            # With no unit, the word before or after shows that both count the same thing.
            beside = (reply.before(other.at, 1), reply.after(other.at, 1))
            alike = beside[1] == reference.after(wanted.at, 1) and (
                beside[1] or beside[0] == reference.before(wanted.at, 1)
            )
            if _sizes(other, wanted) or alike:
                return f"It gives {other.word} where the reference has {wanted.word}."
    return ""


def _answer_of(reference: TokenizedText, question: TokenizedText) -> tuple[_Quantity, bool] | None:
    """The number that the reference answers with, and whether it states nothing else."""
    numbers = _quantities(reference)
    units = {number.at + n for number in numbers for n in range(len(number.unit) + 1)}
    words = [t for t in terms(reference, question) if t.at not in units and not any(map(str.isdigit, t.text))]
    counting = _COUNTING.search(" ".join(question.words)) is not None
    if not numbers or (not counting and (words or re.search(r"\b(?:1\d{3}|20\d\d)\b", reference.text))):
        return None
    if not (fresh := _candidates(reference, question) or ([] if words else numbers[-1:])):
        return None
    joined = " ".join(reference.words)
    if not all(_same(each, fresh[0]) for each in fresh):
        worked = any(cue.search(joined) for cue in (_WORKING, CONCLUDES, _EXPLAINS))
        return (_result(reference, fresh)[0], False) if worked else None
    exact = not _INEXACT.search(joined) and not re.search(r"\d[.-]\d+[.-]\d|\d[a-z]|[√π^]", reference.text)
    whole = (fresh[-1] == numbers[-1] or not CONCLUDES.search(joined)) and not _is_part(reference, fresh[-1])
    return fresh[-1], len(words) <= 4 and exact and whole and not asks_twice(question)


@lru_cache(maxsize=64)
def _quantities(text: TokenizedText) -> list[_Quantity]:
    """Every number that the text does not reject, with its unit. The list is cached, and must not be changed."""
    found = []
    for at, word in enumerate(text.words):
        if is_number(word) and not re.search(r"/0+$", word) and not _REJECTS.search(text.before(at, 4)):
            unit = _unit(text.after(at, 4).split()) or ("dollar" if "$" in text.written(at) else "")
            found.append(_Quantity(word, Fraction(word), unit, at))
    return found


def _unit(words: list[str]) -> str:
    """The unit that the words start with, or ""."""
    return next((name for count in (4, 3, 2, 1) if (name := "".join(words[:count])) in UNITS), "")


def _candidates(text: TokenizedText, question: TokenizedText, wanted: _Quantity | None = None) -> list[_Quantity]:
    """The numbers that may be a result: neither givens of the question, nor said in passing like "one moment"."""
    asked, given = set(question.words), {each.value for each in _quantities(question)}
    # In "17 plus 13 equals 30", for "What plus 13 equals 30?", what follows "equals" is a given too.
    equated = {each.value for each in _quantities(question) if _RESULT.search(question.before(each.at, 2))}

    def counts(number: _Quantity) -> bool:
        before, after = text.before(number.at, 2), text.after(number.at, 3).split()
        if _ANSWER.search(text.before(number.at, 4)) or (_RESULT.search(before) and number.value not in equated):
            return True
        in_passing = number.value == 1 and after and not number.unit and asked.isdisjoint(after[after[0] == "个" :][:1])
        if in_passing or before.endswith("step"):
            return False
        if number.value not in given:
            return True
        # A given may be the answer too, unless it is in a sum or comes with the same words as in the question.
        as_asked = any(question.after(at, 1) in after[:1] for at in question.find([number.word]))
        as_asked = as_asked and not CONCLUDES.search(text.before(number.at, 8))
        in_sum = not _OPERATORS.isdisjoint([*before.split()[-1:], *after[:1]])
        return not (in_sum or as_asked) and wanted is not None and number.value == wanted.value

    return list(filter(counts, _quantities(text)))


def _result(text: TokenizedText, numbers: list[_Quantity]) -> tuple[_Quantity, bool]:
    """The number that the text settles on, or else its last, and whether that is one guess among several."""
    places = {Number(*text.spans[each.at], each.value): each for each in numbers}
    found = find_result(text.text.replace("İ", "I").lower(), list(places))
    result = places[found.number] if found else numbers[-1]
    # As in "10, 11, 12".
    others = {each.at for each in numbers if not _same(each, result)}
    runs = ({start, start + 1, start + 2} - {result.at} for start in range(result.at - 2, result.at + 1))
    return result, bool(found and found.hedged) or any(run <= others for run in runs)


def _beside(text: TokenizedText, result: _Quantity, numbers: list[_Quantity]) -> list[_Quantity]:
    """The numbers that may as well be the answer: in the result's sentence or in the first, with no working between."""
    near = [each for each in numbers if text.sentences[each.at] == text.sentences[result.at]]
    near += [
        each for each in numbers[:1] if text.sentences[each.at] == 0 and not _RESULT.search(text.before(each.at, 2))
    ]
    return [each for each in near if not _works_on(text.words[min(each.at, result.at) : max(each.at, result.at) + 1])]


def _works_on(words: list[str]) -> bool:
    return any(cue.search(" ".join(words)) for cue in (_WORKING, _WORKS_ON))


def _stands_alone(text: TokenizedText, result: _Quantity, fresh: list[_Quantity]) -> bool:
    """Whether the result is the only candidate, or the only one in a conclusion that no working follows."""
    later, sentence = " ".join(text.words[result.at + 1 :]), text.sentences[result.at]
    if re.search(r"\d", later) and _works_on(text.words[result.at :]):
        return False
    rivals = [each for each in fresh if not _same(each, result)]
    if _ANSWER.search(text.before(result.at, 4)):
        return all(each.at < result.at for each in rivals)
    start = text.sentences.index(sentence)
    concluded = CONCLUDES.search(" ".join(text.words[start : result.at])) is not None
    if _RESULT.search(text.before(result.at, 2)) and sentence == text.sentences[-1]:
        concluded, start = concluded or not _EXPLAINS.search(" ".join(text.words)), result.at
    return all(concluded and each.at < start for each in rivals)


def _is_part(text: TokenizedText, number: _Quantity) -> bool:
    """Whether the number is a bound or only part of a value, as in "at least two", "one in four" and 三米多."""
    before, after = text.before(number.at, 3), text.after(number.at, 3)
    joined = re.search(
        r"\d (?:in|out of|over|to|to the)$|(?:root|power)(?: of)?$|(?:least|most|up to|根 号|超 过|至 [少多])$", before
    )
    return bool(
        joined or re.match(r"(?:in|out of|over|to) \d|(?:[b-hj-z]|pi|squared|cubed|third)\b|(?:\S )?[半多派]", after)
    )


def _sizes(one: _Quantity, other: _Quantity) -> tuple[Fraction, Fraction] | None:
    """The sizes of the two units in a dimension that both measure, or None if there is no such dimension."""
    ours, theirs = UNITS.get(one.unit, {}), UNITS.get(other.unit, {})
    return next(((size, theirs[dimension]) for dimension, size in ours.items() if dimension in theirs), None)


def _same(one: _Quantity, other: _Quantity) -> bool:
    """Equal once units are converted, or once the longer is rounded to the other's two or more decimals."""
    if (sizes := _sizes(one, other)) and sizes[0] != sizes[1]:
        return one.value * sizes[0] == other.value * sizes[1]
    if one.unit and other.unit and not sizes:
        return False
    if len({each.value * UNITS.get(each.unit, {}).get("share", 1) for each in (one, other)}) == 1:
        return True
    decimals = min((len(each.word.partition(".")[2]) for each in (one, other) if "/" not in each.word), default=0)
    return one.value == other.value or (decimals >= 2 and abs(one.value - other.value) * 10**decimals <= Fraction(1, 2))


def _comparable(result: _Quantity, wanted: _Quantity, question: TokenizedText) -> bool:
    """Whether both are in units of one dimension, or the one unit that is named is the question's."""
    if result.unit and wanted.unit:
        return _sizes(result, wanted) is not None
    return result.unit in ("", "dollar", "元", "块") or result.unit in question.words


def _is_year(number: _Quantity) -> bool:
    return not number.unit and number.value.denominator == 1 and 1500 <= number.value < 2100


def _near(one: _Quantity, other: _Quantity, share: Fraction, inexact: bool = False) -> bool:
    """Whether one may be the other rounded. A small whole number is exact, unless it is said not to be."""
    sizes = _sizes(one, other) or (Fraction(1), Fraction(1))
    low, high = sorted(each.value * size for each, size in zip((one, other), sizes, strict=True))
    if one.unit and other.unit and not _sizes(one, other):
        return False
    inexact = inexact or any(each.value.denominator > 1 or each.value > 1000 for each in (one, other))
    return inexact and high - low <= abs(high) * share


def _resembles(one: _Quantity, other: _Quantity) -> bool:
    """Whether a reader might take them for one answer: rounded, without a sign, or on another scale."""
    low, high = sorted((abs(one.value), abs(other.value)))
    scaled = not (one.unit and other.unit) and any(low * scale == high for scale in (1, 100, 10**3, 10**4, 10**6))
    return scaled or _same(one, other) or _near(one, other, Fraction(1, 20))
