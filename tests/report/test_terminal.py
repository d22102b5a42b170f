from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.report.terminal.summary import render
from tests.support.runs import make_run

KEYS = ("uro/MLC", "mtalk/semantic", "voicebench/bbh", "bigbenchaudio/navigate", "own/test_greets")


def test_many_benchmarks_get_a_row_each_and_the_users_own_tests_keep_their_table():
    run = make_run({key: [100, {"score": 0, "flags": ("estimate",)}] for key in KEYS})

    brief, full = (render(run, summary_of(run), full=each) for each in (False, True))

    assert ["uro/overall", "~50.0*"] in [row.split()[:2] for row in brief.splitlines()]
    assert "uro/MLC" not in brief
    assert "uro/MLC" in full
    assert "own/test_greets" in brief
    assert "Add -v for every table" in brief
    assert len(brief.splitlines()) < len(full.splitlines()) / 1.5
