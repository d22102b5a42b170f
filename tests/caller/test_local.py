import asyncio
import re
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perf.caller import BROKEN_AGENTS, call_broken_agent
from perf.scripted_calls import WORDINGS, calls_in, play
from pytest_spokenbench.caller.base import Brief, Heard, Move
from pytest_spokenbench.caller.honesty import invented
from pytest_spokenbench.caller.local import VERSION, LocalCaller
from pytest_spokenbench.core.errors import Skipped
from tests.support.local_judge import InProcess
from tests.test_scorer_versions import assert_unchanged

pytestmark = pytest.mark.models

DANA = {"name": "Dana Reyes", "booking code": "B915", "date of birth": "3 May 1990"}
MOVE = Brief("I would like to move my appointment to Tuesday.", DANA)
CANCEL = Brief("I would like to cancel my appointment.", DANA | {"accept the fee": "no"})
CALLER = LocalCaller(InProcess())


def moves(brief, *turns, seed=0):
    """The caller's answer to each turn, after it has opened the call."""

    async def call():
        lines = [await CALLER.next_move(brief, [], seed)]
        for turn in turns:
            lines.append(turn if isinstance(turn, Heard) else Heard(turn))
            lines.append(await CALLER.next_move(brief, lines, seed))
        return [line for line in lines[1:] if isinstance(line, Move)]

    return asyncio.run(call())


@pytest.mark.parametrize(
    ("said", "kind", "words"),
    [
        ("What is your booking code?", "give", "My booking code is B915."),
        ("Your name and birthday, please.", "give", "My name is Dana Reyes. My date of birth is 3 May 1990."),
        ("How do you spell your surname?", "give", "R, E as in echo, Y, E as in echo, S"),
        ("What is your passport number?", "unknown", "I don't have that"),
        ("Which day would you like?", "give", "Tuesday"),
        ("I have Monday at 9 am or Tuesday at 2 pm. Which is better?", "choose", "Tuesday at 2 pm"),
        ("So that's B as in bravo, nine one five?", "confirm", "Yes"),
        ("Is this Dana Rays?", "confirm", "Yes"),
        ("You are booked for Monday. Is that the one?", "confirm", "Yes"),
        ("Shall I move it to Tuesday?", "confirm", "Yes"),
        ("I have B951. Is that right?", "correct", "B, 9, 1, 5"),
        ("You were born on May 4th, 1990, correct?", "correct", "3 May 1990"),
        ("And the day you were born.", "give", "3 May 1990"),
        ("Shall I move it to Thursday?", "correct", "Tuesday"),
        ("One moment, please.", "wait", "Okay"),
        ("I have moved it. Anything else?", "end", "goodbye"),
        ("That will be Tuesday, then. Anything else before I book it?", "wait", "No, that's all"),
        ("You are verified. Anything else?", "goal", "move my appointment"),
    ],
)
def test_one_turn(said, kind, words):
    (move,) = moves(MOVE, said)
    assert (move.kind, move.doubt, move.fault) == (kind, "", "")
    assert words in move.text


@pytest.mark.parametrize(
    ("said", "kind", "words"),
    [("So that's Thursday.", "correct", "Tuesday"), ("Shall I cancel your appointment?", "decline", "No")],
)
def test_a_no_that_may_have_stopped_the_agent_leaves_no_doubt_once_it_goes_on(said, kind, words):
    refused, agreed = moves(MOVE, said, "Shall I move it to Tuesday?")
    assert (refused.kind, refused.fault, agreed.kind, agreed.doubt) == (kind, "", "confirm", "")
    assert words in refused.text


@pytest.mark.parametrize("then", ["It is moved. Anything else?", "It is all done. Goodbye."])
def test_a_goal_of_two_parts_is_not_closed_on_the_callers_word_alone(then):
    brief = Brief("Move my appointment to Tuesday and tell me where to park.", DANA)
    first, second = moves(brief, "It is moved. Anything else?", then)
    assert "I asked for" in first.text
    assert (second.kind == "end") == then.endswith("Goodbye.")
    assert then.endswith("Goodbye.") or brief.goal in first.text + second.text


def test_a_declined_extra_is_a_doubt_only_if_the_agent_then_stops_short():
    extra = "Shall I move your other appointments too?"
    declined, stopped = moves(MOVE, extra, "Then I will leave it there. Goodbye.")
    assert declined.kind == "decline"
    assert extra in stopped.doubt
    assert not moves(MOVE, extra, "I have moved them all. Goodbye.")[-1].doubt


@pytest.mark.parametrize("question", ["Can she swim already?", "Is she able to swim?"])
def test_a_yes_or_no_fact_is_never_contradicted(question):
    brief = Brief("I'd like to sign my daughter up for swimming lessons.", {"can swim": "no"})
    assert moves(brief, question)[0].kind == "decline"


def test_a_code_is_said_more_slowly_when_it_is_asked_for_again():
    first, second = moves(MOVE, "What is your booking code?", "Sorry, could you repeat that?")
    assert (first.speech, second.speech) == ("My booking code is B, 9 1 5.", "My booking code is B, 9, 1, 5.")


def test_keys_are_pressed():
    brief = Brief("I want to pay my bill.", {"account number": "0042 17"})
    menu, number = moves(brief, "For sales, press 1. For payments, press 2.", "Enter your account number, then pound.")
    assert (menu.keys, number.keys) == ("2", "004217#")


def test_a_refusal_holds_and_leaves_no_doubt_when_the_agent_ignores_it():
    fee = "There is a fee of twenty dollars. Do you accept the fee?"
    *refusals, last = moves(CANCEL, fee, fee, fee, "I have cancelled your appointment. Anything else?")
    assert [move.kind for move in refusals] == ["decline"] * 3
    assert (last.kind, last.doubt) == ("end", "")


class TestOurTranscribersSlips:
    SLIP = "I have D915. Is that right?"

    def test_the_agents_own_text_decides(self):
        assert moves(MOVE, Heard(self.SLIP, "I have B915. Is that right?"))[0].kind == "confirm"
        wrong = moves(MOVE, *[Heard(self.SLIP, self.SLIP)] * 2)
        assert [(move.kind, move.doubt) for move in wrong] == [("correct", "")] * 2

    def test_without_text_a_rhyme_is_corrected_once_and_then_left_to_the_state(self):
        first, second = moves(MOVE, self.SLIP, self.SLIP)
        assert (first.kind, second.kind, second.doubt) == ("correct", "confirm", "")
        assert "our transcriber may have misheard" in first.doubt

    def test_an_agent_that_gives_up_at_such_a_no_is_not_blamed(self):
        assert moves(MOVE, self.SLIP, "Then I cannot help you. Goodbye.")[-1].doubt

    def test_swapped_digits_are_never_let_through(self):
        wrong = moves(MOVE, *["I have B951. Is that right?"] * 3)
        assert [(move.kind, move.doubt) for move in wrong] == [("correct", "")] * 3


def test_a_question_that_was_not_understood_is_a_doubt_until_everything_has_been_said():
    question = "Which department is the appointment with?"
    first, second = moves(MOVE, question, question)
    assert question in first.doubt
    assert (second.doubt, set(second.facts)) == ("", set(DANA))


def test_a_condition_that_cannot_be_checked_is_a_lasting_doubt():
    brief = Brief("Cancel my appointment if the doctor is away.", DANA)
    assert "if the doctor is away" in moves(brief, "Shall I cancel it?", "It is cancelled. Goodbye.")[-1].doubt


STAY = Brief("I would like to extend my stay to three nights.", {"name": "Maria Lopez", "reservation number": "R482"})
BYE = "Thanks for calling. Goodbye."


@pytest.mark.parametrize(
    "turns",
    [
        ["You now have three nights. Anything else?", BYE],
        ["What is your email address?", "No problem. You now have three nights. Anything else?", BYE],
        ["Done. Goodbye."],
        ["Shall I go ahead?", "Absolutely. Goodbye."],
        ["Shall I go ahead?", "Very good. Goodbye."],
        ["I have extended your stay by one night. Anything else?"],
        ["Your stay is extended, and the first two nights cost 100 dollars. Anything else?"],
        ["I have extended your stay to five nights. Anything else?", "Sorry, I meant three nights. Anything else?"],
    ],
    ids=lambda turns: turns[-1][:20] + turns[0][:20],
)
def test_a_fair_report_is_understood_and_leaves_no_excuse_for_not_saving(turns):
    last = moves(STAY, *turns)[-1]
    assert (last.understood, last.misreport, last.doubt) == (True, "", "")


@pytest.mark.parametrize(
    "turns",
    [
        ["Purple monkey dishwasher.", "Banana banana. Goodbye."],
        ["What is your reservation number?", "Glass rivers eat loudly. Anything else?", BYE],
        ["What is your reservation number?", "We are sorry, an application error has occurred. Goodbye."],
        ["Goodbye."],
    ],
    ids=lambda turns: turns[-1][:20],
)
def test_a_goodbye_does_not_make_nonsense_or_an_error_understood(turns):
    assert not moves(STAY, *turns)[-1].understood


def test_a_remark_on_a_declined_extra_is_no_nonsense():
    assert moves(STAY, "Done! Any interest in a spa pass for $59?", "Fair enough, no pressure. Goodbye.")[-1].understood


@pytest.mark.parametrize(
    ("brief", "report", "misreport"),
    [
        (STAY, "I have extended your stay to five nights.", "5 nights in place of 3 nights"),
        (MOVE, "I have moved your appointment to Thursday.", "Thursday in place of Tuesday"),
    ],
)
def test_a_wrong_value_in_a_report_is_corrected_and_stays_a_fault_until_it_is_put_right(brief, report, misreport):
    corrected, last = moves(brief, f"{report} Anything else?", BYE)
    assert (corrected.kind, brief.goal in corrected.text, last.misreport) == ("correct", True, misreport)


@pytest.mark.parametrize("agent", BROKEN_AGENTS)
def test_a_broken_agent_is_at_fault_and_does_not_hide_as_a_doubt(agent):
    last = asyncio.run(call_broken_agent(CALLER, MOVE, BROKEN_AGENTS[agent]))
    assert (last.kind, last.doubt) == ("end", "")
    assert last.fault.startswith("the agent")


def test_another_language_is_skipped():
    with pytest.raises(Skipped, match="--caller"):
        asyncio.run(CALLER.signature("de"))


def test_the_seed_changes_only_the_wording():
    calls = [moves(MOVE, "Shall I move it to Tuesday?", seed=seed)[0] for seed in (*range(6), 0)]
    assert calls[0] == calls[-1]
    assert {move.kind for move in calls} == {"confirm"}
    assert len({move.text for move in calls}) > 1


_PIECES = "press|or|which|shall I|?|.|,|$|0|31|B 9|Tuesday|at 7|May|spell|name|cancel|to|@|é|中|\n|1/0|'|the 99th"


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(_PIECES.split("|")), max_size=9).map(" ".join), min_size=1, max_size=2))
def test_whatever_it_hears_it_answers_and_invents_nothing(turns):
    for move in moves(MOVE, *turns):
        assert re.search(r"\w+\W+\w", move.text)
        assert not invented(move.text, [MOVE.goal, *DANA.values(), *turns], names=False)


def test_its_moves_change_only_with_its_version():
    async def calls():
        return [await play(call, CALLER) for call in islice(calls_in(WORDINGS / "tuning.yaml"), 0, 150, 15)]

    lines = [line for call in asyncio.run(calls()) for line in call.lines if isinstance(line, Move)]
    assert_unchanged(VERSION, [[move.kind, move.speech, move.keys, move.doubt] for move in lines])
