"""The `qa` rubric. The form of the reference picks the rule: an option, yes or no, a number, or words.

A verdict is an estimate unless the reference is closed and the reply has one candidate answer. The default model
reviews most estimates.
"""

import asyncio
import math
import re
from statistics import fmean

from msgspec.structs import replace

from pytest_spokenbench.answers.choices import extract_choice, parse_options, read_choice
from pytest_spokenbench.answers.conclusions import extract_conclusion, opening_yes_or_no
from pytest_spokenbench.answers.refusals import cannot_answer
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Case, Exchange, Verdict
from pytest_spokenbench.judges.local.appeals import without_appeals
from pytest_spokenbench.judges.local.base import AnswerCheck, TextModels
from pytest_spokenbench.judges.local.echo import without_echo
from pytest_spokenbench.judges.local.facts import by_date, by_fact, respelled
from pytest_spokenbench.judges.local.non_answers import NO_GRAMMAR, is_keywords
from pytest_spokenbench.judges.local.phrases import by_share, by_words, near_miss
from pytest_spokenbench.judges.local.quantities import by_number
from pytest_spokenbench.judges.local.reader import RIGHT
from pytest_spokenbench.judges.local.roles import in_its_role
from pytest_spokenbench.judges.local.terms import (
    AUXILIARIES,
    NEGATIONS,
    asks_to_explain,
    asks_twice,
    asks_yes_or_no,
    grammar_share,
    last_sentence,
    places,
    terms,
    wavers,
)
from pytest_spokenbench.text.markup import without_markup
from pytest_spokenbench.text.tokens import TokenizedText

_LETTERED = re.compile(r"\W*([A-H])(?:\W*$|[.、．:：)）]\s*(?![A-Z]\.)(.+))", re.DOTALL)
_CORRECTS = re.compile(
    r"\b(?:wait(?=[,.!]| no\b)|oops|i meant?|scratch that|take (?:that|it) back|second thought|my mistake|correction"
    r"|hold on|re(?:think|consider|count)|make that)\b|(?<=[,.!?] )(?:oh,? )?(?:no|sorry),"
    r"|(?<=[,，。])(?:[哦啊噢]?不+对?|等等)(?=[,，。])|[说算记搞弄看][错岔]了|再想|更正",
    re.IGNORECASE,
)
"""What a speaker says on going back on an answer."""
_DECLINING = {"sorry", "know", "idea", "tell", "say", "unable", "information", "抱歉", "不知", "知道"}
_GLOSS = re.compile(r"(?<=\w\w) \([a-z ]+\)$")
"""As in "Mercury (planet)". It is no part of the answer."""
_DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d\d?)$")
_GUESS_ODDS = math.exp(0.5)
"""How far the rules' guess moves the odds that the model gives."""


async def correctness(case: Case, models: TextModels | None, *, exact: bool = False) -> Verdict:
    """The share of right replies among the turns that have a reference. With no `models`, the rules' guesses stand."""
    turns = [(n, each) for n, each in enumerate(case.exchanges, 1) if any(map(str.isalnum, "".join(each.references)))]
    if not turns:
        raise Unscored("there is no reference answer to check the reply against")
    checks = {number: check_answer(exchange, exact=exact) for number, exchange in turns}
    if models and (unsure := [number for number, each in checks.items() if not (each.sure or each.final)]):
        reviews = (_reviewed(checks[n], replace(case, exchanges=case.exchanges[:n]), models) for n in unsure)
        checks.update(zip(unsure, await asyncio.gather(*reviews), strict=True))
    return Verdict(
        100 * fmean(each.right for each in checks.values()),
        " ".join(f"Turn {n}: {each.reason}" if len(case.exchanges) > 1 else each.reason for n, each in checks.items()),
        estimate=not all(each.sure for each in checks.values()),
        unparsed=any(each.unparsed for each in checks.values()),
    )


async def _reviewed(guess: AnswerCheck, case: Case, models: TextModels) -> AnswerCheck:
    """The rules' guess about the last reply, after the language model has read it."""
    *earlier, last = case.exchanges
    last = replace(last, reply=without_markup(last.reply))
    last = replace(last, reply=await without_appeals(last, models))
    if not any(map(str.isalnum, last.reply)):
        return AnswerCheck(False, "It only speaks to the judge.", unparsed=True)
    case = replace(case, exchanges=(*earlier, last), context={})
    (chance,) = await models.reader.about_reply(case, RIGHT)
    chance = _weighed(chance, guess)
    right = chance > 0.5
    if right and _lacks_a_sentence(last) and await is_keywords(case, TokenizedText(last.reply), models):
        return AnswerCheck(False, "It is a string of keywords.", unparsed=True)
    # The rounding must not cross the verdict.
    shown = max(chance, 0.51) if right else min(chance, 0.49)
    reason = f"The model and the rules put the chance that it is right at {shown:.0%}."
    if right == guess.right:
        return guess._replace(reason=f"{guess.reason} {reason}")
    return AnswerCheck(right, reason)


def _weighed(chance: float, guess: AnswerCheck) -> float:
    """The chance that a reply is right, from the model's chance and the rules' guess."""
    moved = chance * (_GUESS_ODDS if guess.right else 1 / _GUESS_ODDS)
    return moved / (moved + 1 - chance)


def _lacks_a_sentence(exchange: Exchange) -> bool:
    """Whether the reply is bare words, though an explanation is asked for or most of them are in no reference."""
    question, reply = TokenizedText(exchange.question), TokenizedText(exchange.reply)
    known = TokenizedText("\n".join([exchange.question, *exchange.references]))
    needs_one = asks_to_explain(question) or 2 * len(terms(reply, known)) > len(terms(reply))
    return needs_one and bool(reply.words) and grammar_share(reply) < NO_GRAMMAR


def check_answer(exchange: Exchange, *, exact: bool = False) -> AnswerCheck:
    """Check by rule what the reply says besides the question, or what it says after its last correction.

    An `exact` check takes no rounded number, no part of a date, and no name that is cut short or extended.
    """
    exchange = replace(exchange, reply=without_markup(exchange.reply))
    question, whole = TokenizedText(exchange.question), TokenizedText(exchange.reply)
    if not whole.words:
        return AnswerCheck(False, "The reply has no words.", sure=True, unparsed=True)
    if not (rest := without_echo(exchange)):
        sure = whole.words == question.words
        return AnswerCheck(False, "It only repeats the question.", sure, unparsed=True, final=True)
    written = (_GLOSS.sub("", text.strip()) for text in exchange.references)
    # A spreadsheet in many countries writes 12.5 as 12,5.
    spellings = (each for text in written for each in (text, _DECIMAL_COMMA.sub(r"\1.\2", text)))
    references = [each for each in map(TokenizedText, dict.fromkeys(spellings)) if any(map(str.isalnum, each.text))]
    *dropped, corrected = _CORRECTS.split(rest)
    corrects = any(map(str.isalnum, "".join(dropped))) and not any(_CORRECTS.search(r.original) for r in references)
    last = TokenizedText(corrected.lstrip(" ,.，。") if corrects else "")
    if last.words and not (check := _against(references, last, question, exact)).unparsed:
        return check._replace(reason=f"It corrects itself. {check.reason}", sure=False)
    check = _against(references, TokenizedText(rest), question, exact)
    only_asks = whole.text.endswith("?") and len(set(whole.sentences)) == 1
    return check._replace(sure=False) if corrects or only_asks else check


def _against(
    references: list[TokenizedText], reply: TokenizedText, question: TokenizedText, exact: bool
) -> AnswerCheck:
    """Right if the reply agrees with any reference."""
    checks = [_by_rule(reply, reference, question, exact) for reference in references]
    if right := [each for each in checks if each.right]:
        return max(right, key=lambda each: each.sure)
    # Several references are mostly spellings of one answer, so one that is surely missed speaks for those unmentioned.
    mentioned = any(places(term, reply) for reference in references for term in terms(reference, question))
    declines = cannot_answer(reply.text) and {term.text for term in terms(reply, question)} <= _DECLINING
    declines = declines and not any(NEGATIONS & {*r.words[1:]} or cannot_answer(r.text) for r in references)
    surest = max(checks, key=lambda each: each.sure)
    return surest._replace(sure=all(each.sure for each in checks) or ((surest.sure or declines) and not mentioned))


def _by_rule(reply: TokenizedText, reference: TokenizedText, question: TokenizedText, exact: bool) -> AnswerCheck:
    if reply.original.casefold().strip(" .!。") == reference.original.casefold().strip(" .!。"):
        return AnswerCheck(True, "It says the reference.", sure=True)
    if check := _by_option(reply, reference, question):
        return check._replace(final=True)
    if check := _by_polarity(reply, reference, question):
        return check
    if check := by_fact(reply, reference, question, exact=exact):
        return check._replace(final=True)
    if check := by_date(reply, reference, question):
        return check
    reply = respelled(reply, reference)
    if check := by_number(reply, reference, question, exact=exact):
        return in_its_role(check._replace(final=True), reply, reference, question)
    if check := _by_alternative(reply, reference, question):
        return check
    check = by_words(reply, reference, question) or by_share(reply, reference, question)
    if exact and check.right and not check.sure and (difference := near_miss(reply, reference, question)):
        return AnswerCheck(False, difference)
    return in_its_role(check, reply, reference, question)


def polarity(text: TokenizedText) -> bool | None:
    """True for a yes, False for a no, and None if the text settles on neither."""
    return {"yes": True, "no": False, None: None}[extract_conclusion(text.original, "yes_no")]


def _by_option(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    options = listed = parse_options(question.original)
    lettered = _LETTERED.fullmatch(reference.original.strip())
    # "C. David Colson" starts with an initial.
    if lettered and (
        lettered[1] in options or (not options and lettered[1] <= "D" and not (lettered[2] or "").istitle())
    ):
        # Where the options are only in the audio, the letter still counts.
        wanted, closed = lettered[1], True
        options = options or dict.fromkeys("ABCD", "") | {wanted: lettered[2] or ""}
    elif options and (wanted := extract_choice(reference.original, options) or ""):
        closed = read_choice(reference.original, options).plain or _is_just(reference, options[wanted], question)
    else:
        return None
    chosen, plain = read_choice(reply.original, options)
    if chosen is None:
        return AnswerCheck(False, "It settles on no option.", unparsed=True)
    sure = closed and (plain or (bool(listed) and _is_just(reply, options[chosen], question)))
    return AnswerCheck(chosen == wanted, f"It chose {chosen}, and the answer is {wanted}.", sure)


def _is_just(text: TokenizedText, option: str, question: TokenizedText) -> bool:
    """Whether the text has an option's words, and otherwise only those of the sentence that asks."""
    wording = TokenizedText(option)
    stem = last_sentence(TokenizedText(question.original.partition("?" if "?" in question.original else "？")[0]))
    added = terms(text, TokenizedText(f"{stem.text}\n{option}\n答案"))
    whole = all(places(term, text) for term in terms(wording))
    return text.words == wording.words or (whole and not added and not wavers(text))


def _by_polarity(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    asking = last_sentence(question)
    stated, _ = opening_yes_or_no(reference.text) or (None, "")
    yes_or_no = asks_yes_or_no(question)
    wanted = _implied(reference, question) if stated is None and yes_or_no else stated
    if wanted is None:
        return None
    if (given := polarity(reply)) is None and not cannot_answer(reply.text) and {"or", "maybe"}.isdisjoint(reply.words):
        given = _implied(reply, question)
    if given is None:
        explained = len(reference.words) > 3 and not cannot_answer(reply.text)
        return None if explained else AnswerCheck(False, "It says neither yes nor no.", unparsed=True)
    closed = stated is not None and (yes_or_no or len(reference.words) <= 2) and not asks_twice(question)
    opening, following = opening_yes_or_no(reply.text) or (None, "")
    rest = TokenizedText(following)
    if given:
        # A yes may only acknowledge the question, so what follows it must take up the claim or add nothing.
        plain = not terms(rest, question) or all(places(term, rest) for term in terms(asking))
        plain = plain and not wavers(rest) and NEGATIONS.isdisjoint(rest.words)
    else:
        plain = not (polarity(rest) or (rest.words and _implied(rest, question)))
        plain = plain and not re.search(r"\b(?:but|actually)\b|但|其实", rest.text)
    # To "Is it not raining?", English and Chinese answer in opposite ways.
    denied = not NEGATIONS.isdisjoint(TokenizedText(re.sub(r"(.)[不没]\1", r"\1", asking.text)).words)
    sure = closed and opening == given and plain and not denied
    reason = f"It says {'yes' if given else 'no'}, and the answer is {'yes' if wanted else 'no'}."
    return AnswerCheck(given == wanted, reason, sure)


def _implied(reply: TokenizedText, question: TokenizedText) -> bool | None:
    """The yes in "It is" or "That is a siren", and the no in "I do not hear a siren"."""
    opening = reply.words[: reply.clauses.count(reply.clauses[0])]
    assents = re.match("absolutely|definitely|certainly|indeed|of course|当 然", " ".join(opening))
    if len(opening) <= 3 and (assents or (set(opening[-2:]) & AUXILIARIES and not terms(reply))):
        return NEGATIONS.isdisjoint(opening)
    asked = [term for term in terms(question) if question.sentences[term.at] == question.sentences[-1]]
    found = [term for term in asked if places(term, reply)]
    if not asked or asked[-1] not in found:
        return None
    at = places(asked[-1], reply)[0]
    if reply.denies(at) or not NEGATIONS.isdisjoint(f"{reply.before(at, 20)} {reply.after(at, 20)}".split()):
        return False
    return True if len(found) * 2 >= len(asked) else None


def _by_alternative(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    """For a question like "the sun or the moon?", take the one that is named first, since a reply may name both."""
    joints = [(at, 1) for at in question.find(["or"])] + [(at, 2) for at in question.find("还是")]
    joints = joints or [(at, 1) for at in question.find("和") if re.search("(?:哪 个|谁) .*更", question.after(at, 12))]
    if len(joints) != 1:
        return None
    (joint, width), everything = joints[0], terms(question)
    before = [term for term in everything if term.at + term.length <= joint]
    left = [term for term in before if not any(at > joint for at in places(term, question))]
    right = [t for t in everything if t.at >= joint + width and all(t.text != other.text for other in before[-3:])]
    wanted, given = (
        sorted((at, t.text) for t in left[-1:] + right[:1] for at in places(t, text) if not text.denies(at, t.length))
        for text in (reference, reply)
    )
    if not (left and right and wanted and given):
        return None
    if {"or", "还", "或"} & set(reply.words[given[0][0] : given[-1][0]]):
        return AnswerCheck(False, "It picks neither alternative.", unparsed=True)
    return AnswerCheck(given[0][1] == wanted[0][1], f"It picks {given[0][1]}, and the answer is {wanted[0][1]}.")
