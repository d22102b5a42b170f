"""Reads what the agent has told the caller about its goal: whether that makes sense, and has the right values."""

import re
from itertools import pairwise
from typing import NamedTuple

from pytest_spokenbench.caller import readbacks
from pytest_spokenbench.caller.base import Heard, Move
from pytest_spokenbench.caller.readbacks import Comparison
from pytest_spokenbench.caller.situation import Situation
from pytest_spokenbench.caller.values import mentions
from pytest_spokenbench.caller.words import content, stems

_BETWEEN_SENTENCES = re.compile(r"(?<!\b[DM]r\.)(?<!\bMrs\.)(?<=[.?!])\s+(?=[A-Z])")
_COURTESY = content(
    "goodbye bye calling anything else more further other something all welcome problem worries very great perfect "
    "lovely nice wonderful day take care much understood certainly course pleasure assist glad happy"
)
_TROUBLE = re.compile(
    r"\berror\b|\bwent wrong\b|\btechnical (?:difficult|issue|problem|fault)|\bsystems? (?:is|are) down\b",
    re.IGNORECASE,
)
_RELATIVE = re.compile(r"\b(?:add\w*|remov\w+|by|from|of|another|extra|additional|first|last|other|was|not) (?:\w+ )?$")
"""The words before a value that is a difference, a part or the old one, and so need not be the one asked for."""
_MAY_BE_DONE, _DONE = 0.3, 0.5
_IDLE = 0.5
"""The model takes nonsense for a remark that needs no answer, with more than this chance."""
_WRONG, _MISREAD = 0.3, 0.9


class Misreport(NamedTuple):
    """A report of something as done, with another value than the caller asked for."""

    turn: int
    """Its place in `Situation.turns`."""
    clash: Comparison


async def makes_sense(now: Situation) -> bool:
    """Whether the agent has reported something as done, or else its last words, courtesies aside, mean something."""
    turns = list(zip(now.heard, now.turns, now.readings, strict=True))[int(now.was_greeted) :]
    after_a_no = [line for move, line in pairwise(now.lines) if isinstance(move, Move) and move.kind == "decline"]
    for line, said, acts in reversed(turns):
        if acts.done > _MAY_BE_DONE:
            return True
        if not (words := " ".join(each for each in _sentences(said) if content(each) - _COURTESY)):
            continue
        if _TROUBLE.search(words) and not _TROUBLE.search(now.wishes.text):
            return False
        if any(each.done > _MAY_BE_DONE for *_, each in turns) or content(words) & content(now.wishes.text):
            return True
        if mentions(words) or (await now.reader.acts(words)).chance("hold") < _IDLE:
            return True
        # A remark on the caller's no, or one such as "Absolutely", leaves it to the turn before.
        telling = content(words) - _COURTESY
        if line not in after_a_no and sum(each in telling for each in stems(words)) > 1:
            return False
    # "Yes, we do" answers a question, and "Shall I?" has no word of content either.
    return bool(turns) and (now.wishes.goal.endswith("?") or any(move.kind == "confirm" for move in now.moves))


async def misreport(now: Situation) -> Misreport | None:
    """The agent's latest wrong report, unless it has since said the right value or reported again."""
    found = None
    for turn, (line, acts) in enumerate(zip(now.heard, now.readings, strict=True)):
        compared = readbacks.compared(now.wishes, line.written or line.transcript)
        if found and any(each.matches and each.want.kind == found.clash.want.kind for each in compared):
            found = None
        # A greeting, or a turn that goes on to a question, tells how things stand and is no report.
        is_report = acts.done > _DONE and acts.chance("more", "over", "hold") > 0.5 and turn >= now.was_greeted
        if is_report and (clash := await _wrong_value(now, line, compared)):
            found = Misreport(turn, clash)
        elif acts.done > _DONE and not readbacks.clashes(compared):
            found = None
    return found


async def _wrong_value(now: Situation, line: Heard, compared: list[Comparison]) -> Comparison | None:
    """A value in a sentence about the goal that the caller neither asked for nor agreed to, if the model concurs."""
    wishes = now.wishes
    report = [each for each in _sentences(line.written or line.transcript) if content(each) - _COURTESY]
    settled = {"money", *(each.want.kind for each in compared if each.matches)}
    agreed = [
        value
        for heard, move in pairwise(now.lines)
        if isinstance(heard, Heard) and isinstance(move, Move) and move.kind in ("confirm", "choose")
        for value in mentions(heard.written or heard.transcript)
    ]
    for sentence in (each for each in report if content(each) & content(wishes.goal)):
        stated = {
            value.text.rstrip(".") + value.counted
            for value in mentions(sentence)
            if not (_RELATIVE.search(value.before) or any(value.kind == e.kind and value.equals(e) for e in agreed))
        }
        for clash in readbacks.clashes(readbacks.compared(wishes, sentence)):
            may_be_ours = clash.mistake.may_be_ours and not line.written
            if clash.said in stated and clash.want.kind not in settled and not may_be_ours:
                verdict = await now.reader.verdict(" ".join([*report, "Is that right?"]))
                return clash if verdict.yes < _WRONG and verdict.misread > _MISREAD else None
    return None


def _sentences(said: str) -> list[str]:
    return _BETWEEN_SENTENCES.split(said.strip())
