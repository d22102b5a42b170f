"""How good the instruments are: the scores of right and wrong speech, false flags, and MOS against listeners.

Run `python -m perf.instruments` with SPOKENBENCH_REFERENCE_DATA set. It exits with 1 if a target is missed.
"""

import argparse
import asyncio
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace
from typing import NamedTuple, cast

from scipy.stats import spearmanr

from perf.mos_validity import scores
from perf.read_speech import Reading, reference_folder, unseen
from perf.replies import SENTENCES
from pytest_spokenbench.audio import Clip, read
from pytest_spokenbench.audio.acoustics import analyse
from pytest_spokenbench.audio.synthesis import Voice
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.uro import rules
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.responses import Response, Utterance
from pytest_spokenbench.core.samples import Dataset, Sample, Turn
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.files.text import read_rows
from pytest_spokenbench.measure import mos
from pytest_spokenbench.measure.asr.whisper import Hearing, Whisper
from pytest_spokenbench.measure.audio_model import RATE
from pytest_spokenbench.measure.base import Result
from pytest_spokenbench.metrics.reply_analysis import listen
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.sounds import sound_alike

_EXTRA_WORDS = {"en": ("the", "not", "very", "also", "a"), "zh": ("的", "不", "很", "也", "已经")}
_NEAR_MISSES = (
    ("It costs {} dollars.", "fifteen", "fifty"),
    ("There are {} of them.", "thirteen", "thirty"),
    ("You {} take it with you.", "can", "can't"),
    ("Your flight is on {}.", "Tuesday", "Thursday"),
    ("The answer is {}.", "B", "D"),
    ("We close at six {}.", "AM", "PM"),
    ("That is {}.", "legal", "illegal"),
    ("Please ask for Doctor {}.", "Wilson", "Nelson"),
)


class Trial(NamedTuple):
    """Replies of one kind, and their targets."""

    title: str
    readings: Sequence[Reading]
    score: tuple[float, float] = (0, 100)
    """The range of the mean score."""
    losing: tuple[float, float] = (0, 100)
    """The range of the percentage of replies that lose points."""
    is_right: bool = False
    """Whether the speech is right and its text is given, so that any flag on it counts as a false one."""


def _claiming(reading: Reading, text: str) -> Reading:
    return reading._replace(reference=text, text=text)


def _with_extra_word(reading: Reading, chance: random.Random) -> Reading:
    units = re.findall(r"\S+ ?" if reading.language == "en" else ".", reading.reference)
    word = chance.choice(_EXTRA_WORDS[reading.language])
    units.insert(chance.randrange(1, len(units)), f"{word} " if reading.language == "en" else word)
    return _claiming(reading, "".join(units))


def _with_other_tone(reading: Reading, characters: Sequence[str], chance: random.Random) -> Reading:
    """One character of the text becomes one that differs from it only in its tone."""
    from pypinyin import lazy_pinyin

    toneless, text = {each: lazy_pinyin(each) for each in characters}, reading.reference
    place, other = chance.choice(
        [
            (place, other)
            for place, own in enumerate(text)
            for other in characters
            if toneless.get(own) == toneless[other] and not sound_alike(own, other)
        ]
    )
    return _claiming(reading, text[:place] + other + text[place + 1 :])


def _trials(folder: Path) -> Iterator[Trial]:
    chance, mandarin, digits = random.Random(0), unseen("zh"), unseen("en")
    voice = Voice("en_US-john-medium")

    def spoken(text: str) -> Reading:
        Clip(voice.say(text)[:, None], voice.rate).save(path := folder / f"{len(list(folder.glob('*.wav')))}.wav")
        return Reading(path, "en", text, text)

    english, numbers = list(map(spoken, SENTENCES)), sorted({each.reference for each in digits})
    characters = sorted(set(filter(has_han, "".join(each.reference for each in mandarin) + "吗妈马骂一以四死想香")))
    yield Trial("Mandarin, right", mandarin, (95, 100), (0, 9.99), is_right=True)
    yield Trial("Mandarin, right, no text", [each._replace(text=None) for each in mandarin])
    yield Trial("Mandarin, a word missing", [_with_extra_word(each, chance) for each in mandarin], losing=(90, 100))
    yield Trial("Mandarin, a wrong tone", [_with_other_tone(each, characters, chance) for each in mandarin])
    yield Trial("Digits, right", digits, (85, 100), is_right=True)
    yield Trial("Digits, right, no text", [each._replace(text=None) for each in digits])
    others = [_claiming(each, chance.choice([one for one in numbers if one != each.reference])) for each in digits]
    yield Trial("Digits, another digit", others, (0, 5))
    yield Trial("English, right", english, is_right=True)
    yield Trial("English, a word missing", [_with_extra_word(each, chance) for each in english], losing=(90, 100))
    near = [(form, *pair) for form, one, other in _NEAR_MISSES for pair in ((one, other), (other, one))]
    yield Trial("English, a similar word", [_claiming(spoken(form.format(a)), form.format(b)) for form, a, b in near])


class Listener:
    """Scores replies as a default run scores Repeat. Each recording gets its first hearing once, whatever its text."""

    def __init__(self) -> None:
        self._whisper = Whisper(MeasureSettings().asr)
        self._whisper.load()
        self._hearings: dict[Path, Hearing | Unscored] = {}

    def results(self, readings: Sequence[Reading]) -> Iterator[Result]:
        new = [each for each in readings if each.path not in self._hearings]
        heard = self._whisper.first_hearings([read(each.path).mono(RATE) for each in new], [e.language for e in new])
        self._hearings.update(zip((each.path for each in new), heard, strict=True))
        for reading in readings:
            if isinstance(hearing := self._hearings[reading.path], Unscored):
                raise hearing
            yield hearing.result(reading.text or "")


def _checks(reading: Reading, heard: Result) -> dict[str, float]:
    language = heard.get("language", reading.language)
    values = listen(read(reading.path), reading.text, heard["text"], language).values
    return values | ({"wrong_language": 100.0 * (language != reading.language)} if "language" in heard else {})


def _score(reading: Reading, transcript: str) -> float:
    sample = Sample("", Dataset("", "wer", reading.language), (Turn((), "", (reading.reference,)),))
    response = Response(sample, (Utterance(transcript=transcript),), True)
    return asyncio.run(rules.score(response, cast(ScoringContext, SimpleNamespace(literal=False)))).value


def _speech(folder: Path) -> bool:
    """Print the scores and the false flags, and return whether every target is met."""
    print("| Speech | Replies | Score | Lost points | Silent | Met |\n|---|--:|--:|--:|--:|---|")
    listener, good, all_met = Listener(), {}, True
    for trial in _trials(folder):
        heard = list(zip(trial.readings, listener.results(trial.readings), strict=True))
        values = [_score(reading, result["text"]) for reading, result in heard]
        score, losing = fmean(values), sum(value < 100 for value in values)
        met = trial.score[0] <= score <= trial.score[1]
        met &= trial.losing[0] <= 100 * losing / len(values) <= trial.losing[1]
        verdict = "" if trial.score == trial.losing == (0, 100) else "yes" if met else "NO"
        silent = sum(not result["text"] for _, result in heard)
        print(f"| {trial.title} | {len(values)} | {score:.1f} | {losing} | {silent} | {verdict} |", flush=True)
        all_met &= met
        if trial.is_right:
            good[trial.title] = [_checks(*each) for each in heard]
    print(f"\n| Check | {' | '.join(good)} |\n|---|{'--:|' * len(good)}")
    for name, check in SPEECH_CHECKS.items():
        if check.normal:
            columns = [[each[name] for each in replies if name in each] for replies in good.values()]
            cells = (f"{sum(map(check.is_outside, found))} of {len(found)}" for found in columns)
            print(f"| `{name}` | {' | '.join(cells)} |")
    return all_met


def _quality() -> None:
    """Print MOS and bandwidth beside listeners' ratings."""
    folder, model = reference_folder("rated-speech"), mos.build("distill-mos")
    rows = [row for _, row in read_rows(folder / "ratings.jsonl")]
    clips = [read(folder / row["file"]) for row in rows]
    model.load()
    predicted = scores(model, [clip.mono(RATE) for clip in clips])
    systems = defaultdict(list)
    for row, clip, value in zip(rows, clips, predicted, strict=True):
        sound = analyse(clip)
        systems[row["condition"]].append((row["mushra"], value, (sound and sound.bandwidth_hz) or 0.0))
    means = {name: [fmean(column) for column in zip(*each, strict=True)] for name, each in systems.items()}
    print("\n| System | Listeners (MUSHRA) | MOS | Bandwidth (Hz) |\n|---|--:|--:|--:|")
    for name, (rating, value, hertz) in sorted(means.items(), key=lambda item: item[1], reverse=True):
        print(f"| {name} | {rating:.1f} | {value:.2f} | {hertz:,.0f} |")
    by_system = spearmanr([each[0] for each in means.values()], [each[1] for each in means.values()]).statistic
    by_clip = spearmanr([row["mushra"] for row in rows], predicted).statistic
    print(f"\nRank correlation of MOS: {by_system:.2f} over {len(means)} systems, {by_clip:.2f} over {len(rows)} clips")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m perf.instruments", description=__doc__)
    parser.add_argument("--only", choices=("speech", "quality"), help="run just this part")
    only, met = parser.parse_args().only, True
    if only != "quality":
        with tempfile.TemporaryDirectory() as scratch:
            met = _speech(Path(scratch))
    if only != "speech":
        _quality()
    return int(not met)


if __name__ == "__main__":
    raise SystemExit(main())
