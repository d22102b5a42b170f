"""How a question is put, and how the reply is marked."""

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_spokenbench.answers.choices import extract_choice
from pytest_spokenbench.benchmarks.context import Score
from pytest_spokenbench.benchmarks.xmod.catalogue import LETTERS
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Input, Sample

_CONDITION_LABELS = {kind: Input("text", f"{kind.title()}:") for kind in ("audio", "image", "video", "text")}
_OPTION_LABELS = [Input("text", f"{letter}:") for letter in LETTERS]
_CLOSING = Input("text", 'Reply with the word "Option" and the letter of the right one.')
"""A spoken letter with no word before it is often misheard: "B" as "Bye"."""


def prompt(question: str, condition: Input, options: Sequence[Input]) -> tuple[Input, ...]:
    """The parts of the message, in the order of the authors' runners."""
    labelled = (part for pair in zip(_OPTION_LABELS, options, strict=True) for part in pair)
    return (Input("text", question), _CONDITION_LABELS[condition.kind], condition, *labelled, _CLOSING)


def letter_of(written: Any, place: str) -> str:
    if (letter := str(written).strip().upper()) not in LETTERS:
        raise InputError(f"{place}: correct_answer is {written!r}. Give A, B, C or D.")
    return letter


def score(sample: Sample, transcript: str) -> Score:
    options = sample.turns[-1].inputs[-2 * len(LETTERS) :: 2]
    words = {letter: part.value if part.kind == "text" else "" for letter, part in zip(LETTERS, options, strict=True)}
    return mark(transcript, sample.references[0], words)


def mark(transcript: str, right: str, options: Mapping[str, str]) -> Score:
    """Score a reply. `options` has the words of each option, or "" for one that is not a text."""
    return verdict(extract_choice(transcript, options), right)


def verdict(chosen: str | None, right: str) -> Score:
    if chosen is None:
        return Score(0.0, f"the reply settles on no option; {right} is right", flags=("unparsed",))
    if chosen == right:
        return Score(100.0, f"chose {chosen}, which is right")
    return Score(0.0, f"chose {chosen}; {right} is right")
