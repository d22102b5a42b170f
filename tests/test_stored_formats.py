"""What an earlier release stored still opens whole, and what a later one stored is refused by name."""

import json
import shutil

import msgspec
import pytest

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.engine.resume import ResumeStore
from pytest_spokenbench.runs.folder import open_run
from pytest_spokenbench.runs.media import sample_hash
from pytest_spokenbench.session.data import load_samples
from tests.support.project import REPOSITORY, STARTER


@pytest.fixture
def stored(project):
    shutil.copytree(REPOSITORY / "tests/data/format-1", project.path, dirs_exist_ok=True)
    return project


def holds(opened, written):
    """Whether every value that was written is there. A later version may add more."""
    if isinstance(written, dict):
        return all(key in opened and holds(opened[key], value) for key, value in written.items())
    if isinstance(written, list):
        return len(opened) == len(written) and all(map(holds, opened, written))
    return opened == written


def test_a_run_opens_with_every_field_and_file_and_gives_its_scores(stored):
    run = open_run(folder := stored.path / "new")
    assert holds(msgspec.to_builtins(run.manifest), json.loads((folder / "run.json").read_text()))
    lines = [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]
    assert {line["status"] for line in lines} == {"scored", "failed", "skipped"}
    assert {line["dataset"].partition("/")[0] for line in lines} == {"uro", "mtalk", "xmod"}
    for line in lines:
        record = run.records[line["id"]]
        assert holds(msgspec.to_builtins(record), line)
        named = [path for turn in record.turns for path in (turn.audio, *(part.path for part in turn.inputs)) if path]
        assert all(run.media(path).is_file() for path in named)
    summary, written = summary_of(run), json.loads((folder / "summary.json").read_text())
    for kind in ("datasets", "aggregates"):
        for key, figure in written[kind].items():
            assert getattr(summary, kind)[key].score == pytest.approx(figure["score"]), key


def test_its_samples_still_pair_with_the_data_and_its_replies_can_be_resumed(stored):
    """A change to how a sample is hashed, or to these starter samples, would strand every baseline."""
    run = open_run(stored.path / "old")
    earlier = ResumeStore(run.folder)
    samples = [s for s in load_samples([str(STARTER)]) if s.id in run.records and run.records[s.id].hash]
    assert len(samples) == 5
    for sample in samples:
        assert earlier.reply(sample.id, sample_hash(sample)).response.turns[0].text == "The capital of France is Paris."


def test_the_commands_take_the_runs_the_baseline_and_the_votes(stored):
    assert "Gate passed" in stored.spokenbench("compare", "baseline.json", "old").ok().output
    assert "uro/MLC/1 failed" in stored.spokenbench("compare", "baseline.json", "new").ok(1).output
    stored.spokenbench("report", "old", "new").ok()
    rated = stored.spokenbench("arena", "old", "new", "--judge=none", "--vote-file=votes.jsonl", "--json").ok()
    assert json.loads(rated.output)["people"]["runs"]["old"]["wins"] == 2


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("old/run.json", "report old"),
        ("baseline.json", "compare baseline.json new"),
        ("votes.jsonl", "arena old new --judge=none --vote-file=votes.jsonl"),
    ],
)
def test_a_newer_format_is_refused_by_name(stored, name, command):
    path = stored.path / name
    path.write_text(path.read_text().replace('"format": 1', '"format": 99').replace('"format":1', '"format":99'))
    output = stored.spokenbench(*command.split()).ok(2).output
    assert name in output
    assert "is in format 99" in output


def test_a_run_of_version_0_2_opens_whole_with_its_repeats_conditions_and_own_tests(stored):
    run = open_run(folder := stored.path / "version-0.2/run")
    assert holds(msgspec.to_builtins(run.manifest), json.loads((folder / "run.json").read_text()))
    text = (folder / "samples.jsonl").read_text() + (folder / "own-tests.jsonl").read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    assert {line["id"] for line in lines} > {"uro/MLC/1@phone#2", "own/test_mine/test_own"}
    assert all(holds(msgspec.json.decode(msgspec.json.encode(run.records[line["id"]])), line) for line in lines)
    assert "Gate passed" in stored.spokenbench("compare", "version-0.2/baseline.json", folder).ok().output
    stored.spokenbench("report", folder).ok()
    assert "Do not ship this run" in (folder / "report/index.html").read_text(), (
        "its command has a floor that it missed"
    )
