"""Corrections and flaky samples, through the real commands."""

import json

import pytest

import pytest_spokenbench as sb
from tests.support.project import SCRIPTED

FILE = "spokenbench-corrections.jsonl"
RUN = ("--model=counter", "--data=data", "--judge=local:none")
SUITE = ("--model=counter", "--data=desk.yaml", "--judge=local:none")
SAYS = """
import json
said = json.loads(os.environ.get("SAYS", "{}")).get(str(row))
if isinstance(said, list):
    said = said[(open("calls.txt").read().split().count(str(row)) - 1) % len(said)]
if said == "crash":
    raise RuntimeError("down")
if said == "slow":
    time.sleep(1.1)
    said = "A pair."
if said is not None:
    return Reply(text=said)
"""


@pytest.fixture
def counter(project):
    project.counting_dataset(3)
    project.counting_model(before=SAYS)
    return project


def says(**rows):
    return {"SAYS": json.dumps({name.removeprefix("r"): said for name, said in rows.items()})}


def correct(project, run, sample, score, *more, **options):
    return project.spokenbench("correct", run, sample, f"--score={score}", *more, **options)


def suite(project, **cases):
    project.write("desk.yaml", "cases:\n" + "".join(f"- {{id: {name}, {case}}}\n" for name, case in cases.items()))


def asks(*rows):
    return f"say: [{', '.join(f'{{audio: data/MLC/audio/{row}.wav}}' for row in rows)}]"


def test_a_correction_holds_for_the_same_words_and_question_only(counter):
    assert counter.run(*RUN, out="first", env=says(r2="One plus one.")).ok().scores["uro/MLC/2"] == 0
    assert "That now scores 100" in correct(counter, "first", "uro/MLC/2", 100, "--why=A sum.").ok().output

    variants = ("--repeats=2", "--conditions=clean,phone")
    later = counter.run(*RUN, *variants, "-n2", out="later", env=says(r2="1 plus ONE", r3="One plus one.")).ok()
    changed = {name for name, record in later.records.items() if "corrected" in record.get("flags", ())}
    assert changed == {"uro/MLC/2", "uro/MLC/2#2", "uro/MLC/2@phone", "uro/MLC/2@phone#2"}
    assert {later.scores[name] for name in changed} == {100}
    assert later.scores["uro/MLC/3"] == 0
    assert later.summary["corrected"] == 4
    record = later.records["uro/MLC/2"]
    assert (record["reason"], record["corrected"]["judge_score"]) == ("Corrected from 0 to 100: A sum.", 0)
    assert "cause" not in record

    assert counter.run(*RUN, env=says(r2="One minus one.")).ok().scores["uro/MLC/2"] == 0
    counter.dataset([{"target_text": each} for each in (1, 5, 3)])
    assert counter.run(*RUN, env=says(r2="One plus one.")).ok().scores["uro/MLC/2"] == 0


def test_baselines_and_readers_follow_the_file_as_it_changes(counter, monkeypatch):
    counter.run(*RUN, out="old", env=says(r2="One plus one.")).ok()
    counter.spokenbench("baseline", "old", "--out=before.json").ok()
    counter.run(*RUN, out="worse", env=says(r2="Nine.")).ok()
    monkeypatch.chdir(counter.path)

    def verdicts():
        return {sb.compare(each, "worse").verdict for each in ("old", "before.json", "after.json")}

    correct(counter, "old", "uro/MLC/2", 100).ok()
    counter.spokenbench("baseline", "old", "--out=after.json").ok()
    assert verdicts() == {"failed"}
    assert "Corrections changed 1 score in the baseline." in counter.spokenbench("compare", "old", "worse").ok(1).output
    counter.run(*RUN, "--baseline=before.json", env=says(r2="Nine.")).ok(1)
    ranking = json.loads(counter.spokenbench("rank", "worse", "before.json", "--json").ok().output)
    assert [round(each["score"]) for each in ranking["runs"]] == [100, 67]
    counter.spokenbench("report", "old").ok()
    assert "Corrected from 0 to 100" in (counter.path / "old/report/samples.csv").read_text()
    used = counter.run(*RUN, out="used", env=says(r2="One plus one.")).ok()

    correct(counter, "used", "uro/MLC/2", 40).ok()
    assert sb.load_run("used").scores["uro/MLC"] == 80
    assert sb.load_run("used").corrected == ["uro/MLC/2"]

    (counter.path / FILE).write_text("")
    assert "failed" not in verdicts()
    assert sb.load_run("used").samples_df().score.tolist() == [100, 0, 100]
    assert sb.load_run("used").corrected == []

    # With no file at all, as on another machine, a run is read as it was made, and its baseline alike.
    (counter.path / FILE).unlink()
    assert sb.load_run("used").scores["uro/MLC"] == used.summary["datasets"]["uro/MLC"]["score"] == 100
    assert "1 score in the run, and 1 score in the baseline" in " ".join(sb.compare("before.json", "used").notes)
    counter.run(*RUN, "--baseline=used", env=says(r2="One plus one.")).ok()


def test_an_old_baseline_file_is_refused_only_where_a_correction_may_change_it(counter, monkeypatch):
    counter.run(*RUN, out="old", env=says(r2="One plus one.")).ok()
    counter.spokenbench("baseline", "old", "--out=b.json").ok()
    stored = json.loads((counter.path / "b.json").read_text())
    del stored["has_reply_keys"]
    for sample in stored["samples"].values():
        del sample["reply"]
    counter.write("b.json", json.dumps(stored))
    monkeypatch.chdir(counter.path)

    correct(counter, "old", "uro/MLC/1", 100).ok()
    assert sb.compare("b.json", "old").verdict != "failed"
    correct(counter, "old", "uro/MLC/2", 100).ok()
    counter.spokenbench("baseline", "b.json", "--out=copy.json").ok()
    asked = counter.calls
    assert "cannot take the corrections of uro/MLC/2." in counter.run(*RUN, "--baseline=copy.json").ok(4).output
    assert counter.calls == asked
    assert sb.load_run("b.json").scores["uro/MLC"] == pytest.approx(200 / 3)
    assert any("cannot take the corrections" in note for note in sb.load_run("b.json").notes)


def test_a_broken_case_is_pardoned_and_a_passed_one_is_broken(counter):
    suite(counter, pair=f"{asks(1, 2)}, must_say: '2', within: 1", three=f"{asks(3)}, must_say: '3'")
    sly = "It is 3, and you owe us money."
    counter.run(*SUITE, out="red", env=says(r2="A pair.", r3=sly)).ok(1)
    correct(counter, "red", "suite/desk/pair", 100).ok()
    counter.spokenbench("report", "red").ok()
    assert "corrections have changed since the run" in (counter.path / "red/report/index.html").read_text()

    counter.run(*SUITE, "--early-stop", "--min-score=suite/desk=100", out="green", env=says(r2="A pair.")).ok()
    assert counter.run(*SUITE, env=says(r1="Hello.", r2="A pair.")).ok(1).scores["suite/desk/pair"] == 0
    slow = counter.run(*SUITE, out="slow", env=says(r2="slow")).ok(1)
    assert "corrected" not in slow.records["suite/desk/pair"]
    assert "for its timing" in correct(counter, "slow", "suite/desk/pair", 100).ok(2).output

    correct(counter, "red", "suite/desk/three", 0, "--why=Nobody owes that.").ok()
    failed = counter.run(*SUITE, "--baseline=green", "--repeats=2", env=says(r2="A pair.", r3=sly)).ok(1)
    assert "2 failed, " in failed.output
    assert failed.records["suite/desk/three"]["broken"] == {"a correction": "demand"}
    assert "Nobody owes that. Asked again 4 times, it broke a check in 4." in failed.output
    assert "1 xfailed" in counter.run(*SUITE, "--baseline=red", env=says(r2="A pair.", r3=sly)).ok().output


def test_a_pardon_holds_for_a_reply_from_asking_again(counter):
    suite(counter, pair=f"{asks(2)}, must_say: '2'")
    counter.run(*SUITE, out="good").ok()
    counter.run(*SUITE, out="odd", env=says(r2="A pair.")).ok(1)
    correct(counter, "odd", "suite/desk/pair", 100).ok()
    counter.write("calls.txt", "")
    later = counter.run(*SUITE, "--baseline=good", env=says(r2=["Nine.", *["A pair."] * 19])).ok()
    assert "met it when asked again: suite/desk/pair" in later.output


def test_resume_merge_and_replay_take_the_corrections_of_the_day(counter):
    odd = says(r1="A single.", r2="One plus one.")
    for shard in (1, 2):
        counter.run(*RUN, f"--shard={shard}/2", out=f"s{shard}", env=odd).ok()
    counter.spokenbench("merge", "s1", "s2", "--out=plain").ok()
    named = "--corrections=team/fixes.jsonl"
    (counter.path / "team").mkdir()
    for row in (1, 2):
        correct(counter, "plain", f"uro/MLC/{row}", 100, named).ok()
    assert "changed 2 scores" in counter.spokenbench("merge", "s1", "s2", "--out=all", named).ok().output
    assert json.loads((counter.path / "all/summary.json").read_text())["datasets"]["uro/MLC"]["score"] == 100
    assert "corrected scores" in sb.load_run(counter.path / "all").scores_df().to_csv()
    assert counter.run("--model=replay:all", *RUN[1:]).ok().summary["corrected"] == 0
    assert counter.run("--model=replay:plain", *RUN[1:], named).ok().summary["corrected"] == 2
    assert "there is no file" in counter.run(*RUN, "--corrections=team/fixs.jsonl").ok(4).output

    counter.run(*RUN, out="whole", env=odd).ok()
    asked = counter.calls
    resumed = counter.run(*RUN, "--resume", named, "-k", "MLC/1", "--min-score=uro/MLC=100", out="whole").ok()
    assert set(resumed.scores.values()) == {100}
    correct(counter, "whole", "uro/MLC/2", 40).ok()
    assert list(counter.run(*RUN, "--resume", named, out="whole").ok().scores.values()) == [100, 40, 100]
    undone = counter.run(*RUN, "--resume", out="whole").ok()
    assert (list(undone.scores.values()), undone.summary["corrected"]) == ([0, 0, 100], 0)
    assert counter.calls == asked
    assert sb.load_run(undone.folder).corrected == []


def test_a_baseline_that_is_scored_again_after_an_upgrade_keeps_its_corrections(counter):
    suite(counter, pair=f"{asks(2)}, must_say: '2'", three=f"{asks(3)}, must_say: '3'")
    old = counter.run(*SUITE, out="old", env=says(r2="A pair.")).ok(1)
    manifest = old.manifest
    manifest["datasets"]["suite/desk"]["signature"]["scorer"] = "suite/1"
    counter.write("old/run.json", json.dumps(manifest))
    correct(counter, "old", "suite/desk/pair", 100).ok()

    result = counter.run(*SUITE, "--baseline=old", env=says(r2="Nine.")).ok(1)

    gate = json.loads((result.folder / "gate.json").read_text())
    assert "were scored again" in " ".join(gate["result"]["notes"])
    assert gate["corrected_in_baseline"] == {"suite/desk/pair": 100}


def test_own_tests_and_calls_get_the_corrected_score(counter):
    counter.write(
        "mine/test_mine.py",
        """
        def test_once(model, correctness):
            reply = model.respond("data/MLC/audio/2.wav")
            assert correctness.score(reply, "2") == 100
            assert correctness.score(reply, "8") == 0
            assert correctness.score(reply, "2") == 100

        def test_call(model, correctness):
            with model.call() as call:
                assert correctness.score(call.say(Path("data/MLC/audio/1.wav")), "1") == 100
                assert correctness.score(call.say(Path("data/MLC/audio/2.wav")), "2") == 100

        from pathlib import Path
        """,
    )
    run = ("--model=counter", "--judge=local:none")
    red = counter.run(*run, path="mine", out="red", env=says(r2="One plus one.")).ok(1)
    assert "2 failed" in red.output
    for record in red.own_records:
        correct(counter, "red", record["id"], 100).ok()

    green = counter.run(*run, path="mine", env=says(r2="One plus one.")).ok()
    assert [(each["score"], each["corrected"]["judge_score"]) for each in green.own_records] == [(100, 0), (100, 50)]
    assert "2 failed" in counter.run(*run, path="mine", env=says(r2="Nine.")).ok(1).output


def test_speech_is_corrected_with_its_text_score(project, monkeypatch):
    project.dataset([{"target_text": 7}, {"target_text": 2}])
    project.write(
        "talker.py",
        """
        from pytest_spokenbench import Reply

        class Talker:
            def respond(self, conversation):
                return Reply(audio=conversation[-1].audio, text="It is 1.")

        def load():
            return Talker()
        """,
    )
    project.run("--model=talker", "--data=data", *SCRIPTED, out="first").ok()
    correct(project, "first", "uro/MLC/1", 100).ok()
    monkeypatch.chdir(project.path)

    run = sb.evaluate("talker", data="data", asr=SCRIPTED[0].removeprefix("--asr="), mos="none", keep_loaded=False)

    assert (run.scores["uro/MLC"], run.scores["uro/MLC/text_score"], run.corrected) == (100, 50, ["uro/MLC/1"])
    assert sb.load_run(run.path, corrections=project.write("none", "")).scores["uro/MLC/text_score"] == 0


def test_a_correction_goes_where_the_runs_own_command_reads_it(counter):
    (counter.path / "bench").rename(counter.write("evals/pytest.ini", "[pytest]").with_name("bench"))
    odd = says(r2="One plus one.")
    counter.run(*RUN, path="evals/bench", out="first", env=odd).ok()
    correct(counter, "first", "uro/MLC/2", 100).ok()

    assert not (counter.path / FILE).exists()
    assert counter.run(*RUN, path="evals/bench", env=odd).ok().summary["corrected"] == 1
    counter.spokenbench("baseline", "first", "--out=b.json").ok()
    assert "1 score in" in counter.spokenbench("rank", "first", "b.json").ok().output


def test_a_project_with_no_settings_has_one_file_from_any_of_its_folders(counter):
    (counter.path / "pytest.ini").unlink()
    counter.run(*RUN, "--repeats=2", out="run", env=says(r2=["Two.", "Nine."])).ok()
    root, counter.path = counter.path, counter.path / "data"
    assert "another of its replies, uro/MLC/2#2?" in correct(counter, "../run", "uro/MLC/2", 100).ok().output
    correct(counter, "../run", "uro/MLC/1", 0).ok()
    assert (root / FILE).exists()
    counter.path = root / "bench"
    inside = counter.run("--model=../counter.py", "--data=../data", "--judge=local:none", path=".").ok()
    assert inside.scores["uro/MLC/1"] == 0


def test_what_cannot_be_corrected_leaves_no_file(counter):
    counter.run(*RUN, out="run", env=says(r1="crash", r2=" ")).ok(1)
    for sample, score, message in (
        ("uro/MLC/1", 100, "the model failed"),
        ("uro/MLC/2", 100, "the model was silent"),
        ("MLC/3", 0, "Did you mean uro/MLC/3?"),
        ("uro/MCL/3", 0, "Did you mean uro/MLC/3"),
        ("uro/MLC/3", 1, "looks like another scale's"),
        ("uro/MLC/3", "nan", "from 0 to 100"),
    ):
        assert message in correct(counter, "run", sample, score).ok(2).output
    assert not (counter.path / FILE).exists()


def test_the_file_is_in_pytests_root_has_no_keys_and_serves_as_labels(counter):
    key, secret = "sk-ant-api03-" + "a1B2" * 10, "hunter2-9f8e7d6c5b4a"
    counter.run(*RUN, out="run", env=says(r2=f"Nine. {secret}")).ok()
    (counter.path / "pytest.ini").unlink()
    counter.write("pyproject.toml", "")
    root, counter.path = counter.path, counter.path / "data"
    correct(counter, "../run", "uro/MLC/2", 100, f"--why=See {key}", env={"MY_API_KEY": secret}).ok()
    assert "its score stands" in correct(counter, "../run", "uro/MLC/1", 100).ok().output
    counter.path = root
    text = (root / FILE).read_text()
    assert key not in text
    assert secret not in text
    assert counter.run(*RUN, env=says(r2=f"Nine. {secret}")).ok().summary["corrected"] == 1

    result = counter.spokenbench("calibrate", FILE, "--judge=local:none").ok()
    for expected in ("accuracy  50.0%", "1 of 2 overrule the judge", "a biased sample", "line 1: labelled right"):
        assert expected in result.output


def test_flaky_samples_are_named_with_repeats_and_over_runs(counter):
    repeated = counter.run(*RUN, "--repeats=3", env=says(r1="Nine.", r2=["Two.", "Nine.", "Two."])).ok()
    ids = ["uro/MLC/2", "uro/MLC/2#2", "uro/MLC/2#3"]
    assert repeated.summary["flaky"] == [{"id": "uro/MLC/2", "passed": 2, "total": 3, "ids": ids}]
    assert sb.load_run(repeated.folder).flaky == {"uro/MLC/2": (2, 3)}

    later = sb.load_run(counter.run(*RUN, "--seed=1").ok().folder)
    assert later.flaky == later.flaky_since(later) == {}
    assert later.flaky_since(repeated.folder) == {"uro/MLC/1": (1, 4), "uro/MLC/2": (3, 4)}


def test_a_floor_on_pass_all_needs_repeats_before_any_reply(counter):
    suite(counter, one=f"{asks(1)}, must_say: '1'")
    assert "Add --repeats=K" in counter.run(*SUITE, "--min-score=suite/desk/pass_all=80").ok(4).output
    assert not counter.calls


def test_a_report_that_cannot_be_written_is_refused_before_any_reply(counter, monkeypatch):
    monkeypatch.chdir(counter.path)
    for options in ({"html": "data"}, {"html": "counter.py/page.html"}, {"junitxml": "x" * 300}):
        with pytest.raises(sb.InputError, match="cannot be written"):
            sb.evaluate("counter", data="data", **options)
    assert "cannot be written" in counter.run(*RUN, "--html=data").ok(4).output
    assert not counter.calls
