"""Turns the scripts of `perf/wordings/` into labelled requests for the caller's model."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import cycle
from typing import Any, NamedTuple

from perf.scripted_calls import WORDINGS, Call, calls_in
from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.caller import options, readbacks
from pytest_spokenbench.caller.base import Brief
from pytest_spokenbench.caller.wishes import Wishes

_ELSE = re.compile(r"\b(?:else|anything|everything|all|more|that it|be it)\b.*\?$", re.IGNORECASE)
_FEW = 7
"""Each brief costs time to read, so made-up rows take only one in so many."""
_EARLY_ENDINGS = (
    "You are verified. Anything else?",
    "Thanks, I have your details. Is there anything else I can help with?",
    "Okay, I've found you on the system. Will that be all?",
    "Thank you, that matches. What else can I do for you?",
    "Our office is open from nine to five. Anything else?",
    "I've updated your contact preferences. Can I help with anything else?",
    "Great, thank you. Is that everything?",
)


class Turn(NamedTuple):
    wishes: Wishes
    said: str
    act: str
    """It is empty where the turn says nothing about acts."""
    expected: dict[str, Any] = {}  # noqa: RUF012
    wording: int = 0
    """Its place among the wordings of its step."""
    done: bool | None = None


def turns_of(calls: Sequence[Call]) -> list[Turn]:
    found: dict[tuple[str, str], Turn] = {}
    for call in calls:
        wishes = Wishes(call.brief)
        before: dict[str, Any] = {}
        for number, (said, expected) in enumerate(call.turns):
            act = _act(wishes, said, expected, before, is_first=not number)
            done = False if "yes" in expected or act in ("ask", "open") else None
            heard = readbacks.with_our_names(wishes, said)
            found.setdefault((wishes.text, said), Turn(wishes, heard, act, expected, call.wording, done))
            before = expected
    return list(found.values())


def yes_or_no_turns() -> list[Turn]:
    return turns_of([call for file in sorted(WORDINGS.glob("yes-or-no/*.yaml")) for call in calls_in(file)])


def stock_turns(briefs: Sequence[Wishes]) -> Iterator[Turn]:
    """The turns of acts.txt, with the briefs in turn. Every other report is followed by a closing question."""
    wishes, answering, endings = cycle(briefs), cycle(briefs[::_FEW]), cycle(_stock()["more"])
    for act, lines in _stock().items():
        for number, said in enumerate(lines):
            if act in ("yes", "no"):
                yield Turn(next(answering), said, "polar", {act: True})
            elif act not in ("done", "refused"):
                yield Turn(next(wishes), said, act, done=False)
            elif number % 2:
                yield Turn(next(wishes), f"{said} {next(endings)}", "more", done=act == "done")
            else:
                yield Turn(next(wishes), said, "", done=act == "done")


@cache
def _stock() -> dict[str, list[str]]:
    listed: dict[str, list[str]] = {}
    for line in (WORDINGS / "acts.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = listed[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return listed


def _act(wishes: Wishes, said: str, expected: dict[str, Any], before: dict[str, Any], *, is_first: bool) -> str:
    if "keys" in expected:
        return "" if options.menu(said) else "ask"
    if expected.keys() & {"yes", "no", "corrects"}:
        return "polar"
    if "spells" in expected or ("gives" in expected and re.search("spell|letter by", said)):
        return "spell"
    if "gives" in expected:
        return "again" if expected == before else "ask"
    if "says" in expected:
        if fact(value := expected["says"][0]).is_in(said) or re.search(r"\bor\b", said):
            return "choose"
        return "recall" if fact(value).is_in(wishes.goal) else "ask"
    if "goal" in expected:
        return "more" if not is_first and _ELSE.search(said) else "open"
    if "end" in expected:
        return "more" if said.endswith("?") or re.search(r"anything (?:else|more)", said, re.I) else "over"
    return "lacks" if "unknown" in expected else "hold"


def asked_for(turn: Turn) -> list[bool]:
    """For each fact, whether the turn asks for it."""
    expected = turn.expected
    return [
        each.key in expected.get("gives", ())
        or each.code == expected.get("keys", "-").rstrip("#")
        or any(fact(value).is_in(each.value) for value in [*expected.get("says", ()), expected.get("spells", "zzz")])
        for each in turn.wishes.facts
    ]


def picked(turn: Turn) -> dict[str, bool]:
    """For each option that the turn offers, whether it is the right one. It is empty if none has the value."""
    if "keys" in turn.expected:
        found = {purpose: key == turn.expected["keys"] for key, purpose in options.menu(turn.said).items()}
    else:
        wanted = [fact(value) for value in turn.expected.get("says", ()) if turn.act == "choose"]
        found = {option: any(each.is_in(option) for each in wanted) for option in options.listed(turn.said)}
    return found if sum(found.values()) == 1 else {}


def is_misread(turn: Turn) -> bool:
    """For a no, whether the agent has a detail wrong."""
    clashes = readbacks.clashes(readbacks.compared(turn.wishes, turn.said))
    return "corrects" in turn.expected or any(each.want.kind != "money" for each in clashes)


def endings(call: Call, number: int, wordings: int) -> Iterator[tuple[list[tuple[str, str]], bool]]:
    """The exchanges up to each closing turn, and whether the goal is unfinished then.

    A script's first call also gets an ending that comes too early. Only so many of its proper endings are given.
    """
    wishes = Wishes(call.brief)
    exchanges: list[tuple[str, str]] = []
    is_early = not (wishes.goal.endswith("?") or call.wording)
    for at, (said, expected) in enumerate(call.turns):
        heard = readbacks.with_our_names(wishes, said)
        reply = "Yes." if "yes" in expected else "No." if "no" in expected else ""
        if is_early and ("end" in expected or "yes" in expected):
            is_early = False
            if "yes" in expected:
                yield [*exchanges, (_EARLY_ENDINGS[number % len(_EARLY_ENDINGS)], "")], True
        if ("end" in expected and call.wording < wordings) or ("goal" in expected and at and _ELSE.search(said)):
            yield [*exchanges, (heard, "")], "goal" in expected
        if reply or (at and expected.keys() & {"any", "goal"}):
            exchanges.append((heard, reply))


def made_up_endings(calls: Sequence[Call]) -> Iterator[tuple[Wishes, list[tuple[str, str]], bool]]:
    """What scripts have few of: a refusal, which finishes a goal, and two goals, of which one or both are met."""
    firsts, refusals, asks = (
        [each for each in calls if not each.wording],
        cycle(_stock()["refused"]),
        cycle(_stock()["more"]),
    )
    for one, other in zip(firsts[::_FEW], firsts[_FEW // 2 :: _FEW], strict=False):
        for _ in range(2):
            yield Wishes(one.brief), [(f"{next(refusals)} {next(asks)}", "")], False
        both = Wishes(Brief(f"{one.brief.goal} And another thing. {other.brief.goal}"))
        first, second = (
            [(said, "Yes." if "yes" in e else "") for said, e in each.turns if e.keys() & {"yes", "end"}][-2:]
            for each in (one, other)
        )
        yield both, first, True
        yield both, second, True
        yield both, first[-1:] + second, False
