"""VoiceBench, Big Bench Audio and OpenAudioBench, through real runs of their starter sets."""

import ast
import re

import pytest

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks import BUILT_IN_BENCHMARKS, benchmark
from pytest_spokenbench.core.selection import matches
from pytest_spokenbench.session.data import load_samples
from tests.benchmarks.papers import ALL, ASIDE, NAMES, SCRIPTED, right_reply, starter_samples, write_model
from tests.support.project import REPOSITORY, STARTER

OVERALLS = [f"{name}/overall" for name in NAMES]


def test_a_model_that_writes_rightly_and_misspeaks_gets_both_scores_and_fails_the_gate(project):
    write_model(project)
    good = project.run(ALL, *SCRIPTED, "--conditions=clean,phone").ok()
    scores = sb.load_run(good.folder).scores
    assert {score for key, score in scores.items() if key in good.summary["datasets"]} == {100}
    assert [scores[f"{key}@phone"] for key in OVERALLS] == pytest.approx([100] * 3)
    assert good.records["voicebench/ifeval/1"]["flags"] == ["written"]
    assert "IFEval scored on text" in good.output
    signatures = {key: each["signature"] for key, each in good.summary["datasets"].items()}
    assert "judge" not in signatures["voicebench/mmsu"].keys() | signatures["bigbenchaudio/navigate"].keys()
    assert signatures["voicebench/bbh"]["rules"].startswith("choices/")

    write_model(project, says=lambda sample: right_reply(sample) if sample.dataset.mode == "open" else ASIDE)
    worse = project.run(
        ALL, *SCRIPTED, "-rf", f"--baseline={good.folder}", "--min-score=voicebench/mmsu/part/physics=50"
    )

    scores = sb.load_run(worse.ok(1).folder).scores
    for failure in ("voicebench/overall", "bigbenchaudio/overall", "openaudiobench/overall", "part/physics"):
        assert re.search(f"FAILED .*{failure}", worse.output), worse.output
    # The three open sets and IFEval, which reads the text, keep their 100.
    assert [scores[f"voicebench/overall{end}"] for end in ("", "/text_score", "/text_gap")] == pytest.approx(
        [400 / 9, 100, 500 / 9]
    )
    assert worse.summary["datasets"]["voicebench/mmsu"]["flags"] == {"unparsed": 2}
    project.spokenbench("report", worse.folder).ok()
    tables = (worse.folder / "report/tables.md").read_text()
    assert "| voicebench/mmsu | 0.00 | 100.00 | 100.00 |" in tables
    assert "(text) | 5.00 | 5.00 | 5.00 | 100.00 |" in tables
    assert "GPT-4o-Audio" not in tables


def test_a_mute_model_gets_nothing_anywhere(project):
    write_model(project, says=lambda _: "", writes=lambda _: None)
    run = project.run(ALL, *SCRIPTED).ok()
    scores = sb.load_run(run.folder).scores
    assert set(run.scores.values()) == {0}
    assert len(run.scores) == len(starter_samples())
    assert {scores[key + end] for key in [*OVERALLS, *run.summary["datasets"]] for end in ("", "/text_score")} == {0}
    assert scores["voicebench/ifeval/part/pooled"] == 0


def test_a_model_that_only_speaks_skips_ifeval_and_has_no_text_score(project):
    write_model(project, writes=lambda _: None)
    run = project.run("--datasets=voicebench/overall", *SCRIPTED).ok()
    assert {key for key, status in run.statuses.items() if status != "scored"} == {
        f"voicebench/ifeval/{number}" for number in (1, 2)
    }
    assert "written text" in run.records["voicebench/ifeval/1"]["reason"]
    assert run.summary["aggregates"]["voicebench/overall"]["partial"]
    assert not [key for key in sb.load_run(run.folder).scores if "text_" in key]


@pytest.mark.parametrize("name", [*NAMES, "multiple_choice"])
def test_a_package_imports_only_the_public_names_and_itself(name):
    package = f"pytest_spokenbench.benchmarks.{name}"
    files = list((REPOSITORY / package.replace(".", "/")).rglob("*.py"))
    assert files
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_text()))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level
            assert f"{node.module}.".startswith(f"{package}.") or not node.module.startswith("pytest_spokenbench")
        elif isinstance(node, ast.alias) and node.name.startswith("pytest_spokenbench"):
            assert (node.name, node.asname) == ("pytest_spokenbench", "sb")
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "sb":
            assert node.attr in sb.__all__


def test_the_manual_has_every_public_name():
    manual = "".join(page.read_text() for page in (REPOSITORY / "docs").glob("*.md"))
    assert [name for name in sb.__all__ if not re.search(rf"(?:`|sb\.){name}\b", manual)] == []


@pytest.mark.parametrize("owner", [path.name for path in STARTER.iterdir() if path.name in BUILT_IN_BENCHMARKS])
def test_no_benchmark_claims_the_data_of_another(owner, tmp_path, monkeypatch):
    monkeypatch.setenv("SPOKENBENCH_CACHE", str(tmp_path))
    tables = [path for path in (STARTER / owner).rglob("*") if path.suffix in (".parquet", ".csv", ".jsonl", ".json")]
    papers = (*NAMES, "mmau", "mmar", "mmsu")
    for other in set(BUILT_IN_BENCHMARKS if owner in papers else papers) - {owner}:
        for path in (STARTER / owner, *tables[:6]):
            assert not list(benchmark(other).load(path)), (other, path)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("uro/CommonEval", {"uro/CommonEval"}),
        ("*CommonEval", {"uro/CommonEval", "voicebench/commoneval"}),
        ("uro/Alpaca*", {"uro/AlpacaEval", "uro/AlpacaEval-zh"}),
        ("*bookqa*", {"uro/OpenbookQA-zh", "voicebench/openbookqa"}),
        ("voicebench/CommonEval", {"voicebench/commoneval"}),
        ("mmsu", {"voicebench/mmsu"}),
        ("voicebench/accents", {"voicebench/sd-qa", "voicebench/sd-qa-gbr"}),
        ("voicebench/sd-qa*", {"voicebench/sd-qa", "voicebench/sd-qa-gbr"}),
        ("openaudiobench/zh", {"openaudiobench/reasoning_qa"}),
    ],
)
def test_a_pattern_selects_every_dataset_that_it_matches(pattern, expected):
    samples = [*starter_samples(), *load_samples([str(STARTER / "uro/basic")])]
    assert {each.dataset.key for each in samples if matches(each.dataset, pattern)} == expected
    assert all(matches(each.dataset, "*") for each in samples)
