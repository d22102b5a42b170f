"""VoiceBench's subsets, and how the Hub's parquet files, a folder for each config, become samples."""

import hashlib
import re
import tomllib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks.voicebench import instructions

_LISTED = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))
_CONFIGS = [*_LISTED["overall"].items(), *_LISTED["others"].items()]
MODES: dict[str, str] = {config: facts["mode"] for config, facts in _CONFIGS}
SUBJECTS: list[str] = _LISTED["subjects"]
TASKS = {"sports_understanding": "plausible", "navigate": "returns", "web_of_lies": "truthful", "hyperbaton": ""}
"""Those of `bbh`, with the kind of conclusion that each asks for. The last asks for an option."""
_VOICE = re.compile(r"en_([a-z]+)_wavenet_([a-z])_(\d\.\d)_0\.0_0\.0")


class Subset(NamedTuple):
    config: str
    split: str
    size: int

    @property
    def dataset(self) -> sb.Dataset:
        return dataset_of(self.config, self.split)


def dataset_of(config: str, split: str) -> sb.Dataset:
    """The dataset for one split of a config on the Hub.

    The split that Overall takes has its config's name, and any other has that of the split too.
    """
    split = split.lower()
    if voice := _VOICE.fullmatch(split):
        split = f"{voice[1]}-{voice[2]}" + f"-x{voice[3]}" * (voice[3] != "1.0")
    is_main = config == "mmsu" or split == ("usa" if config == "sd-qa" else "test")
    tags = {"group": "overall"} if is_main and config in _LISTED["overall"] else {}
    if variation := {"sd-qa": "accents", "alpacaeval_speaker": "speakers"}.get(config):
        tags["variation"] = variation
    name = config if is_main else f"{config}-" + re.sub(r"[^\w.-]", "_", split)
    chance = {"choice": 25.0, "two_way": 50.0}.get(MODES[config])
    return sb.Dataset(f"voicebench/{name}", MODES[config], "en", tags | {"language": "en"}, chance=chance)


SUBSETS = [Subset(name, split, facts["size"]) for name, facts in _CONFIGS for split in facts.get("splits", ["test"])]
SIZES = {subset.dataset.key: subset.size for subset in SUBSETS}
_SAME_QUESTIONS = ("sd-qa", "alpacaeval")
"""The configs that start so ask their questions in several voices."""


def load(path: Path) -> Iterator[sb.Sample]:
    found: dict[tuple[str, Path], list[Path]] = {}
    for file in sb.find_tables(path, "*.parquet", "prompt"):
        if (config := file.parent.name.lower()) in MODES:
            found.setdefault((dataset_of(config, _split(file)).key, file.parent), []).append(file)
    order = {key: place for place, key in enumerate(SIZES)}
    for (key, _), files in sorted(found.items(), key=lambda each: order.get(each[0][0], len(order))):
        samples = [sample for split in dict.fromkeys(map(_split, files)) for sample in _samples(split, files)]
        yield from sb.with_source(samples, files, SIZES.get(key))


def _split(file: Path) -> str:
    split = re.sub(r"(?<=.)-\d+-of-\d+(?:-[0-9a-f]+)?\Z", "", file.stem.lower())
    # Some copies of `mmsu` have each subject's size in its name.
    return split.rstrip("0123456789") if split.rstrip("0123456789") in SUBJECTS else split


def _samples(split: str, files: Sequence[Path]) -> Iterator[sb.Sample]:
    files = [file for file in files if _split(file) == split]
    config = files[0].parent.name.lower()
    dataset = dataset_of(config, split)
    if not (rows := [row for file in files for row in sb.read_table(file, "prompt")]):
        raise sb.InputError(f"{files[0]}: has no rows. Download it again, or remove it.")
    if not any(row.get("audio") for row in rows):
        raise sb.InputError(f"{files[0]}: has no recordings. It needs the column audio, with each file's bytes.")
    prefix = re.sub(r"\W", "_", split) + "-" if config == "mmsu" and split != "test" else ""
    for number, row in enumerate(rows, 1):
        question = row.text("prompt")
        references, details = _expected(row, dataset.mode, question)
        # An empty cell costs its own sample, as a missing file does.
        audio = row.media("audio") if row.get("audio") else f"{files[0]}.row-{number}"
        part = details.get("task") or (split if config == "mmsu" and split in SUBJECTS else "")
        yield sb.Sample(
            f"{dataset.key}/{prefix}{number}",
            dataset,
            (sb.Turn((sb.Input("audio", audio),), question, references),),
            details,
            item=_item(question) if config.startswith(_SAME_QUESTIONS) else "",
            tags=(part,) if part else (),
        )


def _item(question: str) -> str:
    words = " ".join(re.findall(r"\w+", question.lower()))
    return f"voicebench/{hashlib.sha256(words.encode()).hexdigest()[:12]}"


def _expected(row: sb.Row, mode: str, question: str) -> tuple[tuple[str, ...], dict[str, Any]]:
    """The references, and whatever else the mode's rule needs."""
    if mode == "reference":
        return (row.text("reference"),), {}
    if mode == "choice":
        return _choice(row, options_in(question, "ABCD"))
    if mode == "two_way":
        if not (task := next((task for task in TASKS if task in row.text("id").lower()), None)):
            raise sb.InputError(f"{row.place}: the id names no task. Put one of {', '.join(TASKS)} in it.")
        if not TASKS[task]:
            references, details = _choice(row, options_in(question, "AB"))
            return references, details | {"task": task}
        if (answer := row.text("reference").lower().rstrip(".")) not in ("yes", "no"):
            raise sb.InputError(f"{row.place}: the reference is {answer[:40]!r}. Give yes or no.")
        return (answer,), {"task": task}
    if mode == "instructions":
        checks = instructions.read(row.get("instruction_id_list"), row.get("kwargs"), row.place)
        return tuple(name for name, _ in checks), {"arguments": [arguments for _, arguments in checks]}
    return (), {}


def _choice(row: sb.Row, options: dict[str, str]) -> tuple[tuple[str, ...], dict[str, Any]]:
    if (letter := row.text("reference").strip("().").upper()) not in options:
        raise sb.InputError(f"{row.place}: the reference is {letter[:40]!r}. Give one of {', '.join(options)}.")
    return (letter,), {"options": options}


def options_in(question: str, letters: str) -> dict[str, str]:
    """The words of each option in a question. Where they cannot be found, each of `letters` has none."""
    for start, end in (("^ *", r"\n"), (r"(?<!\S)", r"\n|[.?] ")):
        marks: list[re.Match[str]] = []
        for mark in re.finditer(rf"(?m){start}(?:[Oo]ption )?\(?([A-J])[.):] +(?=\S)", question):
            if mark[1] == ascii_uppercase[len(marks)]:
                marks.append(mark)
            elif mark[1] == "A" and len(marks) < len(letters):
                marks = [mark]
        if len(marks) >= len(letters):
            texts = [question[a.end() : b.start()] for a, b in pairwise(marks)]
            texts.append(re.split(end, question[marks[-1].end() :])[0])
            return {mark[1]: text.strip(" \n.,;") for mark, text in zip(marks, texts, strict=True)}
    return dict.fromkeys(letters, "")
