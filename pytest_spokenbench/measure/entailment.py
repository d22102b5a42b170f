"""The model with which the local judge tells whether a claim follows from a passage."""

from collections.abc import Sequence
from typing import Any

from pytest_spokenbench.files.text import storable
from pytest_spokenbench.measure.base import MeasuringModel, Request, Result
from pytest_spokenbench.measure.weights import PretrainedModel, fetch_weights, weights_identity

KIND = "entailment"
MODEL = "facebook/bart-large-mnli"
_MAX_TOKENS = 512


def build(spec: str) -> MeasuringModel:
    return _EntailmentModel(spec)


class _EntailmentModel(PretrainedModel):
    """Maps `{"passage", "claim"}` to `{"follows"}`, a probability."""

    def identity(self) -> dict[str, Any]:
        return {"weights": weights_identity(self.spec), "precision": "float32", "tokens": _MAX_TOKENS, "digits": 2}

    def load(self) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        # On the CPU even beside a GPU, so that the digits agree between machines.
        folder = fetch_weights(self.spec)
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        self._model: Any = AutoModelForSequenceClassification.from_pretrained(folder, dtype="float32")

    def measure(self, requests: Sequence[Request]) -> list[Result]:
        """Measure the requests one at a time, so that padding cannot move a result."""
        return [{"follows": self._follows(storable(each["passage"]), storable(each["claim"]))} for each in requests]

    def _follows(self, passage: str, claim: str) -> float:
        import torch

        tokens = self._tokenizer(passage, claim, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            probabilities = self._model(**tokens).logits[0].softmax(-1)
        return round(float(probabilities[self._model.config.label2id["entailment"]]), 2)
