"""Corrects the acts of an agent's clauses by what the caller knows and wants."""

import re

from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.caller import requests
from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.grammar import has_a_subject, is_put_as_a_question, possible_acts
from pytest_spokenbench.caller.lexicon import actions, content, stems
from pytest_spokenbench.caller.values import WHEN, mentions
from pytest_spokenbench.caller.wishes import Wishes

_PAST = re.compile(r"\b\w+ed\b")
_NOT_YET = re.compile(
    r"n't\b|'ll\b|'d\b|\b(?:not|no|will|want\w*|like|before|once|if|when|to be|need\w*)\b", re.IGNORECASE
)


def in_context(wishes: Wishes, turn: list[Clause]) -> list[Clause]:
    has_a_question = any(is_put_as_a_question(clause.text) for clause in turn)
    return [clause._replace(act=_act(wishes, clause, has_a_question)) for clause in turn]


def _act(wishes: Wishes, clause: Clause, has_a_question: bool) -> str:
    """To name a fact is to ask for it, and to state one is not."""
    text, act = clause.text, clause.act
    request = requests.by_name(wishes, text)
    is_question, demands = is_put_as_a_question(text), requests.demands(text)
    states = any(each.text != "1" for each in mentions(text)) or any(
        fact(each.value).is_in(text) for each in wishes.details if each.answer is None
    )
    if request and request.details and not states:
        if act in ("open", "more") and is_question and "else" not in stems(text):
            return "ask"
        if act in ("check", "about", "present") and requests.asks_in_passing(wishes, text):
            return "ask"
        if act in ("remark", "hold", "found", "bye") and (demands or not (has_a_question or has_a_subject(text))):
            return "ask"
    if is_question:
        return act
    if _reports_the_goal(wishes, text):
        return "done"
    if clause.asks and act != "again" and not demands and (states or (has_a_question and not request)):
        return "remark"
    if act in ("done", "found") and wishes.changes and (days := [m for m in mentions(text) if m.kind in WHEN]):
        # "You are booked for Monday" tells how things stand, unless Monday is what the caller asked for.
        is_new = any(want.allows(each) and not want.is_old for want in wishes.wants for each in days)
        if is_new:
            return "done" if "now" in stems(text) else act
        return act if "now" in stems(text) and "right" not in stems(text) else "found"
    return act


def _reports_the_goal(wishes: Wishes, text: str) -> bool:
    """Whether the clause has an action of the goal in the past, as "I have moved it" does."""
    done = {action for verb in _PAST.findall(text) if content(verb) for action in actions(verb)}
    return bool(done & wishes.actions) and "done" in possible_acts(text) and not _NOT_YET.search(text)
