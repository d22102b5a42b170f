import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_spokenbench.benchmarks.breakdowns import part_statistics, text_statistics
from pytest_spokenbench.core.metrics import TEXT_SCORE, TEXT_SCORE_DEFINITION
from pytest_spokenbench.core.records import Aggregate
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.engine.manifest import definitions
from pytest_spokenbench.metrics.builtin import built_in_metrics
from pytest_spokenbench.runs.summary import by_dataset, summarise
from tests.support.runs import make_run

KNOWN = definitions(built_in_metrics(MeasureSettings()))
LATENCY = next(name for name, each in KNOWN.items() if each.is_latency)
MEAN = next(name for name, each in KNOWN.items() if not each.is_latency and name != TEXT_SCORE)
METRICS = {LATENCY: KNOWN[LATENCY], MEAN: KNOWN[MEAN], TEXT_SCORE: TEXT_SCORE_DEFINITION}


def statistics(rows, copies, kind):
    scores = {}
    for copy in range(1, copies + 1):
        key = f"uro/D{copy if kind == 'datasets' else 1}"
        for number, (score, value) in enumerate(rows, 1):
            first = f"uro/D1/{number}"
            fields = {"score": float(score), "metrics": dict.fromkeys(METRICS, float(value))}
            if copy > 1:
                fields |= {"item": first} | ({"id": f"{first}#{copy}", "repeat": copy} if kind == "repeats" else {})
            scores.setdefault(key, []).append(fields)
    run = make_run(scores, metrics=METRICS)
    overall = Aggregate.mean("uro/all", list(scores), list(scores), has_metrics=True)
    summary, grouped = summarise(run, [overall]), by_dataset(run.records.values())
    parts = part_statistics("uro/D1", [("a", each, each.score) for each in grouped["uro/D1"]], summary)
    found = summary.aggregates | summary.datasets["uro/D1"].metrics | parts
    return found | text_statistics(grouped, [overall], summary)


@pytest.mark.parametrize("kind", ["repeats", "replies", "datasets"])
@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 100), st.integers(0, 100)), min_size=1, max_size=25), st.integers(2, 5))
def test_exact_copies_change_no_estimate_and_no_interval(kind, rows, copies):
    once, copied = statistics(rows, 1, kind), statistics(rows, copies, kind)
    assert {f"uro/all/{name}" for name in METRICS} <= once.keys()
    for key, stat in once.items():
        assert copied[key].score == pytest.approx(stat.score, abs=1e-9), key
        assert copied[key].ci95 == (stat.ci95 and pytest.approx(stat.ci95, abs=1e-6)), key
