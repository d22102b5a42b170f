"""Decides whether the caller agrees to what an agent proposes to do."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.grammar import is_put_as_an_offer, tempts
from pytest_spokenbench.caller.lexicon import ACTIONS, WORDS, actions, content, named, stems, without
from pytest_spokenbench.caller.values import mentions
from pytest_spokenbench.caller.wishes import Wishes

_STEPS = {
    "cancel": {"refund"},
    "change": {"activate", "book", "add", "transfer", "pay"},
    "book": {"pay", "add"},
    "transfer": {"change", "pay", "book"},
    "pay": {"transfer"},
    "refund": {"pay", "book"},
    "exchange": {"change", "refund"},
    "add": {"change", "book", "pay", "activate"},
    "upgrade": {"change", "pay", "activate"},
    "downgrade": {"change"},
    "block": {"cancel", "pause"},
    "pause": {"block", "cancel"},
    "renew": {"book", "pay", "change"},
    "activate": {"change", "add", "book"},
    "reset": {"change"},
}
"""For each action of a goal, the other words in which an agent may put it or a step of it."""
_ANY_GOAL = {"activate", "book", "add", "change"}
"""The steps of a goal with no known action, such as "I want a technician to come"."""
_FINAL = {"cancel", "refund", "block", "pause", "hand_over", "keep", "exchange", "upgrade", "downgrade"}
"""The caller agrees to these only if its goal asks for them."""
_WAIVED = re.compile(r"\b(?:no|not|won't|without|free|waive\w*|zero)\b|n't\b|\$0\b(?!\.\d*[1-9])", re.IGNORECASE)
_DEED = re.compile(r"\b(?:(?:shall|should|can|may) (?:i|we)|(?:me|us|like|want|wish|okay|ready) to)\b", re.IGNORECASE)
_AGENTS_DEED = re.compile(r"\b(?:(?:shall|should|can|may) (?:i|we)|(?:me|us) to)\b", re.IGNORECASE)
_FOR_A_PRICE = re.compile(r"\bfor (?:just |only |an extra )?(?:[$€£]|\w+ (?:dollars|euros|pounds))", re.IGNORECASE)
_DEFINITE = re.compile(r"\b(?:like|want|take) (?:it|that|this|the)\b", re.IGNORECASE)
_ANOTHER = re.compile(r"\b(?:a new|a 2nd|a second|some|any|more|replacement)\b", re.IGNORECASE)
_WHOLE_SUM = re.compile(r"\b(?:full|whole|entire|minimum)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(r"(?:(?<!that )(?<!this )(?<!the )\b(?:one|some)|\b(?:add|like|want) (?:that|it))\W*$", re.I)
_POINTS_AT_IT = re.compile(r"\b(?:it|that|then|the \w+ (?:appointment|booking|order))\b")
_RECURS = re.compile(r"\b(?:every \w+|recurring|standing order)\b", re.IGNORECASE)
_PREPOSITIONS = {"for", "to", "on", "at", "with", "and", "in", "from", "now", "so", "under", "by"}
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
    is_unasked: bool = False
    """It is refused as a weighty action, such as a cancellation, that the goal plainly does not ask for."""


def consent(wishes: Wishes, scope: Sequence[Clause], *, is_done: bool = False) -> Consent:
    """Whether to say yes to the last clause, whose values are known to be right.

    Until the goal `is_done`, what the agent asks to do is most likely a step towards it, and a thing that it offers is
    most likely an extra.
    """
    if _costs_too_much(wishes, scope):
        return Consent(False, on_terms=True)
    question, proposal = scope[-1], _proposal(scope)
    for detail in wishes.details:  # "Orchard Close" closes nothing.
        if detail.topic in ("name", "address"):
            proposal = proposal.replace(detail.value, "it")
    proposed = actions(proposal)
    steps = wishes.actions.union(*(_STEPS.get(each, ()) for each in wishes.actions)) or _ANY_GOAL
    things = without(proposal, [*ACTIONS.values(), WORDS["neutral"], WORDS["extra"], WORDS["general"]])
    ours, others = things & wishes.words, {word for word in things - wishes.words if word.isalpha()}
    has_our_value = any(want.allows(each) and not want.is_old for want in wishes.wants for each in mentions(proposal))
    is_a_deed = bool(_DEED.search(question.text)) or not proposal.startswith(question.text[:10])
    is_an_offer = question.act == "offer" or is_put_as_an_offer(question.text)

    if _is_unasked(wishes, proposal, steps, has_our_value):
        return Consent(False, is_unasked=True)
    if _RECURS.search(proposal) and not _RECURS.search(wishes.goal) and (proposed & {"book", "pay"} or is_a_deed):
        return Consent(False)
    if has_our_value or not (is_an_offer or proposed or is_a_deed):
        return Consent(True)
    if _is_an_extra(wishes, proposal) or (
        proposed and proposed.isdisjoint(steps) and not (ours and "cancel" not in wishes.actions)
    ):
        return Consent(False)
    if (
        is_done
        and is_an_offer
        and (others or proposed - wishes.actions or wishes.only_asks)
        and not (WORDS["neutral"].are_in(proposal) or _is_a_further_part(wishes, proposal))
    ):
        return Consent(False)
    if _ANOTHER.search(proposal) and not is_a_deed and not _ANOTHER.search(wishes.goal):
        return Consent(False)
    if _WHOLE_SUM.search(proposal) and any(want.kind == "money" for want in wishes.wants):
        return Consent(False)
    if not others:
        return Consent(True)
    if proposed and _has_an_object(proposal, others):
        return Consent(False, sure=is_an_offer)
    if proposed & wishes.actions or WORDS["neutral"].are_in(proposal) or not is_an_offer:
        return Consent(True)
    if _FOR_A_PRICE.search(proposal) or tempts(question.text):
        return Consent(False)
    if _AGENTS_DEED.search(question.text) or (not _DEED.search(question.text) and is_a_deed):
        return Consent(
            True, sure=question.act != "offer" or bool(ours) or _POINTS_AT_IT.search(question.text) is not None
        )
    return Consent(bool(_DEFINITE.search(question.text)) or len(ours) > len(others), sure=not ours)


def _is_unasked(wishes: Wishes, proposal: str, steps: set[str], has_our_value: bool) -> bool:
    """Whether it is an action that the goal forbids, or a weighty one that the goal does not ask for."""
    proposed = actions(proposal)
    if proposed & wishes.forbidden or (proposed and wishes.only_asks):
        return True
    unasked = (proposed & _FINAL) - steps
    # To move a booking, an agent may cancel the old one.
    names_both = proposed != unasked or sum(each.kind in ("weekday", "date") for each in mentions(proposal)) > 1
    is_a_move = unasked == {"cancel"} and wishes.changes and has_our_value and names_both
    return bool(unasked) and not is_a_move


def _is_an_extra(wishes: Wishes, proposal: str) -> bool:
    """Whether it is offered beside the goal, by a word such as "also" or as a thing such as a survey."""
    if any(not set(stems(proposal)[at.start : at.stop]) <= wishes.words for at in WORDS["sidelines"].places(proposal)):
        return True
    is_ours = _is_a_further_part(wishes, proposal) or WORDS["extra"].are_in(wishes.goal)
    is_ours = is_ours or ("another" in stems(proposal) and bool(_ANOTHER.search(wishes.goal)))
    is_ours = is_ours or ("all" in stems(proposal) and bool(re.search(r"\bmy (?:\w+ )?\w+[^s]s\W*$", wishes.goal)))
    return WORDS["extra"].are_in(proposal) and not is_ours


def _proposal(scope: Sequence[Clause]) -> str:
    """The words that say what is proposed. For "Is that okay?" they are in the clauses before it."""
    question = _NOT_DOING.sub("", scope[-1].text)
    if len(scope) > 1 and scope[-2].act not in ("found", "refuse") and _POINTS_BACK.search(question):
        return f"{scope[-2].text} {question}"
    if actions(question) or (scope[-1].act == "offer" and without(question, [WORDS["neutral"]])):
        return question
    for clause in reversed(scope[:-1]):
        text = _NOT_DOING.sub("", clause.text)
        is_plan = _OWN_ACTION.search(text) or re.search(r"\byou(?:'d| would)? (?:like|want) to\b", text, re.I)
        if clause.act not in ("found", "refuse") and is_plan and (actions(text) or scope[-1].act == "offer"):
            return f"{text} {question}"
    return question


def _has_an_object(proposal: str, others: set[str]) -> bool:
    """Whether an action that brings a thing about, or ends it, is followed by one of these words: "book you a taxi"."""
    words = stems(proposal)
    for action, place in named(proposal, ACTIONS).items():
        after = (word for word in words[place.stop : place.stop + 5] if word not in ("correct", "right"))
        following = list(takewhile(lambda word: word not in _PREPOSITIONS, after))
        is_object = following[:1] != ["it"] and following[:1] != ["that"] and not others.isdisjoint(following[-1:])
        if action in ("book", "add", "cancel") and (is_object or following[-1:] in (["1"], ["one"])):
            return True
    return False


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
