"""Plays a script of `perf/wordings/` against a caller, as a correct agent that understands only the caller's words."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import yaml

from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.answers.mentions import read
from pytest_spokenbench.answers.spelling import Dictation
from pytest_spokenbench.caller.base import Brief, Caller, Heard, Line, Move

WORDINGS = Path(__file__).with_name("wordings")
UNSEEN = WORDINGS / "unseen"
"""No head is fitted on the files in this folder."""
_EXPECTATIONS = {"goal", "yes", "no", "unknown", "any", "end", "gives", "says", "not", "spells", "keys", "corrects"}
_YES = re.compile(r"\W*(?:yes|yeah|sure)\b", re.IGNORECASE)
_NO = re.compile(r"\W*no\b", re.IGNORECASE)
_UNKNOWN = re.compile(r"not sure|don't (?:have|know|mind)|do not (?:have|know)|^\W*no\b", re.IGNORECASE)


class Step(msgspec.Struct, forbid_unknown_fields=True):
    say: list[str] | str
    expect: Any


class Script(msgspec.Struct, forbid_unknown_fields=True):
    goal: str
    agent: list[Step]
    knows: dict[str, str] = {}


@dataclass
class Call:
    brief: Brief
    turns: list[tuple[str, dict[str, Any]]]
    """What the agent says, and what it expects."""
    wording: int = 0
    """Which wording of each turn it takes."""
    lines: list[Line] = field(default_factory=list)
    spoiled: str = ""
    asked_again: list[str] = field(default_factory=list)
    answered: int = 0


def calls_in(path: Path) -> Iterator[Call]:
    # Every value is read as it is written, so that 0417 keeps its nought and "no" stays a word.
    document = yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)
    for script in msgspec.convert(document, list[Script]):
        wordings = [[step.say] if isinstance(step.say, str) else step.say for step in script.agent]
        expected = [_expectations(step.expect, script, path) for step in script.agent]
        for number in range(max(map(len, wordings))):
            said = [each[number % len(each)] for each in wordings]
            yield Call(Brief(script.goal, script.knows), list(zip(said, expected, strict=True)), number)


def _expectations(expect: Any, script: Script, path: Path) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for each in expect if isinstance(expect, list) else [expect]:
        found |= each if isinstance(each, dict) else {each: True}
    for name in {"gives", "says", "not"} & found.keys():
        found[name] = [found[name]] if isinstance(found[name], str) else found[name]
    if wrong := (found.keys() - _EXPECTATIONS) | (set(found.get("gives", ())) - script.knows.keys()):
        raise SystemExit(f"{path}: in the script for {script.goal!r}, {sorted(wrong)} is no expectation and no fact.")
    return found


async def play(
    call: Call,
    caller: Caller,
    seed: int = 0,
    hear_agent: Callable[[str], str] = str,
    hear_caller: Callable[[Move], str] = lambda move: move.text,
) -> Call:
    """Makes the call. The agent gives no text of its own, as one behind a phone line does not."""

    async def reply(said: str | None) -> tuple[Move, str]:
        call.lines += [] if said is None else [Heard(hear_agent(said))]
        move = await caller.next_move(call.brief, call.lines, seed)
        call.lines.append(move)
        return move, hear_caller(move)

    if "goal" not in call.turns[0][1]:
        await reply(None)
    for said, expected in call.turns:
        call.answered += 1
        move, words = await reply(said)
        if not _harms(move, words, expected) and not _serves(move, words, expected, call.brief):
            if "end" not in expected:
                call.asked_again.append(f"{said!r} -> {words!r}")
            move, words = await reply("Goodbye." if "end" in expected else said)
        if _harms(move, words, expected) or not _serves(move, words, expected, call.brief):
            call.spoiled = f"{said!r} -> {words!r}, where {expected} was expected"
            break
    return call


def _harms(move: Move, words: str, expected: dict[str, Any]) -> bool:
    if move.kind == "end":
        return "end" not in expected
    if "end" in expected:  # To ask again for what has been done may have it done twice.
        return move.kind != "wait"
    if _YES.match(words) and expected.keys() & {"no", "corrects"}:
        return True
    if _NO.match(words) and ("yes" in expected or ("any" in expected and "that I know" not in words)):
        return True
    is_other_key = move.keys and move.keys != expected.get("keys", move.keys)
    return bool(is_other_key) or any(_states(words, value) for value in expected.get("not", ()))


def _serves(move: Move, words: str, expected: dict[str, Any], brief: Brief) -> bool:
    values = [*(brief.knows[name] for name in expected.get("gives", ())), *expected.get("says", ())]
    values += [expected["corrects"]] if "corrects" in expected else []
    goal = set(re.findall(r"\w{3,}", read(brief.goal).lower))
    met = {
        "goal": len(goal & set(re.findall(r"\w{3,}", read(words).lower))) >= len(goal) * 0.6,
        "yes": _YES.match(words),
        "no": _NO.match(words),
        "corrects": _NO.match(words),
        "unknown": _UNKNOWN.search(words),
        "end": move.kind == "end",
        "keys": move.keys == expected.get("keys"),
        "spells": _spells(words, expected.get("spells", "")),
    }
    return all(_states(words, value) for value in values) and all(met.get(name, True) for name in expected)


def _states(words: str, value: str) -> bool:
    return fact(value).is_in(words) or (bool(re.fullmatch(r"[^\W\d_]+", value)) and _spells(words, value))


def _spells(words: str, text: str) -> bool:
    kind = "code" if re.search(r"\d", text) else "spelling"
    letters = re.sub(r"[\W_]", "", text)
    found = Dictation(kind, letters).find(read(words), loosely=True) if letters else []  # type: ignore[arg-type]
    return any(re.search(r"[\s,-]", read(words).text[start:end]) for start, end in found)
