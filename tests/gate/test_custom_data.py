"""A user's own datasets are gated as a benchmark's are, and the gate says where it could not have seen a drop."""

from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.report.html.page import write_report
from pytest_spokenbench.report.terminal.console import render
from pytest_spokenbench.report.terminal.gate import blocks
from pytest_spokenbench.runs.baseline import open_baseline, write_baseline
from pytest_spokenbench.runs.merge import merge
from tests.support.gating import A1, check, failed, judge
from tests.support.runs import DESELECTED, make_run

CALLS, BILLING = "uro/Calls", "uro/Billing"


def run_of(scores, folder=Path("run"), **manifest):
    """Every dataset but URO-Bench's Repeat is the user's own."""
    run = make_run(scores, folder=folder, **manifest)
    for key, info in run.manifest.datasets.items():
        if key != "uro/Repeat":
            run.manifest.datasets[key] = replace(info, dataset=replace(info.dataset, source="custom"))
    return run


def with_mos(value, size=20):
    return [{"score": 100, "metrics": {"mos": value + place / 100}} for place in range(size)]


@pytest.mark.parametrize("key", [CALLS, "uro/MLC"], ids=["own name", "a benchmark's name"])
@pytest.mark.parametrize(
    ("after", "verdict"),
    [([0] * 4, "failed"), ([100] * 16 + [0] * 4, "failed"), ([80] * 20, "failed"), ([100] * 4, "passed")],
)
def test_a_fall_beside_a_large_unchanged_dataset(key, after, verdict):
    baseline, run = (run_of({"uro/Repeat": [90] * 300, key: each}) for each in ([100] * len(after), after))
    result = judge(baseline, run)
    assert (check(result, key).verdict, check(result, key).drop.after) == (verdict, np.mean(after))
    assert judge(baseline, run, strict=True).verdict == ("passed" if verdict == "passed" else "failed")


def test_small_falls_add_up_in_the_overall_score():
    keys = [f"uro/Topic{number}" for number in range(8)]
    baseline, run = (run_of(dict.fromkeys(keys, each)) for each in ([100] * 4, [100, 100, 0, 0]))
    assert failed(judge(baseline, run)) == {"custom/overall"}
    assert failed(judge(baseline, run, max_drop=("50", "custom/overall=2"))) == {"custom/overall"}
    assert not failed(judge(baseline, run, max_drop=("50",)))


@pytest.mark.parametrize("key", ["mmau/sound", "uro/MLC", "mtalk/semantic"])
def test_data_under_a_benchmarks_names_is_no_part_of_the_overall_score(key):
    run = run_of({CALLS: [100] * 4, key: [0] * 4})
    info = run.manifest.datasets[key]
    run.manifest.datasets[key] = replace(info, dataset=replace(info.dataset, size=4))
    overall = summary_of(run).aggregates["custom/overall"]
    assert (overall.score, overall.partial) == (100, False)


def test_every_change_is_shown_however_many_checks_there_are():
    keys = [f"uro/Topic{number}" for number in range(20)]
    baseline, run = (run_of({"uro/Repeat": [90] * 300} | dict.fromkeys(keys, each)) for each in ([100] * 4, [99] * 4))
    rows = [line.split()[:4] for line in render(blocks(judge(baseline, run))).splitlines()]
    assert all([key, "100.0", "99.0", "−1.0"] in rows for key in keys)


@pytest.mark.parametrize("max_drop", [(), ("mos=0.1",)])
def test_their_metrics_are_gated(max_drop):
    baseline, run = (run_of({CALLS: with_mos(each), BILLING: with_mos(4.5)}) for each in (4.5, 3.2))
    assert failed(judge(baseline, run, max_drop=max_drop)) == {f"{CALLS}/mos", "custom/overall/mos"}


@pytest.mark.parametrize("missing", ["skipped", "unscored", DESELECTED])
def test_a_floor_does_not_pass_on_a_part_of_them(missing):
    run = run_of({CALLS: [100] * 4, BILLING: [missing] * 4})
    assert summary_of(run).aggregates["custom/overall"].partial
    assert "custom/overall:floor" in failed(judge(None, run, min_score=("custom/overall=50",)))


def test_a_dataset_with_no_sample_in_common_is_inconclusive():
    baseline = run_of({CALLS: [100] * 4, BILLING: [100, 100, DESELECTED, DESELECTED]})
    run = run_of({CALLS: [100] * 4, BILLING: [DESELECTED, DESELECTED, 0, 0]})
    assert check(judge(baseline, run), BILLING).verdict == "inconclusive"


def test_samples_that_could_not_fall_are_inconclusive():
    baseline = make_run({A1: [0, 0, 100, 100]})
    assert judge(baseline, make_run({A1: [0, 0, DESELECTED, DESELECTED]})).verdict == "inconclusive"
    assert judge(baseline, make_run({A1: [0, DESELECTED, 100, DESELECTED]})).verdict == "passed"
    assert judge(make_run({A1: [0, 0]}), make_run({A1: [0, 0]})).verdict == "failed"


def test_what_was_skipped_or_estimated_is_counted():
    run = make_run({A1: ["skipped", {"score": 50, "flags": ("estimate",)}, 50]})
    assert judge(run, run).notes == (
        f"Not checked, since they were skipped: 1 sample of {A1}.",
        "Estimates, which a stronger --judge may overturn: 1 of 2 scores.",
    )


def test_the_reports_have_their_headlines_trend_and_tables(tmp_path):
    runs = [
        run_of({"uro/Repeat": [90], CALLS: with_mos(mos, 4), BILLING: [score] * 4}, tmp_path / f"step-{score}")
        for score, mos in ((20, 4), (40, 4.2), (60, 4.4))
    ]
    page = write_report(runs, tmp_path / "report").page.read_text()
    assert 'class="card headline" data-key="custom/overall"' in page
    assert 'class="card headline" data-key="custom/overall/mos"' in page
    assert "Your data: Overall" in page
    assert page.count(f'<tr data-key="{CALLS}">') == 1
    tables = (tmp_path / "report" / "tables.md").read_text().replace("\\", "")
    assert all(row in tables for row in ("| custom/overall | 80.00 |", f"| {BILLING} | 60.00 |"))
    assert '"step-60","custom/overall",80.0' in (tmp_path / "report" / "scores.csv").read_text()


def test_a_baseline_with_few_of_the_runs_samples_is_inconclusive():
    def verdict(before, after):
        return judge(run_of(before), run_of(after)).verdict

    assert verdict({CALLS: [100] + [DESELECTED] * 19}, {CALLS: [100] + [0] * 19}) == "inconclusive"
    assert verdict({CALLS: [100] * 4}, {CALLS: [100] * 4, BILLING: [0] * 8}) == "inconclusive"
    large = {"uro/Repeat": [90] * 300}
    assert verdict(large | {CALLS: [100]}, large | {CALLS: [100, 0, 0]}) == "inconclusive"
    assert verdict({CALLS: [100] * 4}, {CALLS: [100] * 5}) == "passed"
    assert verdict(large, {"uro/Repeat": [90] * 900}) == "passed"


def test_what_biases_a_run_survives_a_merge_and_a_baseline_file(tmp_path):
    def shard(index, seconds, **more):
        samples = [{"score": 50, "metrics": {"total_time": seconds}}] * 40
        return make_run({f"uro/Part{index}": samples}, **({"shared_hardware": False} | more))

    def verdict(**more):
        write_baseline(merge([shard(1, 2), shard(2, 2, **more)], tmp_path / "merged"), tmp_path / "base.json")
        run = merge([shard(1, 1), shard(2, 1)], tmp_path / "merged")
        return judge(open_baseline(tmp_path / "base.json"), run, max_drop=("total_time=0.5",)).verdict

    assert (verdict(), verdict(shared_hardware=True)) == ("passed", "inconclusive")
    with pytest.raises(InputError, match="--lf chose its samples"):
        verdict(narrowed_by="--lf")
