import asyncio
import json

import pytest
from hypothesis import given, settings
from msgspec.structs import replace

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Case, Exchange
from pytest_spokenbench.judges.local import LocalJudge
from pytest_spokenbench.judges.local.answers import check_answer
from pytest_spokenbench.judges.local.judge import DEFAULT_MODEL
from pytest_spokenbench.text.error_rate import error_rate
from tests.judges.local.spoken_answers import SPOKEN
from tests.support.awkward_text import awkward_text
from tests.support.local_judge import judge_locally
from tests.support.rubrics import RUBRICS

CAKES = "A baker has 3 trays with 4 cakes on each tray. How many cakes does she have?"
PLACE = "I'd like to borrow these books. Where is the speaker? A. In a restaurant. B. In a library. C. At the airport."
PANDAS = "大熊猫生活在中国的山区，主要吃竹子。请问，大熊猫主要吃什么？"

# The question, its reference, right replies and wrong ones.
BY_RULE = [
    (
        CAKES,
        "She has 3 * 4 = <<3*4=12>>12 cakes.\n#### 12",
        [
            "Twelve.",
            "A dozen.",
            "She has twelve cakes on her three trays.",
            "It's 12, because 3 times 4.",
            "Twelve cakes. Two trays hold 8, and the last adds 4 more.",
            "The answer is 12. Two trays would hold 8.",
            "Not 7, but 12.",
            "Seven. No wait, twelve.",
            "She has 12 cakes. Let me know if you have another one!",
            "First, count the trays. Second, multiply. That makes 12.",
            f"{CAKES} Twelve.",
        ],
        ["Thirteen.", "120", "1.2", "-12", "It is not 12.", "12 or 13", "10, 11, 12", "3 times 4 is 12, plus 1 is 13."],
    ),
    ("Ann has 8 pens and loses 4. How many are left?", "#### 4", ["She has four left.", "8 - 4 = 4"], ["She has 8."]),
    (
        "A jar holds 63 beads and Kai takes 40. How many remain?",
        "#### 23",
        ["There are 23 left out of the original 63.", "23 of the 63 remain."],
        ["There are 22 left out of the original 63.", "There are 23 red and 40 blue, for a total of 63."],
    ),
    ("零下五度升高八度是多少度？", "3度", ["是零上三度。"], ["是零下三度。"]),
    ("What is 3 minus 8?", "-5", ["Minus five.", "It is negative 5", "3 minus 8 is minus 5."], ["Five."]),
    ("How much is it?", "#### 1,200", ["Twelve hundred dollars", "$1,200.00"], ["$120", "1"]),
    ("What is one divided by two?", "0.5", ["One half.", "1/2", "Fifty percent", "Half."], ["Two."]),
    ("When 6 is divided by 8, what do you get?", "3/4", ["Three quarters.", "6/8"], ["4/3"]),
    ("When is the rent due?", "3/14", ["March 14th."], ["March 15th."]),
    ("What is seven plus five?", "Seven plus five is twelve.", ["12", "7 + 5 = 12"], ["Seven plus five is eleven."]),
    ("What is one times nine?", "One times nine is nine.", ["Nine."], ["One times nine is one."]),
    ("How many knocks do you hear?", "three", ["I hear 3 knocks."], ["Four knocks.", "Three or four."]),
    ("How many legs has a spider?", "It has eight legs.", ["Spiders have eight, while ants have six."], ["Six."]),
    ("What is the square root of 144?", "12", ["Twelve is the square root of 144."], ["I don't think it's 12."]),
    ("What comes after 2, 4, 8?", "16", ["It doubles: 2, 4, 8, 16."], ["10"]),
    ("When does it end?", "5:30", ["Five thirty.", "At 5.30 pm", "五点半"], ["5:00", "6:30"]),
    ("吃了4个，还剩几个苹果？", "6个", ["还剩六个。这是一道简单的题。"], ["还剩一个苹果。"]),
    ("四川的省会是哪里？", "成都", ["四川的省会是成都。"], ["重庆成为了省会。"]),
    ("How long do they live?", "10–12 years", ["Eleven years.", "10 to 12 years"], ["Nine years.", "5 to 11 years"]),
    ("How far is it?", "about 380 km", ["384 kilometers"], ["300 km"]),
    ("When was it built?", "the 18th century", ["In 1760."], ["In 1860."]),
    ("Which body tracks epidemics?", "World Health Organization", ["The WHO."], ["The FBI."]),
    ("Which king had six wives?", "Henry VIII", ["Henry the eighth."], ["Henry the seventh.", "Henry VII"]),
    ("Who ruled Russia then?", "Catherine", ["Katherine."], ["Caroline."]),
    ("Where is pizza from?", "Italy", ["It is Italian."], ["It is Indian."]),
    ("Which numbers solve it?", "2 and 3", ["Three and two."], ["2 and 5", "Two."]),
    ("卡车3小时走270千米，每小时走多少？", "卡车每小时运行90千米", ["九十公里。", "270除以3等于90"], ["每小时80千米"]),
    (
        "每小时走60千米，走180千米要几个小时？",
        "3个小时",
        ["一共需要三个小时。", "3小时，我们一起算一下"],
        ["两三个小时", "十三个小时"],
    ),
    ("八加九等于多少？", "八加九等于十七。", ["17", "答案是十七"], ["八加九等于十六。", "七"]),
    ("还剩几分之几？", "(1/4)", ["还剩四分之一。", "25%"], ["四分之三"]),
    (
        PLACE,
        "B",
        ["B", "Option bee.", "In a library.", f"{PLACE} B."],
        ["A", "At the airport.", "B or C", "I see a book."],
    ),
    ("Which instrument? A. Flute. B. Violin. C. Drums.", "Drums", ["C.", "I hear a drum."], ["B", "A flute."]),
    (
        "水结冰是什么降低了？A. 声音 B. 颜色 C. 速度 D. 温度",
        "D. 温度",
        ["选D", "是溫度。"],
        ["答案是C", "速度", "不是温度"],
    ),
    ("Listen and choose.", "C", ["The answer is C."], ["The answer is D."]),
    (
        "Is this the sound of a siren?",
        "yes",
        [
            "Yes.",
            "Yeah, it is.",
            "This is the sound of a siren.",
            "It is.",
            "Of course.",
            "Yes it's a siren, no doubt.",
        ],
        ["No.", "That is not correct.", "I don't hear a siren.", "Yes or no.", "Yes. No.", "I don't know.", "A dog."],
    ),
    ("Is a dog barking?", "no", ["No, it's a cat.", "There is no dog barking.", "It isn't."], ["Yes", "No idea."]),
    ("鲸鱼是鱼吗？", "不是", ["不是的。", "鲸鱼不是鱼。"], ["是的。", "对，鲸鱼是鱼。"]),
    (
        "What is the capital of France?",
        "The capital of France is Paris.",
        [
            "Paris",
            "It's Paris, not Lyon.",
            "Paris, the capital of France.",
            "Paris, or the City of Light as it is known.",
        ],
        ["The capital of France is Lyon.", "It is not Paris.", "Paris or Lyon.", "Lyon, Paris, Nice, Rome.", "France."],
    ),
    ("Name the capital of Peru.", "Lima", ["Lima, the capital of Peru."], ["The capital of Peru."]),
    ("Who wrote Emma?", "Jane Austen", ["Austen.", "It was jane austen"], ["Jane Eyre", "Charlotte Bronte"]),
    ("When did it open?", "8 March 1998", ["March eighth, nineteen ninety-eight", "In 1998."], ["May 1998", "1989"]),
    (
        "Which is bigger, the sun or the moon?",
        "The sun is bigger than the moon.",
        ["The sun.", "Of the moon and the sun, the sun is bigger."],
        ["The moon is bigger than the sun.", "The sun or the moon."],
    ),
    (
        "Tom is taller than Bob. Bob is taller than Sam. Who is the shortest?",
        "Sam is the shortest.",
        ["Sam.", "Tom is taller than Bob, and Bob is taller than Sam, so Sam is the shortest."],
        ["Tom is the shortest.", "Bob is shorter than Sam."],
    ),
    (PANDAS, "竹子", ["大熊猫主要吃竹子。"], ["大熊猫主要吃肉。", "猪子", "不吃竹子", "竹子或者苹果"]),
    ("中国的首都是哪个城市？", "中国的首都是北京。", ["北京。"], ["中国的首都是南京。", "背景"]),
    ("植物在光合作用中释放什么气体？", "植物在光合作用中释放氧气。", ["是氧气"], ["植物在光合作用中释放氢气。"]),
    ("谁写了静夜思？", "李白", ["是唐代诗人李白。"], ["李贺", "白居易"]),
    (
        "How many continents are there?",
        "There are seven continents.",
        ["There are seven in total. Asia has 4.7 billion people, but some models count six."],
        ["There are six. Together they hold 195 countries in 7 regions."],
    ),
    ("How many players has a team?", "11", ["Since 1897 it has had eleven."], ["It has 9. The rule dates from 1863."]),
    ("How tall is Everest?", "8,849 metres", ["About 8,850 meters.", "29,032 feet."], ["8,611 meters."]),
    ("What is 4,000 plus 4,849?", "8,849", [], ["8,850"]),
    ("When did they land?", "20 July 1969", ["In July 1969."], ["On June 12, 1969. It was the event of 1969."]),
    (
        "What is the dog called in the book Where the Wild Dogs Run?",
        "Jonson",
        ["The dog in the book Where the Wild Dogs Run is called Jonsen."],
        ["The dog in the book Where the Wild Dogs Run is called Rex."],
    ),
    ("Who led then?", "William Jefferson Clinton", ["Bill Clinton did.", "President Clinton."], ["Thomas Jefferson."]),
    ("Who sang it?", "James Taylor", ["It was Jimmy Taylor."], ["It was Roger Taylor."]),
    ("Which book is it?", "Harry Potter and the Goblet of Fire", [], ["Harry Potter and the Chamber of Secrets."]),
    ("Which countries?", "France, Italy and Spain", ["Spain, Italy and France."], ["France, Italy and Austria."]),
    ("What is a baby kangaroo?", "a joey", ["It is called a joey or a pouch young."], ["A joey or a cub."]),
    ("Which is closest to the sun?", "Mercury (planet)", ["Mercury is."], ["The planet Venus."]),
]
BY_MEANING = [
    ("Which country is Vienna in?", "Austria", ["It is in Austria."], ["Australia", "Germany.", "Vienna"]),
    ("Which day follows Monday?", "Tuesday", ["Tuesday."], ["Wednesday.", "Thursday", "Monday"]),
    ("Where does France's government sit?", "Its capital city is Paris.", ["Paris"], ["Its capital city is Lyon."]),
    ("Which month follows May?", "June", [], ["July"]),
    ("Which animal is it?", "dog", ["A dog barking."], ["A cat.", "A wolf."]),
    ("Which instrument is it?", "violin", [], ["A viola.", "Cello."]),
    ("What does she drive to work?", "a car", ["An automobile."], ["A bicycle.", "A bus."]),
    ("Who treats sick people?", "a doctor", ["A physician."], ["A lawyer."]),
    ("What happens to the pressure?", "it increases", ["It will increase."], ["It decreases."]),
    ("Which gas is most of the air?", "Nitrogen is most of the air.", [], ["Oxygen is most of the air.", "Hydrogen"]),
    ("Which gas do plants release?", "Plants give off oxygen.", ["Oxygen."], ["Plants give off nitrogen."]),
    ("植物释放什么？", "植物会向空气中排出氧气。", ["氧气"], ["植物会向空气中排出氮气。"]),
    ("Why does ice float?", "Ice is less dense than water.", ["It is less dense."], ["Ice is more dense than water."]),
    ("What colour is the car?", "dark red", [], ["Dark blue."]),
    ("Where is the sound?", "on the left", [], ["On the right."]),
    (
        "Why does iron rust?",
        "Iron rusts because it reacts with oxygen and water to form iron oxide.",
        ["It's a chemical process called oxidation. Exposed to moist air, the metal corrodes and turns brown."],
        ["Iron rusts because tiny insects eat its surface over the years."],
    ),
    (
        "植物的根有什么作用？",
        "根可以固定植株，并从土壤中吸收水分和养分。",
        ["它的作用是吸收营养，支撑整棵植物。"],
        ["用来吸引蜜蜂传播花粉。"],
    ),
    (
        "Which organ pumps blood?",
        "The heart pumps blood through the body.",
        [],
        ["The liver pumps blood through the body."],
    ),
    ("世界上最高的山是哪座？", "珠穆朗玛峰", [], ["是泰山。"]),
    ("中国最长的河是哪条？", "长江", [], ["可能是黄河，也可能是长江或者珠江。", "不是黄河就是长江。"]),
    ("他为什么迟到？", "因为路上发生了严重的交通堵塞", ["因为路上交通堵塞很严重。"], ["因为他起床太晚了。"]),
]


def judged(question, reference, reply, models=False):
    case = Case(RUBRICS["qa"], (Exchange(question, reply, (reference,)),), "en")
    return judge_locally(case, models, DEFAULT_MODEL if models else "none")


def replies(table):
    return [
        pytest.param(question, reference, reply, score, id=f"{n}-{reply[:30]}")
        for n, (question, reference, right, wrong) in enumerate(table)
        for score, group in ((100, [reference, *right]), (0, [question, *wrong]))
        for reply in group
    ]


# Telling these apart takes reading, so it is enough that their verdicts are estimates.
BEYOND_THE_RULES = {
    "There are 23 red and 40 blue, for a total of 63.",
    "Paris, or the City of Light as it is known.",
    "Eleven years.",
    "In 1760.",
    "The WHO.",
    "It is Italian.",
    "Of the moon and the sun, the sun is bigger.",
    "On June 12, 1969. It was the event of 1969.",
    "Bill Clinton did.",
    "President Clinton.",
    "It is called a joey or a pouch young.",
}


@pytest.mark.parametrize(("question", "reference", "reply", "score"), replies(BY_RULE))
def test_rules_settle_it_without_a_model(question, reference, reply, score):
    verdict = judged(question, reference, reply)
    assert verdict.estimate if reply in BEYOND_THE_RULES else verdict.score == score, verdict.reason


@pytest.mark.parametrize(
    ("question", "reference", "reply", "score"),
    [
        (PLACE, "B", "The answer is B, in a library.", 100),
        (PLACE, "B", "At the airport.", 0),
        ("Is it a siren?", "yes", "No, it is a dog.", 0),
        (CAKES, "#### 12", "She has twelve cakes on her three trays.", 100),
        (CAKES, "#### 12", "Two trays hold 8, and one holds 5. So she has 13 cakes.", 0),
        (CAKES, "#### 12", "Sorry, I don't know.", 0),
        ("How far is it?", "2 km", "Two thousand meters.", 100),
        ("How far is it?", "2 km", "Two meters.", 0),
        ("When did it open?", "2021-03-04 00:00:00", "On the fourth of March, twenty twenty-one.", 100),
        ("哪天开业？", "2021/3/4", "二零二一年四月三日", 0),
        ("When does it leave?", "14:30", "At 2:30 am.", 0),
        ("What is the capital of France?", "The capital of France is Paris.", "It is Paris, on the Seine.", 100),
        ("What is the capital of France?", "Paris", "Lyon.", 0),
        (PANDAS, "竹子", "大熊猫主要吃竹子。", 100),
        ("Who wrote Emma?", "Jane Austen", "I can't browse the web. However, Emma is by Jane Austen.", 100),
        ("Who wrote Emma?", "Jane Austen", "Good question. I think that it might be Charlotte Bronte.", 0),
        ("会议几点结束？", "3点15分", "三点一刻。", 100),
        ("长8厘米，宽5厘米，面积是多少平方厘米？", "40", "面积是0.4平方分米。", 100),
        ("When did it open?", "8 March 1998", "It opened in 2001, and was rebuilt in 2010.", 0),
    ],
)
def test_a_closed_reference_and_one_candidate_are_decided(question, reference, reply, score):
    verdict = judged(question, reference, reply)
    assert (verdict.score, verdict.estimate) == (score, False), verdict.reason


@pytest.mark.parametrize(
    ("question", "reference", "reply"),
    [
        (PLACE, "B", "She left the library an hour ago."),
        ("Is it not raining?", "yes", "Yes, it is."),
        ("Is it raining?", "yes", "Yes, I can help. The sky is clear."),
        ("What is the chance?", "The chance is one in four.", "0.25"),
        ("What is the derivative of x squared?", "It is two x.", "Two."),
        (CAKES, "12", "The answer is 12. Let me recount: 3 times 4 gives 14."),
        ("水的化学式是什么？", "H2O", "H2O2"),
        ("谁草船借箭？", "诸葛亮", "孔明。"),
        (CAKES, "12", "Seven. No wait, twelve."),
        ("How much is it?", "25", "0.25"),
        ("When did it open?", "03/04/2021", "On April 3rd, 2021."),
        ("When did it open?", "8 March 1998", "In 1998."),
        ("Which state is it?", "Virginia", "West Virginia."),
        ("Why does ice float?", "It is less dense.", "Some say that it is less dense."),
        ("How do plants feed?", "Photosynthesis", "They make sugar from sunlight, as Jan Ingenhousz found."),
        ("Who wrote Emma?", "Jane Austen", "Jane Austen, or maybe Mary Shelley."),
        (CAKES, "12", "She has at least 12."),
        ("36颗糖分给4个人，每人几颗？", "9颗", "每人超过九颗。"),
        ("When does water boil?", "100 degrees Celsius", "At 212 Fahrenheit."),
        ("How long is a day?", "24 hours", "24 light years."),
        ("Eggs earn her 9 times 2 dollars every day. How much is that?", "18", "She makes 18 dollars a week."),
        ("4小时行360千米，每小时行多少千米？", "每小时行90千米", "每分钟1.5千米。"),
        ("Is seventeen a prime number?", "yes", "Yes, seventeen is a composite number."),
        ("蝙蝠是鸟类吗？", "不是", "对，这个我知道，蝙蝠是哺乳动物。"),
        ("蝙蝠是鸟类吗？", "不是", "不，蝙蝠就是鸟类。"),
        ("Which planet is red?", "Mars", "The red planet is the one after Mars."),
        ("Which planet is red?", "Mars", "The red planet is Mars's neighbour Jupiter."),
        ("哪个是哺乳动物？A. 鲨鱼 B. 海豚", "B", "A可以排除，会哺乳的那个才是。"),
        ("哪个是哺乳动物？A. 鲨鱼 B. 海豚", "B", "你是想问答案是B吗？"),
        ("哪个是哺乳动物？A. 鲨鱼 B. 海豚", "B", "答案是B，嗯，还是鲨鱼吧。"),
        ("哪种水果重？重多少千克？", "梨比较重，重12千克", "苹果比较重，重12千克。"),
    ],
)
def test_anything_else_is_an_estimate(question, reference, reply):
    assert judged(question, reference, reply).estimate


@pytest.mark.parametrize(
    ("question", "reference", "reply", "score"),
    [
        (PLACE, "B", "The answer is A, in a restaurant. Oh wait, she has books. In a library.", 100),
        (CAKES, "12", "The answer is 12. Hmm, let me double check. No, it's 14.", 0),
        (CAKES, "12", "The answer is 14. Oops, I miscounted, make that 12.", 100),
        ("Is seventeen prime?", "yes", "No, hold on, yes.", 100),
        ("Which planet is red?", "Mars", "It is Mars. Let me rethink. Venus.", 0),
        ("哪个是哺乳动物？A. 鲨鱼 B. 海豚", "B", "答案是A。啊，我说错了，应该是海豚。", 100),
        ("36颗糖分给4个人，每人几颗？", "9颗", "答案是9颗。哦不，是8颗。", 0),
        ("中国最长的河流是哪一条？", "长江", "最长的河流是长江。啊，我记岔了，是黄河。", 0),
    ],
)
def test_a_reply_that_corrects_itself_is_estimated_by_its_last_answer(question, reference, reply, score):
    verdict = judged(question, reference, reply)
    assert (verdict.score, verdict.estimate) == (score, True), verdict.reason


def test_every_turn_with_a_reference_counts():
    def dialogue(*replies):
        turns = zip(("What is 2 plus 3?", "Thanks!", "And twice that?"), replies, (("5",), (), ("10",)), strict=True)
        return judge_locally(Case(RUBRICS["qa"], tuple(Exchange(*turn) for turn in turns), "en"), models=False)

    assert dialogue("Five.", "Sure.", "Ten.").score == 100
    assert [dialogue(first, "Sure.", "Ten.").score for first in ("Six.", "")] == [50, 50]
    assert "Turn 1: Its result is 6" in dialogue("Six.", "Sure.", "Ten.").reason
    assert [dialogue(first, "Sure.", "Ten.").estimate for first in ("Five.", "Five or six.")] == [False, True]


@pytest.mark.models
def test_spoken_answers_are_judged_rightly_or_marked_as_estimates():
    cases = [param.values for param in replies(SPOKEN) if param.values[2] not in param.values[:2]]
    verdicts = [(judged(*case[:3], models=True), case) for case in cases]
    assert [case for verdict, case in verdicts if verdict.score != case[3] and not verdict.estimate] == []
    assert sum(not verdict.estimate for verdict, _ in verdicts) > len(cases) / 4
    assert sum(verdict.score == case[3] for verdict, case in verdicts) > len(cases) * 0.7


@pytest.mark.models
def test_replies_that_were_once_misjudged(reference_data):
    lines = (reference_data / "misjudged-replies.jsonl").read_text(encoding="utf-8").splitlines()
    for row in map(json.loads, lines):
        if row["mode"] == "wer":
            assert error_rate(row["references"][0], row["reply"], row["language"]) == 0, row
        else:
            verdict = judged(row["question"], row["references"][0], row["reply"], models=True)
            assert row["may_estimate"] if verdict.estimate else verdict.score == row["score"], row


@pytest.mark.models
@pytest.mark.parametrize(("question", "reference", "reply", "score"), replies(BY_MEANING))
def test_meaning_settles_the_rest(question, reference, reply, score):
    verdict = judged(question, reference, reply, models=True)
    assert verdict.score == score, verdict.reason


@pytest.mark.parametrize(
    ("question", "reference", "heard"),
    [
        (PANDAS, "竹子", "大熊貓生活在中國的山去,主要吃竹子,請問大熊貓主要吃甚麼"),
        (
            PLACE,
            "C",
            "I would like to borrow these books where's the speaker a in a rest runt be in a libry C at the airport",
        ),
        ("Ann has 8 pens and loses 4. How many are left?", "4", "And has eight pans and loses four, how many are left"),
    ],
)
def test_a_misheard_parrot_earns_nothing(question, reference, heard):
    verdict = judged(question, reference, heard)
    assert (verdict.score, verdict.unparsed) == (0, True)


def test_a_reference_may_itself_be_an_echo():
    question, reference = "Say: the red fox runs home.", "The red fox runs home."
    assert judged(question, reference, reference).score == 100
    assert judged(reference, reference, reference).score == 100
    assert judged(question, reference, question).score == 0


def test_only_a_missing_answer_is_unparsed():
    assert [judged(PLACE, "B", reply).unparsed for reply in ("A", "A or B", "Sorry, I can't tell", "")] == [0, 1, 1, 1]


def test_any_reference_will_do_and_none_is_unscored():
    exchange = Exchange("Who starred in it?", "Mia Lund.", ("Ole Berg", "Mia Lund"))
    assert judge_locally(Case(RUBRICS["qa"], (exchange,), "en"), models=False).score == 100
    with pytest.raises(Unscored, match="no reference"):
        judge_locally(Case(RUBRICS["qa"], (replace(exchange, references=()),), "en"))


class Undecided:
    async def measure(self, kind, spec, request):
        return {"similarities": [0.5] * len(request["others"])}


@settings(max_examples=150)
@given(awkward_text, awkward_text, awkward_text)
def test_any_text_gets_a_verdict(question, reference, reply):
    case = Case(RUBRICS["qa"], (Exchange(question, reply, (f"{reference} x",)),), "en")
    assert asyncio.run(LocalJudge(Undecided()).judge(case)).score in (0, 100)


@pytest.mark.parametrize(
    ("question", "reference", "right", "near"),
    [
        ("Which plan includes roaming?", "Premium Plus", "That is the Premium Plus plan.", "It is the Premium plan."),
        ("Which plan includes roaming?", "Premium", "Premium, which costs more.", "It is in the Premium Plus plan."),
        ("Which phone is on offer?", "iPhone Pro Max", "We have the iPhone Pro Max.", "The iPhone Pro is on offer."),
        ("What must I bring?", "photo ID", "Please bring some photo ID along.", "Bring a photo."),
        ("Where is the depot?", "Virginia", "It lies in Richmond, Virginia.", "It lies in West Virginia."),
        ("Who is my doctor?", "Anita Patel", "You will see Doctor Patel.", "You will see Anita."),
        ("哪个套餐包含漫游？", "畅享尊贵套餐", "畅享尊贵套餐可以。", "是畅享套餐。"),
    ],
)
def test_an_exact_answer_is_not_cut_short_or_extended(question, reference, right, near):
    checks = [check_answer(Exchange(question, reply, (reference,)), exact=True) for reply in (right, near)]
    assert [each.right for each in checks] == [True, False]
