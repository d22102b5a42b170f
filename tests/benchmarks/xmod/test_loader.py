import codecs
import json
import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.benchmarks.xmod import XModBench
from pytest_spokenbench.benchmarks.xmod.catalogue import CELLS, DIRECTIONS, Cell, items_of
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.runs.media import sample_hash
from tests.benchmarks.xmod.data import part, question, write_json, write_lines, write_lite, write_merged, write_tasks
from tests.support.project import STARTER

AUTHOR = "/home/someone/scratch/2025/AudioBench/benchmark"


def load(path):
    return list(XModBench().load(path))


def condition_path(root, named, given="."):
    write_lines(root / "data/audio_text.jsonl", [question(conditions={"modality": "Audio", "input": named})])
    return load(root / given)[0].turns[0].inputs[2].value


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return str(path)


def test_the_parts_come_in_order_and_nothing_else_comes(tmp_path):
    asked = question("vision_audio", "C", vision="Video", correct_class="SECRET", category="SECRET")
    asked["options"]["C"]["description"] = asked["conditions"]["class"] = "SECRET"
    write_lines(tmp_path / "video_audio.jsonl", [asked], "04_temporal/count")
    (sample,) = load(tmp_path)
    assert (sample.id, sample.references) == ("xmod/count/vision_audio/0", ("C",))
    assert [(each.kind, os.path.basename(each.value)) for each in sample.turns[0].inputs[:-1]] == [  # noqa: PTH119
        *[("text", "Which fits?"), ("text", "Video:"), ("video", "asked.mp4")],
        *[("text", "A:"), ("audio", "kettle.wav"), ("text", "B:"), ("audio", "door.wav")],
        *[("text", "C:"), ("audio", "bicycle.wav"), ("text", "D:"), ("audio", "page.wav")],
    ]
    assert "SECRET" not in repr(sample)


def test_both_full_layouts_give_the_same_samples(tmp_path):
    write_merged(tmp_path)
    write_tasks(tmp_path)
    merged = load(tmp_path / "data")
    assert len(merged) == 18
    assert load(tmp_path / "tasks") == load(tmp_path / "tasks/01_perception/natures") == merged
    assert {each.item for each in merged} == {f"xmod/natures/{index}" for index in range(3)}
    assert merged[0].turns[0].inputs[2].value == str(tmp_path / "Data/clips/asked.wav")
    assert load(tmp_path / "data/audio_text.jsonl") == merged[:3]


def test_a_folder_with_every_layout_gives_the_release_alone(tmp_path):
    write_merged(tmp_path / "wrapper", "AB")
    write_tasks(tmp_path / "wrapper", "ABC")
    write_lite(tmp_path / "wrapper", "ABCD")
    assert load(tmp_path) == load(tmp_path / "wrapper/data")
    assert [len(load(tmp_path / "wrapper" / name)) for name in ("data", "tasks", "data_lite")] == [12, 18, 24]


def test_two_copies_are_refused(tmp_path):
    write_merged(tmp_path / "old")
    write_lite(tmp_path / "new")
    with pytest.raises(InputError, match=r"twice, in .*new.* and .*old"):
        load(tmp_path)


def test_lite_is_never_paired_or_taken_for_the_full_set(tmp_path):
    write_lite(tmp_path)
    samples = load(tmp_path)
    assert {each.item for each in samples} == {""}
    assert (samples[0].id, samples[0].dataset.tags["edition"]) == ("xmod/natures/audio_text/lite-0", "lite")


def test_the_direction_goes_by_the_modalities_and_emotion_is_linguistic(tmp_path):
    write_json(tmp_path / "04_temporal/order/vggss_order_questions_audio_text.json", [question("text_audio")])
    write_json(tmp_path / "02_spatial/panaroma/starss23_video_text.json", [question("vision_text", vision="Video")])
    write_json(tmp_path / "05_Exteral/emotion_classification/questions_audio_text.json", [question()])
    assert [(each.dataset.key, each.dataset.tags["family"]) for each in load(tmp_path)] == [
        ("xmod/panaroma/vision_text", "spatial"),
        ("xmod/order/text_audio", "temporal"),
        ("xmod/emotion_classification/audio_text", "linguistic"),
    ]


def test_files_that_the_runners_do_not_use_are_passed_over(tmp_path):
    write_tasks(tmp_path)
    folder = tmp_path / "tasks/01_perception/natures"
    write_json(folder / "landscapes_generation_stats.json", {"total": 3})
    for name in ("landscapes_audio_to_text", "archived/old_audio_text", "questions_audio_vision_text", "._audio_text"):
        write_json(folder / f"{name}.json", [question()])
    assert len(load(tmp_path)) == 18


def test_other_benchmarks_data_is_not_ours(tmp_path):
    write_json(tmp_path / "results/perception_general_audio_text.json", {"results": {}})
    assert load(tmp_path) == load(STARTER / "uro") == load(next(STARTER.glob("uro/*/*/test.jsonl"))) == []


@pytest.mark.parametrize(
    ("named", "found"),
    [
        ("Data/x/a#1.b.wav", "Data/x/a#1.b.wav"),
        ("./benchmark/Data/x/a.wav", "Data/x/a.wav"),
        ("Data\\x\\a.wav", "Data/x/a.wav"),
        (f"{AUTHOR}/Data/gtzan/Data/a.wav", "Data/gtzan/Data/a.wav"),
        (f"{AUTHOR}/scripts/process/5_Exteral/trailer_clips/a.wav", "Data/trailer_clips/a.wav"),
        (f"{AUTHOR}/scripts/process/5_Exteral/singers_data/ann/a.wav", "Data/moved/singers_data/ann/a.wav"),
        ("clips/a.wav", "clips/a.wav"),
        ("a.wav", "data/a.wav"),
    ],
)
def test_media_is_found_on_this_machine(tmp_path, named, found):
    touch(tmp_path / "Data/another/a.wav")
    path = touch(tmp_path / found)
    assert condition_path(tmp_path, named) == path


def test_one_name_in_two_folders_is_two_files(tmp_path):
    folders = [tmp_path / "04_temporal" / subtask for subtask in ("order", "count")]
    for folder in folders:
        write_json(folder / "audio_text.json", [question(conditions={"modality": "Audio", "input": "1.wav"})])
    paths = [touch(folder / "1.wav") for folder in folders]
    assert [each.turns[0].inputs[2].value for each in load(tmp_path)] == paths


@pytest.mark.parametrize("given", [".", "data"])
@pytest.mark.parametrize("named", ["../../private.wav", "Data/../../../private.wav", "Data/link.wav"])
def test_a_question_cannot_name_a_file_outside(tmp_path, named, given):
    (tmp_path / "set/Data").mkdir(parents=True)
    (tmp_path / "set/Data/link.wav").symlink_to(touch(tmp_path / "private.wav"))
    with pytest.raises(InputError, match=r"audio_text.jsonl:1: .* leads outside"):
        condition_path(tmp_path / "set", named, given)


def test_only_the_media_folder_is_reached_above_the_path_given(tmp_path):
    private = touch(tmp_path / "notes/private.wav")
    assert private not in [condition_path(tmp_path, named, "data") for named in (private, "notes/private.wav")]
    with pytest.raises(InputError, match="leads outside"):
        condition_path(tmp_path, "../notes/private.wav", "data")


def test_an_archive_that_is_still_packed_is_named(tmp_path):
    write_merged(tmp_path)
    touch(tmp_path / "Data.zip")
    with pytest.raises(InputError, match=r"Data.zip: has not been unpacked"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"correct_answer": "E"}, "correct_answer is 'E'"),
        ({"subtask": "06_smell/roses"}, "'06_smell/roses' is not a `subtask`"),
        ({"index": 0}, r"already has a question 0 .*audio_text.jsonl:1"),
        ({"index": -1}, "the index is -1"),
        ({"question": None}, "`question` must be a text"),
        ({"options": {"A": part("Text", "x")}}, "keys A, B, C and D"),
        ({"options": question()["options"] | {"B": part("Image", "x")}}, "Give the options one modality"),
        ({"conditions": part("Text", "x")}, "the condition is text and the options are text"),
        ({"conditions": {"modality": "Smell", "input": "x"}}, "`conditions` needs a `modality`"),
    ],
)
def test_a_wrong_row_is_named(tmp_path, change, message):
    write_lines(tmp_path / "audio_text.jsonl", [question(), question() | change])
    with pytest.raises(InputError, match=rf"audio_text.jsonl:2: .*{message}"):
        load(tmp_path)


def test_a_file_as_people_write_it(tmp_path):
    plain = question(right="B")
    plain["options"]["D"]["input"] = "7"
    write_lines(tmp_path / "audio_text.jsonl", [plain])
    expected = load(tmp_path)
    options = {key.lower(): value for key, value in reversed(plain["options"].items())}
    options["d"] = {"Modality": "text", "Input": 7}
    loose = {"Subtask": "Natures", "Question": "Which fits?", "Conditions": plain["conditions"], "Options": options}
    text = "\r\n" + json.dumps(loose | {"Correct Answer": " b"}) + "\r\n"
    (tmp_path / "audio_text.jsonl").write_bytes(codecs.BOM_UTF16_LE + text.encode("utf-16-le"))
    assert load(tmp_path) == expected


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["modality", "input", *"ABCD"]), inner),
    max_leaves=6,
)


@given(st.sampled_from(["index", "subtask", *question()]), json_values)
def test_any_value_is_read_or_refused_by_line(tmp_path_factory, field, value):
    path = write_lines(tmp_path_factory.mktemp("any") / "audio_text.jsonl", [question() | {field: value}])
    try:
        outcome = load(path)[0].dataset.key
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(("xmod/natures/audio_text", f"{path}:1: "))


def letters(seed, count=400):
    return random.Random(seed).choices("ABCD", k=count)


def test_the_gap_in_instruments_is_closed_only_where_it_is():
    whole = letters(0)
    cells = {Cell("instruments", direction): dict(enumerate(whole)) for direction in DIRECTIONS}
    short, other = Cell("instruments", "audio_text"), Cell("instruments", "vision_text")
    assert items_of(cells)[short] == items_of(cells)[other]
    items = items_of(cells | {short: dict(enumerate(whole[:308] + whole[309:]))})
    assert (items[short][307], items[short][308]) == (items[other][307], items[other][309])


def test_two_sets_of_questions_are_not_paired_with_each_other():
    first = ("audio_text", "audio_vision", "text_vision")
    items = items_of({Cell("panaroma", each): dict(enumerate(letters(each in first))) for each in DIRECTIONS})
    groups = {tuple(cell.direction for cell in items if items[cell] == same) for same in items.values()}
    assert set(map(frozenset, groups)) == {frozenset(first), frozenset(DIRECTIONS) - set(first)}
    assert len({item for each in items.values() for item in each.values()}) == 800


def test_the_starter_set_is_whole_paired_and_small():
    samples = load(STARTER / "xmod")
    assert list(dict.fromkeys(each.dataset.key for each in samples)) == [cell.key for cell in CELLS]
    assert len({each.item for each in samples}) * 6 == len(set(map(sample_hash, samples))) == len(samples)
    assert sum(path.stat().st_size for path in (STARTER / "xmod").rglob("*.*")) < 3e6
