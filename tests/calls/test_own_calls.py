"""`model.call()` in a user's own tests, through the real command."""

import pytest

from tests.support.project import SCRIPTED

HEAD = "import pytest, shutil\nfrom bank import Bank\n"


def run(project, tests, *options, **keywords):
    project.write("test_mine.py", HEAD + tests)
    return project.run("--model=teller", *options, path="test_mine.py", **keywords)


def by_test(result):
    return {record["dataset"].removeprefix("own/test_"): record for record in result.own_records}


GOOD = """
def test_pays(model, correctness, speech):
    bank = Bank()
    earlier = model.respond("4.wav")
    with model.call(tools=[bank.pay, {"name": "note", "returns": "canned"}]) as call:
        assert call.greeting == "It is 7."
        shutil.copy("5.wav", "turn.wav")
        assert earlier.transcript == "It is 2."
        shutil.copy("2.wav", "turn.wav")
        first = call.say("turn.wav")
        assert (first.transcript, first.text) == ("It is 2.", "Done in turn 1.")
        assert correctness.score(first, "It is 2.", mode="wer") == 100
        shutil.copy("1.wav", "turn.wav")
        second = call.say("turn.wav")
        assert [(each.name, each.result) for each in second.tool_calls] == [("pay", 70)]
        second.attach("balance", bank.accounts["dana"])
        for reply, warmth in ((first, 9), (first, 0), (second, 1)):
            reply.attach("warmth", warmth)
        assert call.press("12#").text == "You pressed 12#."
        assert call.say("4.wav").tool_calls[0].result == "canned"
        with pytest.raises(RuntimeError, match="the model is in a call"):
            model.respond("2.wav")
    assert correctness.score(second, "Nothing like that at all", mode="wer") == 0
    assert speech.score(second).error_rate > 0
    assert bank.accounts == {"dana": 70, "sam": 50}
    with pytest.raises(RuntimeError, match="not open"):
        call.say("2.wav")

def test_only_listens(model):
    with model.call() as call:
        assert call.greeting
"""


def test_a_call_is_one_record_and_each_turn_is_asked_once(bank):
    result = run(bank, GOOD, "--model-option=greeting=Hello", "--model-option=speaks=1", *SCRIPTED).ok()

    _, call = result.own_records
    assert bank.calls == ["4", "2", "1", "4"]
    assert result.manifest["selected"] == {"own/test_pays": [each["id"] for each in result.own_records]}
    assert (call["score"], call["metrics"]["balance"], call["ending"]["by"]) == (50, 70, "test")
    assert call["transcript"] == "It is 2.\nIt is 2.\nIt is 3.\nIt is 2."
    assert "error_rate" in call["metrics"]
    assert call["metrics"]["warmth"] == 0.5
    heard = [(result.folder / turn["inputs"][0]["path"]).read_bytes() for turn in call["turns"][:2]]
    assert heard == [(bank.path / name).read_bytes() for name in ("2.wav", "1.wav")]


BAD = """
import os

def calling(model, *rows):
    bank = Bank()
    with model.call(tools=[bank.pay, bank.hang, bank.typo]) as call:
        return [call.say(f"{row}.wav") for row in rows]

def test_hangs(model): calling(model, 5)
def test_typo(model): calling(model, 7)
def test_mute(model): calling(model, 2, 9)
def test_endless(model): calling(model, 10)
def test_leaves(model): calling(model, 11, 2)
def test_refused(model): assert "KeyError" in calling(model, 8)[0].transcript

def test_asserts(model):
    with model.call() as call:
        assert call.say("2.wav").transcript == "Something else."

def test_never_hangs_up(model):
    model.call().__enter__().say("2.wav")

def test_kills_its_worker(model):
    with model.call() as call:
        call.say("2.wav")
        os._exit(1)

def test_last(model): calling(model, 1)
"""


def test_whatever_goes_wrong_costs_that_call_alone(bank):
    result = run(bank, BAD, "--timeout-per-reply=3", "-n", "1").ok(1)

    assert {name: record["status"] for name, record in by_test(result).items()} == {
        **dict.fromkeys(("hangs", "typo", "kills_its_worker"), "unscored"),
        **dict.fromkeys(("mute", "endless", "leaves"), "failed"),
        **dict.fromkeys(("refused", "asserts", "never_hangs_up", "last"), "scored"),
    }
    assert "3 passed" in result.output
    for message in ("the tool hang took over 3 s", "NameError", "Something else.", "hung up before turn 2"):
        assert message in result.output


def test_a_call_with_tools_fails_on_a_model_that_takes_none(bank):
    bank.write("teller.py", (bank.path / "teller.py").read_text().replace("tools = True", "tools = False"))
    test = "def test_pays(model):\n    with model.call(tools=[Bank().pay]) as call:\n        call.say('1.wav')"
    assert "does not declare `tools = True`" in run(bank, test).ok(1).output


UNFIT = """
def test_presses(model):
    with model.call() as call:
        call.say("1.wav")
        call.press("1")

def test_offers_a_tool(model):
    model.respond("1.wav", tools=[{"name": "pay"}])

def test_in_another_language(model):
    model.respond("1.wav", language="zh")
"""


def test_a_test_that_the_model_cannot_take_fails_unless_it_is_in_another_language(bank):
    plain = "class Plain:\n text_only, languages = True, ['en']\n def respond(self, conversation): return 'Yes.'"
    bank.write("teller.py", f"{plain}\nload = Plain")
    result = run(bank, UNFIT).ok(1)
    statuses = {name: record["status"] for name, record in by_test(result).items()}
    assert statuses == {"presses": "unscored", "offers_a_tool": "unscored", "in_another_language": "skipped"}
    assert 'does not declare "keys"' in result.output


SCORED = """
@pytest.mark.parametrize("number", range(6))
def test_pays(model, correctness, number):
    bank = Bank()
    with model.call(tools=[bank.pay]) as call:
        reply = call.say("1.wav")
        if "Done" in reply.transcript:
            reply = call.say("2.wav")
    correctness.score(reply, "The result is 70.", mode="wer")
    print("balance", bank.accounts["dana"])
"""


def test_a_call_is_gated_though_it_took_another_path_and_is_made_anew_on_resume(bank):
    run(bank, SCORED, out="first").ok()
    assert run(bank, SCORED, "--resume", "-s", out="first").ok().output.count("balance 70") == 6

    worse = run(bank, SCORED, "--baseline=first", env={"FORGETS": "1"}).ok(1)

    assert worse.summary["datasets"]["own/test_pays"]["score"] == 0
    assert "FAILED test_mine.py" not in worse.output
    assert "6 wrong answers" in worse.output
    assert "cannot be replayed" in bank.run("--model=replay:first", "-rs", path="test_mine.py").output


VARIED = """
def test_speaks(model):
    with model.call() as call:
        call.say("Hello, is that the bank? I would like to ask you something.")

def test_plays(model):
    model.respond("2.wav")
"""


@pytest.mark.models
def test_voices_conditions_and_repeats_apply(bank):
    voices = "--voices=en_US-ljspeech-medium,en_US-john-medium"
    options = (voices, "--conditions=clean,phone", "--repeats=2")
    run(bank, VARIED, *options, out="first").ok()
    result = run(bank, VARIED, *options, "--resume", out="first").ok()

    ways = ("", "@phone", "@voice:en_US-john-medium", "@voice:en_US-john-medium+phone")
    expected = {f"own/test_speaks{way}" for way in ways} | {"own/test_plays", "own/test_plays@phone"}
    assert {key: each["scored"] for key, each in result.summary["datasets"].items()} == dict.fromkeys(expected, 2)
    calls = [record for record in result.own_records if "ending" in record]
    assert len({record["turns"][0]["inputs"][0]["path"] for record in calls}) == 4
    assert len({record["item"] for record in calls}) == 1
    assert "A selection" not in result.output


EARS = """
import pytest_spokenbench as sb

class Ears(sb.Transcriber):
    version = "1"

    def load(self):
        with open("calls.txt", "a") as file:
            print("ears", file=file)

    def transcribe(self, frames, language):
        return "Hello."
"""


def test_the_transcriber_is_loaded_before_a_line_in_real_time_is_open(bank):
    bank.write("ears.py", EARS)
    test = "def test_calls(model):\n    with model.call() as call:\n        call.say('2.wav')"
    run(bank, test, "--model-option=speaks=1", "--asr=ears:Ears", "--mos=none", env={"REAL_TIME": "1"}).ok()
    assert bank.calls == ["ears", "2"]
