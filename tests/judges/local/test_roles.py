"""A reply that has the reference's number or words, and says another thing with them."""

import pytest

from pytest_spokenbench.judges.base import Exchange
from pytest_spokenbench.judges.local.answers import check_answer

BAGS, PENCILS = "How many bags can I bring?", "Tom had 50 pencils and gave away 8. How many are left?"
CASES = [
    (
        BAGS,
        "2",
        ["Two.", "You're allowed 2 suitcases.", "Bring 2 bags to gate 2.", "Two bags, and the desk opens at 2 pm."],
        ["We open at 2 pm.", "Press 2 for an agent.", "Go to gate 2.", "It costs $2.", "Ask on June 2.", "In 2 days."],
    ),
    ("Which gate is it?", "12", ["Gate 12.", "It is 12."], ["Boarding starts at 12 pm.", "It boards in 12 minutes."]),
    ("How many days does it take?", "3", ["It takes 3 days."], []),
    ("When do you close?", "5", ["At 5 pm."], []),
    ("我可以带几件行李？", "2", ["两件。"], ["我们2点开门。"]),
    (
        "What is the address?",
        "12 Oak Street, Flat 4",
        ["It is Flat 4, 12 Oak Street.", "Oak Street 12, flat 4."],
        ["It is 4 Oak Street, Flat 12."],
    ),
    ("Where is it?", "12 Oak Street", ["Oak Street, number 12."], ["It is 14 Oak Street, flat 12."]),
    ("Where is it?", "12 Park Lane, York", ["In York, at 12 Park Lane."], ["It is 12 York Lane, Park."]),
    ("What is the route?", "Paris to London", ["To London from Paris."], ["London to Paris."]),
    ("Who wrote it?", "John Smith", ["Smith, John.", "Smith John."], []),
    ("Which two?", "Paris and London", ["London and Paris."], []),
    ("Who is my adviser?", "Bill", ["It is Bill.", "it is bill"], ["I have sent your bill."]),
    ("Which flower is it?", "Rose", ["It is a rose."], []),
]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(("question", "reference", "right", "wrong"), CASES)
def test_a_value_counts_only_in_the_role_that_was_asked_for(question, reference, right, wrong, exact):
    checks = {reply: check_answer(Exchange(question, reply, (reference,)), exact=exact) for reply in right + wrong}
    assert [reply for reply, check in checks.items() if check.right] == right


@pytest.mark.parametrize(
    ("reply", "decided"), [("He gave away 42.", False), ("He lost 42 pencils.", False), ("He has 42 left.", True)]
)
def test_a_count_with_a_verb_of_its_own_is_left_to_the_language_model(reply, decided):
    check = check_answer(Exchange(PENCILS, reply, ("42",)))
    assert (check.sure or check.final) == decided
