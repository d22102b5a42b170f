"""Real pytest runs with a judge on loopback."""

import pytest

from tests.support.judge_server import KEY, Fails

WRONG_KEY = "dummy-wrong-key-9876543210"


def assert_nowhere(secret, result, project):
    assert secret not in result.output
    files = [path for path in project.path.parent.rglob("*") if path.is_file()]
    assert [path for path in files if secret.encode() in path.read_bytes()] == []


@pytest.fixture
def run(project, judge_server):
    project.env |= judge_server.env
    project.counting_dataset(12)
    project.counting_model()
    return lambda *args, **more: project.run("--model=counter", "--data=data", *args, **more)


def test_a_bad_key_stops_the_run_before_the_model_loads(run, project):
    result = run("--judge=anthropic:stand-in", env={"ANTHROPIC_API_KEY": WRONG_KEY}).ok(pytest.ExitCode.USAGE_ERROR)
    assert result.output.count("was refused access") == 1, result.output
    assert "Traceback" not in result.output
    assert project.calls == []
    assert_nowhere(WRONG_KEY, result, project)


def test_a_key_lost_midway_stops_the_run_and_keeps_its_work(run, project, judge_server):
    judge_server.script(*["Yes"] * 4)
    judge_server.answer = lambda _: Fails(401, f"The key {KEY} was revoked.")
    options = (f"--judge={judge_server.spec()}", "--judge-concurrency=1")
    stopped = run(*options, out="run").ok(pytest.ExitCode.INTERRUPTED)
    assert stopped.output.count("was revoked") == 1, stopped.output
    assert len(judge_server.requests) == 5
    assert_nowhere(KEY, stopped, project)

    judge_server.answer = lambda _: "No"
    resumed = run(*options, "--resume", out="run").ok()
    assert sorted(resumed.scores.values()) == [0] * 8 + [100] * 4
    assert len(judge_server.requests) == 5 + 8


def test_workers_share_the_limit_and_the_summary_counts_tokens(run, project, judge_server):
    judge_server.delay_s, judge_server.key = 0.3, None
    spec = judge_server.spec().replace("://", "://me:dummy-url-password@")
    result = run(f"--judge={spec}", "--judge-concurrency=3", "--votes=2", "-v", "-n2").ok()
    assert (len(judge_server.requests), judge_server.peak_in_flight) == (24, 3)
    assert "2,400" in result.output, result.output
    assert "720 cached tokens" in " ".join(result.output.split())
    assert result.summary["datasets"]["uro/MLC"]["signature"]["judge"] == "openai:stand-in"
    assert_nowhere(KEY, result, project)
    assert_nowhere("dummy-url-password", result, project)


def test_a_replay_with_the_same_judge_costs_nothing(run, project, judge_server):
    judge_server.answer = lambda _: "Yes"
    first = run(f"--judge={judge_server.spec()}").ok()
    assert (len(judge_server.requests), set(first.scores.values())) == (12, {100})
    heard = {request.data("conversation")[0]["reply"] for request in judge_server.requests}
    assert heard == {record["transcript"] for record in first.records.values()}

    judge_server.answer = lambda _: "No"
    replay = (f"--model=replay:{first.folder}", "--data=data")
    same = project.run(*replay, f"--judge={judge_server.spec()}").ok()
    assert (len(judge_server.requests), same.scores) == (12, first.scores)
