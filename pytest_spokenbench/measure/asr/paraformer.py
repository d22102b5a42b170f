"""URO-Bench's transcriber for Chinese: Paraformer, with FunASR's voice detector and punctuation model."""

from collections.abc import Sequence

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.measure.asr import DECODING, pauses
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.funasr import FunAsrModel

_REVISION = "v2.0.4"


class Paraformer(FunAsrModel):
    def __init__(self, spec: str) -> None:
        """The voice detector, the punctuation model and `paraformer-zh` are at the revision that URO-Bench pins."""
        pinned = ["vad_model", "punc_model"]
        if spec == "funasr:paraformer-zh":
            pinned.append("model")
        revisions = {f"{part}_revision": _REVISION for part in pinned}
        super().__init__(spec, vad_model="fsmn-vad", punc_model="ct-punc-c", **revisions)

    def name(self) -> str:
        return f"{super().name()}+{DECODING}"

    def measure_clips(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result]:
        return [{"text": self._text(frames) if len(pauses.trimmed(frames)) else ""} for frames in clips]

    def _text(self, frames: Frames) -> str:
        return str(self.generate(frames, batch_size_s=300).get("text", "")).strip()
