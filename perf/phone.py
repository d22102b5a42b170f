"""How exactly `twilio:` times a deployed agent: `python -m perf.phone`, after `make .venv-pipecat/.installed`.

A real Pipecat pipeline on loopback answers a known time after the caller's last sound. That delay is compared with what
a run with default options and an empty cache measures, 8 calls at once: in whole calls, during which Whisper, Piper
and the caller work on the same cores, in scripted dialogues, and in live conversations with an interruption. The
pipeline's own work comes on top of its delay, and a frame ends up to 20 ms after a sound in it.
"""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from perf.calls import caller, run_suite
from pytest_spokenbench import audio
from pytest_spokenbench.audio.synthesis import DEFAULT_VOICES, speak

REPOSITORY = Path(__file__).parents[1]
DELAY_S = 0.8
_LINES = (
    "Hello, this is Elm Street Clinic. How can I help you?",
    "I can help with that, once I have found you in our records. What is your booking code?",
    "Thank you. What is your date of birth?",
    "I have moved your appointment to Tuesday. Is there anything else?",
    "Thank you for calling. Goodbye.",
)
_KINDS = ("calls", "dialogues", "interruptions")


def _write_recordings(folder: Path) -> None:
    """The agent's greeting and answers, each with sound from its first frame."""
    for number, words in enumerate(_LINES):
        clip = audio.read(speak(words, DEFAULT_VOICES["en"])).converted(8000, 1)
        audio.Clip(clip.frames[round((clip.onset_s() or 0) * clip.rate) :], clip.rate).save(folder / f"{number}.wav")


def _case(kind: str, number: int) -> dict[str, object]:
    brief, code = caller(number), f"It is B {317 + 41 * number}."
    if kind == "calls":
        return {"id": f"call-{number}", "caller": brief, "must_say": "Tuesday"}
    second = code if kind == "dialogues" else {"interrupt": code}
    return {"id": f"call-{number}", "say": [brief["goal"], second], "must_say": "birth"}


def _latencies(kind: str, record: dict[str, Any]) -> list[float]:
    if kind == "interruptions":
        return [record["metrics"]["response_latency"]]
    return [turn["first_audio_s"] for turn in record["turns"]]


def _measure(kind: str, calls: int, spec: str, project: Path) -> None:
    watched, records = run_suite(project, spec, {"cases": [_case(kind, number) for number in range(calls)]})
    errors = [1000 * (latency - DELAY_S) for record in records for latency in _latencies(kind, record)]
    dialled = sum(record["log"].count("The call's id is") for record in records)
    print(f"{kind}: {len(records)} passed in {watched.seconds:.0f} s, of {dialled} dialled")
    close = sum(abs(error) <= 100 for error in errors)
    spread = f"{min(errors):+.0f} to {max(errors):+.0f} ms, median {statistics.median(errors):+.0f}"
    print(f"  {close} of {len(errors)} latencies are within 100 ms of the delay: {spread}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=12, choices=range(1, 17), metavar="N")
    parser.add_argument("--only", choices=_KINDS)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        _write_recordings(recordings := Path(folder, "agent"))
        script = REPOSITORY / "tests/support/pipecat_agent.py"
        command = [str(REPOSITORY / ".venv-pipecat/bin/python"), "-I", str(script), str(recordings), str(DELAY_S)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
            assert agent.stdout is not None
            spec = f"twilio:ws://127.0.0.1:{int(agent.stdout.readline())}/media"
            for kind in [given.only] if given.only else _KINDS:
                _measure(kind, given.calls, spec, Path(folder, kind))


if __name__ == "__main__":
    main()
