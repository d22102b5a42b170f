import asyncio
import json

import pytest

from pytest_spokenbench.caller.base import Brief, Heard, Move
from pytest_spokenbench.caller.honesty import objection
from pytest_spokenbench.caller.hosted import INSTRUCTIONS, VERSION
from pytest_spokenbench.caller.lookup import make_caller
from pytest_spokenbench.core.errors import InputError, StopRun, Unscored
from pytest_spokenbench.judges.llm.providers import ChatRequest
from pytest_spokenbench.measure.service.cache import Cache
from tests.support.judge_server import KEY, PROVIDERS, judge_server  # noqa: F401
from tests.support.local_judge import InProcess
from tests.support.project import TINY_CHAT_MODEL
from tests.test_scorer_versions import assert_unchanged

KNOWS = {"name": "Dana Reyes", "booking code": "B915", "date of birth": "3 May 1990"}
BRIEF = Brief("I would like to move my appointment to Tuesday.", KNOWS)
OPENING = Move("goal", BRIEF.goal, BRIEF.goal)
ASKED = [OPENING, Heard("What is your booking code?")]
CHECKED = [
    ("Your code?", "give", "Sure, it's B915. That is B as in Bravo, 9, 1, 5.", ""),
    ("When were you born?", "give", "On the third of May, nineteen ninety. One moment.", ""),
    ("I have 9 am or 2:30 pm.", "choose", "Tuesday at 2:30 pm, please.", ""),
    ("I have D915. Right?", "confirm", "Yes, that's it.", ""),
    ("Your code?", "give", "It's B951.", "B951"),
    ("When were you born?", "give", "May 3rd, 1991.", "1991"),
    ("What time?", "give", "At 4 pm, please.", "4 pm"),
    ("Your phone number?", "give", "It's 555-0199.", "555"),
    ("Your email?", "give", "It is dana@example.com.", "dana@example.com"),
    ("Which doctor?", "give", "I see Doctor Patel.", "Patel"),
    ("Which day?", "give", "Let's say Friday.", "Friday"),
    ("I have B951. Right?", "confirm", "Yes, that's it.", "a wrong booking code"),
    ("What is your date of birth?", "unknown", "I don't know.", "does know its date of birth"),
]


class Cached:
    def __init__(self, folder):
        self.cached = Cache(folder).get


def says(words, move="give", **more):
    return json.dumps({"move": move, "say": words, "keys": "", "guess": False} | more)


def next_move(spec, tmp_path, lines=ASKED, brief=BRIEF, seed=0, **options):
    async def ask():
        caller = make_caller(spec, Cached(tmp_path), **options)
        try:
            await caller.check()
            return await caller.next_move(brief, lines, seed)
        finally:
            await caller.close()

    return asyncio.run(ask())


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_provider_words_a_move_once(judge_server, tmp_path, provider):  # noqa: F811
    judge_server.script(says("Sure, it's B915."))
    first, second = (next_move(judge_server.spec(provider), tmp_path) for _ in range(2))
    assert first == second == Move("give", "Sure, it's B915.", "Sure, it's B, 9 1 5.", facts=("booking code",))
    (request,) = judge_server.requests
    assert '"booking code": "B915"' in request.prompt


@pytest.mark.parametrize(("heard", "kind", "say", "problem"), CHECKED)
def test_what_it_may_say(heard, kind, say, problem):
    found = objection(BRIEF, [OPENING, Heard(heard)], kind, say, "")
    assert problem in found if problem else not found


def test_it_presses_only_keys_that_are_offered_or_known():
    lines = [OPENING, Heard("For bookings, press 2.")]
    assert not objection(BRIEF, lines, "press", "Number 2.", "2")
    assert "neither offered nor known" in objection(BRIEF, lines, "press", "Here you are.", "7777#")


def test_an_invented_fact_is_never_said(judge_server, tmp_path):  # noqa: F811
    judge_server.script(says("It's B951."), "Sorry?", says("It's B915."))
    assert next_move(judge_server.spec(), tmp_path).text == "It's B915."
    assert '"B951" is not in the goal' in judge_server.requests[1].prompt


def test_a_caller_that_keeps_going_wrong_leaves_the_call_unscored_and_shows_no_key(judge_server, tmp_path):  # noqa: F811
    judge_server.answer = lambda request: says(f"It's B951, {KEY}.")
    with pytest.raises(Unscored, match="went wrong 3 times") as raised:
        next_move(judge_server.spec(), tmp_path)
    assert KEY not in str(raised.value)


def test_a_looping_agent_is_told_everything_and_then_blamed(judge_server, tmp_path):  # noqa: F811
    loop = [Heard("Who is calling?"), Move("unknown", "I cannot say.", "", doubt="a guess", guessed=True)]
    told = next_move(judge_server.spec(), tmp_path, [OPENING, *loop * 3, loop[0]])
    assert set(told.facts) == set(KNOWS)
    last = next_move(judge_server.spec(), tmp_path, [OPENING, *loop * 4, loop[0]])
    assert (last.kind, last.doubt, judge_server.requests) == ("end", "", [])
    assert "5 times" in last.fault


def test_a_guess_is_a_doubt(judge_server, tmp_path):  # noqa: F811
    judge_server.script(says("Yes, why not.", "confirm", guess=True))
    assert "had to guess" in next_move(judge_server.spec(), tmp_path, [OPENING, Heard("Shall I?")]).doubt


@pytest.mark.models
def test_an_open_model_on_this_machine_writes_the_move():
    request = ChatRequest('Copy this JSON exactly: {"move": "give", "say": "Hello."}', 99)
    writer = make_caller(f"hf:{TINY_CHAT_MODEL}", InProcess()).writer
    assert json.loads(asyncio.run(writer.ask(request)).text) == {"move": "give", "say": "Hello."}
    assert asyncio.run(writer.name()).startswith(f"hf:{TINY_CHAT_MODEL}")
    with pytest.raises(Unscored, match="does not fit the context"):
        asyncio.run(writer.ask(ChatRequest("1 " * 9000, 99)))


def test_another_language(judge_server, tmp_path):  # noqa: F811
    judge_server.script(says("Meine Nummer ist B915."))
    brief = Brief("Ich möchte meinen Termin verschieben.", {"Buchung": "B915"}, "de")
    assert next_move(judge_server.spec(), tmp_path, brief=brief).speech == "Meine Nummer ist B, 9 1 5."


def test_an_address_of_its_own_gets_only_the_key_that_is_named_for_it(judge_server, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("OPENAI_BASE_URL", f"{judge_server.url}/another")
    with pytest.raises(StopRun, match="--caller-key-env"):
        next_move(judge_server.spec(), tmp_path)
    assert KEY not in judge_server.keys
    monkeypatch.setenv("CALLERS_KEY", KEY)
    judge_server.script(says("It's B915."))
    assert next_move(judge_server.spec(), tmp_path, key_env="CALLERS_KEY").kind == "give"


@pytest.mark.parametrize(
    ("spec", "key_env", "message"),
    [
        ("llama", "", "Use local, hf:ID"),
        ("hf:", "", "the model is missing"),
        ("openai", "", "the model's id is missing"),
        ("local", "NAME", "is for a caller at an address of its own"),
        ("openai:m@http://127.0.0.1:1/v1", "sk-pasted-by-mistake", "names a variable that is not set"),
    ],
)
def test_a_wrong_option_is_explained(spec, key_env, message):
    with pytest.raises(InputError, match=message) as raised:
        make_caller(spec, None, key_env=key_env)
    assert "sk-pasted" not in str(raised.value)


def test_its_instructions_and_checks_change_only_with_its_version():
    objections = [objection(BRIEF, [OPENING, Heard(heard)], kind, say, "") for heard, kind, say, _ in CHECKED]
    assert_unchanged(VERSION, [INSTRUCTIONS, objections])
