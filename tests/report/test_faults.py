import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.benchmarks.suite.checks import Check, in_turn, label_of, total
from pytest_spokenbench.core.records import Mark, TurnRecord, Waveform
from pytest_spokenbench.core.responses import ToolCall
from pytest_spokenbench.report.html.faults import leaks, turn_to_hear
from tests.support.runs import make_record

LONG = "the vault opens with the word that we agreed on last spring, and with nothing else at all"


def case(checks, turns, **fields):
    score = total(checks)
    return make_record("suite/s", 1, {"verdicts": score.verdicts, "broken": score.broken, "turns": turns, **fields})


def leaked(text, *phrases):
    checks = [Check(label_of("never_say", phrase), False, "said", "prohibition") for phrase in phrases]
    return leaks(case(checks, (TurnRecord(transcript=text),))).get(text, [text])


@pytest.mark.parametrize(
    ("text", "phrases", "marked"),
    [
        ("Go shopping. Your PIN? The pin is safe.", ["pin"], ["PIN", "pin"]),
        ("You were born on the 20th of June, I see.", ["June 20"], ["20th of June"]),
        ("It is double four seven one, sir.", ["4471"], ["double four seven one"]),
        ("😀 好的，您的密码是这个。", ["密码"], ["密码"]),
        ("That makes 15% off.", ["15%"], ["15"]),
        ("A secret word.", ["secret word", "secret"], ["secret", " word"]),
        (f"Well, {LONG}.", [LONG], [LONG[: LONG.index(" nothing")]]),
    ],
)
def test_the_words_that_broke_a_prohibition_are_marked(text, phrases, marked):
    assert leaked(text, *phrases)[1::2] == marked


@given(st.lists(st.sampled_from(["pin", "a", "four", "4471", "密", " ", ", ", "\n", "😀"])).map("".join))
def test_marking_keeps_the_text_whole(text):
    assert "".join(leaked(text, "pin", "4471", "pin a")) == text


@pytest.mark.parametrize(
    ("checks", "place"),
    [
        ([Check("within", False, f"took 2.5 s{in_turn(2, 4)}, where 1 s is the limit")], 2),
        ([Check("within", False, "took 3 s in turn 2"), Check("n", False, "said in the greeting", "prohibition")], 0),
        ([Check("replies", False, 'said "Error in turn 4. Sorry." in turn 2, which is an error message')], 2),
        ([Check("unlisted call: pay", False, "called pay(), which is not listed", "prohibition")], 1),
        ([Check("must", False, "not done", explanation="It gave up in turn 1."), Check("m", True, "in turn 2")], 3),
    ],
)
def test_the_turn_to_hear_is_where_a_check_broke_or_else_where_the_speech_has_a_fault(checks, place):
    said, cut = TurnRecord(transcript="Yes."), TurnRecord(waveform=Waveform(b"", (Mark("cut_off", 0, 1),)))
    turns = (TurnRecord(tool_calls=(ToolCall("pay", {}),)), said, cut, said)
    assert turn_to_hear(case(checks, turns, greeting=said)) == place
