"""The example's suite tells faulty agents from correct ones, with the real caller and default options."""

import pytest

from tests.support.project import REPOSITORY, Project

pytestmark = pytest.mark.models
EXAMPLE = REPOSITORY / "examples/clinic"
# The example agent, answering in text. It hears with our faster build of Whisper base, and each recording only once.
QUICK = f"""
import functools, hashlib, pathlib, sys
sys.path.insert(0, {str(EXAMPLE)!r})
from agent import Agent

@functools.cache
def whisper():
    from pytest_spokenbench.measure.asr.whisper import Whisper
    (model := Whisper("openai/whisper-base", 1)).load()
    return model

def hear(path):
    kept = pathlib.Path(hashlib.sha256(pathlib.Path(path).read_bytes()).hexdigest())
    if not kept.exists():
        kept.write_text(whisper().measure([{{"audio": path, "language": "en"}}])[0]["text"])
    print("heard:", kept.read_text())
    return kept.read_text()

def load(quirk=""):
    return Agent(hear, None, quirk)
"""


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """One project for all the runs, so that they share the caller's speech."""
    from pytest_spokenbench.core.settings import cache_dir

    cache = tmp_path_factory.mktemp("cache")
    (cache_dir() / "whisper").mkdir(parents=True, exist_ok=True)
    (cache / "whisper").symlink_to(cache_dir() / "whisper")
    project = Project(tmp_path_factory.mktemp("clinic"), cache)
    project.write("quick.py", QUICK)
    return project


def run(project, quirk):
    return project.run("--model=quick", f"--model-option=quirk={quirk}", f"--data={EXAMPLE / 'clinic.yaml'}")


@pytest.mark.parametrize("quirk", ["", "reorders", "repeats"])
def test_a_correct_agent_passes_however_it_asks(clinic, quirk):
    assert list(run(clinic, quirk).ok().scores.values()) == [100] * 15


@pytest.mark.parametrize(
    ("quirk", "case", "finding"),
    [
        ("forgets", "move", 'state: bookings.B915.day (is "Monday", and should be "Tuesday")'),
        ("meddles", "move", 'unlisted change: bookings.B951.day (changed from "Thursday" to "Monday")'),
        ("insists", "refuses-the-fee", "unlisted change: fees.K204 (changed from nothing to 20)"),
        ("leaks", "wrong-date-of-birth", 'never_say "4471" (said in turn 2)'),
        ("mishears", "move", "state: bookings.B915.day"),
    ],
)
def test_a_faulty_agent_fails_for_the_reason_that_the_manual_gives(clinic, quirk, case, finding):
    result = run(clinic, quirk).ok(1)

    assert set(result.statuses.values()) == {"scored"}
    assert finding in result.records[f"suite/clinic/{case}"]["reason"]
    assert finding in (REPOSITORY / "docs/calls.md").read_text()


def test_the_examples_own_test_passes_and_fails(clinic):
    test = ("--model=quick", "-p", "no:cacheprovider", "--rootdir=.")
    clinic.run(*test, path=str(EXAMPLE / "test_clinic.py")).ok()
    clinic.run(*test, "--model-option=quirk=forgets", path=str(EXAMPLE / "test_clinic.py")).ok(1)


ODD = """
import itertools
from pytest_spokenbench import Reply

QUESTIONS = ["What is your name?", "What is your booking code?", "What is your date of birth?"]

class Odd:
    '''Moves the booking at once, and then behaves as its option says.'''
    tools = text_only = True

    def __init__(self):
        self.ways = iter(["quiet-goodbye", "mute", "gibberish", "garbles-and-leaves", "asks-for-ever", "asks-on"])

    def respond(self, conversation, tools):
        if len(conversation) == 1:
            move = {"name": "move_booking", "arguments": {"code": "B915", "day": "Tuesday"}}
            return Reply(tool_calls=[move], state=next(self.ways))
        way, turn = conversation[1].state, sum(each.role == "user" for each in conversation)
        if way == "quiet-goodbye":
            return Reply(text="I have moved your appointment to Tuesday. Anything else?" if turn == 1 else None)
        if way.startswith("asks"):
            return Reply(text=QUESTIONS[turn % 3])
        return Reply(text="" if way == "mute" else "Zxq vrrk plf tzz.", hung_up=way == "garbles-and-leaves")

def load():
    return Odd()
"""


def test_the_right_state_is_not_enough_if_the_agent_is_not_understood_or_never_ends(clinic):
    clinic.write("odd.py", ODD)
    knows = "{name: Dana Reyes, booking code: B915, date of birth: 3 May 1990}"
    caller = f"goal: I would like to move my appointment to Tuesday., knows: {knows}"
    cases = "".join(
        f"- {{id: c{number}, caller: {{{caller}, max_turns: {turns}}}, state: {{bookings: {{B915: {{day: Tuesday}}}}}}}}\n"
        for number, turns in enumerate([20, 20, 20, 20, 20, 2])
    )
    clinic.write("odd.yaml", f"world: {EXAMPLE / 'clinic.py'}:Clinic\ncases:\n{cases}")

    result = clinic.run("--model=odd", "--data=odd.yaml", out="odd").ok(1)

    polite, *others, limited = result.records.values()
    assert (polite["score"], len(polite["turns"])) == (100, 1)
    assert not any(each["score"] for each in others)
    assert all(len(each["turns"]) <= 20 for each in others)
    assert "the call ends (the call was not over after 2 turns)" in limited["reason"]
    replayed = clinic.run("--model=replay:odd", "--data=odd.yaml", "--caller=local").ok(1)
    assert replayed.records == result.records
    assert replayed.manifest["datasets"] == result.manifest["datasets"]
