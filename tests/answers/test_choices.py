import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_spokenbench.answers.choices import extract_choice, parse_options, read_choice
from tests.support.awkward_text import awkward_text

LETTERS = dict.fromkeys("ABCD", "")
PLACES = {"A": "In a restaurant", "B": "In a library", "C": "At the airport"}
CHINESE = {"A": "学校", "B": "医院", "C": "银行", "D": "机场"}
quick = settings(max_examples=150)


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("The answer is B. A dog is barking.", "B"),
        ("A, no wait, it is D", "D"),
        ("**B**", "B"),
        ("b.", "B"),
        ("(c)", "C"),
        ("答案是C", "C"),
        ("选B", "B"),
        ("我選Ｄ。", "D"),
        ("Option bee", "B"),
        ("The answer is be.", "B"),
        ("See.", "C"),
        ("The answer is a.", "A"),
        ("I pick option a for this one", "A"),
        ("A is correct.", "A"),
        ("A because it is louder", "A"),
        ("Well, I'd say it's D. Do you agree?", "D"),
        ("Here is my final answer:\n\n**A**", "A"),
        ("**C: A bus going uphill.**", "C"),
        ("It is hard to tell. But if I had to guess, I'd say D.", "D"),
        ("I'm not sure. It could be C, as it sounds sad.", "C"),
        ("B。还有别的问题吗？", "B"),
        ("我觉得是D。", "D"),
        ("不是A，是C。", "C"),
        ("Not A, but B.", "B"),
        ("It's B, not C.", "B"),
        ("A is wrong and C is wrong, so B.", "B"),
        ("The answer is B. Option A describes a cat, and C is a bird.", "B"),
        ("The answer is A. Actually, the answer is C.", "C"),
        ("The answer is C. A is actually a cat.", "C"),
        ("The answer is C. Many people pick A by mistake.", "C"),
        ("The answer is A. No wait, I choose C.", "C"),
        ("I choose A at first, but the pitch rises.</think>\n\nC", "C"),
        ("<think>A barks, B meows.</think><answer>C</answer>", "C"),
        ("选项 (C) $2.5\\mathrm{A}$。", "C"),
        ("The piece is in D minor, so B.", "B"),
        ("B: a flute\nC: an oboe\nD: a horn\n\nThe horn is lowest.\n\n**D**", "D"),
        ("system\nBe helpful.\nuser\nPick A, B, C or D.\nA: x\nB: y\nassistant\nIt's C.", "C"),
    ],
)
def test_a_letter_is_found(reply, letter):
    assert extract_choice(reply, LETTERS) == letter


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "E",
        "I see a dog",
        "A car goes by.",
        "The answer is a dog.",
        "Let me see.",
        "It could be.",
        "A or B",
        "The answer is A or B.",
        "It is B, or maybe it is C.",
        "The answer is A. The answer is B.",
        "A\nB\nC\nD",
        "可能是A，也可能是B",
        "Sorry, I can't tell",
        "I am unable to choose (A, B, C, or D) from this.",
        "None of the options fit.",
        "So the answer is not A, but something else.",
        "I don't think it's B.",
        "I can't hear it. If clip B has five beeps, then the answer would be B.",
        "I can't hear clip A. Could you describe it?",
        "It was recorded in Washington, D.C.",
        "A. Tea. B. Milk. C. Juice. D. Water.",
        "system\nBe helpful.\nuser\nIs it A?\nassistant\nI need more detail.",
    ],
)
def test_no_answer_is_never_guessed(reply):
    assert extract_choice(reply, LETTERS) is None


@pytest.mark.parametrize(
    ("reply", "options", "letter"),
    [
        ("In a library.", PLACES, "B"),
        ("She must be in the library", PLACES, "B"),
        ("Be, in a library.", PLACES, "B"),
        ("Not in a restaurant. At the airport.", PLACES, "C"),
        ("A library or an airport.", PLACES, None),
        ("I can't tell whether it is a library.", PLACES, None),
        ("Where is she? A, in a restaurant, be in a library, see at the airport.", PLACES, None),
        ("A, in a restaurant, be in a library, see at the airport.", PLACES, None),
        ("他在醫院。", CHINESE, "B"),
        ("不是学校，是银行。", CHINESE, "C"),
        ("火车", {"A": "坐飞机", "B": "坐火车"}, "B"),
        ("学校或者医院", CHINESE, None),
        ("I hear seven times.", {"A": "7 times", "B": "17 times"}, "A"),
        ("Which one do you mean?", {"A": "1", "B": "2"}, None),
        ("Dark red.", {"A": "red", "B": "dark red"}, "B"),
        ("It is in C major.", {"A": "C major", "B": "A minor", "C": "G major"}, "A"),
        ("Vitamin A", {"A": "vitamin C", "B": "vitamin A"}, "B"),
        ("A dog is barking.", {"A": "A cat is purring", "B": "A dog is barking"}, "B"),
        ("The answer is B. A dog is barking.", {"A": "A dog is barking", "B": "Rain"}, "B"),
        ("Bee.", {"A": "Bee", "B": "Wasp"}, "A"),
        ("It is sea.", {"A": "sea", "B": "lake", "C": "river"}, "A"),
        ("Oboe, flute.", {"A": "Flute, Oboe", "B": "Oboe, Flute"}, "B"),
        ("None of the above.", {"A": "Tea", "B": "None of the above"}, "B"),
        ("He goes by train.", {"A": "By bus", "B": "By train"}, "B"),
        ("Under the table.", {"A": "On the table", "B": "In the box"}, None),
        ("Tea", {"A": "tea", "B": "tea"}, None),
        ("No, he did not.", {"A": "Yes", "B": "No"}, "B"),
        ("I have no clue.", {"A": "Yes", "B": "No"}, None),
    ],
)
def test_an_options_own_words(reply, options, letter):
    assert extract_choice(reply, options) == letter


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("Where? A. In a restaurant. B. In a library. C. At the airport.", PLACES),
        ("Where?\n(A) In a restaurant\n(B) In a library\n(C) At the airport\nGive the letter.", PLACES),
        ("Where? A: In a restaurant, B: In a library, or C: At the airport?", PLACES),
        ("Where? a) In a restaurant b) In a library c) At the airport", PLACES),
        ("Where? Option A, In a restaurant. Option B, In a library. Option C, At the airport. Choose one.", PLACES),
        ("A: Hi. B: Hello. Where are they? A.In a restaurant.B.In a library.C.At the airport.", PLACES),
        ("在哪里？A. 学校 B. 医院 C. 银行 D. 机场", CHINESE),
        ("在哪里？A、学校；B、医院；C、银行；D、机场。请选择。", CHINESE),
        ("在哪里？Ａ学校Ｂ医院Ｃ银行Ｄ机场", CHINESE),
        ("Which? A. Vitamin C. B. Vitamin D. C. Vitamin A.", {"A": "Vitamin C", "B": "Vitamin D", "C": "Vitamin A"}),
        ("Which? A. Vitamin B. B. Iron. C. Zinc.", {"A": "Vitamin B", "B": "Iron", "C": "Zinc"}),
        ("What is it? A. A dog. B. A cat.", {"A": "A dog", "B": "A cat"}),
        ("A baker has 3 trays. How many cakes?", {}),
        ("Train A leaves at 3 and train B leaves at 4. Which is first?", {}),
        ("A car drives from A to B. How far is it?", {}),
        ("A、B两地相距90千米，要走几小时？", {}),
    ],
)
def test_options_in_a_question(question, options):
    assert parse_options(question) == options


@pytest.mark.parametrize(
    ("reply", "plain"),
    [
        ("B", True),
        ("B, in a library.", True),
        ("The answer is B. Nobody borrows books at the airport.", True),
        ("B. At the airport.", False),
        ("It might be B.", False),
        ("The answer is B, but C would fit too.", False),
        ("Gate B was closed.", False),
    ],
)
def test_a_choice_is_plain_only_if_nothing_points_elsewhere(reply, plain):
    assert read_choice(reply, PLACES) == ("B", plain)


@quick
@given(awkward_text, st.sampled_from([LETTERS, PLACES, CHINESE]))
def test_the_result_is_an_option_or_nothing(text, options):
    assert extract_choice(text, options) in (*options, None)
    assert "".join(parse_options(text)) in "ABCDEFGH"


@quick
@given(st.permutations("ABCD"), st.sampled_from([" or ", ", ", "/", " and ", "或者", "、"]), st.integers(2, 4))
def test_a_list_of_letters_is_no_choice(letters, joint, count):
    assert extract_choice(f"The answer is {joint.join(letters[:count])}.", LETTERS) is None


@quick
@given(st.permutations(["oboe", "double bass", "bass", "钢琴"]), st.sampled_from("ABCD"))
def test_the_choice_follows_the_text_wherever_it_stands(texts, letter):
    options = dict(zip("ABCD", texts, strict=True))
    assert extract_choice(f"It sounds like {options[letter]}.", options) == letter
    assert parse_options("Which? " + " ".join(f"{key}. {text}" for key, text in options.items())) == options


def test_recorded_odd_replies(reference_data):
    recorded = json.loads((reference_data / "xmodbench-recorded/odd-replies.json").read_text(encoding="utf-8"))
    rows = [row for rows in recorded.values() for row in rows if row["reply"] is not None]
    with_one_letter = read = 0
    for row in rows:
        answer = row["reply"].split("\nassistant\n")[-1]
        letters = set(re.findall(r"(?<![A-Za-z])[A-D](?![A-Za-z])", answer))
        chosen = extract_choice(row["reply"], LETTERS)
        assert chosen is None or chosen in letters, answer
        if re.search(r"A, B, C, or D|is not [A-D]|then the answer", answer):
            assert chosen is None, answer
        elif len(letters) == 1:
            with_one_letter += row["count"]
            read += row["count"] * (chosen is not None)
    assert with_one_letter > 1500
    assert read / with_one_letter > 0.99


@pytest.mark.parametrize(
    ("reply", "first_option", "expected"),
    [
        ("正确答案是席", "学校", "C"),
        ("我选低。", "学校", "D"),
        ("答案是西。", "西", "A"),
        ("答案是西安。", "学校", None),
        ("我选择比较好的", "学校", None),
    ],
)
def test_a_letter_that_a_chinese_transcript_wrote_as_a_character(reply, first_option, expected):
    assert extract_choice(reply, {"A": first_option, "B": "医院", "C": "银行", "D": "机场"}) == expected


@pytest.mark.parametrize(("ending", "letter"), [("", None), (" I would say clay.", "B")])
def test_options_that_are_read_back_choose_nothing(ending, letter):
    options = {"A": "sand", "B": "clay", "C": "rock", "D": "water"}
    assert extract_choice(f"Soil is mostly A. sand B. clay C. rock D. water.{ending}", options) == letter


@pytest.mark.parametrize(
    ("reply", "options", "letter"),
    [
        ("我觉得是衣愿。", CHINESE, "B"),
        ("基场", CHINESE, "D"),
        ("不是学校，是衣院。", CHINESE, "B"),
        ("学校或者衣院", CHINESE, None),
        ("是议员。", CHINESE, None),
        ("是攻势。", {"A": "公式", "B": "公事", "C": "银行"}, None),
        ("是公事。", {"A": "公式", "B": "公事", "C": "银行"}, "B"),
        ("It is the flower.", {"A": "Flour", "B": "Sugar"}, "A"),
        ("It is the flower.", {"A": "Flour", "B": "Flower"}, "B"),
        ("It is the floor.", {"A": "Flour", "B": "Sugar"}, None),
    ],
)
def test_an_option_is_known_by_its_sound_unless_another_has_that_sound(reply, options, letter):
    assert extract_choice(reply, options) == letter
