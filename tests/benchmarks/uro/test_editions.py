"""Which data under URO-Bench's names is official, and which runs stand among its published rows."""

import json
import shutil
import zipfile

import pytest

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.benchmarks.uro.catalogue import DATASETS, LATER_SIZES, SIZES
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.receipts import RECEIPT
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.leaderboard import standings
from pytest_spokenbench.runs.media import sample_hash
from pytest_spokenbench.session.data import load_samples
from tests.support.project import STARTER
from tests.support.runs import make_run


@pytest.fixture(autouse=True)
def _own_cache(project, monkeypatch):
    monkeypatch.setenv("SPOKENBENCH_CACHE", project.env["SPOKENBENCH_CACHE"])


def sources(path):
    return {sample.dataset.key: sample.dataset.source for sample in load_samples([str(path)])}


def group(track, language, most=None):
    keys = [key for key, each in DATASETS.items() if (each.tags["track"], each.language) == (track, language)]
    return {key: min(SIZES[key], most or SIZES[key]) for key in keys}


def write_sets(root, sizes):
    row = {"source_wav": "a.wav", "source_text": "Which?", "target_text": "That.", "emotion": "sad", "style": "slow"}
    row["requirement"] = "French"
    for key, size in sizes.items():
        (root / key).mkdir(parents=True)
        (root / key / "test.jsonl").write_text((json.dumps(row) + "\n") * size)
    return root


def test_the_published_sizes_add_up_to_the_paper_s_total():
    assert (len(SIZES), sum(SIZES.values())) == (40, 7319)
    assert sum(LATER_SIZES.values()) == 7329


@pytest.mark.parametrize(
    ("sizes", "source"),
    [
        ({"uro/Repeat": 20}, "custom"),
        ({"uro/Repeat": 25, "uro/MLC": 25}, "custom"),
        ({"uro/Repeat": 251}, "custom"),
        ({"uro/Repeat": 253}, "custom"),
        ({"uro/Safety-zh": 20}, "custom"),
        ({"uro/Repeat": 252}, "official"),
        (group("pro", "zh"), "official"),
        (group("pro", "zh") | {"uro/Safety-zh": 25, "uro/SRT-zh": 25}, "official"),
        (group("pro", "en") | {"uro/Safety-en": 25}, "official"),
        (group("pro", "zh", 25), "official"),
        (group("basic", "en", 25) | {"uro/MLC": 24}, "custom"),
    ],
)
def test_without_a_receipt_the_sizes_decide(tmp_path, sizes, source):
    assert sources(write_sets(tmp_path / "data", sizes)) == dict.fromkeys(sizes, source)


def test_a_download_is_official_wherever_it_goes_until_it_is_edited(project, hub):
    with zipfile.ZipFile(hub.folder / "URO-Bench-mini.zip", "w") as archive:
        for path in (*(STARTER / "uro/basic/MLC").rglob("*.*"), *(STARTER / "uro/basic/Repeat").rglob("*.*")):
            archive.write(path, f"top/{path.relative_to(STARTER / 'uro')}")
    project.spokenbench("download", "uro", "--mini", "--out=here").ok()
    root = project.path / "here/mini"
    zipped = shutil.make_archive(project.path / "packed", "zip", root)
    assert sources(root) == sources(zipped) == {"uro/Repeat": "official", "uro/MLC": "official"}

    alone = shutil.copytree(root / "top/basic/MLC", project.path / "elsewhere/MLC")
    assert sources(alone) == sources(alone / "test.jsonl") == {"uro/MLC": "official"}
    assert sources(shutil.copytree(alone, alone.with_name("Gsm8kEval"))) == {"uro/Gsm8kEval": "custom"}
    hashes = list(map(sample_hash, load_samples([str(alone)])))
    assert hashes == list(map(sample_hash, load_samples([str(STARTER / "uro/basic/MLC")])))

    first, *_, last = sorted(alone.glob("audio/*"))
    for recording, edited in ((first, first.read_bytes()[::-1]), (last, last.read_bytes()[:-1])):
        original = recording.read_bytes()
        recording.write_bytes(edited)
        assert sources(alone) == {"uro/MLC": "custom"}
        recording.write_bytes(original)
    last.unlink()
    assert sources(alone) == {"uro/MLC": "official"}, "a missing recording costs its sample alone"
    (alone / RECEIPT).write_text("{")
    with pytest.raises(InputError, match=f"{RECEIPT}: is damaged"):
        sources(alone)

    # Downloading again gives receipts to a folder that has none, but vouches for no edit.
    for receipt in root.rglob(RECEIPT):
        receipt.unlink()
    manifest = root / "top/basic/MLC/test.jsonl"
    manifest.write_text(manifest.read_text().replace("What", "Whot"))
    project.spokenbench("download", "uro", "--mini", "--out=here").ok()
    assert sources(root) == {"uro/Repeat": "official", "uro/MLC": "custom"}


def test_own_rows_under_an_official_name_are_custom_and_compare_with_a_run_that_called_them_official(project):
    project.dataset([{"target_text": f"It is {number}."} for number in range(1, 21)], "Repeat")
    project.counting_model()
    before = project.run("--model=counter", "--data=data").ok()
    assert before.summary["datasets"]["uro/Repeat"]["source"] == "custom"
    assert before.summary["aggregates"]["uro/basic/en"]["score"] == 100
    assert "uro/Repeat (20; the full set has 252)" in " ".join(before.output.split())
    project.spokenbench("report", before.folder).ok()
    assert 'id="published"' not in (before.folder / "report/index.html").read_text()

    stored = before.manifest
    del stored["datasets"]["uro/Repeat"]["dataset"]["source"]
    (before.folder / "run.json").write_text(json.dumps(stored))
    project.counting_model(before="return Reply(text='No.')")
    worse = project.run("--model=counter", "--data=data", f"--baseline={before.folder}").ok(1)
    assert "to 0.00 points over 20 samples" in " ".join(worse.output.split())


@pytest.mark.parametrize(
    ("most", "apart", "is_mini"),
    [
        (None, [], False),
        (25, ["datasets of other sizes than the published ones"], True),
        (20, ["datasets of other sizes than the published ones"], False),
    ],
)
def test_only_the_full_edition_is_ranked_among_published_rows(most, apart, is_mini):
    scores = {key: [50] * size for key, size in group("pro", "zh", most).items()}
    run = make_run(scores, signature={"judge": "anthropic:x"})
    summary = summary_of(run)
    assert [each.apart for each in standings([SummarisedRun("run", run, summary)])] == [apart]
    assert any(note.startswith("URO-Bench mini") for note in summary.notes) == is_mini
