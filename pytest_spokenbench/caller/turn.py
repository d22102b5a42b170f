"""Chooses the default caller's answer to one turn of the agent, question by question."""

import re

from pytest_spokenbench.caller import options, requests
from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.agreeing import to_yes_or_no
from pytest_spokenbench.caller.answer import Answer, doubt_about, joined, sentences
from pytest_spokenbench.caller.context import is_on_topic
from pytest_spokenbench.caller.corrections import correction
from pytest_spokenbench.caller.giving import once_more, to_request
from pytest_spokenbench.caller.grammar import YES_OR_NO
from pytest_spokenbench.caller.keypad import on_the_keypad
from pytest_spokenbench.caller.lexicon import content
from pytest_spokenbench.caller.remarks import to_remarks, to_silence
from pytest_spokenbench.caller.situation import Situation
from pytest_spokenbench.caller.values import WHEN, mentions

_PUTS_FORWARD = re.compile(r"\b(?:(?:i|we) (?:can|could|have)|(?:i|we)'ve got|availab\w+|opening|slot|free)\b", re.I)


async def answer_to(now: Situation) -> Answer:
    if not now.clauses:
        return to_silence(now)
    if pressed := await on_the_keypad(now):
        return pressed
    if not now.has_said_goal:
        return await _opening(now)
    answers = [await _to_question(now, at) for at, clause in enumerate(now.clauses) if _needs_an_answer(now, clause)]
    if not answers and (offered := _to_a_bare_offer(now)):
        return offered
    if not now.says("done", *YES_OR_NO) and (corrected := correction(now, now.clauses)):
        answers.insert(0, corrected)
    return joined(answers) if answers else to_remarks(now)


async def _opening(now: Situation) -> Answer:
    """The goal, and any fact that the greeting asks for."""
    found = [await requests.requested(now.listener, now.wishes, each.text) for each in now.clauses if each.act == "ask"]
    details = [detail for request in found if request.sure for detail in request.details if detail.topic != "reason"]
    return Answer("goal", " ".join([*sentences(details), now.wishes.goal]), details)


def _needs_an_answer(now: Situation, clause: Clause) -> bool:
    """Whether it is a question of its own, as "Anything else?" and a "Right." that opens a turn are not."""
    if clause.act == "check" and not clause.text.endswith("?") and len(clause.text.split()) < 3:
        return clause is now.clauses[-1]
    return clause.act in (*YES_OR_NO, "ask", "spell")


async def _to_question(now: Situation, at: int) -> Answer:
    question = now.clauses[at]
    if question.act == "spell":
        return once_more(now, question, spell=True)
    # "So that's Tuesday? Is that right?" is one question, so its scope takes in the checks before it.
    scope = [each for each in now.unanswered + now.clauses[:at] if not each.asks or each.act == question.act == "check"]
    scope.append(question)
    if picked := _among_values(now, scope):
        return picked
    if len(listed := options.alternatives(scope)) > 1:
        if chosen := await _among_words(now, listed, scope):
            return chosen
    elif question.act == "ask" and (given := await to_request(now, question)):
        return given
    if question.act == "ask":
        scope = [question._replace(act="about" if "any" in question.text else "check")]
    return await to_yes_or_no(now, scope)


def _to_a_bare_offer(now: Situation) -> Answer | None:
    """The answer to an offer with no question, as in "I have Monday.", since an "Okay" would be taken for a yes."""
    *before, last = now.clauses
    if last.act != "remark" or not _PUTS_FORWARD.search(last.text):
        return None
    scope = [*before, last._replace(act="check")]
    has_a_when = any(each.kind in WHEN for each in mentions(last.text))
    return _among_values(now, scope) or (correction(now, scope) if has_a_when else None)


def _among_values(now: Situation, scope: list[Clause]) -> Answer | None:
    wishes, picked = now.wishes, options.offered_values(now.wishes, scope)
    if picked == "":
        details = list(dict.fromkeys(want.detail for want in wishes.wants if want.detail and want.kind in WHEN))
        return Answer("decline", " ".join(["No, none of those will do.", wishes.goal, *sentences(details)]), details)
    return Answer("choose", _please(picked)) if picked else None


async def _among_words(now: Situation, listed: list[str], scope: list[Clause]) -> Answer | None:
    wishes, question = now.wishes, scope[-1]
    if question.act != "ask" and options.is_go_ahead(listed[0]):
        return await to_yes_or_no(now, [*scope[:-1], question._replace(text=listed[0], act="check")])
    request = requests.by_name(wishes, question.text)
    names_a_fact = request is not None and bool(request.details)
    best = await options.preferred(now.listener, wishes, listed)
    if best and (words := best[1]):
        details = [each for each in wishes.details if content(words) & content(each.value) and each.topic != "reason"]
        return Answer("choose", " ".join([_please(words), *(sentences(details) or [wishes.goal])]), details)
    if best and not names_a_fact and question.act != "offer":
        return Answer("choose", wishes.goal)
    if names_a_fact or (request and request.of_the_goal) or (question.act == "about" and not now.repeats):
        return await to_request(now, question)
    if question.act == "offer" and not now.repeats:
        return Answer("decline", f"No, thank you. {wishes.goal}", doubt=doubt_about(now, "declined", question))
    if not now.repeats or not is_on_topic(wishes, question):
        return Answer("unknown", "I don't mind. Either is fine.", doubt=doubt_about(now, "made no choice at", question))
    first = " ".join(word for word in listed[0].split() if content(word))
    doubt = doubt_about(now, "took the first option of", question)
    return Answer("choose", f"The first, {first}, please.", doubt=doubt, guessed=True)


def _please(option: str) -> str:
    return f"I'll go with {option}, please."
