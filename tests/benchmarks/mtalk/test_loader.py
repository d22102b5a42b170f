import re

import pytest

from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.benchmarks.mtalk.criteria import criteria_of
from pytest_spokenbench.benchmarks.mtalk.loader import RUBRIC_PROMPTS, load
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.runs.media import sample_hash
from tests.support.dialogues import GENERAL, rows, write_parquet
from tests.support.project import STARTER


def test_a_dialogue_is_a_type_and_a_number_with_its_turns_in_order(tmp_path):
    listed = [*rows("1-10", "amb"), *rows("1-10", turns=11), *rows("1-2"), *rows("1-2", source="some model")]
    samples = list(load(write_parquet(tmp_path / "set", listed[::-1])))
    assert [sample.id for sample in samples] == ["mtalk/semantic/1-2", "mtalk/semantic/1-10", "mtalk/ambient/1-10"]
    lengths = [round(10 * audio.read(turn.inputs[0].value).duration_s) for turn in samples[1].turns]
    assert lengths == list(range(1, 12))
    assert samples[1].item == samples[2].item != samples[0].item
    assert {part.kind for turn in samples[0].turns for part in turn.inputs} == {"audio"}


def test_prompts_come_from_the_earliest_row_that_has_them(tmp_path):
    listed = rows(turns=3)
    listed[0] |= {"arena_prompt": " ", "rubric_prompt_general": "criteria_s_1: Alone.", "rubric_prompt_specific": None}
    listed[2] |= {"arena_prompt": "Too late."}
    [sample] = load(write_parquet(tmp_path / "set", listed))
    assert (sample.details["arena_prompt"], sample.details["rubric_prompt_general"]) == ("Compare on 1-1.", GENERAL)


@pytest.mark.parametrize(("size", "source"), [(90, "official"), (89, "custom"), (91, "custom"), (3, "custom")])
def test_only_a_file_of_the_release_s_size_is_official(tmp_path, size, source):
    listed = [row for n in range(size) for row in rows(f"1-{n}", turns=1)]
    assert {sample.dataset.source for sample in load(write_parquet(tmp_path / "set", listed))} == {source}


def test_other_benchmarks_data_is_passed_over(tmp_path):
    other = write_parquet(tmp_path / "set", [{"id": 1, "source_wav": "a.wav", "type": "sem"}])
    assert not [*load(other), *load(STARTER / "uro"), *load(next(STARTER.rglob("test.jsonl")))]
    assert not list(benchmark("uro").load(STARTER / "mtalk"))


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        (rows(kind="music"), "row 1: the type is 'music'"),
        (rows("../1"), "row 1: the number is '../1'"),
        (rows(turn="last"), "row 1: the turn is 'last'"),
        (rows(turn="turn1"), "row 2: turn 1 of semantic dialogue 1-1 is already at"),
        (rows(audio="../../outside.wav"), "leads outside"),
        (rows(audio={"array": [0.0], "sampling_rate": 8000}), "not an encoded file"),
        (rows(source="a model"), "has no question with criteria"),
        (rows(rubric_prompt_general="Be fair.", rubric_prompt_specific=""), "has no question with criteria"),
        ([{"type": "sem", "arena_prompt": "Compare."}], "has no column number"),
    ],
)
def test_bad_data_is_named_with_its_place(tmp_path, listed, message):
    with pytest.raises(InputError, match=rf"00001\.parquet: .*{re.escape(message)}"):
        list(load(write_parquet(tmp_path / "set", listed)))


def test_an_empty_audio_cell_costs_only_its_dialogue(tmp_path):
    good, bad = load(write_parquet(tmp_path / "set", [*rows("1-1"), *rows("1-2", audio=None)]))
    assert sample_hash(good)
    with pytest.raises(Unscored, match="audio-of-row-3 is missing"):
        sample_hash(bad)


def test_the_starter_set_covers_nine_capabilities_with_seven_to_nine_criteria_each():
    samples = list(load(STARTER / "mtalk"))
    assert len({re.search("tests (.+?):", sample.details["arena_prompt"])[1] for sample in samples}) == 9
    assert len({sample.dataset.key for sample in samples}) == 3
    for sample in samples:
        assert 7 <= sum(len(criteria_of(sample.details[column])) for column in RUBRIC_PROMPTS) <= 9
        assert len(sample.turns) in (2, 3)
        assert all(audio.read(turn.inputs[0].value).onset_s() is not None for turn in sample.turns)


def test_download_fetches_the_parquet_into_a_folder_that_loads(project, hub):
    write_parquet(hub.folder, rows())
    project.spokenbench("download", "mtalk", "--out=mtalk").ok()
    folder = project.path / "mtalk"
    assert hub.downloads == [("FreedomIntelligence/MTalk-Bench/data/test-00000-of-00001.parquet", 0)]
    assert [sample.id for sample in load(folder)] == ["mtalk/semantic/1-1"]


def test_a_download_is_official_while_it_is_whole_and_unedited(project, hub):
    write_parquet(hub.folder, rows("1-1"), "test-0.parquet")
    write_parquet(hub.folder, rows("1-2"), "test-1.parquet")
    project.spokenbench("download", "mtalk", "--out=mtalk").ok()
    folder = (project.path / "mtalk").rename(project.path / "moved")

    def sources(path):
        return {sample.dataset.source for sample in load(path)}

    assert sources(folder) == sources(folder / "data") == {"official"}
    assert sources(folder / "data/test-0.parquet") == {"custom"}
    write_parquet(folder / "mine", rows("9-9"))
    assert sources(folder) == {"custom"}
    write_parquet(folder, rows("1-2", transcription="Mine."), "test-1.parquet")
    assert sources(folder / "data") == {"custom"}
