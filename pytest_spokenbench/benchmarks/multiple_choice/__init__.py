"""MMAU, MMAR and MMSU: written multiple-choice questions about a recording."""

import json
from dataclasses import replace
from pathlib import Path

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks.multiple_choice.benchmark import Columns, MultipleChoice

_BY_WORDS = (
    "A written reply is right if it has every word of the answer and no word that only another option has, and a row "
    "with no reply is left out."
)


class MMAU(MultipleChoice):
    """The test-mini split of MMAU (Sakshi et al., arXiv 2410.19168). The full test's answers are withheld."""

    name, title = "mmau", "MMAU"
    layout = "test_mini.parquet"
    repository, files = "gamma-lab-umd/MMAU-test-mini", ("test_mini.parquet",)
    tables = "test_mini*"
    columns = Columns("other_attributes", "context", "instruction", "task", ("difficulty", "category", "sub-category"))
    sizes = (("sound", 333), ("music", 334), ("speech", 333))
    published = (
        ("Step-Audio 2", 77.58), ("MiMo-Audio", 74.7), ("Qwen2.5-Omni-7B", 71.5), ("Kimi-Audio", 68.2),
        ("GPT-4o Audio", 62.5),
    )  # fmt: skip
    credit = "MMAU's leaderboard for test-mini, version 05.15.25 (Sakshi113/mmau_homepage)"
    protocol = _BY_WORDS

    def prepared(self, row: sb.Row, table: Path) -> sb.Row:
        """The row with a column for each of its `other_attributes`."""
        cell = row.get("other_attributes")
        try:
            given = json.loads(cell) if isinstance(cell, str) else cell
            attributes = {name.lower().replace("-", "_"): value for name, value in given.items()}
        except (ValueError, AttributeError, RecursionError):
            raise sb.InputError(f"{row.place}: other_attributes is no JSON object. Give its id and task.") from None
        return replace(row, fields=attributes | row.fields)


class MMAR(MultipleChoice):
    """MMAR (Ma et al., arXiv 2505.13032): reasoning about speech, sound, music and their mixtures."""

    name, title = "mmar", "MMAR"
    layout = "MMAR-meta.json, with audio/ or mmar-audio.tar.gz"
    repository, files = "BoJack/MMAR", ("MMAR-meta.json", "mmar-audio.tar.gz")
    tables = "MMAR-meta.*"
    columns = Columns("audio_path", "audio_path", "question", "modality", ("category", "sub-category"))
    sizes = (
        ("sound", 165), ("music", 206), ("speech", 294), ("mix-sound-music", 11), ("mix-sound-speech", 218),
        ("mix-music-speech", 82), ("mix-sound-music-speech", 24),
    )  # fmt: skip
    published = (("Gemini 2.5 Pro", 74.7), ("GPT-4o Audio", 63.5), ("Qwen2.5-Omni-7B", 56.7))
    credit = "The README of ddlBoJack/MMAR"
    protocol = _BY_WORDS

    def prepared(self, row: sb.Row, table: Path) -> sb.Row:
        """The row with its recording in the archive, unless the user has unpacked that."""
        archive = table.with_name("mmar-audio.tar.gz")
        if table.with_name("audio").is_dir() or not archive.is_file():
            return row
        return replace(row, root=sb.unpack_archive(archive))


class MMSU(MultipleChoice):
    """MMSU (Wang et al., arXiv 2506.04779): how something was said. VoiceBench's `mmsu` is another dataset."""

    name, title = "mmsu", "MMSU"
    layout = "data/train-*.parquet with the column answer_gt"
    repository, files = "ddwang2000/MMSU", ("data/train-*.parquet",)
    tables = "train*"
    columns = Columns("answer_gt", "audio", "question", "category", ("sub-category", "task_name"), "answer_gt")
    sizes = (("perception", 2580), ("reasoning", 2420))
    published = (
        ("Gemini 1.5 Pro", 60.68), ("Qwen2.5-Omni-7B", 60.57), ("Kimi-Audio", 59.28), ("GPT-4o Audio", 56.38),
        ("GLM-4-Voice", 35.51),
    )  # fmt: skip
    credit = "The README of dingdongwang/MMSU"
    protocol = (
        "The choice is a written reply's first character, or else its last but one. A reply that has no letter there "
        "is left out."
    )

    def prepared(self, row: sb.Row, table: Path) -> sb.Row:
        """The row with its four columns of options as one."""
        choices = [row.text(f"choice_{letter}", required=False) for letter in "abcd"]
        return replace(row, fields=row.fields | {"choices": choices})
