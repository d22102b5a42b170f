"""Puts multiple-choice questions to a chat model in the measuring process."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Case, Exchange
from pytest_spokenbench.measure import half_model
from pytest_spokenbench.measure.base import MeasurementClient, Request
from pytest_spokenbench.measure.chat_model import KIND

YES_NO = ("Yes", "No")
_LANGUAGES = {"smollm2": {"en"}, "smollm3": {"en", "fr", "es", "de", "it", "pt", "zh", "ar", "ru"}}
"""By their model cards."""
_MIN_ANSWERED = 0.02
"""With less probability than this on all the answers together, the model was going to say something else."""
_LENGTHS = (8000, 4000, 2000, 1000, 500, 250)
"""The characters that each text is cut to in turn, until the prompt fits."""


class Answers(NamedTuple):
    """What a chat model made of one request."""

    probabilities: list[list[float]]
    """For each question, the probability of each answer. A row sums to 1."""
    parameters: int
    shortened: bool
    """The middles of the case's texts were left out to make the prompt fit."""


class ChatModelClient:
    def __init__(self, spec: str, measurements: MeasurementClient, kind: str = KIND) -> None:
        self.spec = spec
        self._kind = kind
        self._measurements = measurements

    async def name(self) -> str:
        """The model's name for a signature. Loads no weights."""
        return await self._measurements.model_name(self._kind, self.spec)

    async def knows(self, language: str) -> bool:
        """Whether the model can judge replies in this language.

        Model cards seldom list all that a model knows, so any other that the user chose is trusted in any language.
        """
        name = (half_model.MODEL if self._kind == half_model.KIND else await self.name()).lower()
        return all(language in known for family, known in _LANGUAGES.items() if family in name)

    async def ask(self, case: Case, request_for: Callable[[Case], Request]) -> Answers:
        """Ask the model about a case, shortening its texts until the prompt fits.

        Raises Unscored if the prompt cannot be made to fit, or if the model gives none of the answers.
        """
        whole = request_for(case)
        for length in (None, *_LENGTHS):
            request = whole if length is None else request_for(_shortened(case, length))
            if not (result := await self._measurements.measure(self._kind, self.spec, request)).get("too_long"):
                break
        else:
            raise Unscored(f"The prompt does not fit the context of the judge {self.spec}. Name a model with more.")
        if min(map(sum, result["probabilities"])) < _MIN_ANSWERED:
            raise Unscored(f"The judge {self.spec} would answer none of {', '.join(request['answers'])}.")
        rows = [[each / sum(row) for each in row] for row in result["probabilities"]]
        return Answers(rows, result["parameters"], request != whole)


def _shortened(case: Case, length: int) -> Case:
    def cut(text: str) -> str:
        return text if len(text) <= length else f"{text[: length // 2]} ... {text[-length // 2 :]}"

    def side(exchanges: tuple[Exchange, ...]) -> tuple[Exchange, ...]:
        return tuple(
            replace(e, question=cut(e.question), reply=cut(e.reply), references=tuple(map(cut, e.references)))
            for e in exchanges
        )

    context = {name: cut(text) if isinstance(text, str) else text for name, text in case.context.items()}
    return replace(case, exchanges=side(case.exchanges), rival=side(case.rival), context=context)
