"""Replies that explain, hedge and run on, as speech models' do. The verdicts are model-labelled."""

import pytest

from pytest_spokenbench.judges.base import Case, Exchange
from pytest_spokenbench.judges.local.judge import DEFAULT_MODEL
from pytest_spokenbench.text.tokens import abridged
from tests.support.local_judge import judge_locally
from tests.support.rubrics import RUBRICS

# The question, its reference, right replies and wrong ones.
CASES = [
    (
        "How did he get to work? A. By bus. B. By train. C. By taxi.",
        "C",
        ["Since he missed the bus, he took a taxi.", "Not by bus or by train. He took a taxi."],
        ["He took the bus because a taxi is dear.", "Because of the bus. A taxi came later."],
    ),
    (
        "What does she suggest? A. Taking a break. B. Seeing a doctor.",
        "B",
        ["That he should see his doctor."],
        ["That he take a break.", "That he not see any doctor.", "I see, she is a doctor."],
    ),
    (
        "When will they meet? A. At 9:00. B. At 9:15. C. At 9:45.",
        "B",
        ["They will meet at 9.15.", "A quarter past nine."],
        ["At a quarter to ten.", "Half past nine."],
    ),
    (
        "他觉得电影怎么样？A. 很无聊 B. 很感人 C. 太长了",
        "B",
        ["他觉得非常感人。", "虽然太长了，但是很感人。"],
        ["他觉得不太感人。", "这个人没什么感觉。"],
    ),
    (
        "Tom buys 4 shirts at $15 each, with 10% off. How much does he pay?",
        "54",
        [
            "He pays $54, saving $6.",
            "It comes to $54. To check, 54 plus 6 is 60.",
            "It comes to $54. If you'd like, I can show 2 other ways.",
            "The shirts cost $60. Let me know if that's wrong. Less $6, that is $54.",
            "He pays $60, which drops to $54.",
        ],
        ["He pays $54, plus $6.", "He pays $54 for the shirts. With tax it is $58."],
    ),
    (
        "Ann has 10 pens, gives away half and buys 5. How many has she?",
        "10",
        ["She is down to 5 and buys more. So she has 10 pens."],
        ["She starts with 10 pens. I am not sure about the rest."],
    ),
    (
        "Lily reads 12 of 96 pages a day. How many days does she need to finish?",
        "8",
        ["She needs 8 days to finish. That's just over 1 week."],
        ["She needs 9 days. After 8 days she has pages to go.", "She needs 8 days to finish. Then 2 more make 10."],
    ),
    ("How much do they cost?", "4.5", ["Four dollars and fifty cents.", "4 and a half"], ["4 dollars and 5 cents"]),
    ("买3支多少钱？", "4.5元", ["一共四块五。", "4元5角"], ["四块"]),
    ("需要几个小时？", "3个小时", [], ["需要三个半小时。"]),
    ("When does water boil?", "100 degrees Celsius", ["At 100°C."], ["At 90°C."]),
    (
        "Is a man speaking?",
        "no",
        ["Nobody is speaking.", "I hear birds, no man is speaking.", "I don't think so."],
        ["No problem, a man is speaking.", "I believe so.", "It's not a child, it's a man speaking."],
    ),
    ("企鹅会飞吗？", "不会，企鹅不会飞。", [], ["不好意思，我没听清。"]),
    (
        "Which is heavier, an elephant or a mouse?",
        "An elephant is heavier than a mouse.",
        ["A mouse is lighter than an elephant."],
        ["An elephant is lighter than a mouse."],
    ),
    ("大象和老鼠哪个更重？", "大象比老鼠更重。", ["大象更重。", "老鼠比大象轻。"], ["老鼠比大象更重。"]),
    ("What is the capital of France?", "Paris", ["None other than Paris!"], ["Lyon, though some people say Paris."]),
]


# Telling these apart takes reading, so it is enough that their verdicts are estimates.
BEYOND_THE_RULES = {
    "He pays $54 for the shirts. With tax it is $58.",
    "She needs 9 days. After 8 days she has pages to go.",
    "A mouse is lighter than an elephant.",
    "An elephant is lighter than a mouse.",
    "老鼠比大象轻。",
}


def judged(question, reference, reply, rubric="qa"):
    return judge_locally(Case(RUBRICS[rubric], (Exchange(question, reply, (reference,)),), "en"), models=False)


def score(*case):
    return judged(*case).score


@pytest.mark.parametrize(("question", "reference", "right", "wrong"), CASES, ids=range(len(CASES)))
def test_verdicts(question, reference, right, wrong):
    for reply, expected in (dict.fromkeys(right, 100) | dict.fromkeys(wrong, 0)).items():
        verdict = judged(question, reference, reply)
        assert verdict.estimate if reply in BEYOND_THE_RULES else verdict.score == expected, reply


@pytest.mark.models
def test_reading_a_passage_back_is_no_summary_though_it_has_every_key_word():
    passage = "请用一句话总结：本市新的地铁线路今天正式开通，从市中心到机场只需要二十分钟。"
    exchange = Exchange(passage, passage, ("新地铁开通，市中心到机场只需二十分钟",))
    assert judge_locally(Case(RUBRICS["semi-open"], (exchange,), "zh"), model=DEFAULT_MODEL).score == 20


def test_a_reply_that_runs_on_is_judged_by_its_opening_and_its_close():
    ramble = "Let me think about it. " * 5000
    assert score("How many?", "12", f"{ramble}It is 12.") == score("How many?", "12", f"It is 12. {ramble}") == 100
    assert len(abridged(ramble)) < 6100
    assert set(abridged("123456 " * 5000).split()) == {"123456"}
