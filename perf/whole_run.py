"""Times scoring from the command to the summary: a real pytest run, in which `parrot` returns the stored replies."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from perf.replies import Recording
from pytest_spokenbench.core.settings import cache_dir
from pytest_spokenbench.files.text import read_json

_BENCH = Path(__file__).parents[1] / "bench"


def cold_and_warm_s(replies: Sequence[Recording], weights: str, folder: Path) -> tuple[float, float]:
    """Cold has no measurements, but has the converted weights. Warm fails if it loads a measuring model."""
    _write_data(replies, folder / "data")
    cache, blocked = cold_cache(folder / "cache"), folder / "blocked"
    blocked.mkdir()
    for library in ("ctranslate2", "distillmos", "transformers"):
        (blocked / f"{library}.py").write_text(f"raise ImportError('a warm run loaded {library}')")

    def run(name: str, **variables: str) -> float:
        print(f"Timing a {name} run", file=sys.stderr, flush=True)
        options = ["--model=parrot", f"--asr={weights}", f"--data={folder / 'data'}", f"--out={folder / name}"]
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", str(_BENCH), *options]
        environment = os.environ | {"SPOKENBENCH_CACHE": str(cache)} | variables
        start = time.perf_counter()
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode or scored(folder / name) != len(replies):
            raise SystemExit(f"The {name} run did not score every reply:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
        return seconds

    return run("cold"), run("warm", PYTHONPATH=str(blocked))


def cold_cache(folder: Path) -> Path:
    """Make a cache that has the converted weights, and no measurements or speech."""
    folder.mkdir()
    (cache_dir() / "whisper").mkdir(parents=True, exist_ok=True)
    for kept in (each for each in cache_dir().iterdir() if each.name not in ("measurements", "speech")):
        (folder / kept.name).symlink_to(kept)
    return folder


def scored(run: Path) -> int:
    return sum(dataset["scored"] for dataset in read_json(run / "summary.json")["datasets"].values())


def _write_data(replies: Sequence[Recording], root: Path) -> None:
    """As datasets of open questions, so that the judge grades every reply."""
    for number, reply in enumerate(replies, 1):
        folder = root / "basic" / ("AlpacaEval-zh" if reply.language == "zh" else "AlpacaEval")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(reply.path, folder / f"{number}.wav")
        with (folder / "test.jsonl").open("a") as manifest:
            row = {"id": number, "source_wav": f"{number}.wav", "source_text": reply.question}
            print(json.dumps(row), file=manifest)
