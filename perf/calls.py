"""What one turn of a call costs us, with the default models: `python -m perf.calls [--calls=6]`.

An instant agent plays replies that were spoken beforehand, and no two calls have the same ones, so no transcript comes
from the cache. A run of one call is subtracted from a longer run, which leaves out the loading of the models.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from perf.watching import Watched, watch
from perf.whole_run import cold_cache
from pytest_spokenbench.audio.synthesis import DEFAULT_VOICES, speak

_NAMES = ("Dana", "Robin", "Alex", "Sam", "Morgan", "Jamie", "Casey", "Taylor", "Jordan", "Chris", "Pat", "Lee")
_WORLD = """
class Clinic:
    def __init__(self):
        self.day = "Monday"

    def move(self, day: str):
        self.day = day
"""
_AGENT = """
import json, time
from pytest_spokenbench import Reply

class Instant:
    tools = True

    def __init__(self):
        self.scripts = iter(json.load(open("replies.json")))

    def respond(self, conversation, tools):
        began = time.perf_counter()
        script = conversation[1].state if len(conversation) > 1 else next(self.scripts)
        turn = sum(each.role == "user" for each in conversation) - 1
        if turn and conversation[-1].role == "user":
            with open("gaps.txt", "a") as file:
                print(began - self.replied, file=file)
        if turn == 3 and conversation[-1].role == "user":
            return Reply(tool_calls=[{"name": "move", "arguments": {"day": "Tuesday"}}], state=script)
        text, audio = script[min(turn, len(script) - 1)]
        self.replied = time.perf_counter()
        return Reply(audio, text=text, state=script)

def load():
    return Instant()
"""


def _replies(name: str) -> list[str]:
    return [
        f"I can help with that, {name}. What is your booking code?",
        f"Thank you, {name}. What is your date of birth?",
        f"Thanks, {name}. Shall I move your appointment to Tuesday?",
        f"I have moved your appointment to Tuesday, {name}. Is there anything else?",
        f"Thank you for calling, {name}. Goodbye.",
    ]


def caller(number: int) -> dict[str, object]:
    """A case's `caller`, which shares no sentence that has a fact with the others."""
    name = _NAMES[number % len(_NAMES)]
    knows = {"booking code": f"B{317 + 41 * number}", "date of birth": f"{number + 2} May {1970 + number}"}
    goal = f"This is {name}. I would like to move my appointment to Tuesday."
    return {"goal": goal, "knows": knows}


def run_suite(project: Path, model: str, suite: dict[str, object]) -> tuple[Watched, list[dict[str, Any]]]:
    """Runs a suite with default options and an empty cache, and gives its records."""
    (project / "bench").mkdir(parents=True)
    (project / "bench/test_suite.py").write_text("from pytest_spokenbench.bench.test_suite import *\n")
    (project / "pytest.ini").write_text("[pytest]\n")
    (project / "suite.yaml").write_text(json.dumps(suite))
    command = [sys.executable, "-m", "pytest", "bench", "-q", f"--model={model}", "--data=suite.yaml", "--out=run"]
    watched = watch(command, project, {**os.environ, "SPOKENBENCH_CACHE": str(cold_cache(project / "cache"))})
    return watched, list(map(json.loads, (project / "run/samples.jsonl").read_text().splitlines()))


def write_agent(project: Path, calls: int) -> dict[str, object]:
    """Writes the agent `instant` and its world. Returns a suite of so many calls to it."""
    (project / "clinic.py").write_text(_WORLD)
    (project / "instant.py").write_text(_AGENT)
    scripts = [[(text, str(speak(text, DEFAULT_VOICES["en"]))) for text in _replies(name)] for name in _NAMES[:calls]]
    (project / "replies.json").write_text(json.dumps(scripts))
    cases = [{"id": f"call-{number}", "caller": caller(number), "state": {"day": "Tuesday"}} for number in range(calls)]
    return {"world": "clinic:Clinic", "cases": cases}


def _run(project: Path, calls: int) -> tuple[Watched, int, list[float]]:
    """A run with an empty cache, its number of turns, and each wait between a reply and the caller's next words."""
    project.mkdir()
    watched, records = run_suite(project, "instant", write_agent(project, calls))
    turns = sum(len(record["turns"]) for record in records)
    return watched, turns, [float(each) for each in (project / "gaps.txt").read_text().split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=6, choices=range(2, len(_NAMES) + 1))
    calls = parser.parse_args().calls
    with tempfile.TemporaryDirectory() as folder:
        # The first run reads the libraries from disk, which must not be subtracted from the turns' cost.
        many, many_turns, gaps = _run(Path(folder, "many"), calls)
        one, one_turns, first_gaps = _run(Path(folder, "one"), 1)
    turns = many_turns - one_turns
    print(f"One call of {one_turns} turns, with the loading: {one.seconds:.1f} s, {one.cpu_s:.1f} s of CPU time")
    print(
        f"Each of {turns} further turns, scoring included: {(many.seconds - one.seconds) / turns:.2f} s, "
        f"{(many.cpu_s - one.cpu_s) / turns:.2f} s of CPU time"
    )
    print(f"From a reply to the caller's next words: {statistics.median(gaps[len(first_gaps) :]):.2f} s (median)")
    print(f"Peak memory: {one.peak_mb:,.0f} MB for one call, {many.peak_mb:,.0f} MB for {calls}")


if __name__ == "__main__":
    main()
