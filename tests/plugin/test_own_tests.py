"""A user's own test functions as the datasets `own/<function>`."""

import pytest

import pytest_spokenbench as sb

TESTS = """
    import os, pytest

    @pytest.mark.parametrize("row", range(1, 13))
    def test_counts(model, correctness, row):
        if os.environ.get("SKIP") == str(row):
            pytest.skip("not today")
        reply = model.respond(f"data/MLC/audio/{row}.wav")
        correctness.score(reply, row)
        reply.attach("length", len(reply.text), higher_is_better=False, max_drop=1)

    class TestMood:
        def test_greets(self, model):
            for row in range(1, int(os.environ.get("GREETINGS", 12)) + 1):
                reply = model.respond(f"data/MLC/audio/{row}.wav")
                if "is" in reply.text:
                    reply.attach("warmth", 1e-6 * reply.text.count("."), higher_is_better=True, max_drop=1e-7)

    def test_asks_nothing(model):
        assert model
"""


@pytest.fixture
def own(project):
    project.counting_dataset(12)
    project.counting_model()
    project.write("test_mine.py", TESTS)
    return project


def run(project, *args, **options):
    return project.run("--model=counter", *args, path="test_mine.py", **options)


def test_replies_are_aggregated_alike_for_any_number_of_workers(own):
    serial, parallel = run(own).ok(), run(own, "-n", "3").ok()
    scores = {key: value for key, value in sb.load_run(serial.folder).scores.items() if "total_time" not in key}
    assert scores == pytest.approx(
        {
            "own/overall": 100,
            "own/overall/length": 8.25,
            "own/overall/warmth": 1e-6,
            "own/test_counts": 100,
            "own/test_counts/length": 8.25,
            "own/test_greets/warmth": 1e-6,
        }
    ), "a test that asks for no score has none"
    assert all(serial.manifest[part] == parallel.manifest[part] for part in ("datasets", "selected", "metrics"))
    assert {"own/test_counts/test_mine[3]", "own/test_greets/test_mine.TestMood:12"} < {
        r["id"] for r in serial.own_records
    }
    assert serial.records == {}, "samples.jsonl has only the benchmarks' samples"


def test_a_file_that_is_rewritten_gives_each_recording_once(project):
    """Writes through a memory map leave the file's size and times as they were, as two within a clock tick do."""
    project.counting_dataset(1)
    project.write(
        "last_frame.py",
        """
        import pathlib
        from pytest_spokenbench import Reply

        class LastFrame:
            text_only = True

            def respond(self, conversation):
                return Reply(text=f"It is {pathlib.Path(conversation[-1].audio).read_bytes()[-2]}.")

        load = LastFrame
        """,
    )
    project.write(
        "test_mine.py",
        """
        import mmap, os, shutil

        def test_rewritten(model, correctness):
            shutil.copy("data/MLC/audio/1.wav", "q.wav")
            replies = []
            with open("q.wav", "r+b") as file, mmap.mmap(file.fileno(), 0) as content:
                for number in (1, 2, 3):
                    content[-2] = number
                    replies.append(model.respond("q.wav"))
                    shutil.copy("q.wav", f"{number}.wav")
            os.remove("q.wav")
            assert [correctness.score(reply, number) for number, reply in enumerate(replies, 1)] == [100] * 3

        def test_separate(model, correctness):
            assert [correctness.score(model.respond(f"{number}.wav"), number) for number in (1, 2, 3)] == [100] * 3
        """,
    )
    result = project.run("--model=last_frame", path="test_mine.py").ok()
    rewritten, separate = (
        [each for each in result.own_records if each["dataset"] == f"own/test_{name}"]
        for name in ("rewritten", "separate")
    )
    assert [each["hash"] for each in rewritten] == [each["hash"] for each in separate]
    kept = [(result.folder / each["turns"][0]["inputs"][0]["path"]).read_bytes() for each in rewritten]
    assert kept == [(project.path / f"{number}.wav").read_bytes() for number in (1, 2, 3)]


def test_scores_and_attached_values_are_gated(own):
    run(own, out="good").ok()
    own.spokenbench("baseline", "good", "--out=base.json").ok()
    run(own, "--baseline=base.json", "--strict-gate", "--min-score=own/test_greets/warmth=1e-6").ok()
    own.counting_model("return Reply(text=f'It is probably {row + 50}')")
    checks = sb.compare(own.path / "base.json", run(own, "--baseline=base.json").ok(1).folder).checks
    assert checks["own/test_counts"] == checks["own/test_counts/length"] == "failed"
    assert checks["own/test_greets/warmth"] == "inconclusive", "the replies of one test are one item"
    own.counting_model("return Reply(text=str(row))")
    assert "own/test_greets/warmth: The baseline has warmth" in run(own, "--baseline=base.json").ok(1).output


def test_a_skipped_test_is_lost_and_a_deselected_one_or_a_call_fewer_is_not(own):
    run(own, out="good").ok()
    lost = run(own, "--baseline=good", env={"SKIP": "2", "GREETINGS": "11"}).ok(1).output
    assert "own/test_counts/test_mine[2] skipped" in lost
    assert "1 sample lost" in lost
    assert "leaves out 23 of the baseline's" in run(own, "--baseline=good", "-k", "counts[3]").ok().output


def test_a_crash_counts_as_zero_and_another_judge_is_not_compared(own, judge_server):
    run(own, out="good").ok()
    judged = run(own, "--baseline=good", f"--judge={judge_server.spec()}", env=judge_server.env).ok(1)
    assert "judge: local/" in judged.output
    own.counting_model("assert row > 9")
    crashed = run(own, "--baseline=good", "--allow-lost=99", "-rf").ok(1)
    assert crashed.summary["datasets"]["own/test_counts"]["score"] == 25
    assert "FAILED spokenbench::gate[own/test_counts]" in crashed.output


def test_they_are_replayed_resumed_and_merged_from_shards(own):
    good = run(own, out="good").ok()
    calls = len(own.calls)
    own.run("--model=replay:good", "--baseline=good", "--strict-gate", path="test_mine.py").ok()
    resumed = run(own, "--resume", "-k", "greets", out="good").ok()
    assert len(own.calls) == calls
    assert (
        resumed.summary["datasets"].keys() == good.summary["datasets"].keys() == {"own/test_counts", "own/test_greets"}
    )
    shards = [run(own, "bench", "--data=data", f"--shard={index}/2").ok().folder for index in (1, 2)]
    own.spokenbench("merge", *shards, "--out=whole").ok()
    assert len(sb.load_run(own.path / "whole").samples_df()) == 36
    own.spokenbench("compare", "good", "whole", "--strict-gate").ok()


def test_an_assert_that_fails_in_a_shard_fails_the_gate_of_the_merged_run(project):
    project.counting_dataset(4)
    project.counting_model("assert row != 4 or not os.getenv('BAD')")
    source = "import os\ndef test_it(model): assert model.respond('data/MLC/audio/1.wav') and not os.getenv('BAD')"
    project.write("test_mine.py", source)
    both = ("--model=counter", "--data=data", "test_mine.py")
    project.run(*both, out="good").ok()
    shards = [project.run(*both, f"--shard={index}/2", env={"BAD": "1"}).ok(1).folder for index in (1, 2)]
    project.spokenbench("merge", *shards, "--out=whole").ok()

    # The sample that crashed is the gate's own to judge, and here it is allowed.
    output = project.spokenbench("compare", "good", "whole", "--allow-lost=1", "--max-drop=50").ok(1).output
    assert "1 test failed in pytest: test_mine.py::test_it." in output
    compared = sb.compare(project.path / "good", project.path / "whole", allow_lost=1, max_drop=50)
    assert [name for name, verdict in compared.checks.items() if verdict == "failed"] == ["tests"]


def test_functions_of_one_name_keep_their_replies_apart(project):
    project.counting_dataset(2)
    project.counting_model()
    for row, folder in enumerate(("a", "b"), 1):
        project.write(f"{folder}/__init__.py", "")
        source = f"def test_it(model): assert model.respond('../data/MLC/audio/{row}.wav').text == 'It is {row}.'"
        project.write(f"{folder}/test_x.py", source)
    assert project.run("--model=counter", "b", path="a").ok().summary["datasets"]["own/test_it"]["scored"] == 2


@pytest.mark.parametrize(
    ("calls", "message"),
    [
        ("'x', 'high'", "Give one finite number"),
        ("'x', float('inf')", "Give one finite number"),
        ("'x', 1, max_drop=-1", "from 0 up"),
        ("'test_it', 1", "the name of own/test_it"),
        ("'x', 1); reply.attach('x', 1, unit='s'", "attached elsewhere with another unit"),
    ],
)
def test_a_wrong_attach_fails_its_own_test(own, calls, message):
    own.write(
        "test_mine.py", f"def test_it(model): reply = model.respond('data/MLC/audio/1.wav'); reply.attach({calls})"
    )
    assert message in run(own).ok(1).output
