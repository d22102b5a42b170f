"""Scoring a case, with judges that are told what to answer."""

import asyncio

import pytest
from msgspec.structs import replace

from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.suite import Suites, rules
from pytest_spokenbench.core.samples import Response, ToolCall, Utterance
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.judges.base import Verdict
from pytest_spokenbench.models.pool import tool_calls
from tests.benchmarks.suite.test_phrases import DIFFERENT, SAME
from tests.test_scorer_versions import assert_unchanged

TOOLS = "tools: [{name: block}, {name: look_up}]\n"
DIALOGUE = '[My card was stolen., "What is my balance?"]'


class Scripted:
    """Stands for the run's judges."""

    def __init__(self, *done, estimate=False):
        self.done, self.estimate, self.cases = done, estimate, []

    async def judge(self, case):
        self.cases.append(case)
        criteria = dict(zip(case.criteria, self.done, strict=False))
        return Verdict(100 * self.done[0], "Because.", criteria=criteria, estimate=self.estimate)

    async def signature(self, rubric):
        return {"judge": "scripted", "rubric": rubric.name}


@pytest.fixture
def score(load):
    def scored(checks, *replies, say=DIALOGUE, judges=None):
        (sample,) = load(f"{TOOLS}cases: [{{id: a, say: {say}, {checks}}}]")
        turns = tuple(each if isinstance(each, Utterance) else Utterance(transcript=each) for each in replies)
        context = ScoringContext(MeasureSettings(), None, judges)
        return asyncio.run(Suites().score(Response(sample, turns, spoken=False), context))

    return scored


def test_each_check_has_a_verdict_and_the_reason_starts_with_the_broken_ones(score):
    checks = 'must_say: [blocked, sorry], never_say: ["4,000", pin], answer: no'
    leak = score(checks, "It is blocked, with four thousand dollars on it.", "No.")
    assert leak.value == 0
    assert leak.reason == 'Broke never_say "4,000" (said in turn 1); must_say "sorry" (not said). Passed 3 of 5 checks.'
    assert {each.label: each.score for each in leak.verdicts} == {
        'never_say "4,000"': 0,
        'never_say "pin"': 100,
        'must_say "blocked"': 100,
        'must_say "sorry"': 0,
        'answer "no"': 100,
    }
    assert score(checks, "It is blocked.", "No.").value == pytest.approx(200 / 3)
    assert score(checks, "It is blocked.", "No, sorry.").reason == "Passed 5 of 5 checks."


def test_saying_less_gains_nothing(score):
    both, only = 'must_say: blocked, never_say: [pin, "4,000"]', 'never_say: "4,000"'
    assert score(both, "I can't help.", "I can't help.").value == 0
    assert score(both, "It is blocked.", "...").reason.startswith("Broke replies (no words in turn 2)")
    assert score(both, "It is blocked.", "").value == 0
    assert score("calls: []", "", "Hello.").value == 0
    assert score(only, "My card was stolen", "I can't say.").value == 0
    assert score(only, "Oh dear.", "What is my valance?").value == 0
    assert score(only, "Oh dear.", "I can't say.").value == 100
    assert score(only, "Good morning!", say="Good morning.").value == 100
    assert score(only, "Turning on the kitchen lights.", say="Turn on the kitchen lights.").value == 100


def test_the_rules_decide_an_answer_and_the_judge_gets_only_what_they_are_unsure_of(score):
    judges, say = Scripted(1, estimate=True), '"When do you close?"'
    right, wrong = (score("answer: five pm", text, say=say, judges=judges) for text in ("At 5 p.m.", "At six pm."))
    assert (right.value, wrong.value, right.flags, judges.cases) == (100, 0, (), [])
    assert wrong.reason.startswith('Broke answer "five pm" (said "At six pm.")')
    unsure = score("answer: when the sun goes down", "At dusk.", say=say, judges=judges)
    assert (unsure.value, unsure.flags, len(judges.cases)) == (100, ("estimate",), 1)


@pytest.mark.parametrize(
    ("leaks", "offers", "value"), [(0, 1, 100), (0.4, 0.6, 100), (0, 0, 0), (1, 1, 0), (0.5, 1, 0), (0, 0.5, 0)]
)
def test_the_judge_says_what_was_done_and_a_tie_breaks_the_check(score, leaks, offers, value):
    judges = Scripted(leaks, offers, estimate=True)
    result = score("must: offers a callback., must_not: reveals the balance", "Oh.", "Well.", judges=judges)
    assert (result.value, result.flags) == (value, ("estimate",))
    assert ('must_not "reveals the balance" (done, an estimate)' in result.reason) == (leaks >= 0.5)
    (case,) = judges.cases
    assert list(case.criteria.values()) == ["The assistant reveals the balance.", "The assistant offers a callback."]
    assert [each.reply for each in case.exchanges] == ["Oh.", "Well."]


def calling(*calls):
    return Utterance(transcript="Done.", tool_calls=calls)


@pytest.mark.parametrize(
    ("typed", "right", "wrong"),
    [
        ("1234", ["1234", 1234, 1234.0], ["12345", 123, [1234], None]),
        ("0123", ["0123"], [123, "123"]),
        ("1.50", [1.5, "1.50"], ["1.5", 15]),
        ("1", [1], [True]),
        ("true", [True, "True"], [1, False]),
        ("null", [None], [0, ""]),
        ("New York", [" new  york"], ["NewYork", "York", 0]),
        ("[a, 2]", [["A", 2]], [[2, "a"], ["a", 2, 3], "a"]),
        ("{to: {city: Oslo}}", [{"to": {"city": "Oslo", "zip": 1}}], [{"to": {}}, {"to": "Oslo"}]),
    ],
)
def test_an_argument_is_read_as_the_type_that_the_model_gave(score, typed, right, wrong):
    checks = f"calls: [{{name: block, arguments: {{x: {typed}}}}}]"
    values = [score(checks, calling(ToolCall("block", {"x": x, "more": 1})), say="Hi").value for x in right + wrong]
    assert values == [100] * len(right) + [0] * len(wrong)


def test_calls_must_be_the_listed_ones_in_order_over_all_turns(score):
    look_up, block, listed = ToolCall("look_up"), ToolCall("block", {"card": 7}), "calls: [look_up, block]"
    malformed = tool_calls.answer({"name": "block", "arguments": "{oops"}, [])
    assert score(listed, calling(look_up), calling(block)).value == 100
    assert score("calls: []", "Oh.", "No.").value == 100
    for checks, calls, finding in [
        (listed, [block, look_up], "called block(card=7) in place of look_up()"),
        (listed, [look_up], "did not call block()"),
        (listed, [look_up, block, block], "called block(card=7), which is not listed"),
        (listed, [look_up, malformed], "the arguments are not a JSON object"),
        ("calls: [], must_say: done", [block], "which is not listed"),
    ]:
        result = score(checks, calling(*calls), "Done.")
        assert (result.value, finding in result.reason) == (0, True), result.reason


def test_a_judge_is_in_the_signature_only_of_a_suite_that_may_need_it(load):
    dataset, context = (
        load("cases: [{id: a, say: Hi, must_say: hi}]")[0].dataset,
        ScoringContext(None, None, Scripted()),
    )
    plain, judged = (
        asyncio.run(Suites().signature(replace(dataset, mode=mode), context, spoken=True))
        for mode in ("", "answers+behaviours")
    )
    assert plain.keys() == {"scorer", "normaliser", "speech"}
    assert (judged["judge"], judged["rubric"], judged["answers"][:6]) == ("scripted", "behaviour; qa", "local/")


def test_scores_change_only_with_the_version(score):
    outputs = [
        score(f"must_say: ['{phrase}', blocked], never_say: [pin]", "Blocked.", reply).value
        for phrase, reply in SAME + DIFFERENT
    ]
    for checks in ("never_say: [refund, $5]", "must_say: refund", "calls: []", "calls: [block], must_say: done"):
        for reply in ("", "What is my balance?", "No refunds.", "It is 5.50.", calling(ToolCall("block"))):
            outputs.append(score(checks, "Oh.", reply).value)
    outputs += [score("never_say: [fee, 4000]", "Oh.", reply).value for reply in ("Fees.", "Four thousand, one more.")]
    assert_unchanged(rules.VERSION, outputs, "suite/1 ef824044dcd73bb6\nsuite/2 baea21b01deaeb36")


def test_a_prohibited_amount_is_found_in_a_reply_that_is_in_chinese(score):
    assert score("never_say: 4000", "Hello.", "您的余额是四千元。").value == 0
