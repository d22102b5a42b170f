"""What corrections and flaky samples cost: `python -m perf.corrections [--samples=20000]`.

An instant text model gives two replies to each question. In the plain runs they agree. In the others, one question in
ten is flaky, and one in ten has a correction. Each figure is the CPU time of all processes.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.runs.correction_file import DEFAULT_NAME, Correction, write_corrections
from pytest_spokenbench.runs.folder import open_run

_EVERY = 10
_FRAMES = 800
# A recording's length tells the model its row. The judge's rules reject row 10, and every second reply to row 11.
_MODEL = f"""
import collections, os, wave
from pytest_spokenbench import Reply

class Instant:
    text_only = True
    asked = collections.Counter()

    def respond(self, conversation):
        with wave.open(conversation[-1].audio) as file:
            row, kind = file.readframes(20), file.getnframes() - {_FRAMES}
        self.asked[row] += 1
        is_wrong = kind == 0 or (kind == 1 and self.asked[row] == 2 and os.environ["FLIPS"])
        return Reply(text=f"Let me see. I have worked that out for you, and the answer is {{9 if is_wrong else 7}}.")

def load():
    return Instant()
"""
_PYTEST = ("-m", "pytest", "bench", "-q", "--model=instant", "--data=../data", "--repeats=2", "--judge=local:none")
_COMMAND = ("-m", "pytest_spokenbench.cli")
_EVALUATE = 'sb.evaluate("instant", data="../data", repeats=2, judge="local:none", out="later", baseline="base.json")'
_STEPS = {
    "`pytest`": (*_PYTEST, "--out=run"),
    "`spokenbench baseline`": (*_COMMAND, "baseline", "run", "--out=base.json"),
    "`evaluate`, with a baseline": ("-c", f"import pytest_spokenbench as sb; {_EVALUATE}"),
    "`spokenbench compare`": (*_COMMAND, "compare", "base.json", "later"),
    "`spokenbench rank`": (*_COMMAND, "rank", "run", "later"),
    "`spokenbench report`": (*_COMMAND, "report", "run", "later"),
    "`load_run` and `flaky_since`": (
        "-c",
        'import pytest_spokenbench as sb; run = sb.load_run("later"); run.scores; run.flaky_since("run")',
    ),
    "`spokenbench correct`": (*_COMMAND, "correct", "run", "uro/MLC/2", "--score=100"),
}


def _dataset(folder: Path, questions: int) -> None:
    (folder / "audio").mkdir(parents=True)
    random = np.random.default_rng(0)
    with (folder / "test.jsonl").open("w") as manifest:
        for row in range(1, questions + 1):
            frames = random.random((_FRAMES + row % _EVERY, 1), np.float32)
            (folder / f"audio/{row}.wav").write_bytes(Clip(frames, 16_000).wav())
            line = {"id": row, "source_wav": f"audio/{row}.wav", "source_text": "How many?", "target_text": 7}
            manifest.write(json.dumps(line) + "\n")


def _project(folder: Path) -> Path:
    (folder / "bench").mkdir(parents=True)
    (folder / "bench/test_uro.py").write_text("from pytest_spokenbench.bench.test_uro import *\n")
    (folder / "pytest.ini").write_text("[pytest]\n")
    (folder / "instant.py").write_text(_MODEL)
    return folder


def _cpu_s(project: Path, arguments: tuple[str, ...], *, flips: bool) -> float:
    shutil.rmtree(project / "cache", ignore_errors=True)
    env = {**os.environ, "SPOKENBENCH_CACHE": str(project / "cache"), "FLIPS": "1" if flips else ""}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([sys.executable, *arguments], cwd=project, env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(arguments)} failed:\n{(done.stdout + done.stderr)[-4000:]}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _correct_the_wrong_replies(folder: Path, path: Path) -> None:
    run = open_run(folder)
    wrong = [each for each in run.records.values() if each.score == 0 and each.repeat == 1]
    signature = run.manifest.datasets["uro/MLC"].signature
    write_corrections(path, (Correction.of(each, signature, 100, "Nine will do.") for each in wrong))


def _timings(folder: Path, samples: int) -> Iterator[tuple[float, float]]:
    """For each step, its time in a plain project and in one with corrections and flaky samples."""
    _dataset(folder / "data/MLC", samples // 2)
    plain, both = _project(folder / "plain"), _project(folder / "both")
    for arguments in _STEPS.values():
        plain_s = _cpu_s(plain, arguments, flips=False)
        if not (both / DEFAULT_NAME).exists():
            _correct_the_wrong_replies(plain / "run", both / DEFAULT_NAME)
        yield plain_s, _cpu_s(both, arguments, flips=True)
    for run in ("run", "later"):
        summary = json.loads((both / run / "summary.json").read_text())
        if (found := (summary["corrected"], len(summary["flaky"]))) != (samples // _EVERY, samples // 2 // _EVERY):
            raise SystemExit(f"The run has {found[0]:,} corrected and {found[1]:,} flaky samples, not as planned.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=20_000, help="the large run; the small one has a tenth")
    large = parser.parse_args().samples // (20 * _EVERY) * 20 * _EVERY
    with tempfile.TemporaryDirectory() as folder:
        columns = [list(_timings(Path(folder, str(size)), size)) for size in (large // 10, large)]
    print(f"| With both, against plain | {large // 10:,} samples | {large:,} samples | Ten times the samples |")
    print("|---|--:|--:|--:|")
    for name, *pairs in zip(_STEPS, *columns, strict=True):
        cells = [f"{both_s / plain_s:.2f} times ({both_s:.1f} s)" for plain_s, both_s in pairs]
        print(f"| {name} | {' | '.join(cells)} | {pairs[1][1] / pairs[0][1]:.1f} times |")


if __name__ == "__main__":
    main()
