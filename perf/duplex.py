"""How exactly a live conversation's delays are measured: `python -m perf.duplex`.

A model answers and stops a known number of frames after the user. Those delays are compared with what is measured, on
the `steps` clock and on the `wall` clock with 8 conversations at once. A frame ends up to 80 ms after a sound in it, so
an exact measurement is 0 to 80 ms over the delay.
"""

import asyncio
import statistics
import tempfile
from array import array
from collections.abc import AsyncIterator
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench import Reply, audio
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.responses import Timeline, Utterance
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.models.host.cueing import FRAME_S

STARTER = Path(__file__).parents[1] / "fixtures" / "duplex"
AT_ONCE = 8
ROUNDS = 3
WAIT_FRAMES, STOP_FRAMES = 10, 3


class Punctual:
    """Answers after WAIT_FRAMES quiet frames, and stops STOP_FRAMES after the frame in which the user cut in."""

    def __init__(self) -> None:
        self._speech = audio.join([audio.read(STARTER / f"opening/{number}.ogg") for number in (101, 102)])

    async def converse(self, microphone: AsyncIterator[bytes]) -> AsyncIterator[Reply]:
        heard, last_sound, cut_in, speaking = 0, None, None, False
        async for frame in microphone:
            heard += 1
            if max(map(abs, array("h", frame))) > 330:
                last_sound, cut_in = heard, cut_in or (heard if speaking else None)
            if cut_in and heard == cut_in + STOP_FRAMES:
                yield Reply(flush=True)
            if last_sound and heard == last_sound + WAIT_FRAMES:
                speaking = True
                yield Reply(self._speech.frames, self._speech.rate)


def load() -> Punctual:
    return Punctual()


async def _timelines(samples: list[Sample], clock: str, folder: Path) -> list[Timeline | None]:
    """None for a conversation in which this machine fell behind."""
    from pytest_spokenbench.engine.interactions import interaction_of
    from pytest_spokenbench.live.interaction import with_speech
    from pytest_spokenbench.models.lookup import find_adapter
    from pytest_spokenbench.models.pool.running_model import RunningModel
    from pytest_spokenbench.placement.local import ThisMachine

    settings = ModelSettings(spec=__file__, clock=clock, concurrency=AT_ONCE)
    pool = ThisMachine(folder).replica_pool(settings, find_adapter(settings))
    model = RunningModel(settings, pool, folder, interaction_of)

    async def hold(number: int, sample: Sample) -> Utterance | None:
        try:
            return (await model.respond(sample, lambda _: folder / f"{clock}-{number}.wav", [])).turns[0]
        except Unscored:
            return None

    try:
        await model.start()
        replies = await asyncio.gather(*(hold(*each) for each in enumerate(samples)))
    finally:
        await model.close()
    held = zip(samples, replies, strict=True)
    return [with_speech(sample, reply).timeline if reply else None for sample, reply in held]


def _errors_ms(timelines: list[Timeline]) -> dict[str, list[float]]:
    """What was measured, less the model's delay."""
    from pytest_spokenbench.live import timing

    errors: dict[str, list[float]] = {"response": [], "stop": []}
    for timeline in (replace(each, said_after="words") for each in timelines):
        for name, read, frames in (
            ("response", timing.response_latency, WAIT_FRAMES),
            ("stop", timing.stop_latency, STOP_FRAMES),
        ):
            measured = read("interruption", timeline)
            assert measured is not None
            errors[name].append(1000 * (measured - frames * FRAME_S))
    return errors


def main() -> None:
    from pytest_spokenbench.benchmarks.duplex import Duplex

    samples = [each for each in Duplex().load(STARTER) if each.dataset.mode == "interruption"]
    with tempfile.TemporaryDirectory() as folder:
        for clock, asked in ("steps", samples), ("wall", samples * ROUNDS):
            timelines = asyncio.run(_timelines(asked, clock, Path(folder)))
            kept = [each for each in timelines if each]
            print(f"{clock}: {len(kept)} of {len(timelines)} conversations were on time")
            for name, errors in _errors_ms(kept).items() if kept else ():
                print(f"  {name}: {min(errors):+.0f} to {max(errors):+.0f} ms, median {statistics.median(errors):+.0f}")


if __name__ == "__main__":
    main()
