"""Tells what each clause of an agent's turn does: its dialogue act.

The classifier is a kernel ridge regression on the examples in `acts.txt`. Its kernel adds the similarity of sentence
embeddings, which knows paraphrases, to that of the words, which knows "shall I" from "I shall".
"""

import asyncio
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.caller.grammar import QUESTIONS, STATEMENTS, possible_acts, split
from pytest_spokenbench.caller.lexicon import FUNCTION_WORDS, stems
from pytest_spokenbench.measure import text_models
from pytest_spokenbench.measure.base import MeasurementClient

_ACTS = sorted(STATEMENTS | QUESTIONS)
_SHARPNESS = 2.0
_WORDS_WEIGHT = 0.5
_RIDGE = 0.2


class Clause(NamedTuple):
    text: str
    act: str
    familiarity: float
    """The cosine to the nearest example. It is low for what has nothing to do with a call."""

    @property
    def asks(self) -> bool:
        return self.act not in STATEMENTS


class Listener:
    """Reads an agent's words with the sentence-embedding model."""

    def __init__(self, measurements: MeasurementClient) -> None:
        self._measurements = measurements
        self._weights: NDArray[np.float64] | None = None

    async def model_name(self) -> str:
        return await self._measurements.model_name(text_models.KIND, text_models.EMBEDDING_MODEL)

    async def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        request = {"text": text, "others": list(others)}
        result = await self._measurements.measure(text_models.KIND, text_models.EMBEDDING_MODEL, request)
        return list(result["similarities"])

    async def clauses(self, turn: str) -> list[Clause]:
        return list(await asyncio.gather(*map(self._classified, split(turn))))

    async def prepare(self) -> NDArray[np.float64]:
        """Loads the model and fits the classifier, so that no call has to wait for that. Gives its weights."""
        if self._weights is None:
            gram = np.array([row for row, _ in await asyncio.gather(*map(self._kernel, _examples()))])
            targets = np.array([[float(act == each) for each in _ACTS] for act in _examples().values()])
            self._weights = np.linalg.solve(gram + _RIDGE * np.eye(len(gram)), targets)
        return self._weights

    async def _classified(self, text: str) -> Clause:
        weights = await self.prepare()
        row, familiarity = await self._kernel(text)
        scores = dict(zip(_ACTS, (row @ weights).round(6), strict=True))
        return Clause(text, max(sorted(possible_acts(text)), key=scores.__getitem__), familiarity)

    async def _kernel(self, text: str) -> tuple[NDArray[np.float64], float]:
        """The text's likeness to each example, and its highest cosine."""
        cosines = np.array(await self.similarities(text, list(_examples())))
        ours = _features(text)
        shared = np.array([len(ours & theirs) / (len(ours) * len(theirs)) ** 0.5 for theirs in _example_features()])
        return np.exp(_SHARPNESS * (cosines - 1)) + _WORDS_WEIGHT * shared, float(cosines.max())


def _features(text: str) -> frozenset[tuple[str, ...]]:
    """The words and their pairs, and the pairs again with only function words kept, which gives the clause's form."""
    words = ["^", *(re.sub(r".*\d.*", "#", word) for word in stems(text)), "$"]
    form = [word if word in FUNCTION_WORDS or word in "^$#" else "*" for word in words]
    return frozenset([*zip(words[1:-1]), *pairwise(words), *(("form", *pair) for pair in pairwise(form)), (*form[:3],)])


@cache
def _examples() -> dict[str, str]:
    """The act of each example."""
    examples, act = {}, ""
    for line in Path(__file__).with_name("acts.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            act = line.strip("[]")
        elif line and not line.startswith("#"):
            examples[line] = act
    return examples


@cache
def _example_features() -> list[frozenset[tuple[str, ...]]]:
    return [_features(example) for example in _examples()]
