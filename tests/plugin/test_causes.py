"""Why a sample lost points."""

import pytest

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.core.records import Diagnosis, VerdictRecord
from pytest_spokenbench.engine.causes import UNANSWERED, cause_of
from pytest_spokenbench.report.findings import findings
from tests.support.project import CHEAP, REPOSITORY
from tests.support.runs import make_record, make_run

MODEL = """
from perf.causes import Faulty

def load(faults):
    return Faulty(lambda number: faults.split("+")[number - 1])
"""


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"score": 100, "metrics": {"cut_off": 100}}, None),
        ({"status": "unscored"}, None),
        ({"score": 0, "flags": ("silent",), "metrics": {"text_score": 100}}, "silent"),
        ({"score": 0, "flags": ("wrong_language",), "metrics": {"cut_off": 100}}, "wrong_language"),
        ({"score": 0, "metrics": {"cut_off": 100, "text_score": 100}}, "cut_off"),
        ({"score": 0, "metrics": {"cut_off": 100, "text_score": 0}}, "wrong_answer"),
        ({"score": 60, "metrics": {"text_score": 80}}, "spoke_badly"),
        ({"score": 60, "metrics": {"text_score": 70}}, "wrong_answer"),
        ({"score": 92, "verdicts": (VerdictRecord("open", 92),)}, None),
        ({"score": 92, "verdicts": (VerdictRecord("open", 92),), "metrics": {"cut_off": 100}}, "cut_off"),
        ({"score": 40, "verdicts": (VerdictRecord("open", 40),)}, "wrong_answer"),
        ({"score": 80, "verdicts": (VerdictRecord("qa", 80),)}, "wrong_answer"),
        ({"score": 75, "verdicts": (VerdictRecord("c1", 100), VerdictRecord("c2", 50))}, "wrong_answer"),
        ({"score": 0, "diagnosis": Diagnosis("Seven.", 100)}, "misheard"),
        ({"score": 0, "diagnosis": Diagnosis("Nine.", 0)}, "wrong_answer"),
    ],
)
def test_the_first_cause_that_fits_is_given(fields, cause):
    assert cause_of(make_record("uro/MLC", 1, fields)) == cause


@pytest.mark.models
def test_real_speech_with_one_fault_gets_that_cause_and_a_diagnosis_changes_no_score(project):
    project.write("faulty.py", MODEL)

    def run(faults, *more):
        options = ("--model=faulty", f"--model-option=faults={'+'.join(faults)}", "--datasets=MLC", *CHEAP, *more)
        result = project.run(*options, env={"PYTHONPATH": str(REPOSITORY)}).ok()
        return result, [record.get("cause") for _, record in sorted(result.records.items())]

    heard, in_the_words = (
        ["silent", "cut_off", "wrong_language", "none"],
        ["spoke_badly", "misheard", "wrong_answer", "none"],
    )
    assert run(heard)[1] == [*heard[:3], None]
    plain, causes = run(in_the_words)
    assert causes == ["spoke_badly", "wrong_answer", "wrong_answer", None]
    diagnosed, causes = run(in_the_words, "--diagnose")
    assert causes == [*in_the_words[:3], None]
    assert diagnosed.scores == plain.scores
    assert "transcription's error" in diagnosed.output


def test_the_summary_says_when_a_diagnosis_got_no_answer():
    run = make_run(
        {"uro/MLC": [{"score": 0, "cause": "wrong_answer", "log": f"{UNANSWERED}the model raised X\n"}, 100]}
    )
    said = [each.text for each in findings(run, summary_of(run))]
    assert said[1] == "1 wrong answer may have been misheard, since --diagnose got no answer: the model raised X"
