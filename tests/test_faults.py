"""Seeded fault runs: something is killed, filled or damaged at a random moment, and `--resume` must end as if not.

The suite runs one seed for each kind of fault, with the kinds of run in turn. For 50:
SPOKENBENCH_FAULT_RUNS=50 pytest tests/test_faults.py
"""

import contextlib
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time
import zlib

import psutil
import pytest

from tests.support.live import TALKERS, speech_file
from tests.support.processes import processes_of, wait_until, wait_until_none_left
from tests.support.project import CHEAP, SCRIPTED

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files with prlimit")

MARKS = {
    "model": "host/start.py",
    "engine": "pytest_spokenbench.engine.rpc.server",
    "measurer": "measure.service.process",
    "worker": "exec(",
}
SPEAKER = """
    import time
    from pytest_spokenbench import Reply

    class Slow:
        def respond(self, conversation):
            print("speaking")
            time.sleep(0.2)
            return Reply(conversation[-1].audio)

    def load():
        return Slow()
"""


def kill(role):
    def fault(project, run, chance):
        found = []

        def appeared():
            for process in processes_of(project):
                with contextlib.suppress(psutil.Error):
                    if MARKS[role] in " ".join(process.cmdline()):
                        found.append(process)
            return found or run.poll() is not None

        wait_until(appeared)
        with contextlib.suppress(psutil.Error, IndexError):
            chance.choice(found).kill()

    return fault


def kill_pytest(project, run, chance):
    run.kill()


def fill_disk(project, run, chance):
    """From now on no file can grow past a few bytes, wherever it is."""
    size = chance.choice([0, 100, 3000])
    for process in processes_of(project):
        with contextlib.suppress(ProcessLookupError):
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))


def damage_cache(project, run, chance):
    """The run is killed first, with the engine ahead of its records, so that the resumed one reads the cache."""
    run.kill()
    wait_until_none_left(project)
    for entry in project.cache.glob("measurements/*/*"):
        data = entry.read_bytes()
        entry.write_bytes(chance.choice([b"", data[:-9], data.replace(b"100", b"0"), data[::-1], data]))


def share_cache(project, run, chance):
    project.execute([*run.args, "--spokenbench-out=beside"]).ok("--early-stop" in run.args)


FAULTS = {
    **{f"kill-{role}": kill(role) for role in MARKS},
    "kill-pytest": kill_pytest,
    "fill-disk": fill_disk,
    "damage-cache": damage_cache,
    "share-cache": share_cache,
}
COUNTING = {
    "plain": (30, ()),
    "variants": (5, ("--conditions=clean,noise:20,phone", "--repeats=2")),
    "early-stop": (30, ("--early-stop", "--min-score=uro/MLC=80")),
}
"""By kind of run: its number of questions, and its options."""
KINDS = ("plain", "variants", "speech", "early-stop", "live")
SEEDS = range(int(os.environ.get("SPOKENBENCH_FAULT_RUNS", len(FAULTS))))
unbroken_runs = {}


def finished(folder):
    lines = (folder / "samples.jsonl").read_bytes().split(b"\n")[:-1] if (folder / "samples.jsonl").exists() else []
    return {record["id"]: record for record in map(json.loads, lines) if record["status"] == "scored"}


def outcome(result):
    figures = {key: (f["score"], f["ci95"]) for key, f in result.summary["aggregates"].items() if f["unit"] == "points"}
    return {name: (r["status"], r["score"], r["transcript"]) for name, r in result.records.items()}, figures


def fault_and_kind(seed):
    """There are eight faults and five kinds of run, so 40 seeds have every pair."""
    name = list(FAULTS)[seed % len(FAULTS)]
    return name, "speech" if name == "kill-measurer" else KINDS[seed % len(KINDS)]


def set_up(project, judge_server, kind):
    """The run's options, and its number of records."""
    if kind == "speech":
        project.write("slow.py", SPEAKER)
        return ("--model=slow", "--datasets=Repeat*", *CHEAP), 8
    if kind == "live":
        model = (
            f"--model={TALKERS}",
            f"--model-option=speech={speech_file(project.path)}",
            "--model-option=manner=deaf",
        )
        return (
            *model,
            "--datasets=duplex/pause,duplex/interruption",
            "--limit=4",
            "--duplex-clock=steps",
            *SCRIPTED,
        ), 8
    questions, options = COUNTING[kind]
    project.counting_dataset(questions)
    project.counting_model("print(row); time.sleep(0.04); row += random.randrange(1000)")
    judge_server.answer = lambda request: request.verdict(
        correct=("yes", "no")[zlib.crc32(request.prompt.encode()) % 2]
    )
    return ("--model=counter", "--data=data", f"--judge={judge_server.spec('openai')}", *options), 30


def run_to_the_end(project, args, out):
    """A run that the gate has stopped is resumed once more, and then scores every sample."""
    result = project.run(*args, "--resume", out=out).ok("--early-stop" in args)
    return project.run(*args, "--resume", out=out).ok(1) if result.summary["stopped_early"] else result


@pytest.mark.parametrize("seed", SEEDS, ids=lambda seed: "-".join((str(seed), *fault_and_kind(seed))))
def test_a_fault_loses_nothing(project, judge_server, tmp_path, seed):
    (name, kind), chance = fault_and_kind(seed), random.Random(seed)
    args, size = set_up(project, judge_server, kind)
    speaks = kind == "speech"
    project.env |= judge_server.env | {"TMPDIR": str(temporary := tmp_path / "tmp")}
    temporary.mkdir()
    if kind not in unbroken_runs:
        unbroken_runs[kind] = outcome(run_to_the_end(project, args, "unbroken"))
        shutil.rmtree(project.cache / "measurements")

    workers = 2 if name == "kill-worker" else chance.choice([0, 0, 2])
    command, folder = project.command(*args, "-n", workers, out="broken")
    run = subprocess.Popen(
        command, cwd=project.path, env=project.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    if chance.random() < 0.25 or name == "kill-measurer":
        time.sleep(chance.uniform(0, 6 if speaks else 2))
    else:
        wanted = chance.randrange(1, size - 4)
        wait_until(lambda: len(finished(folder)) >= wanted or run.poll() is not None, seconds=300)
    before = finished(folder)
    FAULTS[name](project, run, chance)
    run.wait(timeout=300)
    wait_until_none_left(project)
    kept = finished(folder)

    resumed = run_to_the_end(project, args, "broken")

    assert before.items() <= kept.items() <= resumed.records.items()
    assert outcome(resumed) == unbroken_runs[kind]
    assert len(set(resumed.scores.values())) > 1
    assert not processes_of(project)
    assert not list(temporary.glob("spokenbench-*"))
    if name == "share-cache":
        beside = {key: record["score"] for key, record in finished(project.path / "beside").items()}
        assert beside.items() <= resumed.scores.items()
        assert len(beside) == size or kind == "early-stop"
