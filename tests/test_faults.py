"""Seeded fault runs: something is killed, filled or damaged at a random moment, and `--resume` must end as if not.

The suite runs ten seeds, which have most faults and every kind of run. For 50, each another pair of the two:
SPOKENBENCH_FAULT_RUNS=50 pytest tests/test_faults.py
"""

import contextlib
import itertools
import json
import os
import random
import re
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
    "world": "pytest_spokenbench.world.process",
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


BANK = """
    class Bank:
        def __init__(self):
            self.paid = []

        def pay(self, amount: int):
            self.paid.append(amount)
"""
# It speaks tones, which the scripted transcriber hears as numbers. Whether it forgets to pay follows from the seed.
TELLER = """
    import random
    import numpy as np
    from pytest_spokenbench import Reply

    class Teller:
        tools = True
        inputs = ["audio", "keys"]

        def respond(self, conversation, tools):
            last = conversation[-1]
            if last.role == "user" and last.keys and random.random() >= self.forgets:
                return Reply(tool_calls=[{"name": "pay", "arguments": {"amount": int(last.keys)}}])
            return Reply(0.3 * np.sin(np.arange(1600 * len(conversation)) / 5), 16_000, f"It is {len(conversation)}.")

    def load(forgets=0):
        teller = Teller()
        teller.forgets = float(forgets)
        return teller
"""


def caller(request):
    """Says its goal, types its amount and hangs up."""
    given = json.loads(request.prompt.splitlines()[-1])
    move, say = [("goal", given["goal"]), ("press", "Here it is."), ("end", "Goodbye.")][len(given["call"]) // 2]
    return json.dumps({"move": move, "say": say, "keys": given["you know"]["amount"], "guess": False})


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
GATED = ("calls", "asking-again")
"""The kinds of run with a baseline, in which the gate asks for further replies."""
KINDS = (*GATED, "plain", "variants", "speech", "early-stop", "live")
ONLY_IN = {"kill-measurer": ("speech", "calls"), "kill-world": ("calls",)}
USUAL = [
    ("kill-model", "plain"),
    ("kill-engine", "variants"),
    ("kill-measurer", "speech"),
    ("kill-worker", "early-stop"),
    ("kill-pytest", "live"),
    ("fill-disk", "plain"),
    ("damage-cache", "variants"),
    ("share-cache", "speech"),
    ("kill-world", "calls"),
    ("kill-pytest", "asking-again"),
]
PAIRS = USUAL + [
    (name, kind)
    for kind, name in itertools.product(KINDS, FAULTS)
    if kind in ONLY_IN.get(name, KINDS) and (name, kind) not in USUAL
]
SEEDS = range(int(os.environ.get("SPOKENBENCH_FAULT_RUNS", len(USUAL))))
unbroken_runs = {}
baselines = {}


def entries(path):
    return list(map(json.loads, path.read_bytes().split(b"\n")[:-1])) if path.exists() else []


def finished(folder):
    return {record["id"]: record for record in entries(folder / "samples.jsonl") if record["status"] == "scored"}


def replies(folder):
    """The stored replies, with those that the gate asked for."""
    return [each for each in entries(folder / "replies.jsonl") if "response" in each]


def gist(record):
    turns = [(turn.get("question"), turn.get("tool_calls")) for turn in record["turns"]]
    return record["status"], record["score"], record["transcript"], turns, record.get("ending"), record.get("broken")


def outcome(result):
    figures = {key: (f["score"], f["ci95"]) for key, f in result.summary["aggregates"].items() if f["unit"] == "points"}
    gate = json.loads((result.folder / "gate.json").read_text())["result"] or {"checks": []}
    further = sorted(entries(result.folder / "asked-again.jsonl"), key=lambda record: record["id"])
    return {
        "records": {name: gist(record) for name, record in result.records.items()},
        "figures": figures,
        "verdicts": {check["name"]: check["verdict"] for check in gate["checks"]},
        "further": [(record["id"], gist(record)) for record in further],
    }


def fault_and_kind(seed):
    return PAIRS[seed % len(PAIRS)]


def against_baseline(project, kind, args, worse):
    """These options with `worse`, and a baseline that was made without."""
    if kind not in baselines:
        project.run(*args, out="good").ok()
        project.spokenbench("baseline", "good", "--out=baseline.json").ok()
        baselines[kind] = (project.path / "baseline.json").read_text()
        shutil.rmtree(project.cache / "measurements")
    project.write("baseline.json", baselines[kind])
    return (*args, worse, "--baseline=baseline.json")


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
    if kind == "calls":
        case = "- {{id: pay{0}, caller: {{goal: I want to pay., knows: {{amount: {0}}}}}, state: {{paid: [{0}]}}}}\n"
        project.write("bank.yaml", "world: bank:Bank\ncases:\n" + "".join(map(case.format, range(2, 7))))
        project.write("bank.py", BANK)
        project.write("teller.py", TELLER)
        judge_server.answer = caller
        args = ("--model=teller", "--data=bank.yaml", f"--caller={judge_server.spec('openai')}", *SCRIPTED)
        return against_baseline(project, kind, args, "--model-option=forgets=0.15"), 5
    if kind == "asking-again":
        project.counting_dataset(12)
        slips = "time.sleep(0.03); row += 1000 * (random.random() < float(os.environ['SLIPS']))"
        project.counting_model(slips, load="os.environ['SLIPS'] = str(options.get('slips', 0))")
        judge_server.answer = lambda request: request.verdict(
            correct="no" if re.search(r"It is 1\d{3}", request.prompt) else "yes"
        )
        args = ("--model=counter", "--data=data", f"--judge={judge_server.spec('openai')}")
        return against_baseline(project, kind, args, "--model-option=slips=0.25"), 12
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
    project.env |= judge_server.env | {"TMPDIR": str(temporary := tmp_path / "tmp")}
    temporary.mkdir()
    args, size = set_up(project, judge_server, kind)
    if kind not in unbroken_runs:
        unbroken_runs[kind] = outcome(run_to_the_end(project, args, "unbroken"))
        shutil.rmtree(project.cache / "measurements")
    further = len(unbroken_runs[kind]["further"])
    assert (further > 5) == (kind in GATED)

    workers = 2 if name == "kill-worker" else chance.choice([0, 0, 2])
    command, folder = project.command(*args, "-n", workers, out="broken")
    run = subprocess.Popen(
        command, cwd=project.path, env=project.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    if kind in GATED:
        # A call may be the first one too, while the other kind is here for its further replies.
        wanted = chance.randrange(1 if kind == "calls" else size + 1, size + further - 3)
        wait_until(lambda: len(replies(folder)) >= wanted or run.poll() is not None, seconds=300)
    elif chance.random() < 0.25 or name == "kill-measurer":
        time.sleep(chance.uniform(0, 6 if kind == "speech" else 2))
    else:
        wanted = chance.randrange(1, size - 4)
        wait_until(lambda: len(finished(folder)) >= wanted or run.poll() is not None, seconds=300)
    before, replied = finished(folder), replies(folder)
    FAULTS[name](project, run, chance)
    run.wait(timeout=300)
    wait_until_none_left(project)
    kept = finished(folder)

    resumed = run_to_the_end(project, args, "broken")

    assert before.items() <= kept.items() <= resumed.records.items()
    assert outcome(resumed) == unbroken_runs[kind]
    if kind in GATED:
        asked = [each["id"] for each in replies(folder)]
        assert (replies(folder)[: len(replied)], len(set(asked))) == (replied, len(asked))
    assert len(set(resumed.scores.values())) > 1
    assert not processes_of(project)
    assert not list(temporary.glob("spokenbench-*"))
    if name == "share-cache":
        beside = {key: record["score"] for key, record in finished(project.path / "beside").items()}
        assert beside.items() <= resumed.scores.items()
        assert len(beside) == size or kind == "early-stop"


def test_further_replies_that_the_judge_could_not_score_are_scored_on_resume(project, judge_server):
    project.env |= judge_server.env
    project.counting_dataset(4)
    project.counting_model(
        """
        asked = open("calls.txt").read().split().count(str(row))
        if asked > 2 or (asked, row) == (2, 1):
            return Reply(text=f"Once more: {row}." if asked > 2 else "No idea.")
        """
    )
    args = ("--model=counter", "--data=data", f"--judge={judge_server.spec('openai')}")
    project.run(*args, out="good").ok()
    args = (*args, "--baseline=good")

    def answer(request):
        return request.verdict(correct="no" if "No idea." in request.prompt else "yes")

    judge_server.answer = lambda request: "Hm." if "Once more" in request.prompt else answer(request)
    further = project.run(*args, out="new").ok(1).folder / "asked-again.jsonl"
    project.run(*args, "--resume", "--seed=1", out="new").ok(4)
    assert [record["status"] for record in entries(further)] == ["unscored"] * 4

    judge_server.answer = answer
    project.run(*args, "--resume", out="new").ok()

    assert {record["score"] for record in entries(further)} == {100}
    assert project.calls.count("1") == 2 + len(entries(further)) // 4, "no reply was asked for twice"
