"""Speech emotion recognition, which gives a probability for each of URO-Bench's labels."""

import math
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.text import read_json
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.audio_model import HEARING, RATE, AudioModel, load_pretrained
from pytest_spokenbench.measure.base import MeasuringModel, Request, Result
from pytest_spokenbench.measure.funasr import FunAsrModel
from pytest_spokenbench.measure.weights import PretrainedModel, fetch_weights, weights_identity

DEFAULT_MODEL = "firdhokk/speech-emotion-recognition-with-openai-whisper-large-v3"
"""It has all seven of URO-Bench's emotions, and its encoder was pretrained on Chinese as well as English."""
MODEL_VARIABLE = "SPOKENBENCH_EMOTION_MODEL"
_SPELLINGS = {
    "angry": "ang anger mad 生气 愤怒",
    "disgusted": "dis disgust 厌恶",
    "fearful": "fea fear afraid scared 恐惧 害怕",
    "happy": "hap happiness joy joyful 开心 高兴 快乐",
    "neutral": "neu neutrality 中立 中性",
    "other": "oth others 其他",
    "sad": "sadness 难过 悲伤 伤心",
    "surprised": "sur surprise 吃惊 惊讶",
    "unknown": "unk xxx 未知",
}
_EMOTIONS = {word: emotion for emotion, words in _SPELLINGS.items() for word in (emotion, *words.split())}
_NO_EMOTION = {None, "other", "unknown"}
_LONGEST_S = 30
_AUTO_CLASS = "AutoModelForAudioClassification"


def default_model() -> str:
    """Return the id or folder of the model to use when no option or preset names one."""
    return os.environ.get(MODEL_VARIABLE, "").strip() or DEFAULT_MODEL


def build(spec: str) -> MeasuringModel:
    """Build the emotion model, which maps `{"audio": path}` to `{"emotions": {label: probability}}`."""
    if spec.startswith("emotion2vec/") and not Path(spec).is_dir():
        return Emotion2vec(spec, hub="hf")
    if spec.startswith(("funasr:", "iic/emotion2vec", "emotion2vec_")):
        return Emotion2vec(spec)
    return EmotionClassifier(spec)


def emotion_of(label: str) -> str | None:
    """Map a label such as "hap", "Joy" or "生气/angry" to URO-Bench's name. "not happy" maps to None."""
    return next((_EMOTIONS[name] for name in re.split(r"[/<>|]", label.strip().lower()) if name in _EMOTIONS), None)


class Emotion2vec(FunAsrModel):
    def name(self) -> str:
        return f"{super().name()}+{HEARING}"

    def measure_clips(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result]:
        outputs = (self.generate(frames, granularity="utterance", extract_embedding=False) for frames in clips)
        return [_result(self.spec, output.get("labels", []), output.get("scores", [])) for output in outputs]


class EmotionClassifier(AudioModel, PretrainedModel):
    """Any transformers audio classifier. A long clip gets the mean of its parts."""

    library = "torch"

    def name(self) -> str:
        self._labels()
        return f"{super().name()}+{HEARING}"

    def identity(self) -> dict[str, Any]:
        weights = weights_identity(self.spec)
        return {"weights": weights, "precision": "float32", "longest_s": _LONGEST_S, "hearing": HEARING}

    def load(self) -> None:
        self._known = self._labels()
        complaint = f"--emotion={self.spec} is not an audio classifier"
        advice = f"Give a model that {_AUTO_CLASS} loads whole."
        self._features, self._model = load_pretrained(_AUTO_CLASS, self.spec, ["masked_spec_embed"], complaint, advice)

    def measure_clips(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result]:
        results = []
        for frames in clips:
            padded = np.pad(frames, (0, max(0, RATE // 2 - len(frames))))
            parts = np.array_split(padded, math.ceil(len(padded) / (_LONGEST_S * RATE)))
            results.append(_result(self.spec, self._known, np.mean([self._classify(part) for part in parts], axis=0)))
        return results

    def _classify(self, frames: Frames) -> Any:
        import torch

        rate = self._features.sampling_rate
        inputs = self._features(Clip(frames[:, None], RATE).mono(rate), sampling_rate=rate, return_tensors="pt")
        with torch.inference_mode():
            logits = self._model(**inputs.to(hardware.torch_device())).logits[0].cpu()
        several = self._model.config.problem_type == "multi_label_classification"
        return (logits.sigmoid() if several else logits.softmax(-1)).numpy()

    def _labels(self) -> list[str]:
        config = read_json(fetch_weights(self.spec, ["config.json"]) / "config.json")
        by_number = config.get("id2label") or {}
        labels = [str(by_number[number]) for number in sorted(by_number, key=int)]
        _check_labels(self.spec, labels)
        return labels


def _result(spec: str, labels: Sequence[str], probabilities: Iterable[float]) -> Result:
    """Sum the probabilities by URO-Bench's label. Any label outside those, such as "calm", counts as "other"."""
    _check_labels(spec, labels)
    emotions: dict[str, float] = {}
    for label, probability in zip(labels, probabilities, strict=True):
        emotion = emotion_of(label) or "other"
        emotions[emotion] = min(1.0, round(emotions.get(emotion, 0.0) + float(probability), 6))
    return {"emotions": emotions}


def _check_labels(spec: str, labels: Sequence[str]) -> None:
    if {emotion_of(label) for label in labels} <= _NO_EMOTION:
        raise InputError(
            f"--emotion={spec} names no emotion among its labels ({', '.join(labels[:5]) or 'none'}). Give a speech "
            "emotion classifier with labels such as angry, happy and sad, or funasr:emotion2vec_plus_large."
        )
