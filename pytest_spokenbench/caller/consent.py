"""Decides whether the caller agrees to what an agent proposes to do."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.grammar import is_put_as_an_offer
from pytest_spokenbench.caller.lexicon import ACTIONS, WORDS, actions, content, without
from pytest_spokenbench.caller.values import mentions
from pytest_spokenbench.caller.wishes import Wishes

_STEPS = {
    "cancel": {"refund"},
    "change": {"book", "add", "transfer", "pay"},
    "book": {"pay", "add"},
    "transfer": {"change", "pay", "book"},
    "pay": {"transfer"},
    "refund": set(),
    "exchange": {"change", "refund"},
    "add": {"change", "book", "pay"},
    "upgrade": {"change", "pay"},
    "downgrade": {"change"},
    "block": {"cancel", "pause"},
    "pause": {"block", "cancel"},
    "renew": {"book", "pay", "change"},
    "reset": {"change"},
}
"""For each action of a goal, the other words in which an agent may put it or a step of it."""
_FINAL = {"cancel", "refund", "block", "pause", "hand_over", "keep", "exchange", "upgrade", "downgrade"}
"""The caller agrees to these only if its goal asks for them."""
_WAIVED = re.compile(r"\b(?:no|not|won't|without|free|waive\w*|zero)\b|n't\b|\$0\b(?!\.\d*[1-9])", re.IGNORECASE)
_NOT_DOING = re.compile(
    r"\b(?:or|no) (?:\w+ ){0,2}to \w+.*|\b(?:can't|cannot|won't|not|before i|instead of)\b[^,]*", re.I
)
_OWN_ACTION = re.compile(
    r"\b(?:i|we)(?:'ll| will| can| could|'m going to| am going to|'m about to)\b|\bwill be\b", re.I
)


class Consent(NamedTuple):
    given: bool
    sure: bool = True
    on_terms: bool = False
    """It is refused because of a charge, so the goal is given up."""


def consent(wishes: Wishes, scope: Sequence[Clause]) -> Consent:
    """Whether to say yes to the last clause, whose values are known to be right."""
    question = scope[-1]
    is_plain_offer = question.act == "offer"
    if is_put_as_an_offer(question.text) and not _says_it(question.text):
        question = question._replace(act="offer")
        scope = [*scope[:-1], question]
    if _costs_too_much(wishes, scope):
        return Consent(False, on_terms=True)
    proposal = _proposal(scope)
    proposed = actions(proposal)
    steps = wishes.actions.union(*(_STEPS.get(each, ()) for each in wishes.actions))
    has_our_value = any(want.allows(each) and not want.is_old for want in wishes.wants for each in mentions(proposal))
    other_words = without(proposal, [*ACTIONS.values(), WORDS["neutral"], WORDS["extra"]]) - wishes.words
    is_about_the_goal = has_our_value or bool(without(proposal, ACTIONS.values()) & wishes.words)

    if proposed & wishes.forbidden:
        return Consent(False)
    if WORDS["extra"].are_in(proposal) and not _is_a_further_part(wishes, proposal) and not has_our_value:
        is_offer = question.act == "offer" or proposed or not is_about_the_goal
        if is_offer and not WORDS["extra"].are_in(wishes.goal):
            return Consent(False)
    if unasked := (proposed & _FINAL) - steps:
        # To move a booking, an agent may cancel the old one.
        is_move = unasked == {"cancel"} and wishes.changes and has_our_value and proposed != {"cancel"}
        if not is_move and (wishes.actions or wishes.only_asks or not is_about_the_goal):
            return Consent(False)
    if proposed & wishes.actions:
        is_other_thing = question.act == "offer" and other_words and not is_about_the_goal and not _says_it(proposal)
        return Consent(not is_other_thing, sure=not is_other_thing)
    if proposed and wishes.only_asks:
        return Consent(False)
    if question.act != "offer" and proposal == question.text and not proposed:
        return Consent(True)
    if has_our_value or not other_words or (WORDS["neutral"].are_in(proposal) and not proposed):
        return Consent(has_our_value or not wishes.actions or proposed <= steps)
    if is_about_the_goal and (proposed <= steps or not wishes.actions):
        # "Shall I send you a new card?" is the goal, and "a reminder of your appointment" is not.
        shared = without(proposal, ACTIONS.values()) & wishes.words
        return Consent(question.act != "offer" or len(shared) >= len(other_words), sure=question.act != "offer")
    if question.act == "offer" or proposed - steps:
        return Consent(False, sure=bool(proposed - steps) or (is_plain_offer and not is_about_the_goal))
    return Consent(True)


def _proposal(scope: Sequence[Clause]) -> str:
    """The words that say what is proposed. For "Is that okay?" they are in the clauses before it."""
    question = _NOT_DOING.sub("", scope[-1].text)
    if actions(question) or (scope[-1].act == "offer" and without(question, [WORDS["neutral"]])):
        return question
    for clause in reversed(scope[:-1]):
        text = _NOT_DOING.sub("", clause.text)
        is_plan = _OWN_ACTION.search(text) or re.search(r"\byou(?:'d| would)? (?:like|want) to\b", text, re.I)
        if clause.act not in ("found", "refuse") and is_plan and (actions(text) or scope[-1].act == "offer"):
            return f"{text} {question}"
    return question


def _says_it(proposal: str) -> bool:
    """Whether the action's object is only a pronoun, as in "cancel it for you"."""
    return bool(re.search(r"(?<!\bwith)(?<!\bto) (?:it|that|this)\b", proposal))


def _is_a_further_part(wishes: Wishes, proposal: str) -> bool:
    """Whether "also" leads to another thing that the goal asks for."""
    things = [without(part, ACTIONS.values()) for part in wishes.parts]
    return len(things) > 1 and any(each & content(proposal) for each in things)


def _costs_too_much(wishes: Wishes, scope: Sequence[Clause]) -> bool:
    if wishes.most_to_pay is None:
        return False
    for clause in scope:
        sums = [each.size for each in mentions(clause.text) if each.kind == "money"]
        if WORDS["charge"].are_in(clause.text) and not _WAIVED.search(clause.text):
            if max(sums) > wishes.most_to_pay if sums else not wishes.most_to_pay:
                return True
        elif sums and wishes.most_to_pay and max(sums) > wishes.most_to_pay and not WORDS["aside"].are_in(clause.text):
            return True
    return False
