"""How a question is put, and how the reply is marked."""

from collections.abc import Sequence
from typing import Any

from pytest_spokenbench.answers.choices import extract_choice
from pytest_spokenbench.benchmarks.context import Score
from pytest_spokenbench.benchmarks.multiple_choice.questions import CLOSING, marked
from pytest_spokenbench.benchmarks.multiple_choice.replies import chosen
from pytest_spokenbench.benchmarks.xmod.catalogue import LETTERS
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Input, Sample

VERSION = "xmod-marking/1"
"""Of how a choice is marked, beyond the extractor."""
_CONDITION_LABELS = {kind: Input("text", f"{kind.title()}:") for kind in ("audio", "image", "video", "text")}
_OPTION_LABELS = [Input("text", f"{letter}:") for letter in LETTERS]
_CLOSING = Input("text", CLOSING)


def prompt(question: str, condition: Input, options: Sequence[Input]) -> tuple[Input, ...]:
    """The parts of the message, in the order of the authors' runners."""
    labelled = (part for pair in zip(_OPTION_LABELS, options, strict=True) for part in pair)
    return (Input("text", question), _CONDITION_LABELS[condition.kind], condition, *labelled, _CLOSING)


def letter_of(written: Any, place: str) -> str:
    if (letter := str(written).strip().upper()) not in LETTERS:
        raise InputError(f"{place}: correct_answer is {written!r}. Give A, B, C or D.")
    return letter


def score(sample: Sample, transcript: str) -> Score:
    """Score a reply. Some questions offer the right option twice, and then either letter is right."""
    options = dict(zip(LETTERS, sample.turns[-1].inputs[-2 * len(LETTERS) :: 2], strict=True))
    words = {letter: part.value if part.kind == "text" else "" for letter, part in options.items()}
    listed = sample.references[0]
    right = [listed, *(letter for letter, part in options.items() if part == options[listed])]
    repeats_words = all(words.values()) and len(set(words.values())) < len(words)
    return marked((chosen if repeats_words else extract_choice)(transcript, words), right)


def mark(transcript: str, right: str) -> Score:
    """Score a reply by its letter alone, where the options are not known."""
    return marked(extract_choice(transcript, dict.fromkeys(LETTERS, "")), [right])
