"""Replies for the scoring benchmark: short and long, English and Chinese, synthetic and real."""

import os
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from pytest_spokenbench.audio import Clip, join, read
from pytest_spokenbench.audio.synthesis import Voice
from pytest_spokenbench.files.text import read_rows

SHORT_S = 7.68
"""Distill-MOS's window: a reply no longer than this is one window however it is scored."""

_STARTER = Path(__file__).parents[1] / "fixtures" / "uro" / "basic"
_LENGTHS_S = (3, 12, 18, 5, 10, 15, 2, 13, 9, 22, 4, 11, 16, 6, 14, 33, 10)
_LISTENING_EXAMS = ("GaokaoEval", "HSK5-zh", "OpenbookQA-zh")
SENTENCES = (
    "Sure, I can help with that.",
    "The capital of Australia is Canberra, not Sydney.",
    "Yes, that is correct.",
    "Plants take in carbon dioxide through their leaves and use sunlight to turn it into sugar.",
    "If you practise a little every day, you will improve much faster than with one long lesson a week.",
    "First, bring a large pot of salted water to the boil.",
    "She started with forty apples and sold fifteen, so she has twenty five left.",
    "The story teaches us that patience is often rewarded.",
    "I'm sorry to hear that you have had such a difficult week.",
    "It may help to talk to a friend, take a short walk, and go to bed a little earlier than usual.",
    "The ocean looks blue because water absorbs red light more strongly than blue light.",
    "Let me know if you need anything else.",
    "A good budget begins with a list of what you earn and what you spend each month.",
    "There is no evidence that cracking your knuckles causes arthritis.",
    "Trains leave the central station every twenty minutes, and the journey takes about an hour.",
    "That depends on the weather.",
    "Electric cars cost more to buy, but they are usually cheaper to run and easier to maintain.",
    "The printing press made books affordable, and new ideas spread across Europe within a few decades.",
    "Remember to back up your files before you install the update.",
    "Bees visit thousands of flowers to make a single spoonful of honey.",
)


@dataclass(frozen=True)
class Recording:
    path: Path
    language: str
    duration_s: float
    text: str | None
    """What is said, unknown for real recordings."""
    transcript: str = ""

    @property
    def question(self) -> str:
        """What the reply is graded as an answer to."""
        return "请随便跟我说点什么。" if self.language == "zh" else "Tell me something, please."


def render(count: int, folder: Path) -> list[Recording]:
    """The same replies every time. A sixth are real recordings if SPOKENBENCH_REFERENCE_DATA has them."""
    recordings = list(islice(real_recordings(), round(count * 11 / 60)))
    sources = [
        ("en", _spoken("en_US-ljspeech-medium")),
        ("zh", _starter(chinese=True)),
        ("en", _starter(chinese=False)),
        ("en", _spoken("en_US-john-medium")),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for number, length_s, (language, lines) in zip(range(count - len(recordings)), cycle(_LENGTHS_S), cycle(sources)):
        said = [next(lines)]
        while sum(clip.duration_s for _, clip in said) < length_s - 1.5:
            said.append(next(lines))
        clip, path = join([clip for _, clip in said]), folder / f"{number:03}.wav"
        path.write_bytes(clip.wav())
        recordings.append(Recording(path, language, clip.duration_s, " ".join(text for text, _ in said)))
    return recordings


def real_recordings() -> Iterator[Recording]:
    if folder := os.environ.get("SPOKENBENCH_REFERENCE_DATA"):
        for path in sorted(Path(folder, "real-speech").resolve().glob("*.wav")):
            chinese = path.stem.startswith("zh-") or path.stem == "glm4voice-1"
            yield Recording(path, "zh" if chinese else "en", read(path).duration_s, None)


def _spoken(name: str) -> Iterator[tuple[str, Clip]]:
    voice = Voice(name)
    sentences = random.Random(name).sample(SENTENCES, len(SENTENCES))
    yield from cycle((text, Clip(voice.say(text)[:, np.newaxis], voice.rate)) for text in sentences)


def _starter(*, chinese: bool) -> Iterator[tuple[str, Clip]]:
    """The starter set's questions, less those with option letters, which have no one right spelling."""
    rows = [
        (row["source_text"], manifest.parent / row["source_wav"])
        for manifest in sorted(_STARTER.glob("*/test.jsonl"))
        if manifest.parent.name.endswith("-zh") == chinese and manifest.parent.name not in _LISTENING_EXAMS
        for _, row in read_rows(manifest)
    ]
    random.Random(0).shuffle(rows)
    yield from cycle((text, read(path)) for text, path in rows)
