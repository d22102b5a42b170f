"""A benchmark that the views have never heard of, and runs of it with real media."""

import shutil
from pathlib import Path

from msgspec.structs import replace
from PIL import Image

from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.tables import Grid, Leaderboard, Radar
from pytest_spokenbench.core.records import Aggregate, InputRecord, TurnRecord
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.report.html.page import write_report
from tests.support.runs import SIGNATURE, make_run, write_run

SPEECH = Path(__file__).parents[2] / "fixtures/uro/basic/Repeat/audio/audio_0001.ogg"
KEYS = ("toy/a", "toy/b", "toy/c")
LLM_JUDGED = SIGNATURE | {"judge": "anthropic:some-model"}


class Toy(Benchmark):
    name, title = "toy", "Toy-Bench"
    load = signature = score = download = None

    def aggregates(self, present):
        yield Aggregate.mean("toy/overall", KEYS, [dataset.key for dataset in present], has_metrics=True)

    def grids(self, summary):
        yield Grid("Heat", ["A", "B", "C"], [("Score", KEYS)], heat=True, guides=[("Chance", [25, 25, 25])])

    def radars(self, summary):
        yield Radar("Capabilities", [(key[-1].upper(), key) for key in KEYS])

    def leaderboards(self):
        columns = [("C", "toy/c"), ("Overall", "toy/overall"), ("A", "toy/a")]
        rows = [("Weak", [10, 20, None]), ("Strong", [90, 95, 99])]
        yield Leaderboard("Toy board", columns, rows, "From the toy paper.", "Judged by a toy judge.")


def everywhere(samples):
    """The same samples in each of the benchmark's datasets."""
    return dict.fromkeys(KEYS, samples)


def spoken(score, transcript, *, question="What is it?", inputs=(), audio="audio/reply #1.wav", **fields):
    """A sample's fields, with the files that `write_heard` provides."""
    asked = inputs or (InputRecord("audio", path="inputs/question.ogg"),)
    turn = TurnRecord(question, ("A reference.",), asked, transcript=transcript, audio=audio)
    return {"score": score, "transcript": transcript, "turns": (turn,), **fields}


def under_noise(folder, by_condition):
    """A run of toy/a, with its scores by condition. The clean ones are under ""."""
    scores = {
        f"toy/a@{name}".rstrip("@"): [spoken(s, "x", id=f"toy/a/{n}@{name}".rstrip("@")) for n, s in enumerate(each)]
        for name, each in by_condition.items()
    }
    run = write_heard(folder, {"toy/a": []})
    made = make_run(scores, folder=run.folder)
    for name in filter(None, by_condition):
        dataset = Dataset("toy/a", "qa", "en").under(name)
        made.manifest.datasets[dataset.key] = replace(made.manifest.datasets[dataset.key], dataset=dataset)
    return made


def show(page, *runs, fragment=""):
    page.goto(write_report(runs).page.as_uri() + fragment)
    page.wait_for_selector("#rows[aria-busy=false]")


def listed(page):
    page.wait_for_selector("#rows[aria-busy=false]")
    return page.locator(".row .id").all_inner_texts()


def write_heard(folder, scores, **options):
    run = write_run(folder, scores, **options)
    for name in ("audio", "inputs"):
        (folder / name).mkdir()
    shutil.copy(SPEECH, folder / "inputs/question.ogg")
    (folder / "audio/reply #1.wav").write_bytes(audio.read(SPEECH).wav())
    Image.new("RGB", (1280, 640), "red").save(folder / "inputs/picture.png")
    return run
