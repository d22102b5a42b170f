"""The files of a run folder: names for reply audio, copies of the questions' media, and the hash of a sample."""

import hashlib
import os
import re
import shutil
import stat
import threading
from collections.abc import Mapping
from pathlib import Path

import msgspec

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.records import InputRecord
from pytest_spokenbench.core.samples import WRITTEN, Input, Sample
from pytest_spokenbench.files.limits import MAX_MEDIA_BYTES
from pytest_spokenbench.files.paths import file_hash, link_or_copy

_COPY_BUDGET_BYTES = 2 << 30
_SUFFIX = re.compile(r"\.[a-z0-9]{1,5}\Z")


def media_hashes(sample: Sample) -> dict[str, str]:
    """The hash of each of the sample's files as it is now, by path. Raises Unscored for an unreadable file."""
    paths = (part.value for turn in sample.turns for part in turn.inputs if part.kind not in WRITTEN)
    return {path: _content_hash(path, may_change=sample.dataset.source != "official") for path in paths}


def sample_hash(sample: Sample, media: Mapping[str, str] | None = None) -> str:
    """A hash of what is asked and expected, wherever the files lie. Raises Unscored for an unreadable file.

    With `media`, the files are taken as they were when `media_hashes` gave it.
    """
    media = media or media_hashes(sample)

    def content(part: Input) -> list[str]:
        return [part.kind, part.value if part.kind in WRITTEN else media[part.value]]

    turns = [[list(map(content, turn.inputs)), turn.question, turn.references] for turn in sample.turns]
    voice = sample.variant.voice
    more: list[object] = [
        each for each in (sample.tools, file_hash(voice) if voice.endswith(".onnx") else voice) if each
    ]
    more += [each for each in (sample.script, sample.call) if each]
    more += [[sample.world.source_hash, sample.world.state]] if sample.world else []
    return hashlib.sha256(msgspec.json.encode([turns, sample.details, *more], order="sorted")).hexdigest()[:16]


def reply_audio(sample_id: str, turn: int) -> str:
    """A reply's path, such as `audio/uro/Repeat/1.wav`, or `1.2.wav` for a second turn. An unsafe id gets a hash."""
    parts = [re.sub(r"[^\w-]", "_", part, flags=re.ASCII)[:80] or "_" for part in sample_id.split("/")[:8]]
    if "/".join(parts) != sample_id or parts[-1] != parts[-1].lower():
        parts[-1] += "+" + hashlib.sha256(sample_id.encode()).hexdigest()[:8]
    return "/".join(["audio", *parts]) + (f".{turn + 1}.wav" if turn else ".wav")


class MediaStore:
    """Keeps the questions' media in `media/`, so that a run can be heard after it is moved. Thread-safe.

    Official data is large and never edited, so it is hard-linked where it can be. Copies stop at 2 GB a run.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kept: dict[str, bool] = {}
        self._copied_bytes = 0
        self._lock = threading.Lock()

    def keep(self, part: Input, media: Mapping[str, str], *, link: bool) -> InputRecord:
        """`media` has the hashes of the sample's files."""
        if part.kind in ("text", "keys"):
            return InputRecord(part.kind, text=part.value)
        suffix = _SUFFIX.search(part.value.lower())
        name = f"media/{media[part.value][:20]}{suffix[0] if suffix else ''}"
        with self._lock:
            if not self._kept:
                (self._folder / "media").mkdir(exist_ok=True)
            if name not in self._kept:
                self._kept[name] = self._store(part.value, f"{self._folder}/{name}", link)
        return InputRecord(part.kind, path=name if self._kept[name] else None)

    def _store(self, source: str, target: str, link: bool) -> bool:
        found = os.stat(source)
        if os.path.lexists(target):
            if os.lstat(target).st_size == found.st_size:
                return True
            os.unlink(target)
        # A link takes no room, so only what will be a copy counts towards the budget.
        if not link or found.st_dev != os.stat(self._folder).st_dev:
            if self._copied_bytes + found.st_size > _COPY_BUDGET_BYTES:
                return False
            self._copied_bytes += found.st_size
        (link_or_copy if link else shutil.copyfile)(source, target)
        return True


def _content_hash(path: str, *, may_change: bool) -> str:
    """A file that `may_change` is read every time, since a quick rewrite can leave its size and times as they were."""
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):
            raise Unscored(f"the data file {path} is not a plain file")
        if found.st_size > MAX_MEDIA_BYTES:
            raise Unscored(f"the data file {path} is over the limit of {MAX_MEDIA_BYTES:,} bytes")
        if not may_change:
            return file_hash(path, found)
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        raise Unscored(f"the data file {path} is missing") from None
    except OSError as error:
        raise Unscored(f"the data file {path} cannot be read ({error.strerror})") from error
