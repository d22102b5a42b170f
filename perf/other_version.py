"""Times cold scoring with the default models in two checkouts of this project, in CPU seconds."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from perf.read_speech import Reading
from perf.whole_run import cold_cache, scored
from pytest_spokenbench.audio import Clip

_MODEL = """
import json, pathlib, soundfile
from pytest_spokenbench import Reply

REPLIES = json.loads(pathlib.Path(__file__).with_suffix(".json").read_text())

class Recorded:
    def respond(self, conversation):
        path, text = REPLIES[str(soundfile.info(conversation[-1].audio).frames)]
        return Reply(*soundfile.read(path), text)

def load():
    return Recorded()
"""
"""It uses nothing of ours but `Reply`, so that every version can run it."""


def cold_cpu_s(checkouts: Sequence[Path], readings: Sequence[Reading], folder: Path) -> list[float]:
    """For each checkout, the CPU time of all processes from the command to the summary."""
    lengths = _write_questions(readings, folder / "data")
    replies = {length: [str(each.path), each.text] for length, each in zip(lengths, readings, strict=True)}
    (folder / "recorded.json").write_text(json.dumps(replies))
    (folder / "recorded.py").write_text(_MODEL)
    (folder / "test_uro.py").write_text("from pytest_spokenbench.bench.test_uro import *\n")
    seconds = []
    for number, checkout in enumerate(checkouts):
        print(f"Timing {len(readings)} replies in {checkout}", file=sys.stderr, flush=True)
        variables = {"PYTHONPATH": str(checkout), "SPOKENBENCH_CACHE": str(cold_cache(folder / f"cache{number}"))}
        command = [sys.executable, "-m", "pytest", "-q", "--model=recorded.py", "--data=data", f"--out=run{number}"]
        before_s = _children_cpu_s()
        done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
        seconds.append(_children_cpu_s() - before_s)
        if done.returncode or scored(folder / f"run{number}") != len(readings):
            raise SystemExit(f"{checkout} did not score every reply:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return seconds


def _write_questions(readings: Sequence[Reading], root: Path) -> list[int]:
    """Write Repeat datasets, and return each question's length in frames, by which the model knows it."""
    lengths = [1600 + 160 * number for number in range(len(readings))]
    for number, reading in enumerate(readings):
        (folder := root / ("Repeat-zh" if reading.language == "zh" else "Repeat")).mkdir(parents=True, exist_ok=True)
        Clip(np.full((lengths[number], 1), 0.1, np.float32), 16_000).save(folder / f"{number}.wav")
        row = {"id": number, "source_wav": f"{number}.wav", "source_text": "Go on.", "target_text": reading.reference}
        with (folder / "test.jsonl").open("a") as manifest:
            print(json.dumps(row), file=manifest)
    return lengths


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
