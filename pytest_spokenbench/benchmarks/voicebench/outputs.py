"""Reads the replies that VoiceBench's own scripts stored, for `--model=replay:PATH`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks.voicebench.loader import MODES, SUBJECTS, dataset_of

_NAME = re.compile(
    rf"(?P<judged>result-)?(?P<model>.+?)-(?P<config>{'|'.join(MODES)})-(?P<split>[^-]+)-(?P<modality>audio|text)\.jsonl",
    re.IGNORECASE,
)
_AS_TEXT = ":text"
"""Ends the name of a model that read the questions."""


def read_outputs(path: Path, samples: Sequence[sb.Sample], model: str | None) -> sb.Replay | None:
    found: dict[str, dict[tuple[str, str], Path]] = {}
    files = sb.find_tables(path, "*.jsonl", "response")
    for file in files:
        if name := _NAME.fullmatch(file.name):
            suffix = _AS_TEXT if name["modality"].lower() == "text" else ""
            splits = found.setdefault(name["model"] + suffix, {})
            split = name["config"].lower(), name["split"].lower()
            earlier = splits.setdefault(split, file)
            # The judge's copy has the same replies.
            if earlier.parent != file.parent:
                raise sb.InputError(f"{file}: has the same model and subset as {earlier}. Give replay: one folder.")
            splits[split] = earlier if name["judged"] else file
    if not found:
        if samples and files and path.is_file() and sb.find_tables(path, "*", "prompt"):
            raise sb.InputError(f"{path}: its name does not give the subset. Name it MODEL-CONFIG-SPLIT-audio.jsonl.")
        return None
    replies = (
        pair
        for split, file in found[_chosen(path, list(found), model)].items()
        for pair in _read(file, *split, samples)
    )
    return sb.Replay({sample_id: (sb.Utterance(text),) for sample_id, text in replies}, spoken=False)


def _chosen(path: Path, models: Sequence[str], named: str | None) -> str:
    """The name of the model whose replies to read.

    Replies to written questions are taken only by name, or they would pass for a model's that listened.
    """
    heard = [model for model in models if not model.endswith(_AS_TEXT)]
    if named in models or (named is None and len(heard) == 1):
        return named or heard[0]
    problem = f"has no model {named!r}" if named else "has several models" if heard else "has only written questions"
    raise sb.InputError(f"{path}: {problem}. Add --model-option=model=NAME, with one of {', '.join(models)}.")


def _read(file: Path, config: str, split: str, samples: Sequence[sb.Sample]) -> Iterator[tuple[str, str]]:
    """Each reply with its sample's id. A question that occurs twice is matched in order."""
    key, subject = dataset_of(config, split).key, split.rstrip("0123456789")
    waiting: dict[str, list[sb.Sample]] = {}
    for sample in samples:
        if sample.dataset.key == key and (subject not in SUBJECTS or subject in sample.tags):
            waiting.setdefault(_plain(sample.question), []).append(sample)
    for row in sb.read_table(file, "response") if waiting else ():
        if not (left := waiting.get(_plain(row.text("prompt")))):
            problem = "is not in" if left is None else "occurs less often in"
            raise sb.InputError(f"{row.place}: its prompt {problem} {key}. Give --data the data that it was made from.")
        sample, reference = left.pop(0), row.text("reference", required=False)
        if reference and sample.references and _plain(reference) != _plain(sample.references[0]):
            raise sb.InputError(f"{row.place}: its reference is not that of {sample.id}. Give --data the same release.")
        reply = row.get("response")
        yield sample.id, reply if isinstance(reply, str) else row.text("response", required=False)


def _plain(text: str) -> str:
    return " ".join(text.lower().strip("().").split())
