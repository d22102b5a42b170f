"""The default caller, which chooses among a few moves and so cannot invent a fact."""

import re
from collections.abc import Sequence

from pytest_spokenbench.caller.base import Brief, Caller, Heard, Line, Move, MoveKind
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.measure.base import MeasurementClient

VERSION = "local/1"


class LocalCaller(Caller):
    def __init__(self, measurements: MeasurementClient) -> None:
        self._measurements = measurements

    async def signature(self, language: str) -> str:
        if language != "en":
            raise Skipped("needs a caller that speaks this language: pass --caller=anthropic, openai:ID or gemini:ID")
        return VERSION

    async def next_move(self, brief: Brief, lines: Sequence[Line], seed: int = 0) -> Move:
        heard = [line.transcript.lower() for line in lines if isinstance(line, Heard)]
        if not any(isinstance(line, Move) for line in lines):
            return _move("goal", brief.goal)
        if heard.count(heard[-1]) > 3:
            return Move("end", "Goodbye.", "Goodbye.", fault="the agent said the same thing four times")
        if re.search("anything else|bye", heard[-1]):
            return _move("end", "No, that is all. Goodbye.")
        if asked := [name for name in brief.knows if name.lower() in heard[-1]]:
            return _move("give", " ".join(f"My {name} is {brief.knows[name]}." for name in asked))
        return _move("confirm", "Yes, please.") if "?" in heard[-1] else _move("goal", brief.goal)


def _move(kind: MoveKind, text: str) -> Move:
    return Move(kind, text, text)
