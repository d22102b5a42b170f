"""Whole runs of a scripted model: statuses, the run folder, and equal scores however pytest is run."""

import xml.etree.ElementTree as ElementTree

import psutil
import pytest

RUN = ("--model=counter", "--data=data")


def test_scores_are_the_same_for_any_number_of_workers_and_the_model_loads_once(project):
    project.counting_dataset(12)
    project.counting_model("if random.random() < 0.5: row += 100")
    project.write(
        "conftest.py",
        """
        import sys

        def pytest_sessionfinish(session):
            if hasattr(session.config, "workerinput"):
                with open("imported.txt", "a") as file:
                    print(sorted({"torch", "numpy", "transformers", "scipy"} & set(sys.modules)), file=file)
        """,
    )
    serial = project.run(*RUN, "-p", "no:xdist").ok()
    parallel = project.run(*RUN, "-n", "8").ok()
    reseeded = project.run(*RUN, "-n", "0", "--seed=1").ok()

    assert set(serial.scores.values()) == {0, 100}
    assert parallel.scores == serial.scores != reseeded.scores
    assert parallel.summary["datasets"]["uro/MLC"]["ci95"] == serial.summary["datasets"]["uro/MLC"]["ci95"]
    assert project.calls.count("load") == 3
    assert len(project.calls) == 3 * 13
    assert (project.path / "imported.txt").read_text().split() == ["[]"] * 8


def test_the_run_folder_and_the_tables(project):
    project.counting_dataset(4)
    project.counting_model("print('thinking about', row)\nif row == 4: row = 40")
    result = project.run(*RUN, "--name=step 100", "--junitxml=junit.xml").ok()

    record = result.records["uro/MLC/2"]
    assert (record["status"], record["score"], record["transcript"]) == ("scored", 100, "It is 2.")
    assert record["log"] == "thinking about 2\n"
    assert (result.folder / record["turns"][0]["inputs"][0]["path"]).is_file()
    figure = result.summary["datasets"]["uro/MLC"]
    assert (figure["score"], figure["scored"], figure["signature"]["output"]) == (75, 4, "text")
    assert figure["ci95"] == pytest.approx([30.06, 95.44], abs=0.01)
    assert result.summary["aggregates"]["uro/basic/en/reasoning"]["partial"] is True
    assert (result.summary["format"], result.summary["model"], result.summary["name"]) == (1, "counter", "step 100")
    assert all(words in result.output for words in ("uro/MLC   75.0  [30.1, 95.4]", "4 scored"))
    assert "thinking about" not in result.output
    scores = [
        entry.get("value") for entry in ElementTree.parse(project.path / "junit.xml").iterfind(".//*[@name='score']")
    ]
    assert scores == ["100.0", "100.0", "100.0", "0.0"]


def test_a_model_that_raises_crashes_or_hangs_loses_that_sample_alone(project):
    project.counting_dataset(8)
    project.counting_model(
        """
        if row == 1: print("x" * 1_000_000)
        if row == 2: raise ValueError("bad tensor \\ud800")
        if row == 3: print("last words"); os._exit(7)
        if row == 4: sys.exit(0)
        if row == 5: time.sleep(600)
        if row == 6: os.kill(os.getpid(), signal.SIGKILL)
        if row == 7: return {"text": "7"}
        """
    )
    result = project.run(*RUN, "--timeout-per-reply=1.5", "-n", "2").ok(1)

    reasons = {name.removeprefix("uro/MLC/"): record["reason"] for name, record in result.records.items()}
    assert [name for name, status in sorted(result.statuses.items()) if status == "scored"] == [
        "uro/MLC/1",
        "uro/MLC/8",
    ]
    assert "ValueError: bad tensor" in reasons["2"]
    assert "exited with 7" in reasons["3"]
    assert "SystemExit" in reasons["4"]
    assert "no reply in 1.5 s" in reasons["5"]
    assert "signal 9" in reasons["6"]
    assert "respond gave dict" in reasons["7"]
    assert "last words" in result.records["uro/MLC/3"]["log"]
    assert "counter.py" in result.records["uro/MLC/5"]["log"], "the log shows where it hung"
    assert len(result.records["uro/MLC/1"]["log"]) < 20_000
    assert result.summary["datasets"]["uro/MLC"]["score"] == 25, "crashing must not pay"


def test_a_crash_among_concurrent_replies_is_pinned_on_its_own_sample(project):
    project.counting_dataset(8)
    project.counting_model("print('row', row); time.sleep(0.2)\nif row == 3: os._exit(1)")
    result = project.run(*RUN, "--concurrency=4").ok(1)
    assert [name for name, status in result.statuses.items() if status != "scored"] == ["uro/MLC/3"]
    assert result.records["uro/MLC/6"]["log"] == "row 6\n"


def test_a_kill_from_outside_costs_nothing(project):
    project.counting_dataset(3)
    project.counting_model("if row == 2 and not os.path.exists('once'): open('once', 'w'); os.kill(os.getpid(), 9)")
    assert set(project.run(*RUN).ok().scores.values()) == {100}
    assert project.calls.count("load") == 2


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_model_that_cannot_load_stops_the_run_once_with_its_traceback(project, workers):
    project.counting_dataset(6)
    project.write("broken.py", "print('looking for weights')\nimport no_such_library")
    result = project.run("--model=broken", "--data=data", "-n", workers).ok(pytest.ExitCode.USAGE_ERROR)
    assert result.output.count("No module named 'no_such_library'") == 1
    assert 'broken.py", line 2' in result.output
    assert "looking for weights" in result.output
    assert not result.folder.exists()


def test_an_unreadable_data_file_is_unscored_and_named(project):
    folder = project.counting_dataset(3)
    (folder / "audio/1.wav").write_bytes(b"<html>not found</html>")
    (folder / "audio/2.wav").unlink()
    project.counting_model()
    result = project.run(*RUN).ok(1)
    assert result.scores == {"uro/MLC/1": None, "uro/MLC/2": None, "uro/MLC/3": 100}
    assert "audio/1.wav is unusable" in result.records["uro/MLC/1"]["reason"]
    assert "audio/2.wav is missing" in result.records["uro/MLC/2"]["reason"]
    assert "through no fault of the model" in result.output
    assert result.summary["datasets"]["uro/MLC"]["unscored"] == 2


def test_every_sample_is_accounted_for_when_a_worker_dies(project):
    project.counting_dataset(6)
    project.counting_model()
    project.write(
        "conftest.py",
        """
        import os, pytest

        @pytest.fixture(autouse=True)
        def trouble(request):
            if request.node.name.endswith("/2]"):
                os._exit(1)
            if request.node.name.endswith("/3]"):
                raise RuntimeError("the project's own fixture")
        """,
    )
    result = project.run(*RUN, "-n", "2", "--html=report.html").ok(1)
    assert sorted(name for name, status in result.statuses.items() if status == "unscored") == [
        "uro/MLC/2",
        "uro/MLC/3",
    ]
    assert len(result.records) == 6
    assert "worker died" in result.records["uro/MLC/2"]["reason"]
    assert "1 Failed" in (project.path / "report.html").read_text()


def test_pytests_own_reports_may_go_into_the_run_folder(project):
    project.counting_dataset(1)
    project.counting_model()
    result = project.run(*RUN, "--html=out/report.html", "--junitxml=out/ci/junit.xml", out="out").ok()
    assert {"report.html", "ci", "summary.json"} <= {path.name for path in result.folder.iterdir()}


def test_unload_model_frees_it_before_anything_is_judged(project, judge_server):
    project.counting_dataset(6)
    project.counting_model("time.sleep(0.05); open('pid', 'w').write(str(os.getpid()))")
    alive = []

    def answer(request):
        alive.append(psutil.pid_exists(int((project.path / "pid").read_text())))
        return request.verdict()

    judge_server.answer = answer
    project.run(*RUN, "--unload-model", f"--judge={judge_server.spec('openai')}", env=judge_server.env).ok()
    assert alive == [False] * 6
    assert project.calls.count("load") == 1


def test_own_tests_use_the_same_fixtures_and_stay_out_of_the_scores(project):
    project.counting_dataset(3)
    project.counting_model()
    project.write(
        "bench/test_mine.py",
        """
        import pytest

        def test_recording(model, correctness, speech):
            reply = model.respond("../data/MLC/audio/1.wav", "../data/MLC/audio/2.wav")
            assert (reply.text, reply.transcript, reply.audio) == ("It is 2.", "It is 2.", None)
            assert speech.score(reply) == (None, None)
            assert correctness.score(reply, 2) == 100
            assert correctness.score(reply, ["three", "four"]) == 0

        @pytest.mark.samples("uro", mode="qa", language="en")
        def test_strictly(sample, model, correctness):
            assert correctness.score(model.respond(sample)) == 100
            assert sample.references != ("3",)
        """,
    )
    result = project.run(*RUN, "-n", "2").ok(1)
    assert "1 failed, 6 passed" in result.output
    assert result.scores == {f"uro/MLC/{number}": 100 for number in (1, 2, 3)}
    assert list(result.summary["datasets"]) == ["uro/MLC", "own/test_recording", "own/test_strictly"]
    assert result.summary["aggregates"]["uro/overall"]["score"] == 100
    assert len(result.own_records) == 4
    assert project.calls.count("3") == 1, "tests of one sample share its reply"


def test_stopping_early_leaves_the_rest_in_view(project):
    project.counting_dataset(5)
    project.counting_model("assert row != 2")
    figure = project.run(*RUN, "-x").ok(1).summary["datasets"]["uro/MLC"]
    assert (figure["scored"], figure["failed"], figure["unscored"]) == (1, 1, 3)


def test_the_engine_works_ahead_of_the_tests(project):
    project.counting_dataset(6)
    project.counting_model()
    project.write(
        "conftest.py",
        """
        import pathlib, time

        def pytest_runtest_setup():
            while len(pathlib.Path("calls.txt").read_text().split()) < 7:
                time.sleep(0.01)
        """,
    )
    assert len(project.run(*RUN, timeout=120).ok().records) == 6


def test_an_assert_in_a_copy_of_a_benchmarks_test_changes_no_score(project):
    project.counting_dataset(4)
    project.counting_model("row *= row % 2")
    project.write(
        "bench/test_uro.py",
        """
        import pytest

        @pytest.mark.spokenbench_protocol
        @pytest.mark.samples("uro")
        def test_mine(sample, model, correctness):
            assert correctness.score(model.respond(sample)) == 100
        """,
    )
    result = project.run("--model=counter", "--data=data", "--allow-lost=9").ok(1)
    assert (result.summary["datasets"]["uro/MLC"]["score"], set(result.statuses.values())) == (50, {"scored"})
