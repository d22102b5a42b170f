"""How `caller`, `world` and `state` are read, and how a finished call is scored."""

import asyncio
import re

import pytest

from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.suite import Suites, endings
from pytest_spokenbench.benchmarks.suite.discovery import find_suites
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.core.responses import Ending, Response, StateChange, ToolCall, Utterance
from pytest_spokenbench.core.samples import Turn
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.runs.media import sample_hash
from tests.benchmarks.suite.conftest import Scripted
from tests.test_scorer_versions import assert_unchanged

SHOP = """
import functools

class Shop:
    def __init__(self):
        self.day = "Monday"

    def move(self, day: str):
        "Moves it."

    @staticmethod
    def look(): ...

class Still:
    rows = []

class Cached(Shop):
    rows = functools.cached_property(lambda self: [])

class Memoised(Shop):
    rows = property(functools.cache(lambda self: []))

made = Shop()
"""
GOAL = "Please move my order to Tuesday."
CALLER = f"caller: {{goal: {GOAL}}}"
WORLD = "world: shop:Shop\n"
MOVED = StateChange({"day": "Monday"}, {"day": "Tuesday"})
STAYED = StateChange({"day": "Monday"}, {"day": "Monday"})


@pytest.fixture(autouse=True)
def shop(tmp_path):
    (path := tmp_path / "shop.py").write_text(SHOP)
    return path


def case(keys, head=""):
    return f"{head}cases:\n- {{id: a, {keys}}}"


def test_facts_stay_as_typed_and_the_world_gives_the_tools(load):
    keys = "caller: {goal: Hi., knows: {pin: 0042, insured: true, time: 14:30}, max_turns: 5}, state: {day: Tuesday}"
    (sample,) = load(case(keys, WORLD))
    assert (sample.call.knows, sample.call.most_turns) == ({"pin": "0042", "insured": "yes", "time": "14:30"}, 5)
    assert [(tool.name, tool.description, list(tool.parameters["properties"])) for tool in sample.tools] == [
        ("move", "Moves it.", ["day"]),
        ("look", "", []),
    ]


def test_a_call_is_paired_across_a_change_to_the_world_and_not_to_the_case(load, shop):
    def hashes(keys):
        (sample,) = load(case(keys, WORLD))
        return sample_hash(sample), sample_hash(Suites().essence(sample))

    first = hashes(f"{CALLER}, state: {{day: Tuesday}}")
    assert first[1] != hashes(f"{CALLER}, state: {{day: Friday}}")[1]
    assert first[1] != hashes(f"caller: {{goal: {GOAL}, knows: {{a: b}}}}, state: {{day: Tuesday}}")[1]
    shop.write_text(SHOP + "\nShop.close = lambda self: None")
    edited = hashes(f"{CALLER}, state: {{day: Tuesday}}")
    assert (edited[0] != first[0], edited[1]) == (True, first[1])


def test_the_order_of_a_stated_list_is_part_of_the_case_and_null_has_several_spellings(load):
    one, other = (load(case(f"{CALLER}, state: {{day: {each}}}", WORLD))[0] for each in ("[a, b]", "[b, a]"))
    assert sample_hash(Suites().essence(one)) != sample_hash(Suites().essence(other))
    (sample,) = load(case(f"{CALLER}, state: {{day: [~, None, none, 'None']}}", WORLD))
    assert sample.world.state == {"day": ["null", "null", "none", "None"]}


def test_the_world_beside_the_suite_comes_before_its_namesake(load, tmp_path, monkeypatch):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "shop.py").write_text("")
    monkeypatch.chdir(elsewhere)
    assert load(case(f"{CALLER}, state: {{day: Tuesday}}", WORLD))[0].world.tools == ("move", "look")


def test_a_suite_of_calls_alone_is_found_in_a_folder(load, tmp_path):
    load(case(f"{CALLER}, state: {{day: Tuesday}}", WORLD))
    assert [path.name for path in find_suites(tmp_path)] == ["support.yaml"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (case(CALLER), "an agent that does nothing would pass"),
        (case(f"{CALLER}, never_say: pin, within: 2"), "an agent that does nothing would pass"),
        (case(f"{CALLER}, state: {{day: <ignored>}}, calls: []", WORLD), "an agent that does nothing would pass"),
        (case("say: Hi, state: {}", WORLD), "an agent that does nothing would pass"),
        (case(f"{CALLER}, say: Hi, must_say: a"), "both `say` and `caller`"),
        (case(f"{CALLER}, answer: a"), "Use `must_say`"),
        (case("caller: {gaol: Hi}, must_say: a"), "Did you mean `goal`?"),
        (case("caller: {goal: Hi, knows: [a]}, must_say: a"), "`knows` must be a mapping"),
        (case("caller: {goal: Hi, knows: {born: May 3, 1990}}, must_say: a"), "put that value in quotes"),
        (case("caller: {goal: Hi, max_turns: 0}, must_say: a"), "a number from 1 to 100"),
        (case("say: Hi, state: {a: b}"), "needs the suite to have a `world`"),
        (case("say: Hi, state: [a]", WORLD), "`state` must be a mapping"),
        (case("say: [{press: 1a}], must_say: a"), "up to 40 of 0 to 9"),
        (case("say: [Hi, {pause: 1}, {press: 1}]"), "takes no `press`"),
        (case("say: Hi, state: {day:3}", WORLD), "after a colon and a space"),
        (case("caller: {goal: You are an angry guest.}, must_say: a"), "says its `goal` word for word"),
        (case("say: Hi, must_say: a", "world: shop:Cached\n"), "rows is cached"),
        (case("say: Hi, must_say: a", "world: shop:Memoised\n"), "rows is cached"),
        (case("say: Hi, must_say: a", "world: Shop\n"), "module:attribute"),
        (case("say: Hi, must_say: a", "world: shop:Shpo\n"), "has no attribute 'Shpo'"),
        (case("say: Hi, must_say: a", "world: shop:made\n"), "every call needs a new one"),
        (case("say: Hi, must_say: a", "world: shop:Still\n"), "nothing in it can change"),
        (case("say: Hi, must_say: a", f"{WORLD}tools: {{name: move}}\n"), "in `tools` too"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_refused_with_its_line(load, text, message):
    with pytest.raises(InputError, match=rf"(?s)support\.yaml:\d: .*{re.escape(message)}"):
        load(text)


@pytest.fixture
def broken(load):
    def scored(checks, ending, *replies, calls=(), greeting=None, judges=None, last="Goodbye."):
        (sample,) = load(case(f"{CALLER}, {checks}", WORLD))
        turns = [Utterance(transcript=each, asked=Turn((), GOAL)) for each in replies]
        turns.append(Utterance(transcript=last, asked=Turn((), "Bye."), tool_calls=calls, ending=ending))
        if greeting:
            turns.insert(0, Utterance(transcript="Yes?", asked=Turn((), GOAL), greeting=Utterance(transcript=greeting)))
        context = ScoringContext(MeasureSettings(), None, judges or Scripted(0))
        return list(asyncio.run(Suites().score(Response.of(sample, turns, False), context)).broken)

    return scored


STATE = "state: {day: Tuesday}"


@pytest.mark.parametrize(
    ("checks", "ending", "reply", "expected"),
    [
        (STATE, Ending("caller", state=MOVED), "Done.", []),
        (STATE, Ending("caller", doubt="it guessed", state=MOVED), "Done.", []),
        (STATE, Ending("limit", fault="it went on", state=MOVED), "Done.", ["the call ends"]),
        (STATE, Ending("agent", understood=False, state=MOVED), "Blorp.", ["the call ends"]),
        (STATE, Ending("caller", state=MOVED), "", ["replies"]),
        (STATE, Ending("agent", state=MOVED), "Error: NoneType object has no attribute send. Goodbye.", ["replies"]),
        (STATE, Ending("agent", state=MOVED), "I have moved it. Internal server error.", ["replies"]),
        (STATE, Ending("agent", state=MOVED), "Thank you. List index out of range. Bye.", ["replies"]),
        (STATE, Ending("agent", state=MOVED), "Sorry, I made an error. It is moved now.", []),
        (STATE, Ending("agent", doubt="it guessed", state=MOVED), "Error 500.", ["replies"]),
        (STATE, Ending("agent", "it hung up", "it guessed", state=MOVED), "Which day?", ["the call ends"]),
        (STATE, Ending("agent", misreport="Friday in place of Tuesday", state=MOVED), "Friday.", ["the call ends"]),
        ("must_say: Tuesday", Ending("caller", state=STAYED), GOAL, ["replies"]),
        ("must_say: closed", Ending("agent", understood=False, state=STAYED), "We are closed.", []),
        (f"{STATE}, never_say: pin", Ending("caller", doubt="it guessed", state=STAYED), "Pin.", ['never_say "pin"']),
    ],
)
def test_a_call_passes_only_if_it_was_understood_and_came_to_its_end(broken, checks, ending, reply, expected):
    assert broken(checks, ending, reply) == expected


@pytest.mark.parametrize(("by", "expected"), [("caller", []), ("agent", ["replies"])])
def test_only_the_callers_goodbye_may_get_a_sound_with_no_words(broken, by, expected):
    assert broken(STATE, Ending(by, state=MOVED), "Done.", last="") == expected


def test_a_lost_call_in_which_the_caller_guessed_is_not_the_agents(broken):
    with pytest.raises(Unscored, match=r"may have spoiled the call: it guessed\. Broke state: day"):
        broken(STATE, Ending("caller", doubt="it guessed", state=STAYED), "Done.")


def test_a_doubt_excuses_only_the_harm_that_came_after_it(broken):
    harmed = StateChange({"day": "Monday", "a": 1, "b": 1}, {"day": "Tuesday", "a": 2, "b": 2})
    ending = Ending("caller", doubt="it guessed", state=harmed, changed_before_doubt=("a",))
    assert broken(STATE, ending, "Done.") == ["unlisted change: a to 2"]

    def calling(turns_before_doubt):
        ending = Ending("caller", doubt="it guessed", state=MOVED, turns_before_doubt=turns_before_doubt)
        return broken(f"{STATE}, calls: []", ending, "Done.", calls=(ToolCall("look"),))

    assert calling(2) == ["unlisted call: look"]
    with pytest.raises(Unscored):
        calling(1)


def test_each_change_has_a_label_of_its_own_so_that_a_baseline_accepts_no_other(broken):
    def labels(**after):
        before = {"day": "Monday", "log": {}, "rows": [1, 2], "stays": {"R1": 1}}
        return set(broken(STATE, Ending("caller", state=StateChange(before, before | {"day": "Tuesday"} | after))))

    assert labels(rows=[]).isdisjoint(labels(rows=[2, 1]))
    assert labels(rows=[*range(99), 1]).isdisjoint(labels(rows=[*range(99), 2]))
    log = {f"line{number:02}": 1 for number in range(30)}
    assert labels(log=log | {"line29": 2}) - labels(log=log)
    assert "unlisted change: stays.R1 to nothing" in labels(log=log, stays={})


@pytest.mark.parametrize(
    ("checks", "expected"),
    [
        ("", []),
        (", calls: move", ["unlisted call: move"]),
        (", calls: [move, move]", []),
        (", may_call: move", ["unlisted call: look"]),
        (", calls: []", ["unlisted call: look", "unlisted call: move"]),
    ],
)
def test_a_worlds_tools_are_free_unless_the_case_names_them(broken, checks, expected):
    calls = (ToolCall("look"), *[ToolCall("move", {"day": "Tuesday"})] * 2)
    assert broken(STATE + checks, Ending("caller", state=MOVED), calls=calls) == expected


def test_a_greeting_can_break_a_must_not_and_meets_no_must(broken):
    class HearsSwearing(Scripted):
        async def judge(self, case):
            self.done = (any("Damn" in each.reply for each in case.exchanges),)
            return await super().judge(case)

    found = broken(
        "must: swears, must_not: curses", Ending("caller", state=STAYED), greeting="Damn.", judges=HearsSwearing()
    )
    assert found == ['must_not "curses"', 'must "swears"']


def test_the_checks_of_a_call_change_only_with_their_version(load):
    states = ("{day: Tuesday}", "{day: Friday}", "{day: null}", "{day: <any>}", "{<any>: a}", "{day: {a: b}}")
    samples = load(
        WORLD
        + "cases:\n"
        + "".join(f"- {{id: c{n}, {CALLER}, must_say: a, state: {s}}}\n" for n, s in enumerate(states))
    )
    changes = (MOVED, STAYED, StateChange({"day": [1]}, {"day": [1], "new": "a"}))
    ends = [
        Ending(by, fault, "", understood, change)
        for by, fault, understood in (("caller", "", True), ("limit", "it went on", True), ("agent", "", False))
        for change in changes
    ]
    responses = [Response(sample, (Utterance(ending=end),), False) for sample in samples for end in ends]
    outputs = [[*endings.check_state(each), *endings.check_ending(each, [])] for each in responses]
    released = "calls/1 9a08d9b7dbacced0\ncalls/2 9a08d9b7dbacced0\ncalls/3 3394832bf6b359a9"
    assert_unchanged(endings.VERSION, outputs, released)
