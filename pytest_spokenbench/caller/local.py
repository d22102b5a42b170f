"""The default caller, which chooses among a few moves and so cannot invent a fact."""

from collections.abc import Sequence

from pytest_spokenbench.caller import outcome, patience
from pytest_spokenbench.caller.agreeing import correction
from pytest_spokenbench.caller.base import Brief, Caller, Line, Move
from pytest_spokenbench.caller.situation import Situation
from pytest_spokenbench.caller.speech import spoken
from pytest_spokenbench.caller.turn import answer_to
from pytest_spokenbench.caller.wishes import Wishes
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.measure import caller_model, half_model
from pytest_spokenbench.measure.base import MeasurementClient

VERSION = "caller/4"
"""Raise it with any change to a move, to its words or to how they are spoken."""


class LocalCaller(Caller):
    def __init__(self, measurements: MeasurementClient) -> None:
        self._measurements = measurements

    async def signature(self, language: str) -> str:
        if language != "en":
            raise Skipped("needs a caller that speaks this language: pass --caller=anthropic, openai:ID or gemini:ID")
        return f"{VERSION}+{await self._measurements.model_name(caller_model.KIND, half_model.MODEL)}"

    async def next_move(self, brief: Brief, lines: Sequence[Line], seed: int = 0) -> Move:
        if fault := patience.agents_fault(lines):
            return patience.giving_up(fault)
        wishes = Wishes(brief)
        situation = await Situation.of(self._measurements, wishes, lines, seed)
        wrong = await outcome.misreport(situation)
        is_news = wrong and wrong.turn == len(situation.turns) - 1 and not situation.is_asked_again
        answer = correction(situation, [wrong.clash.mistake]) if wrong and is_news else await answer_to(situation)
        doubt, guessed = answer.doubt, answer.guessed
        is_lifted = answer.lifts_doubt or situation.reports_the_goal_done
        if (last := situation.last) and (last.guessed or not (doubt or is_lifted)):
            doubt, guessed = last.doubt, last.guessed
        return Move(
            answer.kind,
            answer.text,
            spoken(answer.text, wishes.codes),
            answer.keys,
            tuple(detail.key for detail in answer.details),
            doubt=doubt,
            guessed=guessed,
            understood=await outcome.makes_sense(situation),
            misreport=f"{wrong.clash.said} in place of {wrong.clash.want.words}" if wrong else "",
        )
