"""Models that run through FunASR, an optional extra: `funasr:ID`, where ID is a name that FunASR knows, or a folder."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.asr import DECODING, pauses
from pytest_spokenbench.measure.audio_model import RATE, AudioModel
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.weights import weights_name

_URO_REVISION = "v2.0.4"


class FunAsrModel(AudioModel):
    library = "torch"
    downloads_on_load = True

    def __init__(self, spec: str, **options: str) -> None:
        """`options` go to FunASR's `AutoModel`."""
        super().__init__(spec)
        self._id = spec.removeprefix("funasr:")
        self._options = options

    def name(self) -> str:
        self._version()
        if not self._id:
            raise InputError("'funasr:' names no model. Give one such as funasr:paraformer-zh.")
        return f"funasr:{weights_name(self._id) if Path(self._id).is_dir() else self._id}"

    def identity(self) -> dict[str, Any]:
        return {"model": self.name(), "funasr": self._version(), "precision": "float32", **self._options}

    def load(self) -> None:
        from funasr import AutoModel

        try:
            with redirect_stdout(sys.stderr):
                self._model = AutoModel(
                    model=self._id,
                    device=hardware.torch_device(),
                    ncpu=hardware.cores(),
                    disable_update=True,
                    disable_pbar=True,
                    log_level="ERROR",
                    **self._options,
                )
        except (AssertionError, OSError, RuntimeError) as error:
            # FunASR passes over a failed download, and then finds the name "not registered".
            cause = str(error).partition("\n")[0]
            raise StopRun(f"{self.spec}: FunASR could not load it ({cause}). Check the id and the network.") from error

    def generate(self, frames: Frames, **options: Any) -> dict[str, Any]:
        """Run the model on one clip. The result is empty if FunASR finds nothing in it."""
        import torch

        # Its front end adds random dither, which must not depend on the clips that came before.
        torch.manual_seed(0)
        results = self._model.generate(input=np.pad(frames, (0, max(0, RATE // 2 - len(frames)))), fs=RATE, **options)
        return dict(results[0]) if results else {}

    def _version(self) -> str:
        try:
            return version("funasr")
        except PackageNotFoundError:
            raise InputError(f"{self.spec} needs FunASR: run `pip install funasr`.") from None


class Paraformer(FunAsrModel):
    """URO-Bench's transcriber for Chinese, with FunASR's voice detector and punctuation model."""

    def __init__(self, spec: str) -> None:
        """The voice detector, the punctuation model and `paraformer-zh` are at the revision that URO-Bench pins."""
        pinned = ["vad_model", "punc_model"]
        if spec == "funasr:paraformer-zh":
            pinned.append("model")
        revisions = {f"{part}_revision": _URO_REVISION for part in pinned}
        super().__init__(spec, vad_model="fsmn-vad", punc_model="ct-punc-c", **revisions)

    def name(self) -> str:
        return f"{super().name()}+{DECODING}"

    def measure_clips(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result]:
        return [{"text": self._text(frames) if len(pauses.trimmed(frames)) else ""} for frames in clips]

    def _text(self, frames: Frames) -> str:
        return str(self.generate(frames, batch_size_s=300).get("text", "")).strip()
