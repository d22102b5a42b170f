"""No run waits for ever. Each model or test here would block for ten minutes, which is past the runs' own timeout."""

import sys

import pytest

from tests.support.processes import wait_until_none_left

RUN = ("--model=counter", "--data=data")
METRIC = """
    import pytest, time
    from pytest_spokenbench import metric

    @metric
    def optional(reply):
        pytest.importorskip("no_such_library")

    @metric
    def stuck(reply):
        time.sleep(600)
"""


@pytest.fixture(autouse=True)
def counting(project):
    project.counting_dataset(3)
    project.counting_model()
    project.write("mine.py", METRIC)


def test_a_metric_that_skips_is_an_error_that_names_it(project):
    result = project.run(*RUN, "--metric=mine:optional", "--early-stop", "--min-score=uro/MLC=10", timeout=120).ok(1)
    assert all(words in result.output for words in ("has no optional", "no_such_library"))


def test_a_module_that_skips_cannot_be_loaded(project):
    project.write("mine.py", "import pytest; pytest.importorskip('no_such_library')")
    assert "The metric" in project.run(*RUN, "--metric=mine:optional", timeout=120).ok(4).output


def test_a_time_budget_covers_the_loading_of_the_model(project):
    project.counting_model(load="time.sleep(600)")
    assert "ran out while the model was loading" in project.run(*RUN, "--time-budget=2s", timeout=120).ok(4).output
    wait_until_none_left(project)


def test_a_stuck_engine_ends_the_run_and_says_where(project):
    result = project.run(*RUN, "--metric=mine:stuck", "--stall-timeout=6", timeout=120).ok(2)
    assert all(words in result.output for words in ("no progress for 6 s", "metrics of uro/MLC/1", "in stuck"))
    wait_until_none_left(project)


@pytest.mark.parametrize(
    ("name", "source", "code", "words"),
    [
        ("bench/test_own.py", "def test_own(): time.sleep(600)", 2, "under way: bench/test_own.py::test_own"),
        ("bench/test_own.py", "time.sleep(600)", 2, 'test_own.py", line 2 in <module>'),
        ("conftest.py", "def pytest_unconfigure(): time.sleep(600)", 0, "in pytest_unconfigure"),
    ],
)
def test_a_stuck_pytest_is_ended_with_the_exit_code_of_its_results(project, name, source, code, words):
    project.write(name, f"import time\n{source}")
    assert words in project.run(*RUN, "--stall-timeout=6", timeout=120).ok(code).output
    wait_until_none_left(project)


def test_a_stuck_worker_says_where_and_the_reports_are_written(project):
    project.write("bench/test_own.py", "import time\ndef test_own(): time.sleep(600)")
    result = project.run(*RUN, "-n2", "--stall-timeout=10", "--junitxml=junit.xml", timeout=120).ok(2)
    assert 'test_own.py", line 2 in test_own' in result.output
    assert (project.path / "junit.xml").exists()
    assert len(result.records) > 0
    wait_until_none_left(project)


def test_each_turn_of_a_slow_dialogue_is_progress(project):
    project.counting_model("time.sleep(1)")
    project.write("test_own.py", "def test_own(model): model.respond(*['data/MLC/audio/1.wav'] * 9)")
    project.run("--model=counter", "--stall-timeout=7", path="test_own.py", timeout=120).ok()


@pytest.mark.parametrize("concurrency", [1, 2])
def test_evaluate_does_not_wait_for_an_object_that_is_blocked(project, concurrency):
    script = f"""
        import os, time, pytest_spokenbench as sb

        class Model:
            text_only = True

            def respond(self, conversation):
                time.sleep(600)

        run = sb.evaluate(Model(), data="data", limit=1, timeout_per_reply=1, concurrency={concurrency})
        print(*run.samples_df()["reason"], flush=True)
        os._exit(0)
    """
    result = project.execute([sys.executable, project.write("script.py", script)], timeout=120).ok()
    assert "gave no reply in 1 s" in result.output
