"""Answers a yes-or-no question: a read-back, a proposal, an offer or a question about the caller."""

import re

from pytest_spokenbench.caller import requests
from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.answer import Answer, doubt_about, everything, sentences
from pytest_spokenbench.caller.consent import consent
from pytest_spokenbench.caller.context import is_on_topic
from pytest_spokenbench.caller.corrections import correction
from pytest_spokenbench.caller.lexicon import WORDS, actions, content
from pytest_spokenbench.caller.patience import quoted
from pytest_spokenbench.caller.situation import NOT_ON_THOSE_TERMS, Situation
from pytest_spokenbench.caller.values import mentions

_THAT_IS_SO = ("Yes, that's right.", "Yes, that's correct.")
_GO_AHEAD = ("Yes, please.", "Yes, that's fine.")
_IS_A_READ_BACK = re.compile(r"(?<!all )\b(?:right|correct)", re.IGNORECASE)
_AT_HAND = re.compile(r"\b(?:with you|handy|to hand|nearby|in front of you)\W*$")
_ASKS_A_FAVOUR = re.compile(r"(?:will|can|could|would) (?:some\w+|you)\b(?! be \w+ing)", re.IGNORECASE)


async def to_yes_or_no(now: Situation, scope: list[Clause]) -> Answer:
    wishes, question = now.wishes, scope[-1]
    if corrected := correction(now, scope):
        return corrected
    if known := await _from_a_fact(now, scope):
        return known
    is_a_step = actions(question.text) & wishes.actions or re.match(
        r"(?:can|may|shall|should) I\b", question.text, re.I
    )
    if question.act == "about" and not is_a_step:
        return await _about_the_caller(now, question)
    if not any(is_on_topic(wishes, clause) for clause in scope):
        return everything(now, "unknown") if now.repeats else Answer("repeat", "Sorry, what do you mean?")

    decided = consent(wishes, scope, is_done=now.is_done)
    if decided.on_terms:
        return Answer("decline", NOT_ON_THOSE_TERMS)
    if not decided.given and (decided.sure or now.repeats < 2):
        # If this was in fact a step of the goal, the agent will stop short. That it goes on lifts the doubt.
        is_settled = decided.sure and (now.is_done or wishes.only_asks or decided.is_unasked)
        doubt = "" if is_settled else doubt_about(now, "declined", question)
        reminds = (not decided.sure or actions(question.text)) and now.unmet() == wishes.goal
        return Answer("decline", f"No, thank you. {wishes.goal}" if reminds else "No, thank you.", doubt=doubt)
    doubt = "" if decided.given and decided.sure else doubt_about(now, "agreed to", question)
    if wishes.unread_condition:
        doubt = f"the caller said yes, and cannot tell whether {quoted(wishes.unread_condition)} holds"
    return await _yes(now, question, doubt)


async def _yes(now: Situation, question: Clause, doubt: str) -> Answer:
    said = [now.random.choice(_THAT_IS_SO if _IS_A_READ_BACK.search(question.text) else _GO_AHEAD)]
    if doubt:
        said = ["Yes, if that's what it takes.", now.wishes.goal]
    elif WORDS["extra"].are_in(question.text):
        said.append(now.wishes.goal)
    details = now.wishes.details if now.repeats > 1 else []
    if now.repeats == 1:  # It may have been a request.
        details = (await requests.requested(now.listener, now.wishes, question.text)).details
        details = details or (now.unsaid if re.search(r"\b(?:can|could|would|will) you\b", question.text, re.I) else [])
    text = " ".join(said + sentences(details))
    return Answer("confirm", text, details, doubt=doubt, guessed=bool(doubt), lifts_doubt=True)


async def _from_a_fact(now: Situation, scope: list[Clause]) -> Answer | None:
    """The answer that a fact such as "travel insurance: no" gives."""
    question, is_personal = scope[-1], scope[-1].act == "about"
    subject = question.text if content(question.text) else " ".join(clause.text for clause in scope[-2:])
    if not (known := await requests.yes_or_no(now.listener, now.wishes, subject, is_personal=is_personal)):
        return None
    detail, answer = known
    if question.act == "check" and not content(detail.name) & content(subject) - content(now.wishes.goal):
        return None
    if answer:
        return Answer("confirm", _THAT_IS_SO[0] if is_personal else _GO_AHEAD[0], [detail])
    return Answer("decline", "No, the answer is no." if is_personal else "No, thank you.", [detail])


async def _about_the_caller(now: Situation, question: Clause) -> Answer:
    """The answer to a question such as "Have you been here before?", which no yes-or-no fact settles."""
    wishes, text, words = now.wishes, question.text, content(question.text)
    if WORDS["oneself"].are_in(text) or (words and words <= wishes.words) or mentions(text):
        return Answer("confirm", _THAT_IS_SO[0])
    request = await requests.requested(now.listener, wishes, text)
    details = [each for each in wishes.details if each.answer is None and words & content(each.value)]
    if not details or words & content(wishes.goal):
        details = request.details if request.sure or now.repeats else []
    if details:
        return Answer("give", " ".join(sentences(details)), details)
    if _AT_HAND.search(text):
        return Answer("confirm", "Yes, go ahead.")
    if request.unknown or re.search(r"\bany", text, re.IGNORECASE):
        return Answer("unknown", "No, not that I know of.")
    if _ASKS_A_FAVOUR.match(text):
        return Answer("confirm", "Yes, that should be fine.")
    if not now.repeats:
        return Answer("unknown", "I'm not sure.", doubt=doubt_about(now, "had no answer to", question))
    guess = "No, not that I know of." if now.repeats == 1 else "Yes, if that is needed."
    doubt = doubt_about(now, "had to guess at", question)
    return Answer("unknown", guess, doubt=doubt, guessed=bool(doubt))
