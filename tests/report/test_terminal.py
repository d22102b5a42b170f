from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.report.terminal import brief, summary
from tests.support.runs import make_run

KEYS = ("uro/MLC", "mtalk/semantic", "voicebench/bbh", "bigbenchaudio/navigate", "own/test_greets")


def test_many_benchmarks_and_the_users_own_tests_get_a_row_each_that_marks_its_estimates():
    keys = (*KEYS, "uro/Repeat")
    run = make_run({key: [100, {"score": 0, "flags": ("estimate",)}] for key in keys})

    short, full = brief.render((run, summary_of(run)), brief.Outcome(None)), summary.render(run, summary_of(run))

    rows = [row.split()[:2] for row in short.splitlines() if "~50.0" in row]
    assert rows == [["uro/basic/en", "~50.0*"], *([key, "~50.0"] for key in KEYS[1:])]
    assert "12 scored, 6 estimated (~)." in short
    assert all(key in full for key in keys)
    assert len(short.splitlines()) < len(full.splitlines()) / 1.5
