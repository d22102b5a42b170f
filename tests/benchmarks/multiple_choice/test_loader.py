import io
import json
import shutil
import tarfile
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.selection import require_matches
from pytest_spokenbench.session.data import load_samples
from tests.support.project import STARTER

ROW = {"audio_path": "./audio/1.wav", "question": "Which?", "choices": ["Dog", "Cat"], "modality": "sound"}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPOKENBENCH_CACHE", str(tmp_path / "unpacked"))


def mmar(folder, *rows):
    rows = [{"id": number, **ROW, "answer": "Cat", **row} for number, row in enumerate(rows)]
    (folder / "MMAR-meta.json").write_text(json.dumps(rows, indent=2))
    return list(benchmark("mmar").load(folder))


def pack(archive, name):
    with tarfile.open(archive, "w:gz") as file:
        member = tarfile.TarInfo(name)
        member.size = 4
        file.addfile(member, io.BytesIO(b"RIFF"))


def test_the_model_gets_the_recording_and_then_the_lettered_options():
    sample = next(iter(benchmark("mmau").load(STARTER / "mmau")))
    recording, text = sample.turns[0].inputs
    assert (sample.id, recording.kind, sample.references) == ("mmau/sound/1", "audio", ("B. 3",))
    assert text.value.startswith("How many knocks are there?\nA. 2\nB. 3\nC. 4\nD. 5\nReply with")
    assert sample.tags == ("difficulty_easy", "category_information_extraction")


@pytest.mark.parametrize(
    ("choices", "answer", "right"),
    [
        (["Dog", "Cat"], " cat. ", ["B"]),
        (["Dog", "Cat"], "B", ["B"]),
        (["Dog", "Cat"], "(B) Cat", ["B"]),
        (["(A) Dog", "(B) Cat", "(C) dog"], "(C) dog", ["A", "C"]),
        (["B", "A"], "A", ["B"]),
        (["(A) B", "(B) A"], "(A) B", ["A"]),
        ([1, 2.0, 0], 0, ["C"]),
        (["Dog", "", "None"], "None", ["C"]),
        (["CM7", "Cm7"], "Cm7", ["B"]),
        (["REcord", "reCORD"], "reCORD", ["B"]),
        (["I-IV-V", "i-iv-v"], "I-IV-V", ["A"]),
        (["I said NO", "I SAID no"], "I SAID no", ["B"]),
        (["A Dog", "Cat", "a dog"], "A DOG", ["A", "C"]),
    ],
)
def test_the_answer_is_an_options_words_or_else_its_letter(tmp_path, choices, answer, right):
    (sample,) = mmar(tmp_path, {"choices": choices, "answer": answer})
    assert sample.details["right"] == right


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"answer": "Cow"}, "the answer 'Cow' is none of its options"),
        ({"answer": "(A) Cat"}, "the answer '.A. Cat' is none of its options"),
        ({"choices": ["REcord", "reCORD"], "answer": "record"}, "the answer 'record' is none of its options"),
        ({"choices": ["Cat"]}, "has fewer than two options"),
        ({"choices": "Dog, Cat"}, "choices must be a list"),
        ({"modality": "smell"}, "the modality is 'smell'. Give one of sound, music"),
        ({"question": ""}, "has no question"),
        ({"id": 0}, "its id is already used at .*row 1"),
        ({"audio_path": "../1.wav"}, "'../1.wav' leads outside"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=f"MMAR-meta.json: row 2: {message}"):
        mmar(tmp_path, {}, row)


def test_a_whole_set_is_official_and_loads_despite_a_row_with_no_right_option(tmp_path):
    rows = [{"modality": name} for name, size in benchmark("mmar").sizes for _ in range(size)]
    rows[0]["answer"] = "Cow"
    samples = mmar(tmp_path, *rows)
    assert {sample.dataset.source for sample in samples} == {"official"}
    assert [sample.id for sample in samples if not sample.references] == ["mmar/sound/0"]


def test_overall_is_the_mean_of_all_rows_and_chance_follows_the_options(tmp_path):
    samples = mmar(tmp_path, {}, {}, {"choices": ["Cat", "Dog", "Cow", "Hen", "Elk"]}, {"modality": "music"})
    datasets = [samples[0].dataset, samples[-1].dataset]
    (overall,) = benchmark("mmar").aggregates(datasets)
    assert overall.weights == {"mmar/sound": 0.75, "mmar/music": 0.25}
    assert [each.chance for each in datasets] == [40, 50]


def test_mmsu_has_as_many_options_as_columns_are_filled(tmp_path):
    row = {"id": "x", "category": "Perception", "question": "Which?", "audio": {"bytes": b"ID3", "path": "x.mp3"}}
    row |= {"choice_a": "Up", "choice_b": "Down", "choice_c": None, "choice_d": "", "answer_gt": "Down"}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "train-00000-of-00001.parquet")
    (sample,) = benchmark("mmsu").load(tmp_path)
    assert (sample.id, sample.details) == ("mmsu/perception/x", {"options": {"A": "Up", "B": "Down"}, "right": ["B"]})


def test_an_archive_that_is_cut_short_or_leads_outside_is_refused(tmp_path):
    pack(archive := tmp_path / "mmar-audio.tar.gz", "../1.wav")
    with pytest.raises(InputError, match="leads outside the archive"):
        mmar(tmp_path, {})
    pack(archive, "audio/1.wav")
    archive.write_bytes(archive.read_bytes()[:60])
    with pytest.raises(InputError, match="cannot be unpacked"):
        mmar(tmp_path, {})


def test_each_is_downloaded_in_the_hubs_layout(project, hub):
    shutil.copytree(STARTER / "mmau", hub.folder, dirs_exist_ok=True)
    shutil.copytree(STARTER / "mmsu", hub.folder, dirs_exist_ok=True)
    shutil.copy(STARTER / "mmar/MMAR-meta.json", hub.folder)
    with tarfile.open(hub.folder / "mmar-audio.tar.gz", "w:gz") as archive:
        archive.add(STARTER / "mmar/audio", "audio")
    for name, size in (("mmau", 6), ("mmar", 7), ("mmsu", 4)):
        project.spokenbench("download", name, f"--out={name}").ok()
        samples = list(load_samples([str(project.path / name)]))
        assert [sample.dataset.source for sample in samples] == ["official"] * size
        assert {Path(sample.turns[0].inputs[0].value).read_bytes()[:4] for sample in samples} == {b"OggS"}


def test_the_bare_name_mmsu_is_refused_beside_voicebenchs():
    datasets = [sample.dataset for name in ("voicebench", "mmsu") for sample in benchmark(name).load(STARTER / name)]
    with pytest.raises(InputError, match=r"ambiguous.*voicebench/mmsu.*mmsu/perception"):
        require_matches(["mmsu"], datasets)
    require_matches(["mmsu/*", "voicebench/mmsu"], datasets)


def custom(folder, table, settings='{"language": "en"}'):
    (folder / "test.csv").write_text(table)
    (folder / "dataset.json").write_text(settings)
    return list(benchmark("uro").load(folder))


@pytest.mark.parametrize("cell", ['"[""2"", ""3""]"', "\"['2', '3']\"", '"[2, 3]"', "2 | 3", '"2\n\n3"', "A. 2|B. 3"])
def test_a_choices_column_makes_a_custom_dataset_multiple_choice(tmp_path, cell):
    table = f"source_wav,source_text,question,choices,target_text\n1.wav,Knock knock,How many?,{cell},3\n"
    (sample,) = custom(tmp_path, table)
    assert (sample.dataset.mode, sample.dataset.chance, sample.references) == ("choice", 50, ("B. 3",))
    assert sample.turns[0].inputs[1].value.startswith("How many?\nA. 2\nB. 3\n")


def test_choices_replace_only_the_mode_qa_and_every_row_needs_them(tmp_path):
    table = "source_wav,choices,target_text\n1.wav,a|b,a\n"
    for stated, mode in (("qa", "choice"), ("wer", "wer")):
        assert custom(tmp_path, table, json.dumps({"mode": stated, "language": "en"}))[0].dataset.mode == mode
    with pytest.raises(InputError, match=r"test\.csv:3: choices must be a list"):
        custom(tmp_path, table + "2.wav,,a\n")
