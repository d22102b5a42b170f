"""A run stores its thresholds and its verdict, and a baseline that cannot work is refused before the first reply."""

import json
import math

import pytest

import pytest_spokenbench as sb
from pytest_spokenbench.session.verdict import StoredGate
from tests.support.project import LENIENT, SCRIPTED

RUN = ("--model=counter", "--data=data")


@pytest.fixture
def gated(project):
    project.counting_dataset(12)
    project.counting_model("row *= row > int(os.environ.get('WRONG', 0))")
    project.run(*RUN, out="good").ok()
    (project.path / "calls.txt").unlink()
    return project


def page(project, *runs):
    """The report, written from a folder whose settings would let any drop through."""
    project.write("pytest.ini", "[pytest]\nspokenbench_max_drop = 100\n")
    project.spokenbench("report", *runs, "--out=site").ok()
    return (project.path / "site/index.html").read_text()


def test_reports_show_the_verdict_of_the_run_wherever_its_thresholds_came_from(gated):
    env = {"WRONG": "1", "PYTEST_ADDOPTS": gated.env["PYTEST_ADDOPTS"] + " --min-score=uro/MLC=95"}
    run = gated.run(*RUN, "--baseline=good", "-o", "spokenbench_max_drop=50", out="new", env=env).ok(1)

    stored = json.loads((run.folder / "gate.json").read_text())
    assert (stored["thresholds"]["floors"], stored["thresholds"]["by_metric"]) == ({"uro/MLC": 95}, {"": 50})
    assert sb.load_run(run.folder).gate.checks["uro/MLC:floor"] == "failed"
    for runs in (["new"], ["good", "new"]):
        assert "Do not ship this run" in (shown := page(gated, *runs))
        assert "not the run&#39;s own" not in shown
    gated.run(*RUN, out="other").ok()
    assert "It was made with --max-drop=50.0 --min-score=uro/MLC=95.0" in page(gated, "other", "new")


def test_a_verdict_comes_back_as_it_was_made(gated):
    run = gated.run(*RUN, "--baseline=good", "--limit=2", env={"WRONG": "12"})
    result = StoredGate.read(run.folder).result
    assert result == sb.compare(gated.path / "good", run.folder)._result
    assert math.inf in [check.drop.detectable for check in result.checks if check.drop]


def test_a_report_says_that_a_test_of_the_users_failed(gated):
    gated.write("bench/test_own.py", "def test_own(): assert False")
    gated.run(*RUN, "--baseline=good", out="new").ok(1)
    assert "1 test failed, so pytest fails" in page(gated, "good", "new")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([LENIENT], "judge: local/"),
        (["--data=other"], "most of its questions differ, such as uro/MLC/1"),
        (["--data=unrelated"], "it has none of the samples"),
        (["--min-score=uro/typo=100"], "nothing for uro/typo"),
    ],
)
def test_the_run_and_doctor_refuse_a_gate_that_cannot_work(gated, options, words):
    gated.dataset([{"target_text": "none"}] * 12, root="other")
    gated.dataset([{"target_text": 1}], "Gsm8kEval", root="unrelated")
    data = [] if options[0].startswith("--data") else ["--data=data"]
    options = ("--model=counter", "--baseline=good", *data, *options)

    assert words in gated.run(*options).ok(4).output
    assert set(gated.calls) <= {"load"}
    assert words in gated.spokenbench("doctor", *options, *SCRIPTED).ok(1).output


def test_one_edited_question_is_a_lost_sample_and_no_reason_not_to_run(gated):
    gated.dataset([{"target_text": number} for number in (99, *range(2, 13))])
    assert "uro/MLC/1 changed" in gated.run(*RUN, "--baseline=good").ok(1).output
