"""Whether the default gate fails a broken voice by the right check, and passes a harmless change.

    python -m perf.speech_checks cascade
    SPOKENBENCH_REFERENCE_DATA=FOLDER python -m perf.speech_checks real

`cascade` answers 24 starter samples. `real` gives recordings of people and of speech models, cut at their pauses. Every
reply gets full marks, so that only a check or a metric can fail the gate.
"""

import argparse
import json
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import pytest_spokenbench as sb
from perf.replies import real_recordings
from perf.speech_faults import FAULTS, HARMLESS, Change, in_another_language, part
from pytest_spokenbench.audio import Clip, read
from pytest_spokenbench.audio.acoustics import analyse
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.models.builtin import cascade

_OPTIONS: dict[str, Any] = {"asr": "openai/whisper-base", "mos": "none", "judge": "perf.speech_checks:Lenient"}
_SHORTEST_S, _PAUSE_S = 2.5, 0.25


class Spoken(NamedTuple):
    clip: Clip
    text: str | None
    chinese: bool = False


Speaker = Callable[[Sequence[sb.Message]], Spoken]


class Lenient(sb.Judge):
    """Gives every reply full marks."""

    version = "1"

    async def judge(self, case: sb.Case) -> sb.Verdict:
        return sb.Verdict(100, "Not judged.")


class Changed:
    """A model that changes the speech of another."""

    def __init__(self, speaker: Speaker, change: Change) -> None:
        self._speaker, self._change = speaker, change

    def respond(self, conversation: Sequence[sb.Message]) -> sb.Reply:
        clip, text, chinese = self._speaker(conversation)
        is_language = self._change is in_another_language
        clip = in_another_language(clip, chinese=not chinese) if is_language else self._change(clip)
        return sb.Reply(clip.frames, clip.rate, text)


def _pieces(clip: Clip) -> Iterator[Clip]:
    sound, start = analyse(clip), 0.0
    middles = [(begin + end) / 2 for begin, end in (sound.pauses if sound else ()) if end - begin >= _PAUSE_S]
    for end in (*middles, clip.duration_s):
        if end == clip.duration_s or min(end - start, clip.duration_s - end) >= _SHORTEST_S:
            yield part(clip, start / clip.duration_s, end / clip.duration_s)
            start = end


def _real(folder: Path) -> tuple[Speaker, dict[str, Any]]:
    """The length of a question says which recording answers it. A recording's text is its first transcript."""
    said = [
        Spoken(clip, None, each.language == "zh") for each in real_recordings() for clip in _pieces(read(each.path))
    ]
    if not said:
        raise SystemExit("Set SPOKENBENCH_REFERENCE_DATA to a folder that has real-speech/*.wav.")
    for number, spoken in enumerate(said, 1):
        (dataset := folder / "data" / ("AlpacaEval-zh" if spoken.chinese else "AlpacaEval")).mkdir(0o700, True, True)
        (dataset / f"{number}.wav").write_bytes(Clip(np.full((1600 * number, 1), 0.1, np.float32), 16_000).wav())
        with (dataset / "test.jsonl").open("a") as manifest:
            print(json.dumps({"id": number, "source_wav": f"{number}.wav", "source_text": "Go on."}), file=manifest)

    def speak(conversation: Sequence[sb.Message]) -> Spoken:
        return said[round(10 * read(Path(conversation[-1].audio or "")).duration_s) - 1]

    options: dict[str, Any] = {"data": folder / "data"}
    heard = sb.evaluate(Changed(speak, HARMLESS["same"]), out=folder / "heard", **options, **_OPTIONS).samples_df()
    for sample, transcript in zip(heard["id"], heard["transcript"], strict=True):
        place = int(sample.rpartition("/")[2]) - 1
        said[place] = said[place]._replace(text=transcript)
    return speak, options


def _cascade(*, samples: bool = False) -> Speaker:
    """Each question is answered once. A chat model that `samples` its words follows the run's seed."""
    model, answers = cascade.load(), {}
    if samples:
        settings = {"do_sample": True, "temperature": 0.7}
        generate = model._chat._model.generate
        model._chat._model.generate = lambda **arguments: generate(**arguments | settings)

    def speak(conversation: Sequence[sb.Message]) -> Spoken:
        if (key := file_hash(Path(conversation[-1].audio or ""))) not in answers:
            reply = model.respond(conversation)
            answers[key] = Spoken(Clip(reply.audio[:, np.newaxis], reply.sample_rate or 0), reply.text)
        return answers[key]

    return speak


def _print_row(change: str, check: str, gate: sb.Comparison) -> None:
    deciding = (key for key, verdict in gate.checks.items() if verdict == gate.verdict != "passed")
    names = sorted({key.rpartition("/")[2] for key in deciding})
    print(f"| {change} | {check} | {gate.verdict} | {', '.join(names)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("voice", choices=["cascade", "real"])
    is_real = parser.parse_args().voice == "real"
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        starter: dict[str, Any] = {
            "datasets": "uro/AlpacaEval,uro/CommonEval,uro/WildchatEval,StoralEval,TruthfulEval,Summary"
        }
        speaker, options = _real(folder) if is_real else (_cascade(), starter)

        def evaluate(model: Changed, **more: Any) -> sb.Results:
            return sb.evaluate(model, **options, **_OPTIONS, **more)

        good = evaluate(Changed(speaker, HARMLESS["same"]), out=folder / "good")
        print(f"{len(good.samples_df())} samples.\n")
        print("| Change | Check | Gate | Checks with that verdict |\n|---|---|---|---|")
        changes = FAULTS | {name: ("none", HARMLESS[name]) for name in ("softer", "padded")}
        for name, (check, change) in changes.items():
            _print_row(name, check, evaluate(Changed(speaker, change), out=folder / name, baseline=good).gate)
        if not is_real:
            first = evaluate(Changed(_cascade(samples=True), HARMLESS["same"]), seed=1, out=folder / "seed-1")
            model = Changed(_cascade(samples=True), HARMLESS["same"])
            second = evaluate(model, seed=2, out=folder / "seed-2", baseline=first)
            _print_row("another seed", "none", second.gate)


if __name__ == "__main__":
    main()
