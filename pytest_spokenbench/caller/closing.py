"""Ends a call. The caller hangs up only at a plain sign that the call is over, or else at the second sign."""

import re

from pytest_spokenbench.caller.answer import Answer, doubt_about
from pytest_spokenbench.caller.situation import Situation

GOODBYE = Answer("end", "Thank you, goodbye.")
_NOTHING_ELSE = "No, that's all, thank you."
_IF_ALL_IS_DONE = "No, that's all, as long as you have dealt with everything that I asked for."
"""The model often overlooks a part of a goal that is still open, and the agent knows best."""
_THANKS = "Okay, thank you."
_THE_REST = "Only what I asked for, if any of that is still to do."
_FAREWELL = re.compile(r"\b(?:good ?bye|bye)\b[^.?!]{0,20}[.!]?$", re.IGNORECASE)
_PLAIN = 0.9
_UNFINISHED = 0.85


def says_goodbye(now: Situation) -> bool:
    return bool(_FAREWELL.search(now.said.strip()))


def is_settled(now: Situation) -> bool:
    """Whether the caller has taken the agent's turn before this one for the close of the call."""
    return now.last is not None and now.last.text in (_NOTHING_ELSE, _IF_ALL_IS_DONE, _THANKS)


async def to_closing(now: Situation) -> Answer:
    acts, unfinished = now.acts, await now.unfinished()
    asks = acts.chance("more", "open") > acts.chance("over")
    has_reminded = any(move.text.startswith(_THE_REST) for move in now.moves)
    has_hedged = any(move.text == _IF_ALL_IS_DONE for move in now.moves)
    if asks and not has_reminded and (unfinished > _UNFINISHED or (has_hedged and now.is_asked_again)):
        return Answer("goal", f"{_THE_REST} {now.wishes.goal}")
    may_be_open, is_closing = unfinished > 0.5 and not has_reminded, acts.chance("more", "over") > _PLAIN
    # The agent has heard the goal, so to ask for no more can spoil the call only if its turn meant something else.
    doubt = doubt_about(now, "asked for no more at") if may_be_open and not is_closing else ""
    if asks and (may_be_open or now.wishes.may_have_parts) and not (has_reminded or has_hedged):
        return Answer("wait", _IF_ALL_IS_DONE, doubt=doubt)
    is_plain = is_closing and not may_be_open
    if is_plain and is_settled(now):
        return GOODBYE
    if is_plain and asks and now.reports_done:
        return Answer("end", "No, that's all. Thank you, goodbye.")
    return Answer("wait", _NOTHING_ELSE if asks else _THANKS, doubt=doubt)
