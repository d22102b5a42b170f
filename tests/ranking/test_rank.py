"""`spokenbench rank`."""

import json

import numpy as np
import pytest

from pytest_spokenbench import InputError
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS
from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.ranking.rank import rank
from tests.support.runs import DESELECTED, SIGNATURE, write_run

THRESHOLDS = Thresholds()


def checkpoint(folder, right, size=100, *, stalls=0, mos=4.0, **options):
    samples = [
        {"score": 100 * (n < right), "metrics": {"longest_pause": 3.0 if n < stalls else 0.3, "mos": mos}}
        for n in range(size)
    ]
    scores = {"uro/MLC": samples + [DESELECTED] * (100 - size)}
    return write_run(folder, scores, metrics=BUILT_IN_METRICS | SPEECH_CHECKS, **options).folder


def test_the_command_lists_the_best_first_with_its_equals_and_what_speaks_against_it(project):
    for name, right, stalls in (("early", 40, 0), ("late", 80, 30), ("middle", 78, 0)):
        checkpoint(project.path / name, right, stalls=stalls)

    ranking = json.loads(project.spokenbench("rank", "early", "late", "middle", "--json").ok().output)
    printed = project.spokenbench("rank", "early", "late", "middle").ok().output

    runs = [(run["name"], run["score"], run["worse_than_best"]) for run in ranking["runs"]]
    assert runs == [("late", 80, False), ("middle", 78, False), ("early", 40, True)]
    assert all(run["ci95"][0] < run["score"] < run["ci95"][1] for run in ranking["runs"])
    assert [(each["check"], each["against"]) for each in ranking["objections"]] == [
        ("longest_pause", ["middle", "early"])
    ]
    assert "late is first, but these samples cannot tell it from middle" in printed
    assert "Longest pause" in printed


def test_runs_are_ranked_on_the_samples_that_they_share(tmp_path):
    easy_half, whole = checkpoint(tmp_path / "half", 45, size=50), checkpoint(tmp_path / "whole", 60)

    ranking = rank([easy_half, whole], None, THRESHOLDS)

    assert [(run.name, run.score) for run in ranking.runs] == [("whole", 100), ("half", 90)]
    assert "half lacks 50" in ranking.notes[0]


def test_a_metric_can_be_the_key_and_then_a_lower_score_speaks_against_the_best(tmp_path):
    runs = [checkpoint(tmp_path / "right", 90, mos=3.0), checkpoint(tmp_path / "pleasant", 30, mos=4.5)]

    ranking = rank(runs, "mos", THRESHOLDS)

    assert [(run.name, run.worse_than_best) for run in ranking.runs] == [("pleasant", False), ("right", True)]
    assert [each.check for each in ranking.objections] == ["score"]


def test_equal_checkpoints_are_seldom_told_apart_however_many_there_are(tmp_path):
    random = np.random.default_rng(0)
    runs = [
        write_run(tmp_path / str(n), {"uro/MLC": (100 * random.integers(0, 2, 60)).tolist()}).folder for n in range(60)
    ]
    groups = [rank(runs[start : start + 6], None, THRESHOLDS).runs for start in range(0, 60, 6)]

    assert sum(any(run.worse_than_best for run in group) for group in groups) <= 1


@pytest.mark.parametrize(
    ("options", "by", "message"),
    [
        ({"signature": SIGNATURE | {"judge": "another"}}, None, "measured differently"),
        ({}, "uro/MLX", "uro/MLC"),
        ({}, "loudness", "no run is best"),
    ],
)
def test_what_cannot_be_ranked_is_refused(tmp_path, options, by, message):
    runs = [checkpoint(tmp_path / "a", 50), checkpoint(tmp_path / "b", 50, **options)]
    with pytest.raises(InputError, match=message):
        rank(runs, by, THRESHOLDS)
