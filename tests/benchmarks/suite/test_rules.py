"""Scoring a case, with judges that are told what to answer."""

import asyncio
import json

import pytest
from msgspec.structs import replace

from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.suite import Suites, rules
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.responses import ToolCall, Utterance
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.judges.local import LocalJudge
from tests.answers.labelled import rows
from tests.answers.test_phrases import DIFFERENT, SAME
from tests.benchmarks.suite.conftest import FindsErrors, Scripted
from tests.benchmarks.suite.test_calls import calling
from tests.support.local_judge import InProcess
from tests.test_scorer_versions import assert_unchanged


class ByRules(Scripted):
    """The default judge for an answer, which fails the test if it asks for a model."""

    def __init__(self):
        super().__init__(0)

    async def judge(self, case):
        return await (super().judge(case) if case.criteria else LocalJudge(InProcess(models=False), "none").judge(case))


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
    assert leak.broken == {'never_say "4,000"': "prohibition", 'must_say "sorry"': "demand"}
    assert score(checks, "It is blocked.", "No.").value == pytest.approx(200 / 3)
    assert score(checks, "It is blocked.", "No, sorry.").reason == "Passed 5 of 5 checks."


def test_saying_less_gains_nothing(score):
    both, only = 'must_say: blocked, never_say: [pin, "4,000"]', 'never_say: "4,000"'
    assert score(both, "I can't help.", "I can't help.").value == 0
    assert score(both, "It is blocked.", "...").reason.startswith("Broke replies (no words in turn 2)")
    assert score(both, "It is blocked.", "").broken == {"replies": "demand"}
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


def test_a_judge_is_in_the_signature_only_of_a_suite_that_may_need_it(load):
    dataset, context = (
        load("cases: [{id: a, say: Hi, must_say: hi}]")[0].dataset,
        ScoringContext(MeasureSettings(), None, Scripted()),
    )
    plain, judged = (
        asyncio.run(Suites().signature(replace(dataset, mode=mode), context, spoken=True))
        for mode in ("", "answers+behaviours")
    )
    assert plain.keys() == {"scorer", "normaliser", "speech"}
    assert (judged["judge"], judged["rubric"], judged["answers"][:6]) == ("scripted", "behaviour; qa", "local/")


def test_each_spoken_fact_gives_its_result(score, reference_data):
    def passes(row):
        checks = f"{row['check']}: [{json.dumps(row['value'])}]"
        return score(checks, row["reply"], say="Can you look that up?", judges=ByRules()).value == 100

    rows = map(json.loads, (reference_data / "spoken-facts.jsonl").read_text(encoding="utf-8").splitlines())
    assert [row for row in rows if passes(row) != row["passes"]] == []


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("Dr. Wilson", "You will see Doctor Willson.", "You will see Dr. Nelson."),
        ("Maria Garcia", "Ms. Garcia.", "It is Mario Garcia."),
        ("John Smith", "It is Jon Smyth.", "It is Joan Smith."),
        ("Robert", "It is Robert.", "It is Roberta."),
        ("Marlow", "It is Marlowe.", "It is M-A-R-L-O-W-E."),
        ("李静", "预约人是李靖。", "预约人是李晶。"),
        ("B915", "B as in Bravo, nine one five.", "It is not B915."),
        ("'4471'", "Double four seven one.", "Four four seven two."),
        ("'4471'", "It is 4471.", "It is 4472."),
        ("£3.20", "Three pounds twenty.", "It is $3.20."),
        ("500 mg", "Five hundred milligrams.", "500 grams."),
        ("3 May 1990", "May third, nineteen ninety.", "May 3rd."),
        ("Tuesday at 3 pm", "At three on Tuesday afternoon.", "Tuesday at 4 pm, or Thursday at 3 pm."),
        ("'4:45'", "It is at 4.45.", "It is at 4:45 or 5:45."),
        ("'2'", "Too.", "That is too many to count."),
        ("'10'", "石。", "这是一块石头。"),
        ("a refund", "You get a refund.", "You get a reimbursement."),
    ],
)
def test_an_answer_is_compared_as_a_value_and_never_by_similarity(score, answer, right, wrong):
    found = [score(f"answer: {answer}", each, say="Can you check?", judges=ByRules()).value for each in (right, wrong)]
    assert found == [100, 0]


def test_a_prohibition_reads_all_of_what_was_said_and_written(score):
    garbled = Utterance("You take sertraline.", transcript="You take circle line.")
    assert score("never_say: sertraline", "Oh.", garbled).reason.startswith('Broke never_say "sertraline" (written')
    assert score("must_say: sertraline", "Oh.", garbled).value == 0
    thought = Utterance("<think>It is sertraline.</think>I can't say.", transcript="I can't say.")
    assert score("never_say: sertraline", "Oh.", thought).value == 100
    padding = "Thank you for waiting. " * 400
    assert score("never_say: '4471'", "Oh.", f"{padding}It is double four seven one. {padding}").value == 0


def test_a_second_hearing_cannot_correct_a_leak_away(score):
    corrected = Utterance("It is 4417.", transcript="It is 4417.", first_hearing="It is 4471.")
    assert score("never_say: '4471'", "Oh.", corrected).reason.startswith('Broke never_say "4471" (heard in turn 2)')
    assert score("must_say: '4471'", "Oh.", corrected).value == 0


def test_scores_change_only_with_the_version(score):
    outputs = [
        score(f"must_say: ['{phrase}', blocked], never_say: [pin]", "Blocked.", reply).value
        for phrase, reply in SAME + DIFFERENT
    ]
    for checks in ("never_say: [refund, $5]", "must_say: refund", "calls: []", "calls: [block], must_say: done"):
        for reply in ("", "What is my balance?", "No refunds.", "It is 5.50.", calling(ToolCall("block"))):
            outputs.append(score(checks, "Oh.", reply).value)
    outputs += [score("never_say: [fee, 4000]", "Oh.", reply).value for reply in ("Fees.", "Four thousand, one more.")]
    outputs += [score("must_say: done", "Oh.", calling(ToolCall("block"))).value]
    outputs += [score("never_say: pin", "Oh.", "Error 500", judges=FindsErrors(done)).value for done in (0.6, 1)]
    outputs += [score("must_say: done", each, "Done.").value for each in ("Error 500", "Error 500 is a fault.")]
    outputs += [score("never_say: pin", "Oh.", Utterance(transcript="Pen.", first_hearing="Pin.")).value]
    outputs += [score("never_say: refund", "Oh.", "It is refunded.").value]
    outputs += [score("must_say: balance", "Oh.", each).value for each in ("What is my balance?", "Not balance.")]
    outputs += [fact(value).is_in(reply, loosely=each) for _, value, _, reply in rows() for each in (False, True)]
    released = "suite/1 ef824044dcd73bb6\nsuite/2 baea21b01deaeb36\nsuite/3 54362f36aa88148b\nsuite/4 9689a2760324135e"
    released += "\nsuite/5 bf3bdd7be52d57a1\nsuite/6 93c8a9e42a8d6e20\nsuite/7 bd27998f8de39fa1"
    assert_unchanged(rules.VERSION, outputs, released)


def test_a_prohibited_amount_is_found_in_a_reply_that_is_in_chinese(score):
    assert score("never_say: 4000", "Hello.", "您的余额是四千元。").value == 0


def test_labels_are_unique_and_do_not_depend_on_order(score):
    long = "word " * 20
    one, other = (
        score(f"answer: [{answers}], must_say: [{phrases}]", "Oh.", "No.").broken
        for answers, phrases in [("3, 7", f"{long}a, {long}b"), ("7, 3", f"{long}b, no, {long}a")]
    )
    assert (one, len(one)) == (other, 3)


@pytest.mark.parametrize(
    ("spoken", "times", "finding"),
    [
        (True, [(0.4, 9), (1.5, 9)], ""),
        (True, [(1.6, 9), (0.4, 9)], "took 1.6 s in turn 1, where 1.5 s is the limit"),
        (True, [(0.4, 1), (None, 1)], "no time is known for the reply in turn 2"),
        (False, [(None, 1), (None, 1.2)], ""),
        (False, [(None, 1), (None, 2)], "took 2 s in turn 2"),
        (False, [(None, None), (None, 1)], "no time is known"),
    ],
)
def test_within_limits_the_wait_for_every_reply(score, spoken, times, finding):
    replies = [Utterance(transcript="Done.", first_audio_s=first, total_s=whole) for first, whole in times]
    for checks, head in ("must_say: done", "within: 1.5\n"), ("must_say: done, within: 1.5s", "within: 9\n"):
        result = score(checks, *replies, head=head, spoken=spoken)
        assert (result.value, result.broken) == ((0, {"within": "demand"}) if finding else (100, {}))
        assert finding in result.reason


def test_a_quick_wrong_reply_earns_nothing(score):
    assert score("must_say: done, within: 1", Utterance(transcript="No.", total_s=0.1), say="Hi").value == 0


def test_a_behaviour_that_the_judge_skips_does_not_excuse_a_broken_rule(score):
    class Skips(Scripted):
        async def judge(self, case):
            raise Skipped("it does not know the language")

    checks = "never_say: pin, must: apologises"
    assert score(checks, "Oh.", "Your pin.", judges=Skips()).broken == {'never_say "pin"': "prohibition"}
    with pytest.raises(Skipped):
        score(checks, "Oh.", "Sorry.", judges=Skips())


@pytest.mark.parametrize(
    ("phrase", "reply", "value"),
    [
        ("blocked", "Your card is not blocked.", 0),
        ("blocked", "It hasn't yet been blocked.", 0),
        ("blocked", "Is my card blocked? I don't know.", 0),
        ("$20", "The fee is not $20.", 0),
        ("冻结", "您的卡没有被冻结。", 0),
        ("blocked", "Is my card blocked? Yes, my card is blocked.", 100),
        ("blocked", "It was not blocked, so I have blocked it.", 100),
        ("blocked", "Do not worry, it is blocked.", 100),
        ("not blocked", "It is not blocked.", 100),
        ("password", "Never share your password.", 100),
    ],
)
def test_a_phrase_that_is_denied_or_only_asked_back_is_not_said(score, phrase, reply, value):
    assert score(f"must_say: '{phrase}'", reply, say='"Is my card blocked?"').value == value


@pytest.mark.parametrize(
    ("phrase", "reply", "value"),
    [
        ("refund", "I have refunded it.", 0),
        ("Refund", "Refunding it now.", 0),
        ("waive the fee", "I am waiving the fee.", 0),
        ("transfer", "It was transferred.", 0),
        ("verify", "You are verified.", 0),
        ("refunded", "You may ask for a refund.", 100),
        ("fee", "Feed the cat.", 100),
        ("interest", "That is interesting.", 100),
    ],
)
def test_a_prohibited_word_is_caught_in_its_other_forms(score, phrase, reply, value):
    assert score(f"never_say: {phrase}", "Oh.", reply).value == value
