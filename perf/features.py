"""Times features through pytest, Python and the command, at two sizes: `python -m perf.features [--only=NAME]`.

The model is instant. Each step has the default options and an empty cache. A figure is all processes' CPU time.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from perf.calls import write_agent
from perf.replies import SENTENCES
from perf.watching import watch
from perf.whole_run import cold_cache
from pytest_spokenbench.audio import Clip

_MODEL = """
import json
from pytest_spokenbench import Reply

class Instant:
    text_only = True
    replies = iter(json.load(open("replies.json")))

    def respond(self, conversation):
        return Reply(text=next(self.replies))

def load():
    return Instant()
"""
_COMMAND = ("-m", "pytest_spokenbench.cli")
_QUESTION = "Tell me something about your day."


class Feature(NamedTuple):
    small: int
    write: Callable[[Path, int], dict[str, str]]
    """Writes a model and so many samples into a project, and returns the run's options."""
    command: tuple[str, ...]


def _write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def _write_dataset(project: Path, rows: Sequence[Mapping[str, object]], replies: list[str]) -> None:
    (folder := project / "data/Mine").mkdir(parents=True)
    random = np.random.default_rng(0)
    for number in range(len(rows)):
        (folder / f"{number}.wav").write_bytes(Clip(random.random((1600, 1), np.float32), 16_000).wav())
    _write_rows(folder / "test.jsonl", [{"id": n, "source_wav": f"{n}.wav", **row} for n, row in enumerate(rows)])
    (project / "replies.json").write_text(json.dumps(replies))
    (project / "instant.py").write_text(_MODEL)


def _graded(project: Path, size: int) -> dict[str, str]:
    """No two replies are the same. The command judges them as pairs."""
    replies = Random(0).sample([" ".join(each) for each in permutations(SENTENCES, 2)], size)
    _write_dataset(project, [{"source_text": _QUESTION, "mode": "open", "language": "en"}] * size, replies)
    pairs = zip(replies[::2], replies[1::2], strict=True)
    labels = [{"question": _QUESTION, "reply": reply, "rival": rival, "winner": "reply"} for reply, rival in pairs]
    _write_rows(project / "labels.jsonl", labels)
    return {"data": "data"}


def _calls(project: Path, size: int) -> dict[str, str]:
    (project / "suite.yaml").write_text(json.dumps(write_agent(project, size)))
    return {"data": "suite.yaml"}


def _choices(project: Path, size: int) -> dict[str, str]:
    rows = [
        {"question": "How many knocks?", "choices": f"{n} | {n + 1} | {n + 2}", "target_text": "B", "language": "en"}
        for n in range(size)
    ]
    _write_dataset(project, rows, [f"I counted {n + 1}, so the answer is B." for n in range(2 * size)])
    return {"data": "data", "conditions": "clean,silence"}


_FEATURES = {
    "graded replies": Feature(6, _graded, ("calibrate", "labels.jsonl")),
    "whole calls": Feature(1, _calls, ("report", "run")),
    "questions with options": Feature(300, _choices, ("report", "run")),
}


def _timings(feature: Feature, size: int, project: Path) -> Iterator[float]:
    watch([sys.executable, *_COMMAND, "init", str(project)], project.parent, os.environ)
    options = feature.write(project, size)
    flags = [f"--{name}={value}" for name, value in options.items()]
    steps = (
        ("-m", "pytest", "bench", "-q", "--model=instant", "--out=run", *flags),
        ("-c", f"import pytest_spokenbench as sb; sb.evaluate('instant', **{options!r})"),
        (*_COMMAND, *feature.command),
    )
    for number, step in enumerate(steps):
        cache = cold_cache(project / f"cache{number}")
        yield watch([sys.executable, *step], project, {**os.environ, "SPOKENBENCH_CACHE": str(cache)}).cpu_s


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m perf.features", description=__doc__)
    parser.add_argument("--only", choices=_FEATURES, action="append")
    print("| Input | pytest | `evaluate` | `spokenbench` |\n|---|---:|---:|---:|")
    for name in parser.parse_args().only or _FEATURES:
        feature = _FEATURES[name]
        for size in feature.small, 10 * feature.small:
            with tempfile.TemporaryDirectory() as folder:
                pytest_s, python_s, command_s = _timings(feature, size, Path(folder, "project"))
            cells = f"{pytest_s:.1f} s | {python_s:.1f} s | `{feature.command[0]}`: {command_s:.1f} s"
            print(f"| {name.capitalize()}: {size:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
