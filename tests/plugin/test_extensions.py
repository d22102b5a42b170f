"""Benchmarks, judges and transcribers from another package: the example in the repository, really installed."""

import ast
import json
import subprocess
import sys

import pytest

import pytest_spokenbench as sb
from tests.support.project import REPOSITORY

EXAMPLE = REPOSITORY / "examples/riddles"
SOLVER = """
    import soundfile
    from pytest_spokenbench import Reply
    from pytest_spokenbench.audio.synthesis import Voice

    FOLDER = {folder!r}
    ANSWERS = ["A bottle.", "A table.", "Maybe it is the wind, or perhaps, if I think hard, it is a shadow.", "A cat."]
    BY_PEAK = {{soundfile.read(f"{{FOLDER}}/{{n}}.ogg")[0].argmax(): text for n, text in enumerate(ANSWERS, 1)}}

    class Solver:
        def __init__(self, speaks):
            self.text_only, self.voice = not speaks, speaks and Voice("en_US-john-medium")

        def respond(self, conversation):
            text = BY_PEAK[soundfile.read(conversation[-1].audio)[0].argmax()]
            return Reply(self.voice.say(text), self.voice.rate, text) if self.voice else Reply(text=text)

    def load(speaks=""):
        return Solver(speaks)
"""
SCORES = {"riddles/easy/1": 100, "riddles/easy/2": 100, "riddles/hard/3": 60, "riddles/hard/4": 20}
RUN = ("--model=solver", "--datasets=riddles")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, EXAMPLE], check=True)
    return folder


@pytest.fixture
def extended(project, site):
    project.env["PYTHONPATH"] = str(site)
    project.write("solver.py", SOLVER.format(folder=str(site / "spokenbench_riddles/starter")))
    return project


def initialised(project):
    assert "wrote bench/test_riddles.py" in project.spokenbench("init").ok().output
    return project


def test_the_example_imports_only_public_names():
    for file in EXAMPLE.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text())))
        modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        assert {name for name in modules if name.startswith("pytest_spokenbench")} <= {"pytest_spokenbench"}
        used = {node.attr for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "sb"}
        assert used <= set(sb.__all__)


@pytest.mark.models
@pytest.mark.slow
def test_all_four_extensions_score_real_speech(extended):
    args = ("--model-option=speaks=yes", "--judge=keywords", "--asr=wav2vec2", "--metric=hedges", "--mos=none")
    result = initialised(extended).run(*RUN, *args, "-n", "2").ok()
    assert result.scores == SCORES
    assert result.records["riddles/easy/1"]["transcript"] == "a bottle"
    assert result.summary["aggregates"]["riddles/overall"]["score"] == 70
    assert result.summary["aggregates"]["riddles/overall/hedges"]["score"] == 0.75
    dataset = result.summary["datasets"]["riddles/hard"]
    named = [dataset["signature"][part] for part in ("scorer", "judge", "asr")]
    assert (named, dataset["source"]) == (["riddles@1", "keywords@1", "wav2vec2-base-960h@1"], "starter")
    assert "Measuring models loaded: none" in extended.run(*RUN, *args, "-v").ok().output, "its transcripts are cached"


def test_its_rubric_reaches_an_llm_judge_can_be_replaced_and_is_beyond_the_local_one(extended, judge_server):
    judge = f"--judge={judge_server.spec('openai')}"
    own = initialised(extended).run(*RUN, judge, env=judge_server.env).ok()
    assert set(own.scores.values()) == {80}
    assert all("The user asked a riddle" in request.prompt for request in judge_server.requests)
    extended.write("rubrics/solved.txt", "Be harsh.\n{conversation}\n{references}")
    harsh = extended.run(*RUN, judge, "--rubrics=rubrics", env=judge_server.env).ok()
    assert "Be harsh." in judge_server.requests[-1].prompt
    assert "rubric: solved@" in extended.spokenbench("compare", own.folder, harsh.folder).ok(1).output
    local = extended.run(*RUN).ok(1)
    assert set(local.statuses.values()) == {"skipped"}
    assert "no rules for the rubric 'solved': pass --judge" in local.output


def test_its_runs_are_reported_compared_and_merged_where_it_is_not_installed(extended):
    args = (*RUN, "--judge=keywords", "--metric=hedges")
    good = initialised(extended).run(*args, out="good").ok()
    extended.run(*args, "-k", "easy", out="easy").ok()
    extended.run(*args, "-k", "hard", out="hard").ok()
    extended.spokenbench("merge", "easy", "hard", "--out=merged").ok()
    del extended.env["PYTHONPATH"]
    extended.spokenbench("baseline", "good", "--out=good.json").ok()
    compared = extended.spokenbench("compare", "good.json", "merged", "--min-score=riddles/overall=71").ok(1).output
    assert "riddles/overall/hedges" in compared
    assert "70.00 points is below the floor of 71" in compared
    extended.spokenbench("report", "good").ok()
    page = (good.folder / "report/index.html").read_text()
    assert "Riddles is not installed here" in page
    assert 'data-key="riddles/overall/hedges"' in page
    assert sb.load_run(good.folder).scores["riddles/overall"] == 70


def test_data_without_a_test_is_never_an_empty_green_run(extended):
    assert "Run `spokenbench init` again" in extended.run(*RUN).ok(4).output
    extended.counting_model()
    both = extended.run("--model=counter", "--datasets=riddles,MLC", "--limit=1").ok()
    assert "The data has samples of riddles, and no test for them was collected" in both.output


def add_benchmark(project, body, name="mine"):
    project.write("site/mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    project.write("site/mine-1.dist-info/entry_points.txt", f"[pytest_spokenbench.benchmarks]\n{name} = mine:Mine\n")
    source = f"""
        import numpy
        import pytest_spokenbench as sb

        class Mine(sb.Benchmark):
            name, key = "mine", "mine/all"

            def load(self, path):
                for file in sorted(path.glob("MLC/audio/*.wav")):
                    turn = sb.Turn((sb.Input("audio", file),))
                    yield sb.Sample(f"{{self.key}}/{{file.stem}}", sb.Dataset(self.key), (turn,))

            async def score(self, response, context):
                length = numpy.float64(len(response.transcript))
                return sb.Score(length, "counted", details={{"length": length}})

            {body}
    """
    project.write("site/mine.py", source)
    project.env["PYTHONPATH"] = str(project.path / "site")
    (project.counting_dataset(9) / "test.jsonl").unlink()
    project.counting_model()


def test_numpy_scores_cross_xdist_and_an_edited_rule_changes_the_signature(project):
    add_benchmark(project, "pass")
    project.spokenbench("init").ok()
    result = project.run("--model=counter", "--data=data", "-n", "2").ok()
    assert sorted(result.scores.values()) == [8.0] * 9
    assert result.records["mine/all/1"]["details"] == {"length": 8.0}
    assert result.summary["aggregates"]["mine/overall"]["score"] == 8
    add_benchmark(project, "bonus = 1")
    assert "scorer: mine@" in project.run("--model=counter", "--data=data", f"--baseline={result.folder}").ok(4).output


@pytest.mark.parametrize(
    ("body", "name", "message"),
    [
        ("import no_such_library", "mine", "The benchmark mine cannot be loaded"),
        ("pass", "other", "must be that of its entry point"),
        ("name = 'uro'", "uro", "other than uro, mtalk, xmod"),
        ("key = 'uro/MLC'", "mine", "the dataset key 'uro/MLC' must be mine/NAME"),
        ("load = lambda self, path: [1 / 0]", "mine", "ZeroDivisionError"),
        ("rubrics = [sb.Rubric('kind', 'Is it kind?')]", "mine", "without {conversation}"),
    ],
)
def test_a_broken_benchmark_is_one_clear_error(project, body, name, message):
    add_benchmark(project, body, name)
    output = project.run("--model=counter", "--data=data").ok(4).output
    assert message in output
    assert "INTERNALERROR" not in output


def test_a_judge_in_the_project_costs_only_the_samples_that_it_gets_wrong(project):
    project.counting_dataset(5)
    project.counting_model()
    project.write(
        "myjudges.py",
        """
        import pytest_spokenbench as sb

        class Moody(sb.Judge):
            async def judge(self, case):
                given = {"1": sb.Verdict(100, "Yes."), "2": sb.Verdict(101, ""), "3": "yes", "4": sb.Verdict(0, "No.")}
                return given[case.exchanges[-1].references[0]]
        """,
    )
    result = project.run("--model=counter", "--data=data", "--judge=myjudges:Moody").ok(1)
    assert list(result.scores.values()) == [100, None, None, 0, None]
    reasons = [record["reason"] for record in result.records.values()]
    assert "Give 0 to 100" in reasons[1]
    assert "Return Verdict" in reasons[2]
    assert 'myjudges.py", line 7' in reasons[4]
    label = {"question": "Which?", "references": ["1"], "reply": "One.", "correct": True}
    project.write("labels.jsonl", json.dumps(label))
    calibrated = project.spokenbench("calibrate", "labels.jsonl", "--judge=myjudges:Moody", "--json").ok()
    assert json.loads(calibrated.output)["accuracy"] == 1


def test_an_edited_transcriber_never_gets_its_old_transcripts_from_the_cache(project):
    project.dataset([{"target_text": "Paris"}])
    source = """
        import pytest_spokenbench as sb
        CITY = {!r}
        class Ears(sb.Transcriber):
            def transcribe(self, frames, language):
                return CITY
    """
    for city, score in (("Paris", 100), ("It is not Paris", 0)):
        project.write("myasr.py", source.format(city))
        result = project.run("--model=parrot", "--data=data", "--asr=myasr:Ears", "--mos=none").ok()
        assert (result.records["uro/MLC/1"]["transcript"], result.scores["uro/MLC/1"]) == (city, score)
