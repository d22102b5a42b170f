import zipfile
from pathlib import Path

from pytest_spokenbench.benchmarks.xmod import XModBench
from pytest_spokenbench.runs.media import sample_hash
from tests.benchmarks.xmod.data import SUFFIXES, write_lite, write_merged


def test_both_editions_share_one_download_and_are_official_until_edited(project, hub):
    """Against a stand-in for the Hub, with the layout that the authors describe."""
    write_merged(hub.folder, "AB")
    write_lite(hub.folder, "A")
    with zipfile.ZipFile(hub.folder / "Data.zip", "w") as archive:
        for name in ("asked", "kettle", "door", "bicycle", "page"):
            for suffix in SUFFIXES.values():
                archive.writestr(f"Data/clips/{name}.{suffix}", name)

    said = [project.spokenbench("download", "xmod", *edition).ok().output for edition in (["--lite"], [])]
    paths = [Path(output.strip().rpartition("--data=")[2]) for output in said]
    assert [len(set(map(sample_hash, XModBench().load(path)))) for path in paths] == [6, 12]
    assert [name for name, _ in hub.downloads if name.endswith(".zip")] == ["RyanWW/XModBench/Data.zip"]

    def custom(path):
        return {
            sample.dataset.key.rpartition("/")[2]
            for sample in XModBench().load(path)
            if sample.dataset.source != "official"
        }

    questions = paths[1] / "audio_text.jsonl"
    assert not custom(paths[0]) | custom(paths[1]) | custom(questions)
    questions.write_text(questions.read_text().replace('"correct_answer": "A"', '"correct_answer": "C"'))
    assert custom(paths[1]) == {"audio_text"}
    project.spokenbench("download", "xmod").ok()
    assert '"correct_answer": "C"' not in questions.read_text(), "an edit that keeps the size is fetched again"

    moved = paths[1].parent.rename(project.path / "moved")
    assert not custom(moved)
    (moved / "Data/clips/asked.jpg").write_text("my own picture")
    assert custom(moved) == {"vision_audio", "vision_text"}
