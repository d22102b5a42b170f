"""Predicted mean opinion score: how natural and clean the speech sounds, from 1 to 5."""

import math
import sys
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.metadata import version
from io import StringIO
from statistics import fmean
from typing import Any

import numpy as np

from pytest_spokenbench.audio.clip import Clip, Frames
from pytest_spokenbench.core.errors import InputError, StopRun, Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.audio_model import HEARING, RATE, AudioModel
from pytest_spokenbench.measure.base import MeasuringModel, Request, Result

_WINDOWS = "middles/2"
"""Raise it with any change to what Distill-MOS hears, a new `HEARING` included."""
_WINDOWS_PER_GROUP = 5
_UTMOS_REPOSITORY = "tarepan/SpeechMOS:v1.2.0"
_UTMOS_MODEL = "utmos22_strong"
_UTMOS_LONGEST_S = 120

WINDOW_FRAMES = 122_880
"""The model scores exactly 7.68 s at a time."""

_BLOCK = RATE // 100
_LOUD_BLOCKS = 20
_SILENCE = 10 ** (-40 / 20)
_HALF_PAUSE_BLOCKS = 5
_SPEEDS = (1, 0.96, 1.04, 0.92, 1.08, 0.98, 1.02, 0.94, 1.06)


def build(spec: str) -> MeasuringModel:
    predictors = {"distill-mos": DistillMos, "utmos": Utmos}
    if spec not in predictors:
        raise InputError(f"--mos={spec}: no such MOS model. Choose {', '.join(predictors)} or none.")
    return predictors[spec](spec)


class _MosModel(AudioModel):
    """A MOS predictor that scores each window of a clip alone, and averages the scores."""

    batch_size = 16
    library = "torch"

    @abstractmethod
    def windows(self, frames: Frames) -> list[Frames]: ...

    @abstractmethod
    def score(self, window: Any) -> Any:
        """The score of a tensor of shape (1, frames)."""

    def measure_clips(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result | Unscored]:
        import torch

        device = hardware.torch_device()

        def score(window: Frames) -> float:
            with torch.inference_mode():
                return float(self.score(torch.tensor(window, device=device)[None]))

        windows = [self.windows(frames) for frames in clips]
        with hardware.one_torch_thread() as workers:
            scores = iter(hardware.map_in_threads(score, [window for clip in windows for window in clip], workers))
        means = [fmean(next(scores) for _ in clip) for clip in windows]
        return [
            {"mos": round(mean, 4)} if math.isfinite(mean) else Unscored(f"{self.spec} gave no number for this audio")
            for mean in means
        ]


class DistillMos(_MosModel):
    """Distill-MOS on fewer windows: the middle one of every five of its 7.68 s windows, which lie 1 s apart.

    That is closer to the library's own score than windows laid end to end, which give the clip's edges too much weight.
    """

    def name(self) -> str:
        return f"distill-mos@{version('distillmos')}+{_WINDOWS}"

    def identity(self) -> dict[str, Any]:
        return {"model": self.name(), "precision": self._precision(), "windows": _WINDOWS, "hearing": HEARING}

    def load(self) -> None:
        import torch

        try:
            from distillmos import ConvTransformerSQAModel
        except (ImportError, OSError, RuntimeError) as error:
            raise StopRun(
                f"Distill-MOS or torchaudio cannot be imported ({one_line(str(error), 200)}). Install torch and "
                "torchaudio in one command from one index, so that their builds match, or pass --mos=none."
            ) from error

        with redirect_stdout(StringIO()):
            self._model = ConvTransformerSQAModel(segmenting_in_forward=False).eval().to(hardware.torch_device())
        # Nearly all the work is in these two. The spectrogram, the norms and the last layers keep their precision.
        precision = getattr(torch, self._precision())
        convolutions = self._model.cnn.cnn.to(memory_format=torch.channels_last)
        for layers in convolutions, self._model.transformer_pool_attn.transformer.transformer_encoder:
            layers.to(precision)
            layers.register_forward_pre_hook(lambda _, given: (given[0].to(precision), *given[1:]))
            layers.register_forward_hook(lambda _, given, made: made.float())
        for activation in convolutions[1::2]:
            activation.inplace = True

    def windows(self, frames: Frames) -> list[Frames]:
        frames = prepared(frames)
        spare = len(frames) - WINDOW_FRAMES
        shipped = np.linspace(0, spare, math.ceil(spare / RATE) + 1)
        groups = math.ceil(len(shipped) / _WINDOWS_PER_GROUP)
        middles = (np.arange(groups) + 0.5) * len(shipped) / groups - 0.5
        starts = np.interp(middles, np.arange(len(shipped)), shipped).astype(int)
        return [frames[start : start + WINDOW_FRAMES] for start in starts]

    def score(self, window: Any) -> Any:
        return self._model(window)

    def _precision(self) -> str:
        return "bfloat16" if hardware.torch_device() == "cpu" and hardware.has_fast_bfloat16() else "float32"


class Utmos(_MosModel):
    """UTMOS from torch.hub, which URO-Bench uses.

    As in the paper, it scores a clip whole, silence and all, up to two minutes.
    """

    downloads_on_load = True

    def name(self) -> str:
        return f"{_UTMOS_MODEL}@{_UTMOS_REPOSITORY.partition(':')[2]}+{HEARING}"

    def identity(self) -> dict[str, Any]:
        return {"model": self.name(), "precision": "float32", "longest_s": _UTMOS_LONGEST_S}

    def load(self) -> None:
        import torch

        try:
            with redirect_stdout(sys.stderr):
                model = torch.hub.load(_UTMOS_REPOSITORY, _UTMOS_MODEL, trust_repo=True, skip_validation=True)
        except (OSError, RuntimeError) as error:
            raise StopRun(
                f"UTMOS could not be fetched from github.com/{_UTMOS_REPOSITORY} ({error}). "
                "Check the network, or pass --mos=distill-mos, which needs none."
            ) from error
        self._model = model.eval().to(hardware.torch_device())

    def windows(self, frames: Frames) -> list[Frames]:
        # Its first layers need 25 ms, and its attention grows with the square of the length.
        frames = np.pad(frames, (0, max(0, RATE // 10 - len(frames))))
        return np.array_split(frames, math.ceil(len(frames) / (_UTMOS_LONGEST_S * RATE)))

    def score(self, window: Any) -> Any:
        return self._model(window, RATE)


def prepared(frames: Frames) -> Frames:
    """Prepare a reply for Distill-MOS, so that its score follows neither the reply's length nor its silence."""
    return _filled(_without_silence(frames))


def _without_silence(frames: Frames) -> Frames:
    """Cut the silence at both ends, and shorten each pause to 0.1 s.

    Silence is 40 dB below the loudest 0.2 s. With a fixed level, turning a reply down would hide its noise, and with
    the peak, a click would.
    """
    # Blocks are counted from the peak, so that silence before the speech does not move their edges.
    before = -int(np.abs(frames).argmax()) % _BLOCK if len(frames) else 0
    blocks = np.pad(frames, (before, -(before + len(frames)) % _BLOCK)).reshape(-1, _BLOCK)
    levels = blocks.std(axis=1)
    if not levels.any():
        return frames[:0]
    has_sound = levels > _SILENCE * np.sort(levels[levels > 0])[-_LOUD_BLOCKS:][0]
    first, last = np.flatnonzero(has_sound)[[0, -1]]
    near_sound = np.convolve(has_sound, np.ones(2 * _HALF_PAUSE_BLOCKS + 1))[_HALF_PAUSE_BLOCKS:] > 0
    return np.asarray(blocks[first : last + 1][near_sound[first : last + 1]]).ravel()


def _filled(frames: Frames) -> Frames:
    """Repeat a short clip to the length of a window, each time at a slightly different speed.

    The model hears zero padding as a fault, and exact copies of one word as a stutter.
    """
    if len(frames) >= WINDOW_FRAMES:
        return frames
    if not len(frames):
        return np.zeros(WINDOW_FRAMES, np.float32)
    # A fade of one block at each end keeps the joins from clicking.
    ramp = np.minimum(np.arange(1, len(frames) + 1, dtype=np.float32) / _BLOCK, 1)
    faded = (frames * ramp * ramp[::-1])[:, None]
    copies, count = [], 0
    for speed in _SPEEDS:
        copies.append(Clip(faded, round(RATE * speed)).mono(RATE))
        if (count := count + len(copies[-1])) >= WINDOW_FRAMES:
            break
    return np.resize(np.concatenate(copies), WINDOW_FRAMES)
