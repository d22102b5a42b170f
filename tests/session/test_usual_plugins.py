"""Each kind of run, beside the plugins that a user's machine has. Other tests switch those off to save time."""

import pytest

RUN = ("--model=counter", "--data=data")


@pytest.fixture
def usual(project):
    project.counting_dataset(20)
    project.counting_model("row *= not os.environ.get('WRONG'); time.sleep(float(os.environ.get('PAUSE', 0)))")
    project.write("bench/test_own.py", 'def test_own(model): assert model.respond("../data/MLC/audio/1.wav").text')
    return project.with_usual_plugins()


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_plain_gated_stopped_timed_and_resumed_runs(usual, workers):
    reports = (workers, "--html=report.html", "--junitxml=junit.xml", "--durations=3", "-rA")
    good = usual.run(*RUN, *reports, out="good").ok()
    assert "hypothesis" in good.output

    stopped = usual.run(*RUN, *reports, "--baseline=good", "--early-stop", out="bad", env={"WRONG": "1"}).ok(1)
    assert all(words in stopped.output for words in ("Gate failed", "4 deselected"))
    resumed = usual.run(*RUN, *reports, "--baseline=good", "--resume", out="bad", env={"WRONG": "1"}).ok(1)
    assert (len(resumed.records), "Gate failed" in resumed.output) == (20, True)

    timed = usual.run(*RUN, *reports, "--baseline=good", "--time-budget=0.01s")
    assert timed.summary["stopped_early"] is True
    assert all(words in timed.output for words in ("\nGate ", "20 deselected"))
    assert not any("Traceback" in each.output for each in (stopped, resumed, timed))


def test_sharded_replayed_and_retried_runs(usual):
    usual.run(*RUN, "--shard=1/2", "--reruns=1", "--timeout=300", out="part").ok()
    assert set(usual.run("--model=replay:part", "--data=data", "--shard=1/2").ok().scores.values()) == {100}
