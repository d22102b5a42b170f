"""How exactly `twilio:` times a deployed agent: `python -m perf.phone`, after `make .venv-pipecat/.installed`.

A real Pipecat pipeline on loopback answers a known time after the caller's last sound. That delay is compared with what
is measured, with 8 calls at once, in dialogues and in live conversations with an interruption. The pipeline's own work
comes on top of its delay, and a frame ends up to 20 ms after a sound in it.
"""

import asyncio
import statistics
import subprocess
import tempfile
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks.duplex import Duplex
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.samples import Dataset, Input, Response, Sample, Turn
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.engine.interactions import interaction_of
from pytest_spokenbench.live import timing
from pytest_spokenbench.live.interaction import with_speech
from pytest_spokenbench.models.lookup import find_adapter
from pytest_spokenbench.models.pool.running_model import RunningModel
from pytest_spokenbench.placement.local import ThisMachine

REPOSITORY = Path(__file__).parents[1]
STARTER = REPOSITORY / "fixtures" / "duplex"
AT_ONCE, CALLS = 8, 24
DELAY_S = 0.8


def _write_recordings(folder: Path) -> None:
    """The agent's greeting and two answers, each with sound from its first frame."""
    for number, names in enumerate([(105,), (101, 102), (103,)]):
        clip = audio.join([audio.read(STARTER / f"opening/{name}.ogg") for name in names]).converted(8000, 1)
        audio.Clip(clip.frames[round((clip.onset_s() or 0) * clip.rate) :], clip.rate).save(folder / f"{number}.wav")


def _dialogues() -> list[Sample]:
    turns = [Turn((Input("audio", str(path)),)) for path in sorted(STARTER.glob("opening/*.ogg"))]
    pairs = [(turns[number % len(turns)], turns[(number + 3) % len(turns)]) for number in range(CALLS)]
    return [Sample(f"own/call/{number}", Dataset("own/call"), pair) for number, pair in enumerate(pairs)]


def _interruptions() -> list[Sample]:
    samples = [each for each in Duplex().load(STARTER) if each.dataset.mode == "interruption"]
    return [samples[number % len(samples)] for number in range(CALLS)]


async def _call(spec: str, samples: list[Sample], folder: Path) -> tuple[list[Response], int]:
    """The calls that were timed, and how many were dialled. One in which this machine lagged is dialled again."""
    settings, log = ModelSettings(spec=spec, concurrency=AT_ONCE), list[str]()
    pool = ThisMachine(folder).replica_pool(settings, find_adapter(settings))
    model = RunningModel(settings, pool, folder, interaction_of)

    async def call(number: int, sample: Sample) -> Response | None:
        try:
            return await model.respond(sample, lambda turn: folder / f"reply-{number}-{turn}.wav", log)
        except Unscored:
            return None

    try:
        await model.start()
        responses = await asyncio.gather(*(call(*each) for each in enumerate(samples)))
    finally:
        await model.close()
    return [each for each in responses if each], "".join(log).count("The call's id is")


def _latencies(response: Response) -> list[float | None]:
    if response.sample.script is None:
        return [turn.first_audio_s for turn in response.turns]
    timeline = with_speech(response.sample, response.turns[0]).timeline
    assert timeline is not None
    return [timing.response_latency("interruption", replace(timeline, said_after="words"))]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, recordings = Path(name), Path(name, "agent")
        _write_recordings(recordings)
        script = REPOSITORY / "tests/support/pipecat_agent.py"
        command = [str(REPOSITORY / ".venv-pipecat/bin/python"), "-I", str(script), str(recordings), str(DELAY_S)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
            assert agent.stdout is not None
            spec = f"twilio:ws://127.0.0.1:{int(agent.stdout.readline())}/media"
            for kind, samples in ("dialogues", _dialogues()), ("interruptions", _interruptions()):
                responses, dialled = asyncio.run(_call(spec, samples, folder))
                found = [latency for response in responses for latency in _latencies(response)]
                errors = [1000 * (latency - DELAY_S) for latency in found if latency is not None]
                print(f"{kind}: {len(responses)} of {len(samples)} calls were timed, of {dialled} dialled")
                if errors:
                    close = sum(abs(error) <= 100 for error in errors)
                    spread = f"{min(errors):+.0f} to {max(errors):+.0f} ms, median {statistics.median(errors):+.0f}"
                    print(f"  {close} of {len(found)} latencies are within 100 ms of the delay: {spread}", flush=True)


if __name__ == "__main__":
    main()
