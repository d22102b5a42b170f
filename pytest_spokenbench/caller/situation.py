"""Where a call stands: what the agent has just said, and what has been settled so far."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from pytest_spokenbench.caller import patience
from pytest_spokenbench.caller.acts import Clause, Listener
from pytest_spokenbench.caller.base import Heard, Line, Move
from pytest_spokenbench.caller.context import in_context
from pytest_spokenbench.caller.lexicon import ACTIONS, actions, content, without
from pytest_spokenbench.caller.values import mentions
from pytest_spokenbench.caller.wishes import Detail, Wishes

NOT_ON_THOSE_TERMS = "No, I don't want to pay that. Please leave it as it is."
NOTHING_ELSE = "No, that's all, thank you."
ONE_MORE_THING = "Yes, there is."


@dataclass(frozen=True)
class Situation:
    listener: Listener
    random: Random
    """It chooses only among ways to say the same thing."""
    wishes: Wishes
    lines: Sequence[Line]
    turns: dict[int, list[Clause]]
    """The clauses of each turn of the agent, by its place among the lines."""
    written: list[Clause]
    """The clauses of the agent's own text for its last turn."""

    @classmethod
    async def of(cls, listener: Listener, wishes: Wishes, lines: Sequence[Line], seed: int) -> "Situation":
        heard = {number: line for number, line in enumerate(lines) if isinstance(line, Heard)}
        turns = await asyncio.gather(*(listener.clauses(line.transcript) for line in heard.values()))
        written = await listener.clauses(lines[-1].written) if lines and isinstance(lines[-1], Heard) else []
        corrected = {number: in_context(wishes, turn) for number, turn in zip(heard, turns, strict=True)}
        return cls(listener, Random(f"{seed} {len(lines)}"), wishes, lines, corrected, in_context(wishes, written))

    @property
    def moves(self) -> list[Move]:
        return patience.moves_of(self.lines)

    @property
    def last(self) -> Move | None:
        return self.moves[-1] if self.moves else None

    @property
    def clauses(self) -> list[Clause]:
        """What the agent has just said."""
        return self.turns.get(len(self.lines) - 1, [])

    @property
    def unanswered(self) -> list[Clause]:
        """What the agent said before this turn, and got only an "Okay" for."""
        found: list[Clause] = []
        for number in reversed(range(len(self.lines) - 1)):
            if isinstance(line := self.lines[number], Move) and line.kind != "wait":
                break
            found = self.turns.get(number, []) + found
        return [clause for clause in found if not clause.asks]

    @property
    def has_said_goal(self) -> bool:
        return any(self.wishes.goal in move.text for move in self.moves)

    @property
    def given(self) -> set[str]:
        """The names of the facts that the caller has given."""
        return {name for move in self.moves for name in move.facts}

    @property
    def unsaid(self) -> list[Detail]:
        return [detail for detail in self.wishes.details if detail.key not in self.given]

    @cached_property
    def repeats(self) -> int:
        """How often the agent has already said what it has just said."""
        return patience.repeats(self.lines) if self.lines else 0

    @property
    def is_settled(self) -> bool:
        """Whether the agent has reported the goal done and the caller has thanked it, or has asked for no more."""
        if self.last is not None and self.last.text == NOTHING_ELSE:
            return True
        return self.last is not None and self.last.kind == "wait" and any(c.act == "done" for c in self.unanswered)

    @property
    def is_done(self) -> bool:
        """Whether the agent has reported something done, or has answered a goal that only asks."""
        said = [clause for number, turn in self.turns.items() if number for clause in turn]
        is_answered = self.wishes.only_asks and any(not each.asks and mentions(each.text) for each in self.clauses)
        return is_answered or any(each.act == "done" and self.wishes.is_meant_by(each.text) for each in said)

    def says(self, *acts: str) -> bool:
        return any(clause.act in acts for clause in self.clauses)

    def unmet(self) -> str:
        """The goal, or a part of it, that the agent has not come to and that the caller has not yet reminded it of."""
        wishes, moves = self.wishes, self.moves
        if any(move.text == NOT_ON_THOSE_TERMS for move in moves):
            return ""
        said = [clause for number, clauses in self.turns.items() if number for clause in clauses]
        reports_done = sum(any(clause.act == "done" for clause in turn) for turn in self.turns.values())
        if len(wishes.parts) > max(1, reports_done):
            dealt_with = [clause.text for clause in said if clause.act in ("done", "refuse", "check")]
            things = [without(part, ACTIONS.values()) for part in wishes.parts]
            for part, own in zip(wishes.parts, things, strict=True):
                own = own.difference(*(other for other in things if other is not own))
                reminder = f"I also need to {_from_the_verb(part)}."
                if own and own.isdisjoint(content(" ".join(dealt_with))) and not any(reminder in m.text for m in moves):
                    return reminder
        if any(move.kind == "goal" and move.text.startswith(ONE_MORE_THING) for move in moves):
            return ""
        # To ask again for what has been done might have it done twice, so any sign that it was is enough.
        since = max((n for n, line in enumerate(self.lines) if isinstance(line, Move) and line.facts), default=0)
        agreed = any(isinstance(line, Move) and line.kind in ("confirm", "choose") for line in self.lines[since:])
        reports = [clause for clause in said if not clause.asks and clause.act != "hold"]
        corrected = max(
            (n for n, line in enumerate(self.lines) if isinstance(line, Move) and line.kind == "correct"), default=0
        )
        latest = [each for n, turn in self.turns.items() if n > max(since, corrected) for each in turn if not each.asks]
        is_met = (
            agreed
            or any(clause.act == "done" or (wishes.only_asks and len(content(clause.text)) > 1) for clause in reports)
            or any(clause.act == "refuse" or actions(clause.text) or mentions(clause.text) for clause in latest)
            or any(len(content(clause.text)) > 2 or content(clause.text) & wishes.words for clause in latest)
        )
        return "" if is_met else wishes.goal


def _from_the_verb(part: str) -> str:
    words = part.rstrip(".?!").split()
    start = next((at for at in range(len(words)) if not actions("to " + " ".join(words[at + 1 :]))), 0)
    return " ".join(words[start:])
