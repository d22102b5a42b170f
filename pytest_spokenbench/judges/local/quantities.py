"""Which number a text gives as its result, and whether two numbers agree."""

import re
from collections import Counter
from fractions import Fraction

from pytest_spokenbench.judges.local.terms import Term, places, terms
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.tokens import TokenizedText, is_number, refuses

_OPERATORS = {*"+*×÷/x加减乘除以", "plus", "minus", "time", "by"}
_RESULT = re.compile(r"(?:=|equal|equal to|等 于|得)$")
_ANSWER = re.compile(r"\b(?:answer|result)(?: is| would be| should be| will be)?$|(?:答 案|结 果)(?: [就是为])*$")
_ASIDE = re.compile(r"\b(?:while|whereas|instead of|unlike|compared)\b")
_REASON = re.compile(r"\b(?:because|since|here is (?:how|why)|here's (?:how|why)|let me explain)\b|因为", re.IGNORECASE)
# Where a reply has given its result and goes on to prove it, or closes with an offer of more.
_AFTERWORD = re.compile(
    r"[.!] (?:to|let's|we can|you can) (?:double.)?(?:check|verify)(?: this| that| it| our \w+)?[,:.]"
    r"|验算|[检验][验证]一下"
    r"|(?:\bif you(?:'d like| would like| have[^,.]*questions?)|\blet me know|如果[你您]?还?有[^,。]*问题)[^.!。]*\W*$",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(r"(?:so|therefore|thus|所 以|因 此) (?!.*\b(?:for|of|in|on|with|after|the|all|those)$)")
_GOES_ON = re.compile(
    r"\b(?:so|therefore|thus|then|and|but|plus|minus|time|divided|equal|total|altogether|all|left|leaving|now|wait|mean"
    r"|actually|sorry)\b|[=+*×÷加减乘除共剩再但]|所 以|因 此|等 于|不 对"
)
_CONCLUSION = re.compile(
    r"\b(?:so|therefore|thus|then|but|total|altogether|in all|now|makes|gives)\b|所以|因此|共|再|但|现在", re.IGNORECASE
)
_YIELDS = re.compile(r"\b(?:that|which|it|this|for|of|to|or|mak(?:e|ing)|giv(?:e|ing)|get)\b|[就即得合]")
_WHOLE = re.compile(r"\b(?:out of|(?:of|from) (?:the|his|her|its|their))(?: the)?(?: original| initial| starting)?$")
_EITHER = {"or", "maybe", "perhaps", "possibly", "或", "或 者", "还 是", "or maybe", "or perhaps"}


def result_at(text: TokenizedText, question: TokenizedText) -> int | None:
    """The place of the number that the text settles on: the one it calls the answer, or else its last new one."""
    numbers = [at for at, word in enumerate(text.words) if is_number(word) and not _rejected(text, at)]
    if not numbers:
        return None
    if len(text.words) == 1:
        return 0
    if called := [at for at in numbers if _ANSWER.search(text.before(at, 4)) and not _is_operand(text, at)]:
        return called[-1]
    if afterword := _AFTERWORD.search(text.text, text.spans[numbers[0]][1]):
        before = [at for at in numbers if text.spans[at][0] < afterword.start()]
        if not _corrects(text, before[-1]) and not all(_restates(text, at, question) for at in before):
            numbers = before
    first = numbers[0]
    opening = [at for at, sentence in enumerate(text.sentences) if sentence == text.sentences[0]]
    if len(opening) <= 3 and first in opening and not _is_operand(text, first) and not _restates(text, first, question):
        # "Twelve cakes. She has 3 trays...", but not the "1." of a numbered list or a "Step 1".
        later = [text.words[at] for at in numbers[1:]]
        if not (text.words[first] == "1" and "2" in later) and not _corrects(text, first):
            return first
    # In "It is 12, because 2 trays hold 8 and one more holds 4", the result comes first.
    reasons = [match for match in _REASON.finditer(text.text) if match.start() < text.spans[numbers[-1]][0]]
    if reasons and not re.search(r"\b(?:so|therefore|thus)\b|所以|因此", text.text[reasons[-1].end() :], re.IGNORECASE):
        stated = [at for at in numbers if text.spans[at][0] < reasons[-1].start() and not _restates(text, at, question)]
        if len(stated) == 1 and text.sentences[stated[0]] == 0 and not _RESULT.search(text.before(stated[0], 2)):
            return stated[0]
    # "So she has 10 pens" is the result even if the question began with 10 pens.
    start = text.sentences.index(text.sentences[last := numbers[-1]])
    if sum(at >= start for at in numbers) == 1 and _CONCLUDES.match(" ".join(text.words[start:last])):
        return last
    if not (fresh := [at for at in numbers if not _restates(text, at, question)]):
        return None if refuses(text.text) else last
    if len(fresh) > 1 and _rephrases_question(text, fresh[0], question):
        return fresh[0]
    return fresh[-2] if len(fresh) > 1 and _answers_outright(text, fresh[-2], fresh[-1], question) else fresh[-1]


def is_guess(text: TokenizedText, at: int, question: TokenizedText) -> bool:
    """Whether the number is one of several that are offered side by side, as in "12 or 13" and "10, 11, 12"."""
    others = [i for i, word in enumerate(text.words) if is_number(word) and not same_number(word, text.words[at])]
    for other in others:
        low, high = sorted((at, other))
        gap = text.words[low + 1 : high]
        # "12 eggs or 13 eggs" is a guess, but "30 minutes or 0.5 hours" is one answer in two units.
        if gap and gap[0] == text.after(high, 1):
            gap = gap[1:]
        if " ".join(gap) in _EITHER and not _rejected(text, other):
            return True
    fresh = {i for i in others if text.words[i] not in question.words}
    return any({start, start + 1, start + 2} - {at} <= fresh for start in range(at - 2, at + 1))


def same_number(one: str, other: str) -> bool:
    """Equal in value, or equal once the longer is rounded to the other's two or more decimals."""
    if one == other:
        return True
    try:
        first, second = Fraction(one), Fraction(other)
    except (ValueError, ZeroDivisionError):
        return False
    decimals = min((len(word.partition(".")[2]) for word in (one, other) if "/" not in word), default=0)
    return first == second or (decimals >= 2 and abs(first - second) * 10**decimals <= Fraction(1, 2))


def readings(text: TokenizedText, at: int) -> list[str]:
    """The number, and what else it may stand for: 50 percent is also 1/2."""
    word = text.words[at]
    if text.after(at, 1) == "percent" and "/" not in word:
        return [word, str(Fraction(word) / 100)]
    return [word]


def _rephrases_question(text: TokenizedText, at: int, question: TokenizedText) -> bool:
    """Whether the reply opens with the question as a statement, and draws no other conclusion afterwards."""
    opening = [word for word, clause in zip(text.words, text.clauses, strict=True) if clause == 0]
    if text.clauses[at] or sum(map(is_number, opening)) > 1:
        return False
    if _corrects(text, at) or _CONCLUSION.search(text.text, text.spans[at][1]):
        return False
    found = [(term, places(term, text)) for term in _asked_terms(question)]
    per_clause = Counter(clause for _, spots in found for clause in {text.clauses[i] for i in spots})
    echoed = per_clause.pop(0, 0)
    asked = {i + n for term, spots in found for i in spots for n in range(term.length)}
    added = sum(at < term.at < len(opening) and term.at not in asked for term in terms(text))
    return echoed >= max(2, len(found) * 0.6) and added <= 1 and all(echoed > n for n in per_clause.values())


def _asked_terms(question: TokenizedText) -> list[Term]:
    """The words of the question's last clause, less "how many"."""
    last = [term for term in terms(question) if question.clauses[term.at] == question.clauses[-1]]
    return [term for term in last if not re.search("^(?:many|much)$|[多少几]", term.text)]


def _answers_outright(text: TokenizedText, at: int, last: int, question: TokenizedText) -> bool:
    """As the 54 of "He pays $54, saving $6": it follows the words that were asked, and nothing is worked out after."""
    if text.sentences[at] != text.sentences[last] or _YIELDS.search(text.before(last, 3)):
        return False
    ask = _asked_terms(question)

    def follows_ask(number: int) -> bool:
        near = [i for term in ask for i in places(term, text) if 0 < number - i - term.length + 1 <= 2]
        return any(text.clauses[i] == text.clauses[number] for i in near)

    rest = " ".join(text.words[at + 1 : last + 4])
    return not _GOES_ON.search(rest) and not _is_operand(text, at) and follows_ask(at) and not follows_ask(last)


def _rejected(text: TokenizedText, at: int) -> bool:
    denied = re.search(
        r"(?:\bnot(?: think it(?: is)?)?|instead of|rather than|不 是|并 非|不 等 于)$", text.before(at, 4)
    )
    return bool(denied or re.match(r"is (?:wrong|incorrect)|不 对", text.after(at, 2)))


def _corrects(text: TokenizedText, at: int) -> bool:
    return re.search(r"\b(?:wait|actually|i mean|sorry)\b|不对", text.text[text.spans[at][1] :], re.I) is not None


def _is_operand(text: TokenizedText, at: int) -> bool:
    following = text.after(at, 3).split()
    return bool(following) and following[0] in {*_OPERATORS, "divided", "multiplied"} and any(map(is_number, following))


def _restates(text: TokenizedText, at: int, question: TokenizedText) -> bool:
    """Whether the number is a given of the question, as the 3 in "12 cakes on 3 trays", or is said in passing."""
    if _RESULT.search(text.before(at, 2)):
        return False
    in_sum = text.before(at, 1) in _OPERATORS or _is_operand(text, at)
    unit = text.after(at, 1)
    if text.words[at] == "1" and unit:
        # "In one day", "one way to check" and 一个简单的问题 count nothing that was asked for.
        subject = text.after(at, 3 if has_han(unit) else 1).split()[-1]
        aside = subject not in question.words and len(text.after(at, 3).split()) == 3
        if aside or text.before(at, 1) in ("in", "for", "per", "on"):
            return True
    if text.before(at, 1) in ("step", "第") or text.written(at)[-1].isalpha():
        return True
    if re.fullmatch(r"1[89]\d\d|20\d\d", text.words[at]) and not {"year", "when", "年"} & set(question.words):
        return bool(re.search(r"\b(?:in|since|from)(?: \d{4}(?: to)?)?$", text.before(at, 3))) or unit == "年"
    if _ASIDE.search(text.before(at, 5)):
        return True
    per_item = re.match(r"(?:\w+ )?(?:each|per)\b", text.after(at, 2)) and not text.before(at, 1)
    return any(
        in_sum
        or per_item
        or _WHOLE.search(text.before(at, 4))
        or (unit and unit == question.after(i, 1))
        or text.before(at, 2) == question.before(i, 2) != ""
        for i in question.find([text.words[at]])
    )
