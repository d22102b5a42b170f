"""What the static report says about shipping, which must never be greener than the gate."""

import pytest

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.core.records import EarlyStop
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.html.verdict import verdict_between
from tests.support.runs import NEVER_RAN, make_run

pytestmark = pytest.mark.usefixtures("toy")
GOOD = make_run({"toy/a": [90] * 40})


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "pytest.ini").write_text("[pytest]\n")
    return path


def verdict(baseline, samples, **manifest):
    run = make_run({"toy/a": samples}, **manifest)
    return verdict_between(baseline, SummarisedRun("new", run, summary_of(run)))


@pytest.mark.parametrize(
    ("command", "stored", "outcome"),
    [
        ("", "", "inconclusive"),
        ("bench --max-drop=0.5 -n 2", "", "failed"),
        ("--spokenbench-min-score toy/a=95", "", "failed"),
        ("", "spokenbench_max_drop = 0.5", "failed"),
        ("--max-drop=5", "spokenbench_max_drop = 0.5", "inconclusive"),
        ("--max-drop=toy/gone=1", "", "none"),
        ("--allow-lost=few", "", "none"),
        ("", "spokenbench_strict_gate = perhaps", "none"),
    ],
)
def test_a_run_with_no_stored_thresholds_takes_the_settings_file_and_its_command(settings, command, stored, outcome):
    settings.write_text(f"[pytest]\n{stored}\n")
    assert verdict(GOOD, [89] * 40, command=tuple(command.split())).outcome == outcome


@pytest.mark.parametrize(
    "baseline",
    [
        None,
        make_run({"toy/a": ["failed"] * 40}),
        make_run({"toy/a": [90] * 39 + [NEVER_RAN]}),
        make_run({"toy/a": [90] * 40}, stopped_early=EarlyStop("time", "Time ran out.", 5)),
    ],
)
def test_nothing_passes_without_a_baseline_that_the_gate_would_take(baseline):
    found = verdict(baseline, [90] * 40, command=("--min-score=toy/a=50",))
    assert (found.outcome, found.checks) == ("none", ())


def test_a_missed_floor_fails_without_a_baseline_and_offers_the_lowest_samples():
    found = verdict(None, [100, {"score": 30, "id": "toy/a/1 again"}, 20], command=("--min-score=toy/a=90",))
    assert found.outcome == "failed"
    assert [(each.id, each.values) for each in found.examples] == [
        ("toy/a/3", "Score 20.0"),
        ("toy/a/1 again", "Score 30.0"),
    ]


def test_a_failed_metric_offers_the_samples_in_which_it_fell():
    def samples(mos):
        return [{"score": 100, "metrics": {"mos": mos(n)}} for n in range(40)]

    found = verdict(make_run({"toy/a": samples(lambda _: 4)}), samples(lambda n: 2 if n == 7 else 3.5))
    assert found.examples[0][:3] == ("toy/a/8", "MOS 4.00 → 2.00", "Lower is worse.")


def test_each_cause_among_the_largest_falls_is_offered():
    fallen = [{"score": 0, "cause": "cut_off"}] * 4 + [{"score": 10, "cause": "misheard"}] * 8
    found = verdict(GOOD, fallen + [90] * 28)
    assert [each.why.partition(":")[0] for each in found.examples] == ["Cut off", "Misheard", "Cut off"]


def test_the_same_scores_pass_and_a_doubtful_drop_or_an_unfinished_run_does_not():
    assert verdict(GOOD, [90] * 40).outcome == "passed"
    assert verdict(GOOD, [0, 0] + [90] * 38).outcome == "failed"
    assert verdict(GOOD, [20] + [90] * 39).outcome == "inconclusive"
    found = verdict(GOOD, [90] * 39 + [NEVER_RAN])
    assert (found.outcome, found.warning.partition(".")[0]) == ("failed", "The run is not finished: 1 sample never ran")
