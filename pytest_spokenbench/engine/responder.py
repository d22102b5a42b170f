"""Where a run's replies come from."""

from typing import Protocol

from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.pool.dialogue import AudioPath, Conductor


class Responder(Protocol):
    """A running model or a replay. The attributes are known after `start`."""

    spoken: bool
    capabilities: ModelCapabilities
    capacity: int
    """How many samples it works on at once."""
    timed_by: dict[str, str]
    """What timed its live conversations, as parts of a signature."""

    async def start(self) -> None:
        """Loads the model, once. Raises StopRun."""

    async def require_fit(self, sample: Sample) -> None:
        """Raises Skipped for a sample that will get no reply."""

    async def respond(
        self, sample: Sample, audio_path: AudioPath, log: list[str], conductor: Conductor | None = None
    ) -> Response:
        """Stores each turn's audio at `audio_path(turn)`. Adds what the model printed to `log`, even on an error."""

    def give_up_after(self, seconds: float) -> None:
        """Fails each reply that is now under way, once it has taken this long."""

    def activity(self) -> str:
        """What it is waiting for, if that is not a reply."""

    async def close(self) -> None:
        """Frees the model. A later `respond` loads it again."""
