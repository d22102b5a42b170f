"""Where a run's replies come from: a live model, or a recording."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from pytest_spokenbench.core.samples import Response, Sample

AudioPath = Callable[[int], Path]
"""Where to store the audio of each turn."""


class Responder(Protocol):
    spoken: bool
    capacity: int
    """How many samples it works on at once. Both are known after `start`."""

    async def start(self) -> None:
        """Load the model, once. Raises StopRun."""

    async def require_fit(self, sample: Sample) -> None:
        """Raise Skipped for a sample that will get no reply."""

    async def respond(self, sample: Sample, audio_path: AudioPath, log: list[str]) -> Response:
        """Raises ModelFailed, Unscored, Skipped or StopRun. What the model printed is added to `log` in any case."""

    def activity(self) -> str:
        """What it is waiting for, if that is not a reply."""

    async def close(self) -> None:
        """Free the model. A later `respond` loads it again."""
