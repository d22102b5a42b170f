import csv
import gzip
import json

import pytest

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.benchmarks.xmod.catalogue import subtask_named
from pytest_spokenbench.benchmarks.xmod.imported import imported_run
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.runs.folder import open_run
from tests.benchmarks.xmod.data import write_json, write_results

REPLIES = ["B", " b\n", "**B**", "C", "No idea.", "", None, None]
DIFFERENCES = {
    "modality_disparity": lambda name: "disparity/" + name.replace("_minus", ""),
    "directional_imbalance": lambda name: "imbalance/" + name.partition("_minus")[0],
}


def mixed_results(folder, subtask="count"):
    return write_results(folder, [(subtask, "audio_text", n, reply, "B") for n, reply in enumerate(REPLIES)])


def summary(folder, *, published=False):
    return summary_of(imported_run(folder, folder / "run", None, published=published))


def by_our_keys(computed):
    figures = {}
    for family, each in [("", computed["overall"]), *computed["families"].items()]:
        figures[family or "overall"] = each["mean"]
        for name, value in {"consistency": each["std"], **each["by_direction"]}.items():
            figures[f"{family}/{name}".lstrip("/")] = value
    return figures | {key(name): value for kind, key in DIFFERENCES.items() for name, value in computed[kind].items()}


@pytest.mark.parametrize(
    ("model", "overall", "thin"),
    [
        ("gemini-2.5-pro", (70.85, 63.81), "xmod/general_activities/audio_text (2), xmod/instruments/audio_text (3)"),
        ("qwen2.5_omni", (57.77, 57.77), "xmod/general_activities/audio_text (10)"),
    ],
)
def test_the_recorded_replies_give_the_reference_figures(reference_data, tmp_path, model, overall, thin):
    read_outputs = reference_data / "xmodbench-recorded"
    expected = json.loads((read_outputs / "expected.json").read_text())["models"][model]
    with gzip.open(read_outputs / f"{model}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = [
            (subtask_named(subtask), direction, int(index), None if status == "no_reply" else reply, right)
            for subtask, direction, index, reply, right, _, status in list(csv.reader(file))[1:]
        ]
    found = summary(write_results(tmp_path, rows), published=True)
    for denominator, prefix in (("answered_denominator", "xmod/"), ("all_rows_denominator", "xmod/all_rows/")):
        wanted = by_our_keys(expected["computed"][denominator])
        assert len(wanted) == 54
        assert {key: found.aggregates[prefix + key].score for key in wanted} == pytest.approx(wanted, abs=1e-5)
    assert tuple(round(found.aggregates[f"xmod/{each}overall"].score, 2) for each in ("", "all_rows/")) == overall
    cells = {key.replace("general/", "general_activities/"): cell for key, cell in expected["cells"].items()}
    assert {key: each.score for key, each in found.datasets.items()} == pytest.approx(
        {f"xmod/{key}": cell["accuracy_answered"] for key, cell in cells.items()}, abs=1e-5
    )
    assert any("Too few replies" in note and thin in note for note in found.notes)


def test_real_result_files_give_their_own_headers(reference_data):
    paths = sorted(reference_data.glob("xmodbench-recorded/format-samples/*/*.json"))
    assert len(paths) == 3
    for path in paths:
        datasets = summary(path.parent, published=True).datasets
        (figure,) = (each for key, each in datasets.items() if path.stem.endswith(key[5:].replace("/", "_")))
        header = json.loads(path.read_text(encoding="utf-8"))
        assert (figure.score, figure.scored) == (pytest.approx(header["score"]), header["all_count"])


def test_the_command_writes_an_ordinary_run_under_either_scoring(project):
    mixed_results(project.path / "results/some-model")
    shown = project.spokenbench("import", "xmod", "results", "--out=ours").ok().output
    project.spokenbench("import", "xmod", "results/some-model", "--out=theirs", "--scoring=published").ok()
    ours, theirs = (summary_of(open_run(project.path / name)) for name in ("ours", "theirs"))
    stored = json.loads((project.path / "ours/summary.json").read_text())
    assert (stored["model"], stored["aggregates"]["xmod/overall"]["score"]) == ("some-model", 300 / 8)
    assert [ours.aggregates[f"xmod/{each}overall"].score for each in ("", "answered/")] == [300 / 8, 300 / 6]
    assert [theirs.aggregates[f"xmod/{each}overall"].score for each in ("", "all_rows/")] == [200 / 6, 200 / 8]
    cells = [each.datasets["xmod/count/audio_text"] for each in (ours, theirs)]
    assert [(each.signature["scoring"], each.failed, each.unscored, each.flags["unparsed"]) for each in cells] == [
        ("ours", 2, 0, 1),
        ("published", 0, 2, 2),
    ]
    assert "xmod/count/audio_text (6)" in shown
    assert "overall is 50.00 with 2 failed calls left out, as in the paper, and 37.50 with every question" in shown
    assert "already in use" in project.spokenbench("import", "xmod", "results", "--out=ours").ok(2).output


def test_the_swapped_files_of_order_are_put_right_unless_reproducing(tmp_path):
    mixed_results(tmp_path, "order")
    assert list(summary(tmp_path).datasets) == ["xmod/order/text_audio"]
    assert list(summary(tmp_path, published=True).datasets) == ["xmod/order/audio_text"]


def test_what_is_doubtful_in_the_files_is_said(tmp_path):
    empty = {"response": None, "original_response": "\n", "correct_answer": "A"}
    content = {"all_count": 9, "format_error_count": 4, "results": {"7": empty}}
    write_json(tmp_path / "perception_instruments_comp_audio_text_pandagpt.json", content)
    write_json(tmp_path / "perception_natures_audio_text_reason.json", content)
    found = summary(tmp_path, published=True)
    assert {key: each.scored for key, each in found.datasets.items()} == {"xmod/instruments_comp/audio_text": 1}
    for words in ("101 of the 102 cells", "_reason.json", "a random letter: 4", "headers count otherwise"):
        assert words in " ".join(found.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([], "has no `results` object"),
        ({"results": {}}, "all empty"),
        ({"results": {"first": {}}}, "result 'first': its key must be"),
        ({"results": {"0": {"correct_answer": "A"}}}, "result '0': needs a `response`"),
        ({"results": {"0": {"response": "A"}}}, "result '0': correct_answer is None"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, content, message):
    write_json(tmp_path / "temporal_count_audio_text.json", content)
    with pytest.raises(InputError, match=message):
        summary(tmp_path)


def test_a_folder_must_hold_one_model(tmp_path):
    with pytest.raises(InputError, match="holds no XModBench results"):
        summary(tmp_path)
    for model in ("one", "two"):
        mixed_results(tmp_path / model)
    with pytest.raises(InputError, match=r"several models \(one.* two\)"):
        summary(tmp_path)


def result_file(folder, ending, response="B", **entry):
    content = {"results": {"0": {"response": response, "correct_answer": "B", **entry}}}
    return write_json(folder / f"temporal_count_audio_{ending}.json", content)


@pytest.mark.parametrize("model", ["reka", "Qwen2.5_omni"])
def test_a_file_s_name_may_end_in_its_model_s(tmp_path, model):
    result_file(tmp_path / "results", f"text_{model}")
    for other_setting in (f"text_reason_{model}", f"vision_text_{model}", "vision_text"):
        result_file(tmp_path / "results", other_setting, "C")
    assert {key: each.score for key, each in summary(tmp_path).datasets.items()} == {"xmod/count/audio_text": 100}


def test_the_files_of_two_runners_are_never_mixed(tmp_path):
    result_file(tmp_path, "text_reka", "C")
    result_file(tmp_path, "vision_vita", "C")
    with pytest.raises(InputError, match=r"several models \(_reka.json, _vita.json\)"):
        summary(tmp_path)
    result_file(tmp_path, "text")
    found = summary(tmp_path)
    assert {key: each.score for key, each in found.datasets.items()} == {"xmod/count/audio_text": 100}
    assert any(note.startswith("Not read") and "_reka.json" in note for note in found.notes)


@pytest.mark.parametrize(
    ("original", "score", "failed"), [("I cannot tell.", 0, 0), ("Error: timed out", 0, 1), ("It is B.", 100, 0)]
)
def test_the_random_letters_of_reka_s_runner_earn_nothing(tmp_path, original, score, failed):
    result_file(tmp_path, "text_reka", "B", original_response=original)
    (cell,) = summary(tmp_path).datasets.values()
    assert (cell.score, cell.failed) == (score, failed)
