"""The base class of the measuring models that take audio. They share its decoded 16 kHz mono frames."""

from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pytest_spokenbench.audio import AudioError, read
from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.base import MeasuringModel, Request, Result
from pytest_spokenbench.measure.weights import fetch_weights

RATE = 16_000
HEARING = "hearing/2"
"""The version of how a file becomes the frames that a model hears: decoding, mixing down and resampling."""
TRIAL_CLIP: Frames = (0.1 * np.sin(np.arange(RATE) / 10) * np.hanning(RATE)).astype(np.float32)
"""One second of a tone."""
_KEPT_BYTES = 128 << 20

_recent: OrderedDict[str, Frames] = OrderedDict()


class AudioModel(MeasuringModel):
    """A measuring model that takes audio. An unreadable file fails only its own request."""

    @abstractmethod
    def measure_clips(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result | Unscored]:
        """Return one result for each clip. Other models share the clips, so they must not be changed."""

    def try_out(self) -> None:
        self.measure_clips([TRIAL_CLIP], [{}])

    def measure(self, requests: Sequence[Request]) -> Sequence[Result | Unscored]:
        results: dict[int, Result | Unscored] = {}
        clips: dict[int, Frames] = {}
        for place, request in enumerate(requests):
            try:
                clips[place] = read_mono(request["audio"])
            except (AudioError, OSError) as error:
                results[place] = Unscored(f"{request['audio']}: cannot be measured ({error})")
        answers = self.measure_clips(list(clips.values()), [requests[place] for place in clips])
        results.update(zip(clips, answers, strict=True))
        return [results[place] for place in range(len(requests))]


def read_mono(path: str | Path) -> Frames:
    """Read a file as 16 kHz mono. Recent files are cached, since the next model is about to ask for them."""
    key = file_hash(path)
    if key not in _recent:
        _recent[key] = read(path).mono(RATE)
        while len(_recent) > 1 and sum(frames.nbytes for frames in _recent.values()) > _KEPT_BYTES:
            _recent.popitem(last=False)
    return _recent[key]


def load_pretrained(auto_class: str, spec: str, unused: Sequence[str], complaint: str, advice: str) -> tuple[Any, Any]:
    """Load a transformers audio model whole, and return its feature extractor and itself.

    `unused` are parts of the names of weights that only training needs. `complaint` starts the message for a model
    that does not load, and `advice` ends it.
    """
    import transformers

    folder = fetch_weights(spec)
    try:
        features = transformers.AutoFeatureExtractor.from_pretrained(folder)
        auto = getattr(transformers, auto_class)
        model, found = auto.from_pretrained(folder, dtype="float32", output_loading_info=True)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{complaint} ({cause}). {advice}") from error
    # transformers fills missing weights with random ones, and the results would be noise.
    if missing := sorted(key for key in found["missing_keys"] if not any(part in key for part in unused)):
        raise InputError(f"{complaint}: it has no weights for {', '.join(missing[:3])}. {advice}")
    return features, model.eval().to(hardware.torch_device())
