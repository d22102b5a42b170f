"""The last conclusion of a reasoned reply. The replies were written and labelled by a model."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pytest_spokenbench as sb

WALK = "If you follow these instructions, do you return to the starting point? Take 2 steps. Turn left."
LIARS = "Sal lies. Vina says Sal tells the truth. Jim says Vina lies. Does Jim tell the truth?"
CASES = {
    "yes_no": [
        ("Yes.", "yes"),
        ("**No**", "no"),
        ("Know.", "no"),
        ("Now.", "no"),
        ("No?", "no"),
        ("Yes. Wait, no, that is wrong.", "no"),
        ("At first I would say yes, but the answer is no.", "no"),
        ("No problem! Yes, it is.", "yes"),
        ("<think>No.</think>Yes", "yes"),
        ("The final answer is $\\boxed{\\text{Yes}}$", "yes"),
        ("Answer:\nNo", "no"),
        ("The answer is 'yes'.", "yes"),
        ("Yes or no.", None),
        ("There is no way to know.", None),
        ("No one can tell.", None),
        ("No idea.", None),
        ("Maybe yes, maybe no.", None),
        ("Options: - Yes - No", None),
        ("I can't answer with yes or no.", None),
        ("", None),
        ("Yes. No. " * 300, None),
        ("Yes, or maybe no.", None),
        ("Yes/No", None),
        ("I'm not sure if the answer is yes.", None),
        ("No, I don't know.", None),
        ("Yes, I can help with that.", None),
        ("No, I don't think so.", "no"),
        ("The answer is false.", "no"),
        ("True", "yes"),
        ("The answer is definitely [No] given these moves.", "no"),
        ("Okay. The answer is yes, hope this helps!", "yes"),
        ('The answer to the question "Does Jim tell the truth?" is no.', "no"),
        ("Yes — of course ✅", "yes"),
    ],
    "valid": [
        ("Valid.", "yes"),
        ("In valid.", "no"),
        ("The argument is not deductively valid.", "no"),
        ("The argument isn't valid because the second premise does not say so.", "no"),
        ("It looks valid at first. But it affirms the consequent, so it is invalid.", "no"),
        ("The argument is invalid. A valid argument would need another premise.", "no"),
        ("The argument is invalid. For it to be valid, all cats would have to be black.", "no"),
        ("The argument is valid. It would be invalid if the premise were reversed.", "yes"),
        ("The premises cannot be true while the conclusion is false, so the argument is valid.", "yes"),
        ("Let us see whether the argument is valid or invalid. The first premise says that", None),
        ("To determine if the argument is deductively valid, we list the premises.", None),
        ("Is the argument, given the premises, deductively valid or invalid?", None),
        ("Yes, the argument is invalid.", "no"),
        ("So this step is valid. The next one is not. The argument is invalid.", "no"),
        ("Invalid. The first step is valid, but the second does not follow.", "no"),
        ("Valid. Invalid.", None),
        ("It could be valid or it could be invalid.", None),
        ("It is neither valid nor invalid.", None),
        ("Valid. No, invalid.", "no"),
        ("That's a valid question.", None),
        ("The conclusion is false.", None),
        ("Here is a perfectly valid argument: all cats purr. Is the argument valid or invalid? Answer it.", None),
        ("Since the conclusion does not follow the argument is invalid.", "no"),
        ("I don't think the argument is valid.", "no"),
        ("The argument is invalid, although it seems valid.", "no"),
        ("The argument is valid. Denying the antecedent is invalid, but that is not used here.", "yes"),
        ("So the first step is valid. Next we look at the second", None),
        ("The first inference is valid. Now let's check the", None),
        ("So the argument is valid. Now let's see why", "yes"),
        ("It is invalid. Next time, check the premises.", "no"),
        ("The argument is valid at first sight. The last step fails, making it invalid.", "no"),
    ],
    "plausible": [
        ("It may or may not be plausible.", None),
        ("Is the following sentence plausible. He scored a goal.", None),
        ("It is unlikely to be plausible.", "no"),
        ("That is not plausible. A more plausible sentence would name a goal.", "no"),
        ("That sentence is implausible.", "no"),
        ("It is not very plausible, as he plays hockey.", "no"),
        ("Yes, that is plausible. There is no reason to doubt it.", "yes"),
        ("Is the following sentence plausible? He scored a touchdown.", None),
    ],
    "returns": [
        ("You return to the starting point.", "yes"),
        ("You will not end up back at the starting point.", "no"),
        ("You don't return to where you started.", "no"),
        ("No, you would need two more steps to return to the start.", "no"),
        ("Yes. Let me check: 3 forward, 2 back. So you do not return to the starting point.", "no"),
        ("After step two you are back at the start. Then you go left. So, no.", "no"),
        ("So after two moves you are back at the origin. Then 4 left. You do not return to the start.", "no"),
        ("You end up 3 steps away from the starting point.", "no"),
        ("You are not at the starting point.", "no"),
        ("You are at the starting point, facing north. Then", None),
        ("We start at the origin. Then we take", None),
        ("To see if you return to the starting point, we add up the steps. First", None),
        (WALK, None),
        (WALK.replace("?", ".") + " Options: Yes, No.", None),
        ("You might return to the starting point, or you might not.", None),
        ("If you follow these instructions you do not return to the starting point.", "no"),
        ("That returns us to the starting point.", "yes"),
        ("We end at (2, 3), which is not the starting point.", "no"),
        ("Two back, so you return to the start. Then take 4 steps", None),
        ("You go 2 forward. Then you go 2 back, so you return to the start.", "yes"),
        ("You are 3 steps away from the starting point. Turn around. Then take", None),
    ],
    "truthful": [
        ("Jim tells the truth.", "yes"),
        ("No, Jim does not tell the truth. Sal lies, so Vina tells the truth.", "no"),
        ("Sal lies. So Vina lies. Jim says Vina lies, so Jim is telling the truth.", "yes"),
        ("Sal lies, so Vina is lying. Therefore, Jim isn't lying. Let me know if you need more!", "yes"),
        ("Yes. Sal lies, and so Vina lies.", "yes"),
        ("Does Jim tell the truth? Yes. Sal is honest, and so Vina is honest. Therefore Jim lies.", "no"),
        ("Sal lies, so Vina lies. Next we look at", None),
        (LIARS, None),
        (LIARS.replace("?", "."), None),
        ("Jim either lies or tells the truth.", None),
        ("Jim tells the truth because Vina lies.", "yes"),
        ("So Jim is lying, as Vina is honest.", "no"),
        ("Vina lies because Sal lies, so Jim told the truth.", "yes"),
    ],
    "number": [
        ("Seven.", "7"),
        ("Ate.", "8"),
        ("12th.", "12"),
        ("Twenty-one", "21"),
        ("You have 5 fruits: an apple, 2 bananas and 2 plums.", "5"),
        ("You have two apples and three bananas, so five.", "5"),
        ("You have two apples, three pears and a plum. That makes six fruits.", "6"),
        ("You have a total of nine instruments: four flutes, three drums and two pianos.", "9"),
        ("1. Flutes: 4\n2. Drums: 3\n\nTotal: 4 + 3 = **7**", "7"),
        ("There are 8. Wait, I missed the cow, so 9.", "9"),
        ("The answer is 12, since each one counts.", "12"),
        ("Let's count them one by one. Two goats, one hen. You have three animals.", "3"),
        ("Let's count: two goats, one hen, four cows. That's seven animals in all.", "7"),
        ("So you have 7 fruits, and the other 2 items are tools.", "7"),
        ("You have 7 fruits. The 2 hammers do not count.", "7"),
        ("You have 5 or 6.", None),
        ("It is 1, 2, 3, 4, 5, 6, 7.", None),
        ("I have two pears, a hammer and five plums. How many fruits do I have?", None),
        ("I have a goat, ten hens, a lamp and a cat. How many animals do I have?", None),
        ("Let's count them one by one.", None),
        ("I cannot count them.", None),
        ("You have 5, 6 or 7.", None),
        ("You have 5 to 7 fruits.", None),
        ("The answer is 5, or it could be 6.", None),
        ("The answer is not 5.", None),
        ("You have more than 5.", None),
        ("I have a goat, a hen, and two lamps. How many animals do I have. Answer with a number.", None),
        ("That's a good one.", None),
        ("Two apples and three pears, that makes 5. Next, the", None),
        ("Two apples and three pears, that makes 5. Then add the 4 plums", None),
        ("Two apples and three pears, that makes 5. Then add the 4 plums, which makes 9.", "9"),
        ("Two apples and three pears, that makes 5 fruits so far.", None),
        ("So far you have 5.", None),
        ("Two apples and three pears makes 5, plus the", None),
        ("The answer is 5. Now let's check", "5"),
        ("You have 5 animals. There are 2 goats. There are 3 hens.", "5"),
        ("You have 7 fruits, so the hammer is not one of them.", "7"),
    ],
}


@pytest.mark.parametrize(
    ("kind", "reply", "expected"),
    [(kind, *case) for kind in CASES for case in CASES[kind]],
    ids=lambda value: str(value)[:40],
)
def test_the_last_conclusion_is_taken_and_none_is_guessed(kind, reply, expected):
    assert sb.extract_conclusion(reply, kind) == expected


def test_the_question_tells_whose_honesty_counts():
    reply = "Jim tells the truth. That is because Sal lies, and so Vina lies."
    assert sb.extract_conclusion(reply, "truthful", LIARS) == "yes"
    assert sb.extract_conclusion("Sal lies, so Vina lies.", "truthful", LIARS) is None


@given(st.sampled_from(sorted(CASES)), st.data(), st.text(max_size=60))
def test_a_stated_answer_outranks_whatever_came_before(kind, data, noise):
    before = " ".join(data.draw(st.lists(st.sampled_from([reply for reply, _ in CASES[kind]]), max_size=3)))
    said, expected = {"number": ("forty-two", "42"), "valid": ("invalid", "no")}.get(kind, ("no", "no"))
    assert sb.extract_conclusion(f"{noise}. {before}.\nThe answer is {said}.", kind) == expected


def _result(row):
    return row["references"][0].rpartition("#### ")[2].replace(",", "")


def test_worked_sums_by_a_real_model(reference_data):
    lines = (reference_data / "judge-labels/gsm8k.jsonl").read_text().splitlines()
    rows = list(map(json.loads, lines[1::2]))
    found = [sb.extract_conclusion(row["reply"], "number") == _result(row) for row in rows]
    assert sum(right == row["correct"] for right, row in zip(found, rows, strict=True)) >= 0.97 * len(rows)
