"""What the local judge's checks share: the models that they ask, and what a right-or-wrong rule finds."""

from typing import NamedTuple

from pytest_spokenbench.judges.local.reader import Reader
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.measure.text_models import EMBEDDING_MODEL, ENTAILMENT_KIND, ENTAILMENT_MODEL, KIND, LANGUAGES


class AnswerCheck(NamedTuple):
    right: bool
    reason: str
    sure: bool = False
    """The reference is closed and the reply has one candidate answer. Otherwise `right` is a best guess."""
    unparsed: bool = False
    final: bool = False
    """A guess of a kind that the rules make better than the language model does, such as which number is the result."""


class TextModels:
    def __init__(self, measurements: MeasurementClient, reader: Reader) -> None:
        self.reader = reader
        self._measurements = measurements

    async def similarities(self, text: str, *others: str) -> list[float]:
        """Return the text's cosine similarity to each of the others: about 0 if unrelated, and 1 if the same."""
        result = await self._measurements.measure(KIND, EMBEDDING_MODEL, {"text": text, "others": list(others)})
        return list(result["similarities"])

    async def follows(self, passage: str, claim: str) -> float:
        """Return the probability that the claim follows from the passage."""
        request = {"passage": passage, "claim": claim}
        return float((await self._measurements.measure(ENTAILMENT_KIND, ENTAILMENT_MODEL, request))["follows"])

    async def languages(self, text: str, expected: str) -> dict[str, float]:
        result = await self._measurements.measure(KIND, LANGUAGES, {"text": text, "expected": expected})
        return dict(result["shares"])
