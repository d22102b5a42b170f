"""`--reruns`, of pytest-rerunfailures: a sample that went wrong is tried again, and only its last try counts."""

import json
import xml.etree.ElementTree as ElementTree
from collections import Counter

import pytest

RUN = ("--model=counter", "--data=data")
FLAKY = """
from pytest_spokenbench import Unscored
first = pathlib.Path("calls.txt").read_text().split().count(str(row)) == 1
if (row == 2 and first) or row == 4: raise ValueError("flaky")
if row == 3 and first: raise Unscored("no network")
"""


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_failed_or_unscored_sample_is_asked_again_and_counts_once(project, workers):
    project.counting_dataset(4)
    project.counting_model(FLAKY)
    gate = ("--allow-lost=1", "--min-score=uro/MLC=75")
    result = project.run(*RUN, *gate, "--reruns=2", "-n", workers, "--junitxml=junit.xml").ok()

    assert Counter(project.calls) == {"load": 1, "1": 1, "2": 2, "3": 2, "4": 3}
    assert len((result.folder / "samples.jsonl").read_text().splitlines()) == 4
    assert result.scores == {"uro/MLC/1": 100, "uro/MLC/2": 100, "uro/MLC/3": 100, "uro/MLC/4": 0}
    assert "1 xfailed" in result.output
    properties = ElementTree.parse(project.path / "junit.xml").findall(".//testcase//property[@name='score']")
    assert sorted(float(each.get("value")) for each in properties) == [0, 100, 100, 100]


def test_a_stored_failure_is_asked_again_on_resuming(project):
    project.counting_dataset(2)
    project.counting_model(FLAKY)
    project.run(*RUN, out="run").ok(1)
    assert set(project.run(*RUN, "--resume", "--reruns=1", out="run").ok().scores.values()) == {100}
    assert Counter(project.calls) == {"load": 2, "1": 1, "2": 2}


def test_own_recordings_are_asked_again_and_a_shared_reply_is_not(project):
    project.counting_dataset(3)
    project.counting_model()
    project.write(
        "bench/test_mine.py",
        """
        import pytest

        def test_recordings(model, request):
            model.respond("../data/MLC/audio/2.wav")
            if request.node.execution_count == 1:
                model.respond("../data/MLC/audio/3.wav")
                assert False

        @pytest.mark.samples("uro")
        def test_sample(model, sample, request):
            model.respond(sample)
            assert request.node.execution_count == 2
        """,
    )
    result = project.run(*RUN, "--reruns=1", "-k", "test_recordings or uro/MLC/1").ok()
    assert Counter(project.calls) == {"load": 1, "1": 1, "2": 2, "3": 1}
    assert result.manifest["selected"]["own/test_recordings"] == ["own/test_recordings/test_mine"]
    assert [record["status"] for record in result.own_records] == ["scored", "scored"]


def test_the_sample_of_a_worker_that_died_is_scored_by_the_next(project):
    project.counting_dataset(1)
    project.counting_model()
    project.write(
        "conftest.py",
        """
        import os

        def pytest_runtest_call(item):
            if item.execution_count == 1:
                os._exit(1)
        """,
    )
    result = project.run(*RUN, "--reruns=1", "-n1").ok()
    assert json.loads((result.folder / "samples.jsonl").read_text())["score"] == 100
