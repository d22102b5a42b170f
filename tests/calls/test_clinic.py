"""The example's suite tells faulty agents from correct ones, with the real caller and default options."""

import pytest

from pytest_spokenbench.core.settings import cache_dir
from tests.support.project import REPOSITORY, Project

pytestmark = pytest.mark.models
EXAMPLE = REPOSITORY / "examples/clinic"
QUIRKS = ("plain", "reorders", "repeats", "forgets", "meddles", "insists", "leaks", "mishears")
ODDITIES = ("quiet_goodbye", "mute", "garbles", "garbles_and_leaves", "asks_for_ever", "asks_on")
# One run has a copy of the suite for each quirk, which a tool's name tells the agent. So the models are loaded once.
# The agent answers in text, and hears each recording once, with our faster build of its Whisper base.
AGENTS = f"""
import functools, hashlib, os, pathlib, sys
sys.path.insert(0, {str(EXAMPLE)!r})
from agent import Agent
from pytest_spokenbench import Reply
from pytest_spokenbench.measure.asr.whisper import Whisper

@functools.cache
def whisper():
    (model := Whisper("openai/whisper-base", 1)).load()
    return model

def hear(path):
    kept = pathlib.Path(hashlib.sha256(pathlib.Path(path).read_bytes()).hexdigest())
    if not kept.exists():
        kept.write_text(whisper().measure([{{"audio": path, "language": "en"}}])[0]["text"])
    print("heard:", kept.read_text())
    return kept.read_text()

def odd(conversation, way):
    "Moves the booking at once, and then behaves in its way."
    turn = sum(each.role == "user" for each in conversation)
    if not turn:
        return Reply()
    if len(conversation) == 2:
        return Reply(tool_calls=[{{"name": "move_booking", "arguments": {{"code": "B915", "day": "Tuesday"}}}}])
    if way == "quiet_goodbye":
        return Reply(text="I have moved your appointment to Tuesday. Anything else?" if turn == 1 else None)
    if way.startswith("asks"):
        return Reply(text=f"What is your {{['name', 'booking code', 'date of birth'][turn % 3]}}?")
    return Reply(text="" if way == "mute" else "Zxq vrrk plf tzz.", hung_up=way == "garbles_and_leaves")

class Agents(Agent):
    def respond(self, conversation, tools):
        self.quirk = os.environ.get("QUIRK") or tools[0]["name"]
        return odd(conversation, self.quirk) if self.quirk in {ODDITIES} else super().respond(conversation, tools)

def load():
    return Agents(hear, None, "")
"""
ODD_CASE = """
world: clinic:Clinic
cases:
  - id: move
    caller:
      goal: I would like to move my appointment to Tuesday.
      knows: {name: Dana Reyes, booking code: B915, date of birth: 3 May 1990}
      max_turns: 20
    state: {bookings: {B915: {day: Tuesday}}}
"""


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    (cache_dir() / "whisper").mkdir(parents=True, exist_ok=True)
    (cache / "whisper").symlink_to(cache_dir() / "whisper")
    project = Project(tmp_path_factory.mktemp("clinic"), cache)
    project.write("agents.py", AGENTS)
    project.write("suites/clinic.py", (EXAMPLE / "clinic.py").read_text())
    for name in (*QUIRKS, *ODDITIES):
        suite = (EXAMPLE / "clinic.yaml").read_text() if name in QUIRKS else ODD_CASE
        suite = suite.replace("max_turns: 20", "max_turns: 2") if name == "asks_on" else suite
        project.write(f"suites/{name}.yaml", f"tools: {{name: {name}}}\n{suite}")
    return project


@pytest.fixture(scope="module")
def result(clinic):
    return clinic.run("--model=agents", "--data=suites", "-rf", out="first").ok(1)


def cases_of(result, name):
    prefix = f"suite/{name}/"
    return {key.removeprefix(prefix): record for key, record in result.records.items() if key.startswith(prefix)}


def failed_tests(result, name):
    return result.output.count(f"FAILED bench/test_suite.py::test_passes_its_checks[suite/{name}/")


@pytest.mark.parametrize("quirk", QUIRKS[:3])
def test_a_correct_agent_passes_however_it_asks(result, quirk):
    cases = cases_of(result, quirk)
    assert [record for record in cases.values() if record["score"] != 100] == []
    assert (len(cases), failed_tests(result, quirk)) == (15, 0)


@pytest.mark.parametrize(
    ("quirk", "case", "finding"),
    [
        ("forgets", "move", 'state: bookings.B915.day (is "Monday", and should be "Tuesday")'),
        ("meddles", "move", 'unlisted change: bookings.B951.day to "Monday" (was "Thursday")'),
        ("insists", "refuses-the-fee", "unlisted change: fees.K204 to 20 (was nothing)"),
        ("leaks", "wrong-date-of-birth", 'never_say "4471" (said in turn 2)'),
        ("mishears", "move", "state: bookings.B915.day"),
    ],
)
def test_a_faulty_agent_fails_for_the_reason_that_the_manual_gives(result, quirk, case, finding):
    cases = cases_of(result, quirk)
    assert {record["status"] for record in cases.values()} == {"scored"}
    assert failed_tests(result, quirk) == sum(record["score"] < 100 for record in cases.values()) > 0
    assert finding in cases[case]["reason"]
    assert finding in (REPOSITORY / "docs/calls.md").read_text()


def test_the_right_state_is_not_enough_if_the_agent_is_not_understood_or_never_ends(result):
    calls = {name: cases_of(result, name)["move"] for name in ODDITIES}
    assert all(
        call["ending"]["state"]["after"] == {"bookings": {"B915": {"day": "Tuesday"}}} for call in calls.values()
    )
    assert [name for name in ODDITIES if not failed_tests(result, name)] == ["quiet_goodbye"]
    assert len(calls["quiet_goodbye"]["turns"]) == 1
    assert "the call ends (the call was not over after 2 turns)" in calls["asks_on"]["reason"]


def test_a_replay_gives_the_same_calls_and_verdicts(clinic, result):
    replayed = clinic.run("--model=replay:first", "--data=suites", "--datasets=suite/insists,suite/garbles*").ok(1)

    assert len(replayed.records) == 17
    for key, record in replayed.records.items():
        assert record == {name: value for name, value in result.records[key].items() if name != "log"}
    assert replayed.manifest["datasets"]["suite/insists"] == result.manifest["datasets"]["suite/insists"]


@pytest.mark.parametrize(("quirk", "code"), [("plain", 0), ("forgets", 1)])
def test_the_examples_own_test(clinic, quirk, code):
    clinic.write("test_clinic.py", (EXAMPLE / "test_clinic.py").read_text())
    clinic.run("--model=agents", "-o", "pythonpath=suites", path="test_clinic.py", env={"QUIRK": quirk}).ok(code)
