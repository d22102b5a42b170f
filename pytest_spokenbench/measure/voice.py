"""Speaker embeddings from a transformers x-vector model, by which a reply's voice is compared with a reference."""

import math
import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.text import read_json
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.asr.pauses import trimmed
from pytest_spokenbench.measure.audio_model import HEARING, RATE, AudioModel, load_pretrained
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.weights import PretrainedModel, fetch_weights, weights_identity

DEFAULT_MODEL = "microsoft/wavlm-base-plus-sv"
MODEL_VARIABLE = "SPOKENBENCH_VOICE_MODEL"
WINDOWS = "windows/1"
"""The version of how a clip is cut up for the model. Raise it with any change to `windows`."""

_WINDOW = 4 * RATE
_LEVEL = 0.05
_WINDOWS_AT_ONCE = 8
_UNUSED = ("masked_spec_embed", "objective.", "classifier.")
"""Weights that only training needs."""
_ADVICE = f"Set {MODEL_VARIABLE} to a model that AutoModelForAudioXVector loads whole, such as {DEFAULT_MODEL}."


def chosen_model() -> str:
    """Return the id or folder of the x-vector model."""
    return os.environ.get(MODEL_VARIABLE, "").strip() or DEFAULT_MODEL


def windows(frames: Frames) -> list[Frames]:
    """Cover the clip's sound with windows of one length and level, which can share a batch without padding."""
    if not len(frames := trimmed(frames - frames.mean() if len(frames) else frames)):
        return []
    frames = np.resize(frames * (_LEVEL / frames.std()), max(len(frames), _WINDOW))
    starts = np.linspace(0, len(frames) - _WINDOW, math.ceil(len(frames) / _WINDOW)).astype(int)
    return [frames[start : start + _WINDOW] for start in starts]


class XVector(AudioModel, PretrainedModel):
    """Maps `{"audio": path}` to `{"embedding": [...]}`: the mean of its windows' as a unit vector, None for silence."""

    library = "torch"

    def name(self) -> str:
        config = read_json(fetch_weights(self.spec, ["config.json"]) / "config.json")
        if not any(str(name).endswith("ForXVector") for name in config.get("architectures") or ()):
            raise InputError(f"{self.spec} is not an x-vector model. {_ADVICE}")
        return f"{super().name()}+{HEARING}+{WINDOWS}"

    def identity(self) -> dict[str, Any]:
        return {"weights": weights_identity(self.spec), "precision": "float32", "hearing": HEARING, "windows": WINDOWS}

    def load(self) -> None:
        wrong = f"{self.spec} did not load as an x-vector model"
        self._features, self._model = load_pretrained("AutoModelForAudioXVector", self.spec, _UNUSED, wrong, _ADVICE)

    def measure_clips(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result]:
        parts = [windows(frames) for frames in clips]
        embeddings = self._embeddings([window for each in parts for window in each])
        return [
            {"embedding": _unit(np.mean(list(islice(embeddings, len(each))), axis=0)).round(6).tolist()}
            if each
            else {"embedding": None}
            for each in parts
        ]

    def _embeddings(self, parts: Sequence[Frames]) -> Iterator[Any]:
        import torch

        rate = self._features.sampling_rate
        for first in range(0, len(parts), _WINDOWS_AT_ONCE):
            batch = [Clip(part[:, None], RATE).mono(rate) for part in parts[first : first + _WINDOWS_AT_ONCE]]
            inputs = self._features(batch, sampling_rate=rate, return_attention_mask=False, return_tensors="pt")
            with torch.inference_mode():
                found = self._model(**inputs.to(hardware.torch_device())).embeddings.cpu().numpy()
            yield from map(_unit, found.astype(float))


def _unit(vector: Any) -> Any:
    return vector / np.linalg.norm(vector)
