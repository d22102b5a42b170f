"""Times cold scoring with the default models in two checkouts of this project, in CPU seconds."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from perf.read_speech import Reading, write_questions
from perf.whole_run import cold_cache, scored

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
    lengths = write_questions(readings, folder / "data")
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


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
