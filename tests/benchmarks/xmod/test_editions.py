"""Which data and results in XModBench's layouts are official."""

import pytest
from msgspec.structs import replace

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.benchmarks.xmod import XModBench, is_full_set
from pytest_spokenbench.benchmarks.xmod.catalogue import CELLS, SIZES
from pytest_spokenbench.benchmarks.xmod.imported import imported_run
from pytest_spokenbench.benchmarks.xmod.loader import load
from tests.benchmarks.xmod.data import question, write_lines, write_results
from tests.support.runs import make_run

LITE_KNOWLEDGE = ("emotion_classification", "music_genre_classification", "movie_matching", "singer_identification")


@pytest.mark.parametrize(
    ("name", "sizes", "source"),
    [
        ("audio_text", {"panaroma": 20}, "custom"),
        ("audio_text", {"panaroma": 389}, "custom"),
        ("audio_text", {"panaroma": 390}, "official"),
        ("audio_text", {"panaroma": 395}, "official"),
        ("a2t", {"order": 67, "count": 67, "calculation": 66}, "official"),
        ("a2t", dict.fromkeys(LITE_KNOWLEDGE, 50), "official"),
        ("a2t", {"order": 67, "count": 67}, "custom"),
        ("a2t", {"count": 200}, "custom"),
    ],
)
def test_without_a_receipt_the_sizes_decide(tmp_path, name, sizes, source):
    write_lines(tmp_path / f"{name}.jsonl", [question(subtask=each) for each in sizes for _ in range(sizes[each])])
    assert {sample.dataset.source for sample in load(tmp_path)} == {source}


@pytest.mark.parametrize(("sizes", "source"), [([20], "custom"), ([150, 20], "custom"), ([150, 150, 20], "official")])
def test_an_import_is_official_if_most_of_its_files_have_a_published_size(tmp_path, sizes, source):
    directions = zip(("audio_text", "text_audio", "text_vision"), sizes, strict=False)
    write_results(tmp_path, [("singer_identification", d, n, "A", "A") for d, size in directions for n in range(size)])
    summary = summary_of(imported_run(tmp_path, tmp_path / "run", None, published=False))
    assert {each.source for each in summary.datasets.values()} == {source}
    assert sum(note.startswith("Custom data") for note in summary.notes) == (source == "custom")


@pytest.mark.parametrize(
    "change",
    [{"source": "custom"}, {"source": "starter"}, {"scored": 9}, {"scored": 9, "size": 9}, {"flags": {"corrected": 1}}],
)
def test_human_scores_stand_only_beside_the_full_official_set(change):
    summary = summary_of(make_run({cell.key: [100, 0] for cell in CELLS}))
    for key, (size, *_) in SIZES.items():
        summary.datasets[key] = replace(summary.datasets[key], size=size, scored=size)
    assert is_full_set(summary)
    assert [label for label, _ in next(XModBench().grids(summary)).guides] == ["chance", "humans (paper)"]
    summary.datasets[CELLS[0].key] = replace(summary.datasets[CELLS[0].key], **change)
    assert [label for label, _ in next(XModBench().grids(summary)).guides] == ["chance"]
