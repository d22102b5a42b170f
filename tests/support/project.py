"""A user's project in a scratch folder, in which the tests run the real commands."""

import json
import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from pytest_spokenbench.judges.local.judge import MODEL_VARIABLE

REPOSITORY = Path(__file__).resolve().parents[2]
STARTER = REPOSITORY / "fixtures"
CHEAP = ("--asr=openai/whisper-tiny", "--mos=none")
"""For runs that must hear real words. It costs about a second a reply."""
SCRIPTED = (f"--asr={Path(__file__).with_name('scripted.py')}:Counter", "--mos=none")
"""For all other runs of a speaking model. It costs nothing, and hears "It is N." in N tenths of a second of sound."""
LENIENT = f"--judge={Path(__file__).with_name('scripted.py')}:Lenient"
"""For runs in which the verdicts do not matter. The local judge takes 10 s to load its models for an open question."""
SIDE_BY_SIDE = ("--devices=0", "--measure-device=1")
"""For runs in which replies must be scored while the model is at work. No GPU is needed."""
_UNUSED_PLUGINS = ("hypothesispytest", "anyio", "timeout", "huggingface_hub", "platformdirs", "unraisableexception")
"""They would only slow every run down. The last one collects garbage five times as pytest exits."""
TINY_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# In this process and in every run that it starts. A test of the default judge's verdicts names DEFAULT_MODEL.
os.environ[MODEL_VARIABLE] = TINY_CHAT_MODEL
# The default emotion model is 2.5 GB, so the runs get one that cannot be had.
os.environ["SPOKENBENCH_EMOTION_MODEL"] = "/no/such/folder"


class Output(str):
    """What a command printed. `in` also finds a phrase that the terminal has wrapped onto the next line."""

    def __contains__(self, phrase):
        return super().__contains__(phrase) or phrase in re.sub(r"\n *", " ", self)


@dataclass
class Result:
    code: int
    output: str
    """stdout and stderr together."""
    folder: Path

    def __post_init__(self):
        self.output = Output(self.output)

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def manifest(self):
        return json.loads((self.folder / "run.json").read_text())

    @property
    def records(self):
        lines = (self.folder / "samples.jsonl").read_bytes().splitlines()
        return {record["id"]: record for record in map(json.loads, lines)}

    @property
    def own_records(self):
        return [json.loads(line) for line in (self.folder / "own-tests.jsonl").read_bytes().splitlines()]

    @property
    def scores(self):
        return {sample_id: record["score"] for sample_id, record in self.records.items()}

    @property
    def statuses(self):
        return {sample_id: record["status"] for sample_id, record in self.records.items()}

    def ok(self, code=0):
        assert self.code == code, self.output
        return self


class Project:
    def __init__(self, path, cache):
        self.path = path
        self.cache = cache
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        self.env |= {
            "SPOKENBENCH_CACHE": str(cache),
            "PYTEST_ADDOPTS": " ".join(f"-p no:{name}" for name in _UNUSED_PLUGINS),
        }
        self._runs = 0
        self.write("pytest.ini", "[pytest]\n")
        for suite in (REPOSITORY / "bench").glob("test_*.py"):
            self.write(f"bench/{suite.name}", f"from pytest_spokenbench.bench.{suite.stem} import *\n")

    def with_usual_plugins(self):
        """Switches on every installed plugin, such as Hypothesis's, as they are on a user's machine."""
        del self.env["PYTEST_ADDOPTS"]
        return self

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def dataset(self, rows, name="MLC", root="data"):
        """A dataset in URO-Bench's layout. Row N gets a tone N tenths of a second long, to tell it by."""
        folder = self.path / root / name
        (folder / "audio").mkdir(parents=True, exist_ok=True)
        lines = []
        for number, row in enumerate(rows, 1):
            soundfile.write(folder / f"audio/{number}.wav", tone(number / 10), 16_000)
            lines.append({"id": number, "source_wav": f"audio/{number}.wav", "source_text": "Which?", **row})
        (folder / "test.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return folder

    def counting_dataset(self, size):
        """Questions whose answer is their row's number, which `COUNTING_MODEL` can tell."""
        return self.dataset([{"target_text": number} for number in range(1, size + 1)])

    def command(self, *args, out=None, path="bench"):
        self._runs += 1
        folder = self.path / (out or f"run{self._runs}")
        return [sys.executable, "-m", "pytest", path, f"--spokenbench-out={folder}", *map(str, args)], folder

    def run(self, *args, out=None, path="bench", env=None, timeout=600):
        """`pytest bench ARGS`, into a new run folder unless `out` names one."""
        command, folder = self.command(*args, out=out, path=path)
        return self.execute(command, folder, env, timeout)

    def pytest(self, *args, env=None):
        return self.execute([sys.executable, "-m", "pytest", *map(str, args)], self.path, env)

    def spokenbench(self, *args, env=None):
        return self.execute([sys.executable, "-m", "pytest_spokenbench.cli", *map(str, args)], self.path, env)

    def execute(self, command, folder=None, env=None, timeout=600):
        done = subprocess.run(
            command,
            cwd=self.path,
            env=self.env | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
        )
        return Result(done.returncode, done.stdout, folder or self.path)

    def counting_model(self, before="pass", name="counter", load="pass"):
        """A text-only adapter that answers a `counting_dataset` rightly, after running `before` with `row` set.

        It notes each load and each call in `calls.txt`.
        """
        source = COUNTING_MODEL.replace("BEFORE", textwrap.indent(textwrap.dedent(before), " " * 8).strip())
        return self.write(f"{name}.py", source.replace("LOAD", textwrap.indent(textwrap.dedent(load), " " * 4).strip()))

    @property
    def calls(self):
        path = self.path / "calls.txt"
        return path.read_text().split() if path.exists() else []


COUNTING_MODEL = """
import os, pathlib, random, signal, sys, time, wave
from pytest_spokenbench import Reply

def note(what):
    with open(pathlib.Path(__file__).with_name("calls.txt"), "a") as file:
        print(what, file=file)

class Counter:
    text_only = True

    def respond(self, conversation):
        with wave.open(conversation[-1].audio) as file:
            row = round(10 * file.getnframes() / file.getframerate())
        note(row)
        BEFORE
        return Reply(text=f"It is {row}.")

def load(checkpoint=None, **options):
    note("load")
    LOAD
    return Counter()
"""


def tone(seconds, rate=16_000, hertz=440):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)
