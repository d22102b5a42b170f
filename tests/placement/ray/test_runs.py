"""Whole runs on a real Ray cluster."""

import contextlib
import json
import shutil

import psutil
import pytest

from pytest_spokenbench.measure.weights import fetch_weights
from tests.calls.conftest import bank  # noqa: F401
from tests.support.processes import wait_until
from tests.support.project import CHEAP, STARTER

COUNTING = ("--model=counter", "--data=data")
KEY = "dummy-key-0123456789"
# On a node with a trap, row 4 waits for what the test will do to that node.
TRAPPED = """
if row == 4 and os.path.exists("/dev/shm/trap"):
    import subprocess
    subprocess.Popen(["sleep", "600"])
    os.rename("/dev/shm/trap", "/dev/shm/caught")
    time.sleep(600)
if row % 3 == 0:
    return Reply(text="It is 99.")
"""
# Repeats the question, and in later turns its own first reply. On a node with a trap, later turns wait.
ECHO = """
import os, time
from pytest_spokenbench import Reply

class Echo:
    def respond(self, conversation):
        while len(conversation) > 1 and os.path.exists("/dev/shm/trap"):
            time.sleep(0.1)
        return Reply(audio=conversation[:2][-1].audio)

def load():
    return Echo()
"""
TRAPPED_SCORES = {f"uro/MLC/{row}": 0 if row % 3 == 0 else 100 for row in range(1, 9)}


@pytest.fixture
def trapped(project, cluster):
    project.counting_dataset(8)
    project.counting_model(before=TRAPPED)
    for worker in cluster.workers:
        worker.path("/dev/shm/trap").touch()
    yield project
    for worker in cluster.workers:
        worker.path("/dev/shm/trap").unlink(missing_ok=True)


def caught_on(cluster, running):
    def marks():
        return [worker for worker in cluster.workers if worker.path("/dev/shm/caught").exists()]

    wait_until(lambda: marks() or running.process.poll() is not None)
    assert marks(), running().output
    (worker,) = marks()
    worker.path("/dev/shm/caught").unlink()
    return worker


def leftovers(cluster):
    found = []
    for host in (cluster.head, *cluster.workers):
        found += host.path("/dev/shm").glob("spokenbench-*")
        for process in host.processes():
            with contextlib.suppress(psutil.Error):
                line = " ".join(process.cmdline())
                found += [line] * any(mark in line for mark in ("ray::NodeActor", "pytest_spokenbench", "sleep 600"))
    return found


@pytest.mark.models
@pytest.mark.slow
def test_speech_gets_the_local_transcripts_and_scores_though_the_measuring_node_is_killed(project, cluster, tmp_path):
    fetch_weights("openai/whisper-tiny")
    project.write("echo.py", ECHO)
    folder = shutil.copytree(STARTER / "uro/basic/Repeat", project.path / "data/Repeat")
    first, *others = map(json.loads, (folder / "test.jsonl").read_text().splitlines())
    dialogue = {"id": 2, "dialogue": [{**row, "round": number} for number, row in enumerate(others[:2])]}
    (folder / "test.jsonl").write_text(f"{json.dumps(first)}\n{json.dumps(dialogue)}\n")
    # Its judge asks the measuring node too, about text, and needs only the language detector.
    shutil.copytree(STARTER / "uro/pro/Multilingual", folder := project.path / "data/Multilingual")
    (folder / "test.jsonl").write_text((folder / "test.jsonl").read_text().splitlines()[0])
    options = ("--model=echo", "--data=data", *CHEAP)
    local = project.run(*options, env={"CUDA_VISIBLE_DEVICES": ""}).ok()
    (tmp_path / "cache/measurements").rename(tmp_path / "elsewhere")

    def measuring():
        for worker in cluster.workers:
            for process in worker.processes():
                with contextlib.suppress(psutil.Error):
                    if "pytest_spokenbench.measure.service.process" in process.cmdline():
                        return worker
        return None

    for worker in cluster.workers:
        worker.path("/dev/shm/trap").touch()
    running = cluster.launch(project, *options, "--measure-device=cpu", "-v")
    wait_until(lambda: list(tmp_path.glob("cache/measurements/*/*")) or running.process.poll() is not None)
    measuring().kill()
    cluster.workers[0].path("/dev/shm/trap").unlink()
    remote = running().ok()

    def outcomes(result):
        return {key: (each["status"], each["score"], each["transcript"]) for key, each in result.records.items()}

    assert outcomes(remote) == outcomes(local)
    assert remote.output.partition("Measuring models loaded:")[2].count("whisper-tiny") == 2
    assert all(transcript for _, _, transcript in outcomes(remote).values())
    assert any(len(record["turns"]) > 1 for record in remote.records.values())
    for key, entry in local.summary["datasets"].items():
        assert remote.summary["datasets"][key] | {"metrics": None} == entry | {"metrics": None}


def test_replicas_behave_as_they_do_on_one_machine(project, cluster):
    project.counting_dataset(8)
    project.write("helpers/__init__.py", "WORD = 'sibling'")
    project.counting_model(
        load="assert options['api_key'] == os.environ['MY_TOKEN']; print(options)",
        before=f"""
        import helpers, json
        sees_project = os.path.exists({str(project.path)!r})
        print(json.dumps([os.readlink("/proc/self/ns/net"), os.environ["CUDA_VISIBLE_DEVICES"], sees_project]))
        if row == 3:
            raise ValueError(helpers.WORD, os.environ["MY_TOKEN"])
        if row == 5:
            os._exit(7)
        if row == 7:
            time.sleep(600)
        """,
    )
    secrets = (f"--model-option=api_key={KEY}", f"--model-env=MY_TOKEN={KEY}")
    result = cluster.run(project, *COUNTING, "--replicas=2", "--timeout-per-reply=3", *secrets).ok(1)
    records = {int(key.rpartition("/")[2]): record for key, record in result.records.items()}
    assert {row: record["score"] for row, record in records.items()} == {
        row: 0 if row in (3, 5, 7) else 100 for row in range(1, 9)
    }
    assert "ValueError: ('sibling', '[redacted]')" in records[3]["reason"]
    assert "exited with 7" in records[5]["reason"]
    assert "no reply in 3 s" in records[7]["reason"]
    assert "in respond" in records[7]["log"]
    nodes, gpus, sees_project = zip(
        *(json.loads(each["log"].splitlines()[0]) for each in records.values()), strict=True
    )
    assert (len(set(nodes)), set(gpus), set(sees_project)) == (2, {"0"}, {False})
    logs = [
        path
        for host in (cluster.head, *cluster.workers)
        for path in host.path("/dev/shm/ray").glob("session_2*/logs/**/*")
        if path.is_file()
    ]
    assert any(path.name.startswith("worker-") for path in logs)
    assert not [path for path in logs if KEY.encode() in path.read_bytes()]
    wait_until(lambda: not leftovers(cluster), seconds=30)


@pytest.mark.slow
def test_a_sample_that_loses_two_nodes_in_turn_is_still_scored(trapped, cluster):
    running = cluster.launch(trapped, *COUNTING, "--replicas=2", "--timeout-per-reply=200")
    caught_on(cluster, running).kill()
    second = caught_on(cluster, running)
    cluster.add_worker()
    second.kill()
    result = running().ok()
    assert result.scores == TRAPPED_SCORES
    assert set(result.statuses.values()) == {"scored"}


@pytest.mark.slow
def test_a_node_that_falls_silent_is_not_taken_for_a_model_that_hangs(trapped, cluster):
    running = cluster.launch(trapped, *COUNTING, "--timeout-per-reply=5")
    silent = caught_on(cluster, running)
    silent.plug(connected=False)
    for worker in cluster.workers:
        worker.path("/dev/shm/trap").unlink(missing_ok=True)
    result = running()
    silent.kill()
    assert result.ok().scores == TRAPPED_SCORES


def test_nothing_is_left_when_pytest_is_killed(trapped, cluster):
    running = cluster.launch(trapped, *COUNTING)
    caught_on(cluster, running)
    assert leftovers(cluster)
    (pytest_process,) = psutil.Process(running.process.pid).children()
    pytest_process.kill()
    wait_until(lambda: not leftovers(cluster), seconds=30)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--replicas=3", "the run needs 3 GPUs (3 for the model, 0 for measuring), and the cluster has 2"),
        ("--checkpoint=weights.bin", "does not have the same files there as this machine"),
        ("--model-python=/no/env", "--model-python: there is no Python at /no/env. Put it on every node"),
        ("--ray=10.231.0.1:1", "--ray=10.231.0.1:1: cannot join the cluster"),
    ],
    ids=["GPUs", "checkpoint", "Python", "address"],
)
def test_what_cannot_work_is_one_error_at_the_start(project, cluster, option, message):
    project.counting_dataset(1)
    project.counting_model()
    project.write("weights.bin", "only here")
    output = cluster.run(project, *COUNTING, option).ok(4).output
    assert message in output
    assert "Traceback" not in output


def test_weights_that_only_the_nodes_have_cannot_change_under_a_resume(project, cluster):
    def put(weights):
        for worker in cluster.workers:
            worker.path("/dev/shm/weights.bin").write_text(weights)

    project.counting_dataset(2)
    project.counting_model()
    run = (*COUNTING, "--checkpoint=/dev/shm/weights.bin")
    put("old")
    cluster.run(project, *run, "--limit=1", out="kept").ok()
    put("new")
    refused = cluster.run(project, *run, "--resume", out="kept").ok(4)
    assert "does not have the same files there as the run that you resume" in refused.output
    put("old")
    assert list(cluster.run(project, *run, "--resume", out="kept").ok().scores.values()) == [100, 100]


def test_losing_the_cluster_stops_the_run_and_keeps_its_work(trapped, cluster):
    running = cluster.launch(trapped, *COUNTING, out="kept")
    caught_on(cluster, running)
    cluster.kill_ray()
    stopped = running().ok(2)
    assert stopped.output.count("The Ray cluster") == 1
    assert "Traceback" not in stopped.output
    assert stopped.scores == {key: TRAPPED_SCORES[key] for key in list(TRAPPED_SCORES)[:3]}
    assert trapped.run(*COUNTING, "--resume", out="kept").ok().scores == TRAPPED_SCORES
    assert trapped.calls == ["load", "4", "5", "6", "7", "8"]


@pytest.mark.parametrize(
    ("customisation", "message"),
    [
        ("import pytest_spokenbench; pytest_spokenbench.__version__ = '0.0.1'", "has pytest-spokenbench 0.0.1"),
        ("import sys; sys.modules['pytest_spokenbench'] = None", "cannot import pytest-spokenbench"),
    ],
    ids=["another version", "not installed"],
)
@pytest.mark.slow
def test_a_node_without_this_version_is_refused(project, rig, customisation, message):
    for worker in rig.workers:
        worker.kill()
    rig.ensure(workers=0)
    project.counting_dataset(1)
    project.counting_model()
    odd = rig.add_worker(customisation)
    result = rig.run(project, *COUNTING)
    odd.kill()
    assert message in result.ok(4).output
    assert "Traceback" not in result.output


def test_a_call_runs_its_world_here_and_its_model_on_a_node(bank, cluster):  # noqa: F811
    bank.write(
        "bank.yaml",
        """
        world: bank:Bank
        cases:
          - {id: pays, say: [{press: "1"}, {audio: 1.wav}], state: {accounts: {dana: 70}}}
          - {id: meddles, say: {audio: 3.wav}, state: {accounts: {dana: 70}}}
        """,
    )
    bank.write(
        "bench/test_mine.py",
        """
        def test_calls(model):
            def pay(name: str, amount: int):
                return "paid"

            with model.call(tools=[pay]) as call:
                assert "paid" in call.say("../1.wav").transcript
                assert call.say("../2.wav").transcript == "Done in turn 2."
        """,
    )
    result = cluster.run(bank, "--model=teller", "--model-option=greeting=Hello", "--data=bank.yaml").ok(1)
    assert result.scores == {"suite/bank/pays": 100, "suite/bank/meddles": 0}
    assert [len(record["turns"]) for record in result.own_records] == [2]
    assert "FAILED bench/test_mine.py" not in result.output
