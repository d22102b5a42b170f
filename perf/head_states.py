"""The labelled sets, and the default judge's states for prompts about them, which are kept on disk between runs."""

import hashlib
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.core.settings import cache_dir
from pytest_spokenbench.judges.base import Exchange
from pytest_spokenbench.judges.calibration import Label, PairLabel, read_labels
from pytest_spokenbench.judges.local.reader import START, Question, before_reply, reply_line
from pytest_spokenbench.measure import half_model, hardware
from pytest_spokenbench.measure.weights import weights_identity

PAIR_SETS = ("pandalm-pairs", "llmbar-adversarial-pairs")
ANSWER_SETS = ("nq301", "evouna", "halluqa-zh")

Prompt = tuple[str, str]
"""What comes before the reply, and the rest."""


def half(folder: Path, name: str, *, unseen: bool) -> list[Label | PairLabel]:
    """The unseen half has the questions whose SHA-256 hash starts with an odd byte."""
    return [row for row in read_labels(folder / f"{name}.jsonl") if digest(row.question)[0] % 2 == unseen]


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def exchange(row: Label | PairLabel, reply: str = "") -> Exchange:
    return (
        Exchange(row.question, row.reply, row.references) if isinstance(row, Label) else Exchange(row.question, reply)
    )


def prompt(asked: Exchange, question: Question) -> Prompt:
    return before_reply([asked], {}), reply_line(asked.reply) + question.text


def pair_prompts(row: PairLabel, question: Question) -> list[Prompt]:
    """The winner's prompt, and then the loser's."""
    replies = (row.reply, row.rival) if row.correct else (row.rival, row.reply)
    return [prompt(exchange(row, reply), question) for reply in replies]


class States:
    def __init__(self) -> None:
        method = f"{weights_identity(half_model.MODEL)} {half_model.VERSION} {half_model.precision()} {START}"
        self._folder = cache_dir() / "head-states" / digest(method).hex()[:16]
        self._folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def model(self) -> half_model.HalfModel:
        model = half_model.HalfModel(half_model.MODEL)
        model.load_layers()
        return model

    def of(self, prompts: Sequence[Prompt]) -> NDArray[np.float32]:
        """A row for each prompt."""
        self.compute(prompts)
        return np.array([np.load(self.file(each)) for each in prompts], np.float32)

    def compute(self, prompts: Iterable[Prompt]) -> None:
        """Store the states that are missing. All the replies to one question share a pass."""
        missing: dict[str, list[str]] = {}
        for body, rest in dict.fromkeys(prompts):
            if not self.file((body, rest)).exists():
                missing.setdefault(body, []).append(rest)
        requests = [{"start": START, "body": body, "questions": rests} for body, rests in missing.items()]
        for at in range(0, len(requests), step := 4 * hardware.cores()):
            print(f"Reading {at + 1} of {len(requests)} questions", file=sys.stderr, flush=True)
            for request, rows in zip(
                requests[at : at + step], self.model.states(requests[at : at + step]), strict=True
            ):
                assert rows is not None
                for rest, row in zip(request["questions"], rows, strict=True):
                    np.save(self.file((str(request["body"]), rest)), row.astype(np.float16))

    def file(self, each: Prompt) -> Path:
        return self._folder / f"{digest(''.join(each)).hex()}.npy"
