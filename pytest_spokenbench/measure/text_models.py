"""The small models that read text: sentence embeddings, language detection and entailment."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from pytest_spokenbench.files.text import storable
from pytest_spokenbench.measure.base import MeasuringModel, Request, Result
from pytest_spokenbench.measure.weights import PretrainedModel, fetch_weights, weights_identity
from pytest_spokenbench.text.language import language_shares

KIND = "local-judge"
EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LANGUAGES = "lingua"

ENTAILMENT_KIND = "entailment"
ENTAILMENT_MODEL = "facebook/bart-large-mnli"
_ENTAILMENT_TOKENS = 512


def build(spec: str) -> MeasuringModel:
    return _LanguageDetector(spec) if spec == LANGUAGES else _SimilarityModel(spec)


class _SimilarityModel(PretrainedModel):
    """Maps `{"text", "others"}` to `{"similarities"}`, the cosine between the text and each of the others."""

    batch_size = 32

    def identity(self) -> dict[str, Any]:
        return {"weights": weights_identity(self.spec), "precision": "float32", "digits": 3}

    def load(self) -> None:
        from sentence_transformers import SentenceTransformer

        # On the CPU even beside a GPU: the model is tiny, and the digits then agree between machines.
        model = SentenceTransformer(str(fetch_weights(self.spec)), device="cpu")

        # One text at a time, so that padding cannot move a result. Questions and references recur, hence the cache.
        @lru_cache(maxsize=4096)
        def embed(text: str) -> Any:
            return model.encode(storable(text), normalize_embeddings=True, show_progress_bar=False)

        self._embed = embed

    def measure(self, requests: Sequence[Request]) -> list[Result]:
        return [
            {"similarities": [round(float(self._embed(r["text"]) @ self._embed(other)), 3) for other in r["others"]]}
            for r in requests
        ]


class _LanguageDetector(MeasuringModel):
    """Maps `{"text", "expected"}` to `{"shares"}`, the share of the text that is in each language."""

    batch_size = 32

    def name(self) -> str:
        return f"lingua@{version('lingua-language-detector')}"

    def identity(self) -> dict[str, Any]:
        return {"library": self.name(), "method": 1}

    def load(self) -> None:
        """Lingua reads each language's model from its wheel when a text first needs it."""

    def measure(self, requests: Sequence[Request]) -> list[Result]:
        return [{"shares": language_shares(storable(r["text"]), r["expected"])} for r in requests]


class EntailmentModel(PretrainedModel):
    """Maps `{"passage", "claim"}` to `{"follows"}`, the probability that the claim follows from the passage."""

    def identity(self) -> dict[str, Any]:
        return {
            "weights": weights_identity(self.spec),
            "precision": "float32",
            "tokens": _ENTAILMENT_TOKENS,
            "digits": 2,
        }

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

        tokens = self._tokenizer(passage, claim, truncation=True, max_length=_ENTAILMENT_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            probabilities = self._model(**tokens).logits[0].softmax(-1)
        return round(float(probabilities[self._model.config.label2id["entailment"]]), 2)
