"""The gate in real pytest runs."""

import html
import json
import re
from xml.etree import ElementTree

import pytest

from tests.support.project import Project

MODEL = ("--model=counter", "--data=data")
GATE = "gate[uro/basic/en/reasoning]"


@pytest.fixture(scope="module")
def gated(tmp_path_factory):
    """A project whose `base.json` has 16 right answers."""
    project = Project(tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("cache"))
    project.counting_dataset(16)
    project.counting_model()
    project.run(*MODEL, out="good").ok()
    project.spokenbench("baseline", "good", "--out=base.json").ok()
    return project


def run(project, *args, before="pass"):
    project.counting_model(before)
    (project.path / "calls.txt").unlink(missing_ok=True)
    return project.run(*MODEL, "--junitxml=junit.xml", *args)


def outcomes(project):
    """Each test in the JUnit file, with `passed`, `failure`, `pytest.skip` or `pytest.xfail`."""
    found = {}
    for case in ElementTree.parse(project.path / "junit.xml").iter("testcase"):
        marks = [each.get("type", each.tag) for each in case if each.tag in ("failure", "error", "skipped")]
        found[case.get("name")] = marks[0] if marks else "passed"
    return found


def named(project, outcome):
    return {name for name, found in outcomes(project).items() if found == outcome}


def test_an_unchanged_model_passes(gated):
    result = run(gated, "--baseline=base.json", "--strict-gate", "--min-score=uro/MLC=100").ok()
    assert {GATE, "gate[samples]", "gate[signature]", "gate[uro/MLC:floor]"} < named(gated, "passed")
    assert result.output.splitlines()[-3] == "Gate passed."
    assert sum(name.startswith("gate[") for name in named(gated, "passed")) == 5


@pytest.mark.parametrize("workers", ["-pno:xdist", "-n2"])
def test_a_worse_model_fails_in_the_terminal_junit_and_html(gated, workers):
    result = run(gated, "--baseline=good", "--html=report.html", "-rf", workers, before="row += 100 * (row > 3)").ok(1)
    assert named(gated, "failure") == {GATE, "gate[uro/MLC]"}
    assert f"FAILED spokenbench::{GATE}" in result.output
    assert re.search(r"uro/MLC/4\b.*: 100.0 to 0.0 points", result.output)
    assert "2 failed, 18 passed" in result.output
    blob = re.search(r'data-jsonblob="([^"]*)"', (gated.path / "report.html").read_text())[1]
    tests = json.loads(html.unescape(blob))["tests"]
    assert tests[f"spokenbench::{GATE}"][0]["result"] == "Failed"
    assert tests["spokenbench::gate[samples]"][0]["result"] == "Passed"


def test_samples_that_could_miss_a_drop_are_inconclusive_and_not_passed(gated):
    result = run(gated, "--baseline=base.json", "--max-drop=7", "-rs", before="row += 100 * (row == 3)").ok()
    assert outcomes(gated)[GATE] == "pytest.skip"
    assert "Gate inconclusive" in result.output
    assert (
        "the model repeats itself" in run(gated, "--baseline=base.json", before="row += 100 * (row == 3)").ok(1).output
    )


@pytest.mark.parametrize(("allowed", "code", "failures"), [(1, 1, 2), (2, 0, 0)])
def test_allowed_crashes_are_expected_failures(gated, allowed, code, failures):
    crash = "if row in (3, 5): raise ValueError"
    workers = ("-n2", "-x") if allowed == 2 else ("-n0",)
    result = run(gated, "--baseline=base.json", f"--allow-lost={allowed}", *workers, before=crash)
    assert result.ok(code).statuses["uro/MLC/3"] == "failed"
    assert (len(named(gated, "pytest.xfail")), len(named(gated, "failure"))) == (allowed, failures)
    assert f"2 samples lost (2 failed); --allow-lost allows {allowed}." in result.output


def test_a_recording_that_was_broken_in_the_baseline_too_keeps_the_job_green(project):
    (project.counting_dataset(3) / "audio/2.wav").write_bytes(b"RIFF")
    first = run(project).ok(1)
    result = run(project, f"--baseline={first.folder}").ok()
    assert "Unscored in the baseline too, and left out on both sides: uro/MLC/2." in result.output


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--baseline=gone.json"], "there is no baseline here"),
        (["--baseline=base.json", "--max-drop=uro/basci=1"], "Did you mean uro/basic?"),
        (["--min-score=uro/MCL=1"], "Did you mean uro/MLC?"),
        (["--max-drop=1"], "Add --baseline"),
    ],
)
def test_a_gate_that_cannot_work_stops_before_the_model_is_asked(gated, args, said):
    assert said in run(gated, *args).ok(4).output
    assert set(gated.calls) <= {"load"}


@pytest.mark.parametrize(("key", "meant"), [("xmod/all_sics", "xmod/all_six"), ("mtalk/overal", "mtalk/overall")])
def test_a_mistyped_floor_of_another_benchmark_stops_the_run_too(project, key, meant):
    project.counting_model()
    assert f"Did you mean {meant}?" in project.run("--model=counter", f"--min-score={key}=1").ok(4).output


def test_a_typed_gate_with_nothing_selected_fails(gated):
    assert "the gate has nothing to check" in run(gated, "--baseline=base.json", "-k", "nothing").ok(1).output


def test_thresholds_live_in_pyproject_and_wait_for_a_baseline(project):
    (project.path / "pytest.ini").unlink()
    settings = 'spokenbench_max_drop = ["2", "uro/basic=1"]\nspokenbench_min_score = ["uro/MLC=60"]'
    project.write("pyproject.toml", f"[tool.pytest.ini_options]\n{settings}")
    project.counting_dataset(2)
    result = run(project, before="row = 1").ok(1)
    assert named(project, "failure") == {"gate[uro/MLC:floor]"}
    assert "No drop was checked, since there is no --baseline." in result.output


def test_three_merged_shards_equal_the_whole_run(gated):
    shards = [run(gated, f"--shard={index}/3").ok().folder for index in (1, 2, 3)]
    gated.spokenbench("merge", *shards, "--out=whole").ok()
    whole, good = (json.loads((gated.path / name / "summary.json").read_text()) for name in ("whole", "good"))
    for summary in (whole, good):
        for figure in summary["datasets"].values():
            figure.pop("metrics", None)
    assert whole["datasets"] == good["datasets"]
    assert whole["aggregates"]["uro/overall"] == good["aggregates"]["uro/overall"]
    gated.run("--model=replay:whole", "--data=data", "--baseline=base.json", "--strict-gate").ok()
