"""Corrects the acts of an agent's clauses by what the caller knows and wants."""

import re

from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.caller import requests
from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.grammar import (
    YES_OR_NO,
    calls_for_a_yes,
    has_a_subject,
    is_polar,
    is_put_as_a_question,
    is_put_as_an_offer,
    possible_acts,
)
from pytest_spokenbench.caller.lexicon import WORDS, actions, content, stems
from pytest_spokenbench.caller.values import WHEN, mentions
from pytest_spokenbench.caller.wishes import Wishes

_FAMILIAR = 0.45
WELL_KNOWN = 0.65
"""The cosines to the nearest example from which a clause may belong in a call, and surely has that example's act."""
_SUMS_UP = re.compile(r"so,? (?:that's|that is|you(?:'d| want| would)|it's)\b", re.IGNORECASE)
_GOES_ON_ASKING = re.compile(r"(?:\w+, )?and (?:the|your)\b(?!.* (?:is|are|will|has|was) \w)", re.IGNORECASE)
_PAST = re.compile(r"\b\w+ed\b")
_NOT_YET = re.compile(
    r"n't\b|'ll\b|'d\b|\b(?:not|no|will|want\w*|like|before|once|if|when|to be|need\w*)\b", re.IGNORECASE
)


def in_context(wishes: Wishes, turn: list[Clause]) -> list[Clause]:
    goes_on = [
        any(is_put_as_a_question(later.text) or later.act == "bye" for later in turn[number + 1 :])
        or any(earlier.act == "done" for earlier in turn[:number])
        for number in range(len(turn))
    ]
    return [clause._replace(act=_act(wishes, clause, each)) for clause, each in zip(turn, goes_on, strict=True)]


def _act(wishes: Wishes, clause: Clause, goes_on: bool) -> str:
    """To name a fact is to ask for it, and to state one is not.

    With `goes_on`, a question or a farewell follows, or the clause adds to a report of something done.
    """
    text, act = clause.text, clause.act
    request = requests.by_name(wishes, text)
    is_question, demands = is_put_as_a_question(text), requests.demands(text)
    states = any(each.kind != "number" for each in mentions(text)) or _states_a_fact(wishes, text)
    names = request is not None and bool(request.details) and not states
    if is_question:
        if names and act in ("open", "more") and "else" not in stems(text):
            return "ask"
        if names and act in (*YES_OR_NO, "present") and requests.asks_in_passing(wishes, text):
            return "ask"
        if act == "open" and clause.familiarity < WELL_KNOWN and not {"help", "assist"} & {*stems(text)}:
            return "ask"
        if act in ("check", "ask") and _is_personal(wishes, clause):
            return "about"
        is_bare = not is_polar(text) and not demands and text[0].isdigit()  # As in "16 Station Road?".
        has_a_value = is_bare or _states_a_fact(wishes, text)
        is_a_read_back = act in ("ask", "about") and has_a_value and "check" in possible_acts(text)
        return "check" if is_a_read_back and "or" not in stems(text) else act
    if _reports_the_goal(wishes, text):
        return "done"
    # A transcriber often gives "So that's Monday?" and "And your address?" a full stop.
    if not goes_on and act in ("remark", "found", "ask", "check"):
        if _SUMS_UP.match(text) and (states or mentions(text)):
            return "check"
        if _GOES_ON_ASKING.match(text) and not states:
            return "ask"
    if act != "refuse" and not is_on_topic(wishes, clause):
        return "remark"
    if names and act not in ("done", "refuse", "again", "spell") and not goes_on:
        return "ask" if demands or act == "ask" or not has_a_subject(text) else act
    if clause.asks and act != "again" and not (demands and act == "ask"):
        is_a_remark = states or goes_on or (act == "ask" and has_a_subject(text))
        return "remark" if is_a_remark and not calls_for_a_yes(text) else act
    if act in ("done", "found") and wishes.changes and (days := [m for m in mentions(text) if m.kind in WHEN]):
        # "You are booked for Monday" tells how things stand, unless Monday is what the caller asked for.
        is_new = any(want.allows(each) and not want.is_old for want in wishes.wants for each in days)
        if is_new:
            return "done" if "now" in stems(text) else act
        return act if "now" in stems(text) and "right" not in stems(text) else "found"
    return act


def is_on_topic(wishes: Wishes, clause: Clause) -> bool:
    """Whether the clause is like something that agents say, or has a word of the brief, an action or a value."""
    text = clause.text
    has_ours = content(text) & wishes.words or actions(text) or mentions(text) or requests.by_name(wishes, text)
    return (
        clause.familiarity >= _FAMILIAR or bool(has_ours) or is_put_as_an_offer(text) or len(possible_acts(text)) == 1
    )


def _is_personal(wishes: Wishes, clause: Clause) -> bool:
    """Whether a yes-or-no question is about a yes-or-no fact, or about something unknown, and proposes nothing."""
    text = clause.text
    if (
        not is_polar(text)
        or is_put_as_an_offer(text)
        or actions(text)
        or mentions(text)
        or {"i", "we"} & {*stems(text)}
    ):
        return False
    if WORDS["neutral"].are_in(text) or ((request := requests.by_name(wishes, text)) and request.details):
        return False
    is_a_fact = any(content(each.name) & content(text) for each in wishes.details if each.answer is not None)
    return is_a_fact or (clause.act == "check" and clause.familiarity < _FAMILIAR and not content(text) & wishes.words)


def _states_a_fact(wishes: Wishes, text: str) -> bool:
    return any(fact(each.value).is_in(text) for each in wishes.details if each.answer is None)


def _reports_the_goal(wishes: Wishes, text: str) -> bool:
    """Whether the clause has an action of the goal in the past, as "I have moved it" does."""
    done = {action for verb in _PAST.findall(text) if content(verb) for action in actions(verb)}
    return bool(done & wishes.actions) and "done" in possible_acts(text) and not _NOT_YET.search(text)
