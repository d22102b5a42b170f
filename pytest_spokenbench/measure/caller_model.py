"""The default caller's language model: the judge's half of SmolLM3, read by heads of its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.half_model import MODEL, HalfModel, Rows, read_heads

KIND = "caller"
HEADS = Path(__file__).with_name("caller_heads.npz")
"""`python -m perf.fit_caller` writes it."""


class CallerModel(HalfModel):
    """Maps `{"start", "body", "questions", "head"}` to `{"scores"}`, with a row of scores for each question."""

    heads = HEADS

    def other_weights(self, revision: str) -> str:
        return (
            f"the caller's heads were fitted on {MODEL}@{revision}, and the hub's cache has other weights. "
            "Upgrade pytest-spokenbench, or name another model with --caller."
        )

    def try_out(self) -> None:
        self.measure([{"start": "", "body": "Hello. ", "questions": ["Is that so?"], "head": "act"}])

    def measure(self, requests: Sequence[Request]) -> list[Result]:
        return [
            {"too_long": True} if states is None else scored(states, read_heads(HEADS), request)
            for request, states in zip(requests, self.states(requests), strict=True)
        ]


def scored(states: Rows, heads: Mapping[str, Any], request: Request) -> Result:
    """A head with examples gives one more score: the sum of their votes, weighed by the state's nearness to each."""
    import numpy as np

    name = request["head"]
    scores = projected(states, heads[name])
    if f"{name}_examples" in heads:
        near = nearness(projected(states, heads[f"{name}_axes"]), heads[f"{name}_examples"])
        scores = np.column_stack([scores, near @ heads[f"{name}_votes"]])
    return {"scores": scores.round(3).tolist()}


def projected(states: Any, rows: Any) -> Any:
    """The last number of each row is its bias."""
    return states @ rows[:, :-1].T.astype(float) + rows[:, -1]


def nearness(points: Any, examples: Any) -> Any:
    import numpy as np
    from scipy.spatial.distance import cdist

    return np.exp(-cdist(points, examples, "sqeuclidean"))
