"""How a multiple-choice question is read from a row, put to the model and scored."""

import re
from collections.abc import Sequence
from statistics import fmean
from string import ascii_uppercase
from typing import Any, NamedTuple

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks.multiple_choice.replies import chosen, same

MODE = "choice"
SCORERS = (sb.extract_choice, "multiple-choice/2")
CLOSING = 'Reply with the word "Option" and the letter of the right one.'
"""A spoken letter with no word before it is often misheard: "B" as "Bye"."""
_LABEL = re.compile(r"(?:\(([A-Z])\)\s*|([A-Z])[.):]\s+)(?=\S)")


class Options(NamedTuple):
    words: dict[str, str]
    """By letter."""
    right: list[str]
    """The letters of the answer, and of any option with the same words."""

    @property
    def details(self) -> dict[str, Any]:
        return {"options": self.words, "right": self.right}

    def turn(self, recording: str, question: str) -> sb.Turn:
        """The recording, and then the question and its lettered options as text."""
        lines = {letter: f"{letter}. {words}" for letter, words in self.words.items()}
        asked = "\n".join([question, *lines.values()]).strip()
        inputs = (sb.Input("audio", recording), sb.Input("text", f"{asked}\n{CLOSING}"))
        return sb.Turn(inputs, asked, tuple(lines[letter] for letter in self.right))


def read(row: sb.Row, choices: Any, answer_column: str, *, needs_answer: bool = True) -> Options:
    """The options in a list of `choices`. An empty one is left out, and the others keep their letters."""
    if not isinstance(choices, list) or len(choices) > len(ascii_uppercase):
        raise sb.InputError(f'{row.place}: choices must be a list of 2 to 26 options, such as ["a dog", "a cat"].')
    cells = (sb.Row(row.place, {"an_option": each}, row.root).text("an option", required=False) for each in choices)
    words = {letter: text for letter, text in zip(ascii_uppercase, cells, strict=False) if text}
    if len(words) < 2:
        raise sb.InputError(f"{row.place}: has fewer than two options. Add one, or remove the row.")
    labelled = words
    if all(_label(text) == letter for letter, text in words.items()):
        words = {letter: _LABEL.sub("", text, count=1) for letter, text in words.items()}
    answer = row.text(answer_column)
    lettered = _label(answer) or answer.strip("().").upper()
    found = _named(answer, words) or _named(answer, labelled)
    if not found and lettered in words:
        found = [lettered] if not _label(answer) or lettered in _named(_LABEL.sub("", answer, count=1), words) else []
    if needs_answer and not found:
        raise sb.InputError(
            f"{row.place}: the {answer_column} {answer[:60]!r} is none of its options. Give one's words or its letter."
        )
    return Options(words, same(words[found[0]], words) if found else [])


def chance(asked: Sequence[Options]) -> float:
    """The expected score of a model that picks an option at random."""
    return fmean(100 * len(each.right) / len(each.words) for each in asked)


def score(response: sb.Response) -> sb.Score:
    words, right = response.sample.details["options"], response.sample.details["right"]
    if not right:
        raise sb.Skipped("the data's answer is none of the options")
    return marked(chosen(response.transcript, words, spoken=response.spoken), right)


def marked(given: str | None, right: Sequence[str]) -> sb.Score:
    """The score for choosing this letter, or none. The first of the `right` letters is named in the reason."""
    if given is None:
        return sb.Score(0.0, f"the reply settles on no option; {right[0]} is right", flags=("unparsed",))
    if given in right:
        return sb.Score(100.0, f"chose {given}, which is right")
    return sb.Score(0.0, f"chose {given}; {right[0]} is right")


def _named(answer: str, words: dict[str, str]) -> list[str]:
    """The letters of the options that are the answer, in any letter case unless the case tells options apart."""
    found = same(answer.lower(), {letter: text.lower() for letter, text in words.items()})
    return found if found and found == same(words[found[0]], words) else same(answer, words)


def _label(text: str) -> str | None:
    """The letter of a text that is led by one, as in "(B) a cat" or "B. a cat"."""
    return found[1] or found[2] if (found := _LABEL.match(text)) else None
