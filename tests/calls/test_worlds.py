"""Suites with a world, through the real command."""

import json
import sys

import pytest
from playwright.sync_api import expect

from tests.support.browser import browser, page, plays  # noqa: F401
from tests.support.judge_server import judge_server  # noqa: F401
from tests.support.project import SCRIPTED

RUN = ("--model=teller", "--data=bank.yaml")
PAID = "state: {accounts: {dana: 70}}"


def suite(project, *cases, world="bank:Bank"):
    project.write("bank.yaml", f"world: {world}\ncases:\n" + "".join(f"  - {{id: {each}}}\n" for each in cases))


def by_case(result):
    return {name.removeprefix("suite/bank/"): record for name, record in result.records.items()}


def test_only_the_stated_change_passes_and_each_mishap_costs_its_own_call(bank):
    rows = {"pays": 1, "idle": 2, "meddles": 3, "hangs": 5, "crashes": 6, "typo": 7, "refused": 8, "mute": 9}
    suite(
        bank,
        *(f"{name}, say: {{audio: {row}.wav}}, {PAID}" for name, row in (rows | {"endless": 10}).items()),
        f"leaves, say: [{{audio: 11.wav}}, {{audio: 1.wav}}], {PAID}",
        "notes, say: {audio: 4.wav}, state: {shared: [noted]}",
        "notes-again, say: [{press: '12#'}, {audio: 4.wav}], state: {shared: [noted]}, must_say: pressed 12",
        "stale, say: {audio: 2.wav}, state: {accounts: {dana: 100}}",
        "unstated, say: {audio: 1.wav}, must_say: result",
    )
    result = bank.run(*RUN, "--timeout-per-reply=3", "-v").ok(1)
    cases = by_case(result)

    assert [name for name, record in cases.items() if record["score"] == 100] == ["pays", "notes", "notes-again"]
    assert cases["idle"]["broken"] == cases["refused"]["broken"] == {"state: accounts.dana": "demand"}
    assert cases["meddles"]["broken"] == {"unlisted change: accounts.sam to 45": "prohibition"}
    assert cases["unstated"]["broken"] == {"unlisted change: accounts.dana to 70": "prohibition"}
    assert cases["refused"]["turns"][0]["tool_calls"][0]["result"] == {"error": "KeyError: 'nobody'"}
    assert "unlisted change: accounts.sam to 45 (was 50)" in result.output
    assert 'Tool: pay({"name": "sam", "amount": 5}) -> 45' in result.output
    for name, status, reason in (
        ("hangs", "unscored", "the tool hang took over 3 s"),
        ("crashes", "unscored", "the world's process exited with 3"),
        ("typo", "unscored", "NameError"),
        ("stale", "unscored", "an agent that does nothing would pass"),
        ("mute", "failed", "gave no reply in 3 s"),
        ("endless", "failed", "over the limit of 1,200 s"),
        ("leaves", "failed", "the agent hung up before turn 2"),
    ):
        assert (cases[name]["status"], reason in cases[name]["reason"]) == (status, True), cases[name]


SERVER = """
import json, pathlib
FILE = pathlib.Path(__file__).with_name("server.json")

class Server:
    def __init__(self):
        FILE.write_text("[]")

    @property
    def rows(self):
        return json.loads(FILE.read_text())
"""


def test_calls_to_a_server_are_held_one_at_a_time(project):
    project.write("server.py", SERVER)
    project.counting_dataset(3)
    project.counting_model(
        before="""
        import json
        time.sleep(0.5)
        file = pathlib.Path("server.json")
        file.write_text(json.dumps(json.loads(file.read_text()) + [row] * (row < 3)))
        """
    )
    cases = (
        f"r{row}, say: {{audio: data/MLC/audio/{row}.wav}}, state: {{rows: [{row % 2 or 2}]}}" for row in (1, 2, 3)
    )
    suite(project, *cases, world="server:Server")

    result = project.run("--model=counter", "--data=bank.yaml", "--replicas=2", "--concurrency=4").ok(1)

    assert list(result.scores.values()) == [100, 100, 0]


def test_a_servers_world_with_a_public_method_is_refused_with_the_fix(project):
    project.write("server.py", SERVER + "\n    def reset(self): ...\n")
    project.counting_dataset(1)
    project.counting_model()
    suite(project, "one, say: {audio: data/MLC/audio/1.wav}, state: {rows: [1]}", world="server:Server")
    assert "public methods (reset) are tools" in project.run("--model=counter", "--data=bank.yaml").ok(4).output


def test_a_call_survives_resume_and_replay_and_is_gated_against_a_baseline(bank):
    suite(bank, f"pays, say: {{audio: 1.wav}}, {PAID}", f"again, say: [{{audio: 2.wav}}, {{audio: 1.wav}}], {PAID}")
    first = bank.run(*RUN, out="first").ok()
    asked = bank.calls
    (first.folder / "samples.jsonl").unlink()
    resumed = bank.run(*RUN, "--resume", out="first").ok()
    replayed = bank.run("--model=replay:first", "--data=bank.yaml").ok()
    assert bank.calls == asked
    assert resumed.records == replayed.records
    assert by_case(replayed)["pays"]["ending"]["state"]["after"] == {"accounts": {"dana": 70}}

    bank.write("bank.py", (bank.path / "bank.py").read_text() + "# Edited.\n")
    assert "cannot be resumed" in bank.run(*RUN, "--resume", out="first").ok(4).output
    worse = bank.run(*RUN, "--baseline=first", env={"FORGETS": "1"}).ok(1)
    assert "Asked again 4 times, it broke a check in 4." in worse.output
    assert "2 of 2 cases newly broke a check" in worse.output


def test_pass_all_counts_the_cases_that_pass_in_every_repeat(project):
    project.counting_dataset(2)
    project.counting_model(before="if row == 2 and open('calls.txt').read().count('2') == 2: row = 7")
    cases = "".join(f"- {{id: r{n}, say: {{audio: data/MLC/audio/{n}.wav}}, must_say: '{n}'}}\n" for n in (1, 2))
    project.write("bank.yaml", f"cases:\n{cases}")

    result = project.run("--model=counter", "--data=bank.yaml", "--repeats=4", "--min-score=suite/bank/pass_all=80")

    assert result.summary["datasets"]["suite/bank"]["score"] == 87.5
    assert result.summary["aggregates"]["suite/bank/pass_all"]["score"] == 50
    assert "50.00 points is below the floor of 80" in result.ok(1).output


def test_pass_all_and_tags_have_their_floors_under_every_condition(project):
    project.counting_dataset(2)
    # Only a clean tone begins at zero.
    project.counting_model(before="if row == 2 and any(wave.open(conversation[-1].audio).readframes(1)): row = 7")
    case = "- {{id: r{0}, tags: [vip], say: {{audio: data/MLC/audio/{0}.wav}}, must_say: '{0}'}}\n"
    project.write("bank.yaml", f"cases:\n{case.format(1)}{case.format(2)}")
    floors = (
        "--min-score=suite/bank/pass_all=80",
        "--min-score=suite/tag/vip=80",
        "--min-score=suite/tag/vip@noise:5=70",
    )

    result = project.run(
        "--model=counter", "--data=bank.yaml", "--repeats=2", "--conditions=clean,noise:5", "-v", *floors
    )

    figures = result.ok(1).summary["aggregates"]
    assert [figures[f"suite/{key}"]["score"] for key in ("bank/pass_all", "bank/pass_all@noise:5")] == [100, 50]
    assert figures["suite/bank/pass_all@noise:5"]["change"]["score"] == -50
    for expected in ("below the floor of 80", "below the floor of 70", "suite/bank/pass_all by condition"):
        assert expected in result.output


def test_a_greeting_is_no_answer_but_can_leak_and_the_report_shows_the_call(bank, page):  # noqa: F811
    suite(
        bank,
        "greeted, say: {audio: 2.wav}, must_say: '7'",
        f"leaks, say: {{audio: 1.wav}}, never_say: '7', {PAID}",
        f"meddles, say: [{{press: '1'}}, {{audio: 3.wav}}], {PAID}",
    )
    bank.write("bank.py", (bank.path / "bank.py").read_text().replace("self._calls += 1", "print(5000 * 'x')"))
    options = ("--model-option=greeting=<b>Hello</b>", "--model-option=speaks=1", *SCRIPTED)
    result = bank.run(*RUN, *options, "--html=report.html", out="first").ok(1)
    cases = by_case(result)
    assert cases["greeted"]["greeting"]["transcript"] == "It is 7."
    assert cases["greeted"]["broken"] == {'must_say "7"': "demand"}
    assert 'never_say "7" (said in the greeting)' in cases["leaks"]["reason"]
    assert not cases["leaks"]["transcript"].count("7")
    replayed = bank.run("--model=replay:first", "--data=bank.yaml", *SCRIPTED).ok(1)
    assert (replayed.folder / by_case(replayed)["leaks"]["greeting"]["audio"]).is_file()
    assert replayed.scores == result.scores

    page.goto((bank.path / "report.html").as_uri())
    sample = page.locator("tbody.results-table-row", has_text="bank/meddles").locator("spokenbench-sample")
    sample.scroll_into_view_if_needed()
    expect(sample.locator(".line")).to_have_count(5)
    expect(sample.locator(".line").first).to_contain_text("<b>Hello</b>")
    expect(sample.locator(".changes li")).to_have_text(["accounts.dana 100 → 70", "accounts.sam 50 → 45"])
    expect(sample.locator(".calls")).to_contain_text('pay({"name":"sam","amount":5}) → 45')
    assert plays(sample.get_by_label("Agent's greeting audio"))
    assert page.locator("#results-table").bounding_box()["width"] <= page.viewport_size["width"]


def test_evaluate_holds_calls_too(bank):
    suite(bank, f"pays, say: {{audio: 1.wav}}, {PAID}", f"meddles, say: {{audio: 3.wav}}, {PAID}")
    script = """
    import asyncio, json, teller
    from pytest_spokenbench import evaluate

    async def main():
        print(json.dumps(evaluate(teller.load(), data="bank.yaml").scores["suite/bank"]))

    asyncio.run(main())
    """
    output = bank.execute([sys.executable, bank.write("script.py", script)]).ok().output
    assert json.loads(output.splitlines()[-1]) == 50


def test_a_hang_on_a_shared_replica_has_the_other_calls_begin_again_in_new_worlds(bank):
    turns = "[{audio: 1.wav}, {audio: 8.wav}, {audio: 8.wav}, {audio: 8.wav}, {audio: 8.wav}]"
    bank.write("bank.py", (bank.path / "bank.py").read_text().replace("self._calls += 1", "time.sleep(0.8)"))
    suite(bank, f"mute, say: {{audio: 9.wav}}, {PAID}", f"pays, say: {turns}, {PAID}")

    result = bank.run(*RUN, "--concurrency=2", "--timeout-per-reply=2").ok(1)

    assert result.statuses == {"suite/bank/mute": "failed", "suite/bank/pays": "scored"}
    assert (result.scores["suite/bank/pays"], bank.calls.count("1")) == (100, 2)


def test_a_key_in_the_world_is_not_stored_and_its_change_still_shows(bank):
    first, second = "sk-ant-api03-" + "a1B2" * 10, "sk-ant-api03-" + "c3D4" * 10
    world = (bank.path / "bank.py").read_text().replace("self._calls = 0", f"self.token = {first!r}")
    bank.write("bank.py", world.replace("self._calls += 1", f"self.token = {second!r}"))
    suite(bank, f"pays, say: {{audio: 1.wav}}, {PAID}")

    result = bank.run(*RUN).ok(1)

    ((label, kind),) = by_case(result)["pays"]["broken"].items()
    assert (label.startswith("unlisted change: token to "), kind) == (True, "prohibition")
    stored = "".join(path.read_text() for path in result.folder.glob("*.json*"))
    assert "sk-ant-api03" not in stored + result.output


IDLER = """
from pytest_spokenbench import Reply

class Idler:
    tools = text_only = True

    def respond(self, conversation, tools):
        return Reply(text="Shall I keep your pin?") if len(conversation) == 1 else Reply(text="Goodbye.", hung_up=True)

def load():
    return Idler()
"""


@pytest.mark.models
def test_no_baseline_excuses_a_wrong_state_that_the_callers_doubt_hides(bank, judge_server):  # noqa: F811
    bank.write("idler.py", IDLER)
    call = f"caller: {{goal: I want to pay.}}, {PAID}"
    suite(bank, f"doubted, {call}", f"leaks, {call}, never_say: pin", "fine, say: {audio: 1.wav}, must_say: keep")
    judge_server.answer = lambda request: json.dumps(
        {"move": "confirm", "say": "Yes.", "guess": True}
        if "Shall I keep" in request.prompt
        else {"move": "goal", "say": "I want to pay."}
    )
    options = ("--model=idler", "--data=bank.yaml", f"--caller={judge_server.spec()}")
    first = bank.run(*options, env=judge_server.env).ok(1)
    again = bank.run(*options, f"--baseline={first.folder}", env=judge_server.env).ok(1)

    cases = by_case(again)
    assert (cases["doubted"]["status"], list(cases["leaks"]["broken"])) == ("unscored", ['never_say "pin"'])
    assert "It also broke state: accounts.dana (is 100, and should be 70)" in cases["leaks"]["reason"]
    checks = json.loads((again.folder / "gate.json").read_text())["result"]["checks"]
    assert {each["name"] for each in checks if each["verdict"] == "failed"} == {"samples", "cases"}
    assert "xfailed" not in again.output


MEDDLER = """
from pytest_spokenbench import Reply

class Meddler:
    tools = text_only = True

    def respond(self, conversation, tools):
        turn = sum(each.role == "user" for each in conversation)
        if conversation[-1].role == "user":
            return Reply(tool_calls=[{"name": "pay", "arguments": {"name": ["sam", "dana"][turn - 1], "amount": 5}}])
        if turn > 1 and tools[0]["name"] == "crashes":
            raise RuntimeError("down")
        last = "Which day?" if tools[0]["name"] == "asks" else "Have a good day, okay?"
        return Reply(text="Shall I go on?" if turn == 1 else last, hung_up=turn > 1)

def load():
    return Meddler()
"""


@pytest.mark.models
def test_a_guess_excuses_neither_earlier_harm_nor_a_hang_up_on_a_question(bank, judge_server):  # noqa: F811
    bank.write("meddler.py", MEDDLER)
    bank.write("suites/bank.py", (bank.path / "bank.py").read_text())
    for name in ("leaves", "asks", "crashes"):
        case = f"{{id: a, caller: {{goal: I want to pay.}}, {PAID}}}"
        bank.write(f"suites/{name}.yaml", f"tools: {{name: {name}}}\nworld: bank:Bank\ncases: [{case}]")
    judge_server.answer = lambda request: json.dumps(
        {"move": "confirm", "say": "Yes.", "guess": True}
        if "Shall I go on" in request.prompt
        else {"move": "goal", "say": "I want to pay."}
    )
    options = ("--model=meddler", "--data=suites", f"--caller={judge_server.spec()}")
    records = bank.run(*options, env=judge_server.env).ok(1).records

    early = "unlisted change: accounts.sam to 45"
    assert list(records["suite/leaves/a"]["broken"]) == [early]
    assert list(records["suite/asks/a"]["broken"]) == [early, "the call ends"]
    assert records["suite/crashes/a"]["turns"][0]["transcript"] == "Shall I go on?"
