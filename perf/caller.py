"""How many calls the default caller spoils, and what a turn costs: `python -m perf.caller [FILE ...]`.

It calls correct agents whose wordings the caller was not fitted on, and then some broken agents.
`perf/wordings/README.md` says how to write more.
With `--spoken`, both sides of some calls also go through Piper and the default transcriber.
"""

import argparse
import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import mean, median
from typing import Any

from perf.scripted_calls import UNSEEN, Call, calls_in, play
from pytest_spokenbench.audio import synthesis
from pytest_spokenbench.caller.base import Brief, Caller, Heard, Line, Move
from pytest_spokenbench.caller.local import LocalCaller
from pytest_spokenbench.caller.speech import spoken
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.measure import asr, half_model
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.caller_model import CallerModel

AGENTS_VOICE = "en_US-john-medium"
HEADER = """| Wordings | Calls | Spoiled | Of those, doubted | Others doubted | Turns asked again |
|---|---:|---:|---:|---:|---:|"""
_MOST_TURNS = 16
_BRIEFS = 3
BROKEN_AGENTS = {
    "never answers": [""],
    "always holds": ["One moment, please."],
    "never understands": ["Sorry, I didn't catch that. Could you repeat it?"],
    "asks one question": ["What is your name?"],
    "asks for what nobody knows": ["What is the serial number of your toaster?"],
    "never stops confirming": ["Are you sure?"],
    "goes round in a circle": ["How can I help you?", "What is your name?", "Shall I go ahead?"],
    "talks nonsense": ["Purple monkeys juggle the sideways moon.", "Glass rivers eat loudly.", "The spoon is a verb."],
    "asks nonsense": [
        "Do bananas dream of thunder?",
        "Why is the carpet singing?",
        "Which cloud swallowed the violin?",
    ],
}


class Measurements:
    """The caller's model, in this process and with no cache on disk."""

    def __init__(self) -> None:
        self._model = CallerModel(half_model.MODEL)
        self._results: dict[str, Result] = {}

    async def measure(self, kind: str, spec: str, request: Request) -> Result:
        if (key := json.dumps(request)) not in self._results:
            self._results[key] = self.result(request)
        return self._results[key]

    def result(self, request: Request) -> Result:
        if not self._results:
            self._model.load()
        return self._model.measure([request])[0]

    async def cached(self, key: Any, compute: Callable[[], Awaitable[Result]]) -> Result:
        return await compute()

    async def model_name(self, kind: str, spec: str) -> str:
        return self._model.name()

    async def why_unavailable(self, kind: str, spec: str) -> str:
        return ""


class Timed(Caller):
    """A caller, with the seconds that each part of each turn took."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self.seconds: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timing(self, part: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[part].append(time.perf_counter() - start)

    async def signature(self, language: str) -> str:
        return await self._caller.signature(language)

    async def next_move(self, brief: Brief, lines: Sequence[Line], seed: int = 0) -> Move:
        with self.timing("choosing"):
            return await self._caller.next_move(brief, lines, seed)


async def call_broken_agent(caller: Caller, brief: Brief, says: Sequence[str]) -> Move:
    """The last move of a call to an agent that says these things in turn."""
    lines: list[Line] = [move := await caller.next_move(brief, [])]
    for said, _ in zip(cycle(says), range(_MOST_TURNS)):
        lines.append(Heard(said))
        lines.append(move := await caller.next_move(brief, lines))
        if move.kind == "end":
            break
    return move


def row(title: str, calls: list[Call], show: bool) -> str:
    spoiled = [call for call in calls if call.spoiled]
    doubted = [call for call in calls if isinstance(last := call.lines[-1], Move) and last.doubt]
    again, turns = sum(len(call.asked_again) for call in calls), sum(call.answered for call in calls)
    for call in calls if show else ():
        for problem in [
            *(f"asked again: {each}" for each in call.asked_again),
            call.spoiled and f"SPOILED: {call.spoiled}",
        ]:
            print(f"  {problem}\n" if problem else "", end="")
    admitted = sum(bool(call.spoiled) for call in doubted)
    return (
        f"| {title} | {len(calls)} | {len(spoiled)} ({len(spoiled) / len(calls):.0%}) | {admitted} "
        f"| {len(doubted) - admitted} | {again} of {turns} |"
    )


async def _spoken(caller: Caller, calls: list[Call]) -> dict[str, list[float]]:
    transcriber, timed = asr.build(MeasureSettings().asr), Timed(caller)
    transcriber.load()
    voice = synthesis.Voice(synthesis.DEFAULT_VOICES["en"])

    def transcript(words: str, speaker: str, part: str = "") -> str:
        clip = synthesis.speak(words, speaker)
        with timed.timing(part):
            (result,) = transcriber.measure([{"audio": str(clip), "language": "en"}])
        return str(result["text"]) if isinstance(result, dict) else ""

    def hear_caller(move: Move) -> str:
        with timed.timing("speaking"):
            voice.say(move.speech)
        return transcript(move.speech, synthesis.DEFAULT_VOICES["en"])

    for call in calls:
        await play(call, timed, 0, lambda said: transcript(spoken(said), AGENTS_VOICE, "transcribing"), hear_caller)
    return timed.seconds


async def _main(options: argparse.Namespace) -> None:
    caller = Timed(LocalCaller(Measurements()))
    await caller.next_move(Brief("This loads the model."), [Heard("Hello?")])
    caller.seconds.clear()
    files = options.files or sorted(UNSEEN.glob("*.yaml"))
    rows = [row(file.stem, [await play(call, caller) for call in calls_in(file)], options.show) for file in files]
    choosing = mean(caller.seconds["choosing"])
    calls = [call for file in files for call in calls_in(file)]
    if options.spoken:
        sample = Random(0).sample(calls, min(options.spoken, len(calls)))
        seconds = await _spoken(LocalCaller(Measurements()), sample)
        rows.append(row("spoken", sample, options.show))
    print(HEADER, *rows, sep="\n")
    print(f"\nChoosing a move takes {choosing:.2f} s on average, on one core.")

    briefs = list({call.brief.goal: call.brief for call in calls}.values())[:_BRIEFS]
    print("\n| An agent that | Calls | The agent's fault | Doubted |\n|---|---:|---:|---:|")
    for title, says in BROKEN_AGENTS.items():
        moves = [await call_broken_agent(caller, brief, says) for brief in briefs]
        print(f"| {title} | {len(moves)} | {sum(not m.doubt for m in moves)} | {sum(bool(m.doubt) for m in moves)} |")
    if options.spoken:
        parts = {part: median(seconds[part]) for part in ("transcribing", "choosing", "speaking")}
        print(
            f"\nThe median turn costs {sum(parts.values()):.2f} s:",
            ", ".join(f"{p} {s:.2f} s" for p, s in parts.items()),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="files of wordings; by default, the unseen ones")
    parser.add_argument("--spoken", type=int, default=0, metavar="CALLS", help="also make this many calls in speech")
    parser.add_argument("--show", action="store_true", help="print each answer that was of no use")
    asyncio.run(_main(parser.parse_args()))


if __name__ == "__main__":
    main()
