import random
import statistics

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pytest_spokenbench.benchmarks import possible_keys, summary_of
from pytest_spokenbench.benchmarks.xmod.catalogue import CELLS, DIRECTIONS, Cell
from pytest_spokenbench.benchmarks.xmod.figures import ScoreTables, aggregates, by_direction, spread_interval
from pytest_spokenbench.core.records import DatasetInfo, Manifest, ModelInfo, Record
from pytest_spokenbench.runs.folder import Run


def records_of(scores, *, paired=True):
    return [
        Record(f"{cell.key}/{n}", cell.key, "scored", score, "", "", item=f"{cell.subtask}/{n}" * paired)
        for cell, listed in scores.items()
        for n, score in enumerate(listed)
    ]


def summary(records):
    datasets = {each.dataset: DatasetInfo(Cell.of(each.dataset).dataset()) for each in records}
    manifest = Manifest(name="run", created="", model=ModelInfo("model"), spoken=False, datasets=datasets)
    return summary_of(Run(None, manifest, {each.id: each for each in records}))


def test_every_key_is_known_before_the_run():
    first, *rest = records_of({cell: [100, 0] for cell in CELLS})
    found = summary([replace(first, status="failed", score=0.0), *rest])
    assert set(possible_keys([cell.dataset() for cell in CELLS])) == {*found.datasets, *found.aggregates}


def test_the_papers_worked_row():
    accuracies = dict(zip(DIRECTIONS, (71.0, 58.9, 64.4, 79.8, 60.8, 88.6), strict=True))
    figures = summary(records_of({cell: [accuracies[cell.direction]] for cell in CELLS})).aggregates
    expected = {
        "overall": 70.6,
        "consistency": 11.7,
        "spatial/text_audio": 64.4,
        "count": 70.6,
        "disparity/vision_text": -15.7,
        "disparity/audio_text": -48.7,
        "disparity/audio_vision": -33.0,
        "imbalance/audio_text": 6.6,
        "imbalance/vision_text": 8.8,
        "imbalance/vision_audio": 1.9,
    }
    assert {name: round(figures[f"xmod/{name}"].score, 1) for name in expected} == expected
    assert not figures["xmod/consistency"].higher_is_better
    assert not any(figure.partial for figure in figures.values())


@settings(max_examples=25)
@given(st.sets(st.sampled_from(CELLS), min_size=1, max_size=40))
def test_means_weigh_one_and_differences_nothing(present):
    for aggregate in aggregates(present):
        assert aggregate.weights.keys() <= aggregate.members & {cell.key for cell in present}
        if aggregate.weights:
            assert sum(aggregate.weights.values()) == pytest.approx(float(aggregate.is_mean))


def test_all_six_needs_every_direction_of_one_item():
    scores = {cell: [100, 100, 100, 100] for cell in CELLS}
    scores[Cell("count", "audio_text")] = [0, 100, 100, 100]
    scores[Cell("count", "text_vision")] = [0, 0, 100, 100]
    figures = summary(records_of(scores)).aggregates
    assert figures["xmod/temporal/all_six"].score == pytest.approx((100 + 50 + 100) / 3)
    assert figures["xmod/all_six"].score == pytest.approx(100 - 50 / 3 / 5)
    assert "xmod/all_six" not in summary(records_of(scores, paired=False)).aggregates


def test_two_directions_give_only_the_figures_that_they_can():
    found = summary(records_of({cell: [100, 0] for cell in CELLS if "vision" not in cell.direction}))
    figures = found.aggregates
    assert [key for key in figures if "imbalance" in key or "disparity" in key] == ["xmod/imbalance/audio_text"]
    assert not {"xmod/consistency", "xmod/all_six", "xmod/vision_text"} & figures.keys()
    assert (figures["xmod/overall"].partial, figures["xmod/audio_text"].partial) == (True, False)
    assert not any("different subtasks" in note for note in found.notes)


def test_directions_that_rest_on_different_subtasks_are_said_to():
    cells = [cell for cell in CELLS if cell.family != "temporal" or "vision" not in cell.direction]
    found = summary(records_of({cell: [100] for cell in cells}))
    assert found.aggregates["xmod/consistency"].partial
    assert any("different subtasks" in note for note in found.notes)


def test_the_order_of_records_changes_no_figure():
    chance = random.Random(0)
    records = records_of({cell: chance.choices([0, 100], k=5) for cell in CELLS})
    assert summary(records).aggregates == summary(chance.sample(records, len(records))).aggregates


def test_an_items_six_answers_are_one_piece_of_evidence():
    """The same answers in every direction say no more than those in one, and leave little doubt about a difference."""
    scores = {cell: [100, 0] * 50 for cell in CELLS if cell.subtask == "count"}

    def widths(**how):
        figures = summary(records_of(scores, **how)).aggregates
        return [np.ptp(figures[f"xmod/{name}"].ci95) for name in ("overall", "audio_text", "imbalance/audio_text")]

    overall, one, difference = widths()
    assert overall == pytest.approx(one, rel=0.02)
    assert widths(paired=False)[0] < overall / 2
    assert difference < widths(paired=False)[2] / 5


@pytest.mark.parametrize("accuracies", [(0.6,) * 6, (0.71, 0.59, 0.64, 0.8, 0.61, 0.89)], ids=["even", "uneven"])
def test_the_interval_of_consistency_holds_the_truth(accuracies):
    chance, cells = np.random.default_rng(0), [Cell("count", direction) for direction in DIRECTIONS]
    truth, held, widths = 100 * statistics.stdev(accuracies), 0, []
    for _ in range(100):
        # Half of the answers follow the item's own difficulty.
        draws = np.where(chance.random((100, 6)) < 0.5, chance.random((100, 1)), chance.random((100, 6)))
        table = 100.0 * (draws < accuracies)
        answers = ScoreTables(records_of(dict(zip(cells, table.T, strict=True))))
        low, high = spread_interval(table.mean(axis=0), answers.covariance(list(by_direction(cells).values())))
        held += low <= truth <= high
        widths.append(high - low)
    assert held >= 88, "three standard errors under 95"
    assert min(widths) > 3
    assert np.median(widths) < 9


def test_one_answer_in_each_cell_leaves_every_figure_in_doubt():
    figures = summary(records_of({cell: [100] for cell in CELLS})).aggregates
    assert min(np.ptp(figure.ci95) for figure in figures.values()) > 5
