"""What the measuring models that hear have in common: 16 kHz mono frames, decoded once for all of them."""

from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

from pytest_spokenbench.audio import AudioError, read
from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.measure.base import MeasuringModel, Request, Result

RATE = 16_000
_KEPT_BYTES = 128 << 20

_recent: OrderedDict[str, Frames] = OrderedDict()


class AudioModel(MeasuringModel):
    """An instrument that measures audio. An unreadable file costs its own request only."""

    @abstractmethod
    def listen(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result | Unscored]:
        """One result for each clip. The clips are shared with other instruments, so they must not be changed."""

    def measure(self, requests: Sequence[Request]) -> Sequence[Result | Unscored]:
        results: dict[int, Result | Unscored] = {}
        clips: dict[int, Frames] = {}
        for place, request in enumerate(requests):
            try:
                clips[place] = heard(request["audio"])
            except (AudioError, OSError) as error:
                results[place] = Unscored(f"{request['audio']}: cannot be measured ({error})")
        answers = self.listen(list(clips.values()), [requests[place] for place in clips])
        results.update(zip(clips, answers, strict=True))
        return [results[place] for place in range(len(requests))]


def heard(path: str | Path) -> Frames:
    """The file as 16 kHz mono. The latest files are kept, since the next instrument is about to ask for them."""
    key = file_hash(path)
    if key not in _recent:
        _recent[key] = read(path).mono(RATE)
        while len(_recent) > 1 and sum(frames.nbytes for frames in _recent.values()) > _KEPT_BYTES:
            _recent.popitem(last=False)
    return _recent[key]
