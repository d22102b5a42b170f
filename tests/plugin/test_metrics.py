"""A user's own metrics in real runs, from `--metric` and from `reply.attach`."""

import csv
import re
from xml.etree import ElementTree

import pytest

import pytest_spokenbench as sb
from tests.support.project import CHEAP, LENIENT

RUN = ("--model=counter", "--data=data")
WORDS_PER_MINUTE = """
    import pytest_spokenbench as sb

    @sb.metric(unit="words/min", higher_is_better=None, max_drop=15)
    def wpm(reply):
        return 60 * len(reply.transcript.split()) / reply.duration_s if reply.duration_s else None
"""
FAST_TALKER = """
    import soundfile
    from pytest_spokenbench import Reply

    class Talker:
        def __init__(self, speed): self.speed = speed
        def respond(self, conversation):
            frames, rate = soundfile.read(conversation[-1].audio)
            return Reply(frames, rate * self.speed)

    def load(speed="1"): return Talker(float(speed))
"""
BALANCE = """
    import pytest_spokenbench as sb

    @sb.metric(unit="euros", higher_is_better=True, max_drop=2)
    def balance(reply):
        row = reply.transcript.strip("It is.")
        return -int(row) if row.isdigit() else None
"""
SCORER_FIXTURE = """
    import numpy, pytest

    @pytest.fixture
    def length():
        replies = []
        yield replies.append
        for reply in replies:
            reply.attach("length", numpy.int64(len(reply.text)), higher_is_better=False, max_drop=1)

    @pytest.mark.spokenbench_protocol
    @pytest.mark.samples("uro")
    def test_answers(sample, model, correctness, length):
        reply = model.respond(sample)
        correctness.score(reply)
        length(reply)
"""


@pytest.fixture
def counted(project):
    project.counting_dataset(12)
    project.counting_model()
    project.write("mymetrics.py", BALANCE)
    return project


@pytest.mark.models
@pytest.mark.slow
def test_words_per_minute_fails_the_gate_when_the_speech_is_sped_up(project):
    project.write("mymetrics.py", WORDS_PER_MINUTE)
    project.write("talker.py", FAST_TALKER)
    datasets = "--datasets=Repeat,uro/AlpacaEval,uro/CommonEval"
    args = ("--model=talker", datasets, "--metric=mymetrics:wpm", LENIENT, *CHEAP)
    project.run(*args, out="good").ok()
    for workers in ("0", "2"):
        fast = project.run(*args, "--baseline=good", "--model-option=speed=1.25", "-rf", "-n", workers).ok(1)
        assert "FAILED spokenbench::gate[uro/basic/en/wpm]" in fast.output
        assert sb.compare(project.path / "good", fast.folder).checks["uro/basic/en/wpm"] == "failed"


def test_a_metric_is_in_every_view_and_none_of_them_needs_its_code(counted):
    result = counted.run(
        *RUN, "--metric=mymetrics:balance", "--junitxml=junit.xml", "--html=page.html", "-v", "-n2"
    ).ok()
    assert result.records["uro/MLC/3"]["metrics"]["balance"] == -3
    low, high = result.summary["datasets"]["uro/MLC"]["metrics"]["balance"]["ci95"]
    assert low < -6.5 < high < 0
    lines = [line.split() for line in result.output.splitlines()]
    assert any(line[:1] == ["uro/MLC"] and "-6.50" in line for line in lines)
    assert any(line[:1] == ["uro/basic/en"] and "-6.50" in line for line in lines)
    junit = ElementTree.parse(counted.path / "junit.xml")
    totals = {each.get("name"): float(each.get("value")) for each in junit.iterfind("testsuite/properties/property")}
    assert totals["uro/MLC/balance"] == totals["uro/basic/balance"] == -6.5
    assert len(junit.findall(".//testcase//*[@name='balance']")) == 12

    (counted.path / "mymetrics.py").unlink()
    counted.spokenbench("report", result.folder).ok()
    for page in (counted.path / "page.html", result.folder / "report/index.html"):
        assert 'data-key="uro/overall/balance"' in page.read_text()
        assert re.search(r'data-key="uro/MLC/balance">\s*(<a [^>]*>)?−6.50', page.read_text())
    with (result.folder / "report/samples.csv").open(encoding="utf-8-sig") as file:
        assert {float(row["balance"]) for row in csv.DictReader(file)} == set(range(-12, 0))
    for name, text in {"scores.csv": "uro/MLC/balance", "tables.md": "balance (euros)", "tables.tex": "-6.50"}.items():
        assert text in (result.folder / "report" / name).read_text()
    counted.spokenbench("baseline", result.folder, "--out=base.json").ok()
    assert sb.load_run(counted.path / "base.json").scores["uro/basic/balance"] == -6.5
    counted.spokenbench("compare", "base.json", result.folder, "--strict-gate", "--max-drop=balance=0").ok()


def test_a_metric_that_falls_vanishes_or_is_rewritten_never_passes(counted):
    gated = (*RUN, "--baseline=good", "--max-drop=100")
    counted.run(*RUN, "--metric=mymetrics:balance", out="good").ok()
    assert "this run has it for none of them" in counted.run(*gated).ok(1).output
    assert "its metric:balance was" in counted.run(*RUN, "--resume", out="good").ok(4).output

    counted.write(
        "mymetrics.py", BALANCE.replace("max_drop=2", "max_drop=3").replace("row =", "# Harmless.\n        row =")
    )
    counted.run(*gated, "--metric=mymetrics:balance", "--strict-gate").ok()
    for change in ("row += 4", "row = 'no number'", "row = row if row > 9 else 'no number'"):
        counted.counting_model(change)
        assert (
            "FAILED spokenbench::gate[uro/basic/en/balance]"
            in counted.run(*gated, "--metric=mymetrics:balance", "-rf").ok(1).output
        )

    counted.counting_model()
    counted.write("mymetrics.py", BALANCE.replace("-int(row)", "int(row)"))
    assert "metric:balance: " in counted.run(*gated, "--metric=mymetrics:balance").ok(4).output


def test_a_metric_that_raises_keeps_the_score_fails_its_test_and_is_retried(counted):
    counted.write(
        "mymetrics.py",
        BALANCE.replace("return -", "assert row != '5' or __import__('os').path.exists('mended')\n        return -"),
    )
    args = (*RUN, "--metric=mymetrics:balance")
    result = counted.run(*args, "--min-score=uro/MLC/balance=-99", "-v", out="run").ok(1)
    assert set(result.scores.values()) == {100}
    assert "uro/MLC/5 has no balance, through no fault of the model" in result.output
    assert 'mymetrics.py", line 7' in result.output
    assert "1 sample lost (1 unmeasured)" in result.output
    assert "uro/MLC/balance is partial" in result.output
    assert "lack a metric" in counted.spokenbench("baseline", "run", "--out=base.json").ok(2).output
    (counted.path / "mended").touch()
    assert counted.run(*args, "--resume", out="run").ok().records["uro/MLC/5"]["metrics"]["balance"] == -5
    assert counted.calls.count("5") == 1


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_scorer_fixture_attaches_to_a_benchmark_even_as_it_is_torn_down(counted, workers):
    counted.write("bench/test_uro.py", SCORER_FIXTURE)
    good = counted.run(*RUN, "-n", workers, "--min-score=uro/MLC=100", out="good").ok()
    assert good.summary["aggregates"]["uro/basic/length"]["score"] == 8.25
    counted.counting_model("return Reply(text=f'Well, it is {row}.')")
    assert (
        "FAILED spokenbench::gate[uro/basic/en/length]"
        in counted.run(*RUN, "--baseline=good", "-rf", "-n", workers).ok(1).output
    )


@pytest.mark.parametrize(
    ("name", "args", "message"),
    [
        ("basic", (), "cannot be named basic, which is the name of uro/basic"),
        ("MLC", (), "the name of uro/MLC"),
        ("mos", (), "the name of another metric"),
        ("a/b", (), "cannot name a metric"),
        ("balance", ("--metric=mymetrics:nothing",), "has no attribute 'nothing'"),
        ("balance", ("--metric=mymetrics:sb",), "Decorate the function"),
        ("balance", ("--metric=balance",), "Give module:attribute"),
        ("balance", ("--min-score=uro/MLC/balanse=1",), "Did you mean uro/MLC/balance?"),
    ],
)
def test_a_mistake_stops_the_run_before_the_model_loads(counted, name, args, message):
    counted.write("mymetrics.py", BALANCE.replace("unit=", f"name={name!r}, unit="))
    assert message in counted.run(*RUN, "--metric=mymetrics:balance", *args).ok(4).output
    assert counted.calls == []


def test_a_metric_in_the_settings_file_is_found_from_any_folder(counted):
    counted.write("pytest.ini", "[pytest]\nspokenbench_metric = mymetrics:balance\nspokenbench_data = data\n")
    counted.path /= "bench"
    result = counted.run("--model=../counter.py", "--limit=1", path=".").ok()
    assert "balance" in result.summary["datasets"]["uro/MLC"]["metrics"]


def test_a_models_written_thoughts_are_no_part_of_its_answer(project):
    project.counting_dataset(2)
    project.counting_model(before="return Reply(text='<think>It is 1, surely.</think>It is 2.<|im_end|>')")
    result = project.run("--model=counter", "--data=data").ok()
    assert result.scores == {"uro/MLC/1": 0, "uro/MLC/2": 100}
    assert result.records["uro/MLC/2"]["transcript"] == "It is 2."
