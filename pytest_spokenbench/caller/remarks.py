"""Answers a turn that asks for no fact and proposes nothing: a greeting, a holding line, a report, a farewell."""

import re

from pytest_spokenbench.caller import patience
from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.answer import Answer, everything
from pytest_spokenbench.caller.consent import consent
from pytest_spokenbench.caller.context import WELL_KNOWN, is_on_topic
from pytest_spokenbench.caller.giving import once_more
from pytest_spokenbench.caller.lexicon import actions
from pytest_spokenbench.caller.readbacks import wrong_wishes
from pytest_spokenbench.caller.situation import NOTHING_ELSE, ONE_MORE_THING, Situation
from pytest_spokenbench.caller.values import mentions

_FAREWELL = re.compile(r"\b(?:good ?bye|bye)\b", re.IGNORECASE)
_GOODBYE = Answer("end", "Thank you, goodbye.")
_THANKS = Answer("wait", "Okay, thank you.")
_MOST_HOLDS = 4


def to_silence(now: Situation) -> Answer:
    if now.last is None:
        return Answer("goal", now.wishes.goal)
    if now.is_settled or now.last.kind == "end":
        return _GOODBYE
    return Answer("repeat", f"Hello? {now.last.text.removeprefix('Hello? ')}", keys=now.last.keys)


def to_remarks(now: Situation) -> Answer:
    by_act = {clause.act: clause for clause in now.clauses}
    if _FAREWELL.search(now.clauses[-1].text) and "more" not in by_act:
        return _GOODBYE
    if "again" in by_act:
        return once_more(now, by_act["again"])
    if "refuse" in by_act and now.last and now.last.facts and not now.says("more", "bye") and not now.repeats:
        return once_more(now, by_act["refuse"])  # The agent may have misheard what it cannot find.
    if "more" in by_act:
        return _to_anything_else(now, by_act["more"])
    is_over = "done" in by_act or now.is_settled
    if "open" in by_act and not is_over:
        return everything(now, "goal") if now.repeats else Answer("goal", now.wishes.goal)
    if is_over and now.says("bye", "open"):
        return _GOODBYE
    if "present" in by_act:
        is_greeting = by_act["present"].text.lower().startswith("how")
        return Answer("wait", f"Fine, thank you. {now.wishes.goal}" if is_greeting else "Yes, go ahead.")
    if now.is_settled and "hold" not in by_act:
        return Answer("goal", unmet) if (unmet := now.unmet()) else _GOODBYE
    # The caller hangs up only at a second sign that the call is over, in case it has misread the first.
    if "bye" in by_act and patience.idle_turns(now.lines):
        return _GOODBYE
    return _THANKS if is_over or "bye" in by_act else _to_keep_going(now)


def _to_anything_else(now: Situation, question: Clause) -> Answer:
    if "add" not in actions(question.text) and (unmet := now.unmet()):
        return Answer("goal", f"{ONE_MORE_THING} {unmet}")
    # Before anything is done, it may mean "Anything else with that order?", so the caller stays on the line.
    is_over = now.is_done or now.is_settled or now.says("done", "refuse")
    return Answer("end", "No, that's all. Thank you, goodbye.") if is_over else Answer("wait", NOTHING_ELSE)


def _to_keep_going(now: Situation) -> Answer:
    """A question may have been taken for a remark, so each kind of answer is tried before the caller gives up."""
    wishes, idle = now.wishes, patience.idle_turns(now.lines)
    if now.unanswered[-len(now.clauses) :] == now.clauses and now.clauses[-1].familiarity < WELL_KNOWN:
        return everything(now, "goal")
    if now.says("hold") and idle < _MOST_HOLDS:
        return Answer("wait", "Okay, I will wait.")
    if wishes.only_asks and any(each.act == "found" or mentions(each.text) for each in now.unanswered):
        return _GOODBYE
    if idle == 1:
        return Answer("goal", wishes.goal)
    if idle:
        return Answer("goal", f"Yes, please. {wishes.goal}") if idle == 3 else everything(now, "goal")
    if not any(is_on_topic(wishes, clause) for clause in now.clauses):
        return Answer("repeat", "Sorry, could you say that again?")
    # A transcriber may write "So that's Tuesday?" with a full stop.
    is_right = any(want.allows(each) for want in wishes.wants for each in mentions(now.clauses[-1].text))
    if (
        is_right
        and not now.says("refuse")
        and not wrong_wishes(wishes, now.clauses)
        and consent(wishes, now.clauses).given
    ):
        return Answer("wait", "Yes, okay.")
    return _THANKS
