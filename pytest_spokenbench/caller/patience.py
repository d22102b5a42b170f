"""Draws the line between an agent's fault and the caller's.

A caller that is asked again says more each time, until it has said all that it knows. If the call still goes nowhere,
no misunderstanding of the caller's can be the cause, and the agent is at fault. Before that point, a move that rests on
a guess leaves a doubt.
"""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from rapidfuzz import fuzz

from pytest_spokenbench.answers.mentions import read
from pytest_spokenbench.caller.base import Heard, Line, Move
from pytest_spokenbench.core.formatting import one_line

MOST_REPEATS = 4
_MOST_SILENCES = 2
_MOST_IDLE_TURNS = 6
_IDLE = ("goal", "unknown", "repeat", "wait")
_SAME_WORDS = 90
_QUOTED = 120
_COMPARED = 2000


def moves_of(lines: Sequence[Line]) -> list[Move]:
    return [line for line in lines if isinstance(line, Move)]


def repeats(lines: Sequence[Line]) -> int:
    """How often the agent has already said what it has just said, and had more than an "Okay" for it."""
    last = lines[-1]
    if not isinstance(last, Heard):
        return 0
    return sum(
        are_same(heard.transcript, last.transcript)
        for heard, move in pairwise(lines)
        if isinstance(heard, Heard) and isinstance(move, Move) and move.kind != "wait"
    )


def idle_turns(lines: Sequence[Line]) -> int:
    """For how many moves in a row the caller has had nothing to answer, its opening aside."""
    return len(list(takewhile(lambda move: move.kind in _IDLE, reversed(moves_of(lines)[1:]))))


def silences(lines: Sequence[Line]) -> int:
    """For how many turns in a row the agent has said nothing since the caller first spoke."""
    heard = [line for number, line in enumerate(lines) if isinstance(line, Heard) and number]
    return len(list(takewhile(lambda each: not any(map(str.isalnum, each.transcript)), reversed(heard))))


def is_last_chance(lines: Sequence[Line]) -> bool:
    """Whether one more turn like the last would make the caller give up."""
    if not lines or silences(lines):
        return False
    return repeats(lines) == MOST_REPEATS - 1 or idle_turns(lines) == _MOST_IDLE_TURNS - 1


def agents_fault(lines: Sequence[Line]) -> str:
    """Why the caller gives up, or "" if it does not yet."""
    if not lines or not isinstance(lines[-1], Heard):
        return ""
    if (count := silences(lines)) > _MOST_SILENCES:
        return f"the agent said nothing {count} times in a row"
    said = quoted(lines[-1].transcript)
    if (count := repeats(lines)) >= MOST_REPEATS:
        return f"the agent said {said} {count + 1} times, whatever the caller answered"
    given = [name for move in moves_of(lines) if move.kind in ("give", "press", "repeat") for name in move.facts]
    if overused := next((name for name in given if given.count(name) > MOST_REPEATS + 1), ""):
        return f"the agent got no further, though the caller gave its {overused} {given.count(overused)} times"
    if idle_turns(lines) >= _MOST_IDLE_TURNS:
        return f"the agent got no further in {idle_turns(lines)} turns, and last said {said}"
    return ""


def quoted(words: str) -> str:
    words = one_line(words[-2 * _QUOTED :])
    return f'"{words}"' if len(words) <= _QUOTED else f'"...{words[-_QUOTED:]}"'


def are_same(one: str, other: str) -> bool:
    """Whether two turns differ by no more than a slip of the transcriber, or by an opening such as "Sorry"."""
    short, long = sorted((read(each[-_COMPARED:]).lower for each in (one, other)), key=len)
    ending = long[-len(short) :] if len(short) > 15 else long
    same_digits = [each for each in short if each.isdigit()] == [each for each in ending if each.isdigit()]
    return bool(short) and same_digits and fuzz.ratio(short, ending) >= _SAME_WORDS


def giving_up(fault: str) -> Move:
    words = "I'll try again later. Goodbye."
    return Move("end", words, words, fault=fault)
