"""URO-Bench's data as a folder, a zip, parquet and CSV, and as people save it."""

import json
import shutil
import zipfile

import pyarrow
import pyarrow.parquet
import pytest

from pytest_spokenbench.benchmarks.uro.catalogue import DATASETS
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.runs.media import sample_hash
from pytest_spokenbench.session.data import load_samples
from tests.support.project import STARTER


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPOKENBENCH_CACHE", str(tmp_path / "cache"))


def load(*paths):
    return list(load_samples([str(path) for path in paths]))


def hashes(*paths):
    return {sample.id: sample_hash(sample) for sample in load(*paths)}


def rows_of(folder):
    return [json.loads(line) for line in (folder / "test.jsonl").read_text().splitlines()]


@pytest.fixture
def subset(tmp_path):
    return shutil.copytree(STARTER / "uro/basic/APE-zh", tmp_path / "我的 data/APE-zh")


def test_the_starter_set_has_all_40_datasets_and_is_small():
    samples = load(STARTER / "uro")
    sizes = {key: sum(sample.dataset.key == key for sample in samples) for key in DATASETS}
    assert all(size >= (4 if DATASETS[key].tags["track"] == "basic" else 2) for key, size in sizes.items())
    assert {sample.dataset.source for sample in samples} == {"starter"}
    assert sum(path.stat().st_size for path in STARTER.rglob("*") if path.is_file()) < 15e6


def test_a_zip_from_macos_gives_the_folders_samples(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        for path in (STARTER / "uro/pro").rglob("*.*"):
            archive.write(path, f"URO-Bench-mini/pro/{path.relative_to(STARTER / 'uro/pro')}")
        archive.writestr("__MACOSX/URO-Bench-mini/pro/SRT-en/test.jsonl", b"\0\5\26\7")
    assert hashes(tmp_path / "data.zip") == hashes(STARTER / "uro/pro")


@pytest.mark.parametrize("name", ["basic/Gsm8kEval", "pro/MtBenchEval-en"])
def test_parquet_gives_the_folders_samples(tmp_path, name):
    folder = STARTER / "uro" / name
    rows = rows_of(folder)
    for row in rows:
        named = {f"source_wav{r['round']}": r.pop("source_wav") for r in row.get("dialogue", ())}
        columns = (
            dict.fromkeys(f"source_wav{n}" for n in range(5)) | named if named else {"source_wav": row["source_wav"]}
        )
        row.update(
            {key: path and {"bytes": (folder / path).read_bytes(), "path": path} for key, path in columns.items()}
        )
    (target := tmp_path / "hub" / folder.name).mkdir(parents=True)
    for number, part in enumerate((rows[:1], rows[1:])):
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(part), target / f"test-0000{number}-of-00002.parquet")
    assert hashes(tmp_path / "hub") == hashes(folder)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.replace("audio/", "audio\\\\").encode(),
        lambda text: text.replace('"source_wav"', '"Source_WAV"').replace('"id"', '"ID"').encode(),
        lambda text: text.replace('"id": 1,', '"id": "1",').replace('"id": 2,', '"id": 2.0,').encode(),
    ],
)
def test_a_manifest_as_people_save_it_gives_the_same_samples(subset, saved):
    expected, text = hashes(subset), (subset / "test.jsonl").read_text()
    assert saved(text) != text.encode()
    (subset / "test.jsonl").write_bytes(saved(text))
    assert hashes(subset.parent) == expected


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "utf-8"), ("\t", "utf-16")])
def test_a_custom_dataset_may_be_a_spreadsheet(subset, separator, encoding):
    lines = [
        ["Our own questions", "", "", "", ""],
        ["Source WAV", "Source text", "Target text", "Mode", "Language"],
        ["audio/audio_0001.ogg", '"Say ""yes"", or;\r\nno"', "007", "QA", "English"],
        ["", "", "", "", ""],
        ["audio\\audio_0002.ogg", "Which?", '"[""red"", ""crimson""]"', "", ""],
    ]
    sheet = subset / "Support calls.csv"
    sheet.write_bytes("\r\n".join(separator.join(line) for line in lines).encode(encoding))
    first, second = load(sheet)
    assert (first.id, first.question, first.references) == ("uro/Support calls/1", 'Say "yes", or;\nno', ("007",))
    assert (second.references, second.dataset.mode, second.dataset.language) == (("red", "crimson"), "qa", "en")


@pytest.mark.parametrize(
    ("cell", "references"),
    [
        ("['five', \"five o'clock\"]", ("five", "five o'clock")),
        ("['red' 'crimson']", ("red", "crimson")),
        ("[“red, dark”, “crimson”]", ("red, dark", "crimson")),
        ("[‘five’, ‘five o’clock’]", ("five", "five o’clock")),
        ('["red",\xa0"crimson",]', ("red", "crimson")),
        ("[1, 2]", ("[1, 2]",)),
        ("['Red'] he said", ("['Red'] he said",)),
    ],
)
def test_a_cell_may_list_its_answers_in_any_quotation_marks(tmp_path, cell, references):
    quoted = cell.replace('"', '""')
    (sheet := tmp_path / "mine.csv").write_text(f'source_wav,target_text,mode,language\na.wav,"{quoted}",qa,en\n')
    assert load(sheet)[0].references == references


def test_a_custom_folder_needs_a_mode_and_a_language(subset):
    folder = subset.rename(subset.with_name("Mine"))
    with pytest.raises(InputError, match=r"Mine is not one of URO-Bench's datasets, so it needs a mode.*dataset\.json"):
        load(folder)
    (folder / "dataset.json").write_text('{"mode": "semi_open", "language": "zh-CN"}')
    dataset = load(folder.parent)[0].dataset
    assert (dataset.key, dataset.mode, dataset.language, dataset.source) == ("uro/Mine", "semi-open", "zh", "custom")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": 1}, r"the id 1 is already used at .*test\.jsonl:1"),
        ({"id": None}, "has no id"),
        ({"target_text": " "}, "has no target_text"),
        ({"target_text": {"a": 1}}, "target_text is an object"),
        ({"source_wav": None}, "has no source_wav"),
        ({"source_wav": "../../secret.wav"}, "leads outside"),
        ({"source_wav": "audio/link.wav"}, "leads outside"),
        ({"dialogue": "none"}, "must be a list of objects"),
    ],
)
def test_a_bad_row_is_named_with_its_line(subset, tmp_path, change, message):
    (tmp_path / "secret.wav").touch()
    (subset / "audio/link.wav").symlink_to(tmp_path / "secret.wav")
    rows = rows_of(subset)
    rows[2] |= change
    (subset / "test.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(InputError, match=rf"test\.jsonl:3: .*{message}"):
        load(subset)


def test_an_own_dataset_cannot_pass_for_an_official_one_or_an_aggregate(subset):
    (subset / "dataset.json").write_text('{"mode": "qa", "language": "en"}')
    with pytest.raises(InputError, match="uro/APE-zh is URO-Bench's own dataset, in mode qa and language zh"):
        load(subset)
    with pytest.raises(InputError, match="the key uro/overall is taken"):
        load(subset.rename(subset.with_name("overall")))


def test_data_that_is_absent_unknown_or_doubled_is_refused(subset, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no such file or folder"):
        load(tmp_path / "nowhere")
    with pytest.raises(InputError, match=r"holds no data that is recognised.*test\.jsonl"):
        load(tmp_path / "empty")
    with pytest.raises(InputError, match="uro/APE-zh is in both"):
        load(subset, STARTER / "uro")
    shutil.copytree(subset, subset.parent / "mini/APE-zh")
    with pytest.raises(InputError, match="holds uro/APE-zh/1 twice"):
        load(subset.parent)
