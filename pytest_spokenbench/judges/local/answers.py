"""The `qa` rubric. The form of the reference picks the rule: an option, yes or no, a number, or words."""

import re

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Case, Exchange, Verdict
from pytest_spokenbench.judges.local.base import AnswerCheck, TextModels
from pytest_spokenbench.judges.local.echo import AUXILIARIES, without_echo
from pytest_spokenbench.judges.local.phrases import OPPOSITES, by_meaning, by_words
from pytest_spokenbench.judges.local.quantities import is_guess, readings, result_at, same_number
from pytest_spokenbench.judges.local.spans import by_date, by_span
from pytest_spokenbench.judges.local.terms import Term, places, terms
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.choices import extract_choice, parse_options
from pytest_spokenbench.text.tokens import TokenizedText, is_number, refuses

_LETTERED = re.compile(r"\W*([A-H])(?:\W*$|[.、．:：)）]\s*(?![A-Z]\.)(.+))", re.DOTALL)
_YES = r"yes|yeah|yep|i (?:think|believe) so|true|correct|是的?|对的?|没错|正确|有|会|能|可以"
_NO = r"no|nope|i (?:don't|do not) (?:think|believe) so|false|incorrect|不是的?|不对|否|不|错误?|没有|不会|不能|不可以"
_POLAR = re.compile(
    rf"(?:^|[,.!?:;。] ?|\bis |\bsay |\bso |答案是)(?:(?P<yes>{_YES})|(?:{_NO}))"
    r"(?= ?(?:$|[,.!;。]| it\b| i\b| th| he\b| she\b))"
)
_PLEASANTRY = re.compile(r"^\W*(?:no (?:problem|worries|doubt)|没问题|不好意思)[,.!。]", re.IGNORECASE)
_NEGATIONS = {"not", "no", "never", "nobody", "nothing", "不", "没"}
_COUNTING = re.compile(
    r"\bhow (?:many|much|old|long|far|fast|tall)\b|多 [少大长远高]|几|\d (?:plu|minus|time|divided|[+*×÷加减乘除])"
)


async def correctness(case: Case, models: TextModels) -> Verdict:
    outcome = await check(case.exchanges[-1], models)
    return Verdict(100.0 * outcome.right, outcome.reason, unparsed=outcome.unparsed)


async def check(exchange: Exchange, models: TextModels) -> AnswerCheck:
    """Right if the reply agrees with any reference. A model is asked only if no rule finds it so."""
    references = [text for text in exchange.references if any(map(str.isalnum, text))]
    if not references:
        raise Unscored("there is no reference answer to check the reply against")
    if not (rest := without_echo(exchange)):
        return AnswerCheck(False, "It only repeats the question.", unparsed=True)
    question, reply = TokenizedText(exchange.question), TokenizedText(_PLEASANTRY.sub("", rest) or rest)
    if not reply.words:
        return AnswerCheck(False, "The reply has no words.", unparsed=True)
    outcomes, undecided = [], []
    for text in references:
        if (reference := TokenizedText(text)).words == reply.words:
            return AnswerCheck(True, "It says the reference.")
        outcome = (
            _by_option(rest, text, exchange.question)
            or _by_polarity(reply, reference, question)
            or by_span(reply, reference, question)
            or _by_number(reply, reference, question)
            or by_date(reply, reference, question)
            or _by_alternative(reply, reference, question)
            or by_words(reply, reference, question)
        )
        if outcome is None:
            undecided.append(reference)
        elif outcome.right:
            return outcome
        else:
            outcomes.append(outcome)
    for reference in undecided:
        outcomes.append(await by_meaning(reply, reference, question, models))
        if outcomes[-1].right:
            return outcomes[-1]
    return outcomes[0]


def polarity(text: TokenizedText) -> bool | None:
    """True for a plain yes, False for a plain no, None for neither or both."""
    lowered = text.text.lower().strip(" *\"'")
    if re.search(r"\b(?:yes,? (?:or|and) no|true or false|maybe yes)\b", lowered):
        return None
    given = [bool(match["yes"]) for match in _POLAR.finditer(lowered)]
    if len(set(given)) > 1 and re.search(r"\b(?:wait|actually|i mean)\b", lowered):
        return given[-1]
    return given[0] if given and (len(set(given)) == 1 or len(text.words) > 4) else None


def _by_option(reply: str, reference: str, question: str) -> AnswerCheck | None:
    options = parse_options(question)
    lettered = _LETTERED.fullmatch(reference.strip())
    if lettered and (lettered[1] in options or (not options and lettered[1] <= "D" and not _is_initial(lettered))):
        # Where the options are only in the audio, the letter still counts.
        wanted = lettered[1]
        options = options or dict.fromkeys("ABCD", "") | {wanted: lettered[2] or ""}
    elif not options or not (wanted := extract_choice(reference, options) or ""):
        return None
    if (chosen := extract_choice(reply, options)) is None:
        return AnswerCheck(False, "It settles on no option.", unparsed=True)
    return AnswerCheck(chosen == wanted, f"It chose {chosen}, and the answer is {wanted}.")


def _is_initial(lettered: re.Match[str]) -> bool:
    """Check whether the letter is a person's initial, as in "C. David Colson"."""
    return bool(lettered[2]) and lettered[2].istitle() and not has_han(lettered[2])


def _by_polarity(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    if not _POLAR.match(reference.text.lower().strip()) or (wanted := polarity(reference)) is None:
        return None
    if (given := polarity(reply)) is None:
        if refuses(reply.text) or {"or", "maybe"} & set(reply.words):
            return AnswerCheck(False, "It says neither yes nor no.", unparsed=True)
        given = _implied(reply, question)
    if given is None:
        explained = len(reference.words) > 3 and any(term.text not in "不没" for term in terms(reference, question))
        return None if explained else AnswerCheck(False, "It says neither yes nor no.", unparsed=True)
    return AnswerCheck(
        given == wanted, f"It says {'yes' if given else 'no'}, and the answer is {'yes' if wanted else 'no'}."
    )


def _implied(reply: TokenizedText, question: TokenizedText) -> bool | None:
    """The yes in "It is" or "That is a siren", and the no in "I do not hear a siren"."""

    def clause(at: int) -> list[str]:
        return [word for word, n in zip(reply.words, reply.clauses, strict=True) if n == reply.clauses[at]]

    opening = clause(0)
    assents = opening[0] in ("absolutely", "definitely", "certainly", "indeed") or opening[:2] in (
        ["of", "course"],
        ["当", "然"],
    )
    if len(opening) <= 3 and (assents or (set(opening[-2:]) & AUXILIARIES and not terms(reply))):
        return _NEGATIONS.isdisjoint(opening)
    asked = [term for term in terms(question) if question.sentences[term.at] == question.sentences[-1]]
    found = [term for term in asked if places(term, reply)]
    if not asked or asked[-1] not in found:
        return None
    at = places(asked[-1], reply)[0]
    if reply.denies(at) or not _NEGATIONS.isdisjoint(clause(at)):
        return False
    return True if len(found) * 2 >= len(asked) else None


def _by_number(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    if "####" in reference.text:
        reference = TokenizedText(reference.text.rpartition("####")[2])
    elif not _is_quantity(reference, question):
        return None
    if (wanted := result_at(reference, question)) is None:
        return None
    answer = reference.words[wanted]
    if (at := result_at(reply, question)) is None:
        if answer == "0" and reply.words[0] in ("none", "nothing", "no", "没") and not refuses(reply.text):
            return AnswerCheck(True, "It says none, and the answer is 0.")
        return AnswerCheck(False, "It gives no number.", unparsed=True)
    if is_guess(reply, at, question):
        return AnswerCheck(False, "It offers several numbers and settles on none.", unparsed=True)
    right = any(same_number(given, meant) for given in readings(reply, at) for meant in readings(reference, wanted))
    return AnswerCheck(right, f"Its result is {reply.words[at]}, and the answer is {answer}.")


def _is_quantity(reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether one number is the whole answer. Dates, ranges and lists of numbers are left to the words."""
    numbers = [at for at, word in enumerate(reference.words) if is_number(word)]
    key = terms(reference, question)
    fresh = {term.text for term in key if is_number(term.text)}
    counting = _COUNTING.search(" ".join(question.words)) is not None
    worked = re.search(r"=|\b(?:equal|so|therefore|answer|because)\b|等 于|所 以|答 案", " ".join(reference.words))
    if not numbers or (len(fresh) > 1 and not worked):
        return False
    if not counting and any(re.fullmatch(r"1\d{3}|20\d\d", number) for number in fresh):
        return False
    words = [term for term in key if not is_number(term.text)]
    return (counting and bool(fresh or not words)) or (not words and (bool(fresh) or len(reference.words) == 1))


def _by_alternative(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    """Check the answer to a question like "the sun or the moon?", where a wrong answer may name both too."""
    joints = [(at, 1) for at in question.find(["or"])] + [(at, 2) for at in question.find("还是")]
    joints = joints or [(at, 1) for at in question.find("和") if re.search("(?:哪 个|谁) .*更", question.after(at, 12))]
    if len(joints) != 1:
        return None
    (joint, width), everything = joints[0], terms(question)
    left = [
        term
        for term in everything
        if term.at + term.length <= joint and question.sentences[term.at] == question.sentences[joint]
    ]
    right = [
        term for term in everything if term.at >= joint + width and question.clauses[term.at] == question.clauses[joint]
    ]
    right = [term for term in right if all(term.text != other.text for other in left[-3:])]
    left = [term for term in left if not any(at > joint for at in places(term, question))]
    if not left or not right or (wanted := _picked(reference, [left[-1], right[0]], question)) is None:
        return None
    if (given := _picked(reply, [left[-1], right[0]], question)) is None:
        both = places(left[-1], reply) and places(right[0], reply)
        return AnswerCheck(False, "It picks neither alternative.", unparsed=True) if both else None
    return AnswerCheck(given == wanted, f"It picks {given.text}, and the answer is {wanted.text}.")


def _picked(text: TokenizedText, pair: list[Term], question: TokenizedText) -> Term | None:
    """The first one named, but the other if it is called lighter where the question asks for the heavier."""
    named = sorted((at, term) for term in pair for at in places(term, text) if not text.denies(at, term.length))
    while len(named) > 1 and named[0][1] != named[1][1]:
        gap = text.words[named[0][0] + named[0][1].length : named[1][0]]
        if len(gap) > 3 or not {"and", "or", "和", "还", "或"} & set(gap):
            break
        del named[:2]
    if not named:
        return None
    at, first = named[0]
    given, asked = set(text.after(at, 8).split()), set(question.words) - {*pair[0].text, *pair[1].text}
    compared = [both for both in OPPOSITES if both & asked and both & given]
    return pair[first == pair[0]] if compared and not any(both & given & asked for both in compared) else first
