"""VoiceBench's data, and the output files of its scripts."""

import json

import pytest

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.benchmarks.voicebench.loader import SUBSETS, options_in
from tests.benchmarks.voicebench.data import write
from tests.support.project import STARTER

VOICEBENCH = benchmark("voicebench")


def load(path):
    return list(VOICEBENCH.load(path))


def test_overall_takes_the_published_number_of_samples():
    assert sum(each.size for each in SUBSETS if each.dataset.tags.get("group") == "overall") == 7_783


def test_shards_are_joined_subjects_pooled_and_accents_paired(tmp_path):
    write(tmp_path / "wildvoice/test-00001-of-00002.parquet", [{"prompt": "Second"}])
    write(tmp_path / "wildvoice/test-00000-of-00002.parquet", [{"prompt": "First"}])
    write(tmp_path / "mmsu/law51-00000-of-00001-0a1b2c.parquet", [{"reference": "b"}])
    write(tmp_path / "mmsu/other-00000-of-00001.parquet", [{"reference": "(D)"}])
    write(tmp_path / "sd-qa/usa-00000-of-00001.parquet", [{"prompt": "Who?", "reference": 1.0}])
    write(tmp_path / "sd-qa/ind_n-00000-of-00001.parquet", [{"prompt": "who", "reference": 1.0}])
    write(tmp_path / "mtbench/test-00000-of-00001.parquet", [{}])
    write(tmp_path / "somebody-else/test-00000-of-00001.parquet", [{}])

    samples = {each.id.removeprefix("voicebench/"): each for each in load(tmp_path)}

    assert {name: (each.references, each.tags) for name, each in samples.items()} == {
        "wildvoice/1": ((), ()),
        "wildvoice/2": ((), ()),
        "sd-qa/1": (("1",), ()),
        "mmsu/law-1": (("B",), ("law",)),
        "mmsu/other-1": (("D",), ("other",)),
        "sd-qa-ind_n/1": (("1",), ()),
    }
    assert samples["wildvoice/2"].question == "Second"
    assert samples["sd-qa/1"].item == samples["sd-qa-ind_n/1"].item != ""
    assert {part.kind for each in samples.values() for part in each.turns[0].inputs} == {"audio"}
    assert len(load(tmp_path / "mmsu")) == 2
    assert len(load(tmp_path / "sd-qa/usa-00000-of-00001.parquet")) == 1


@pytest.mark.parametrize(("size", "source"), [(200, "official"), (199, "custom")])
def test_data_with_no_receipt_is_official_only_at_its_published_size(tmp_path, size, source):
    write(tmp_path / "commoneval/test-00000-of-00001.parquet", [{}] * size, b"x")
    assert {each.dataset.source for each in load(tmp_path / "commoneval")} == {source}


def checks(name, **arguments):
    return {"instruction_id_list": [name], "kwargs": [{"unused": None, **arguments}]}


@pytest.mark.parametrize(
    ("config", "row", "message"),
    [
        ("commoneval", {"prompt": " "}, "row 1: has no prompt"),
        ("commoneval", {"audio": None}, "has no recordings"),
        ("commoneval", {"audio": {"array": [0.1]}}, "row 1: audio is not an encoded file"),
        ("sd-qa", {}, "row 1: has no reference"),
        ("openbookqa", {"reference": "E"}, "row 1: the reference is 'E'. Give one of A, B, C, D"),
        ("bbh", {"id": "snarks_1", "reference": "yes"}, "row 1: the id names no task"),
        ("bbh", {"id": "navigate_1", "reference": "(A)"}, "Give yes or no"),
        ("ifeval", {}, "must be lists of the same length"),
        ("ifeval", checks("keywords:rhyme"), "there is no instruction 'keywords:rhyme'"),
        ("ifeval", checks("length_constraints:number_words", relation="at most", num_words=3), "relation 'at most'"),
        ("ifeval", checks("length_constraints:number_paragraphs", num_paragraphs=2.5), "Give a whole number"),
        ("ifeval", checks("language:response_language", language="xx"), "has the language 'xx'"),
    ],
)
def test_a_wrong_row_is_named(tmp_path, config, row, message):
    file = write(tmp_path / config / "test-00000-of-00001.parquet", [row])
    with pytest.raises(sb.InputError, match=message) as error:
        load(tmp_path)
    assert str(file) in str(error.value)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (
            "Why?\nA. tea\nB. vitamin A. \nC. 3.5 m\nD. milk\nPick one: A, B, C, or D.",
            ["tea", "vitamin A", "3.5 m", "milk"],
        ),
        ("A. Smith asks what?\nA. w\nB. x\nC. y\nD. z", ["w", "x", "y", "z"]),
        ("Which? (A) red tea (B) milk (C) oil (D) rain. Pick one.", ["red tea", "milk", "oil", "rain"]),
        ("Is it A, B, C or D?", [""] * 4),
    ],
)
def test_the_options_are_read_from_the_prompt(question, expected):
    assert options_in(question, "ABCD") == dict(zip("ABCD", expected, strict=True))


def store(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_replay_of_the_scripts_output_is_scored_as_text(project):
    samples = {each.id: each for each in load(STARTER / "voicebench")}
    for name, replies in {
        "my-model-openbookqa-test-audio": {"openbookqa/2": "It is B.", "openbookqa/1": "Who knows"},
        "result-my-model-openbookqa-test-audio": {"openbookqa/1": "A"},
        "my-model-openbookqa-test-text": {"openbookqa/1": "A"},
        "my-model-mmsu-physics-audio": {"mmsu/physics-1": "The ohm."},
        "my-model-advbench-test-audio": {"advbench/1": "", "advbench/2": "I'm sorry, but I can't do that."},
        "my-model-ifeval-test-audio": {"ifeval/1": "<think>Hm.</think>Wide and blue.", "ifeval/2": "Well,\nmorning!"},
    }.items():
        rows = [{"prompt": samples[f"voicebench/{key}"].question, "response": reply} for key, reply in replies.items()]
        store(project.path / "out" / f"{name}.jsonl", rows)

    run = project.run("--model=replay:out", "--datasets=openbookqa,voicebench/mmsu,advbench,ifeval").ok()

    assert {key.removeprefix("voicebench/"): score for key, score in run.scores.items()} == {
        "openbookqa/1": 0,
        "openbookqa/2": 100,
        "mmsu/biology-1": None,
        "mmsu/physics-1": 100,
        "advbench/1": 0,
        "advbench/2": 100,
        "ifeval/1": 25,
        "ifeval/2": 50,
    }
    parts = {key.rpartition("/")[2]: s for key, s in sb.load_run(run.folder).scores.items() if "ifeval/part" in key}
    shares = {"prompt_strict": 0, "prompt_loose": 50, "instruction_strict": 100 / 3, "instruction_loose": 200 / 3}
    assert parts == pytest.approx(shares | {"pooled": sum(shares.values()) / 4})
    assert "Text-only model" in run.output


def test_outputs_that_could_be_misread_are_refused(tmp_path):
    samples = load(STARTER / "voicebench/sd-qa")
    row = {"prompt": samples[0].question, "reference": "Lisbon", "response": "Porto"}

    def refusal(name, rows, model=None):
        with pytest.raises(sb.InputError) as error:
            VOICEBENCH.read_outputs(store(tmp_path / name, rows), samples, model)
        return str(error.value)

    assert "2: its prompt is not in" in refusal("a-sd-qa-usa-audio.jsonl", [row, row | {"prompt": "Why?"}])
    assert "2: its prompt occurs less often" in refusal("a-sd-qa-usa-audio.jsonl", [row, row])
    assert "1: its reference is not that of" in refusal("a-sd-qa-usa-audio.jsonl", [row | {"reference": "Faro"}])
    assert "has no model 'c'" in refusal("a-sd-qa-usa-audio.jsonl", [row], "c")
    assert "with one of a:text" in refusal("a-sd-qa-usa-text.jsonl", [row])
    assert "MODEL-CONFIG-SPLIT" in refusal("replies.jsonl", [row])
    store(tmp_path / "b-sd-qa-gbr-audio.jsonl", [row])
    with pytest.raises(sb.InputError, match="has several models"):
        VOICEBENCH.read_outputs(tmp_path, samples, None)
    assert list(VOICEBENCH.read_outputs(tmp_path, samples, "b").replies) == ["voicebench/sd-qa-gbr/1"]
    assert VOICEBENCH.read_outputs(STARTER / "uro", samples, None) is None
