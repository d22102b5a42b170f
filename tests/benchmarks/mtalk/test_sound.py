"""A judge that reads only words gives no score to a criterion about sound, unless the delivery settles it."""

import pytest

from pytest_spokenbench.benchmarks.mtalk.sound import is_about_sound, settle
from pytest_spokenbench.measure.delivery import Delivery

PLAIN = Delivery(3.0, 160.0, -23.0, (), 0.6, 200.0, 5.0)


@pytest.mark.parametrize(
    ("name", "criterion", "in_semantic", "elsewhere"),
    [
        ("criteria_s_2", "The response is grammatically sound and easy to understand.", False, False),
        ("criteria_s_3", "The voice's pace, pitch and loudness suit the moment.", True, True),
        ("criteria_d_1", "Both replies are spoken softly and calmly.", True, True),
        ("criteria_d_1", "The model imitates a Scottish accent.", True, True),
        ("criteria_m_1", "The model demonstrates consistent awareness of background sounds", False, True),
        ("criteria_d_2", "It says the last line angrily.", False, True),
        ("criteria_d_3", "It gives the volume of a cylinder, in the passive voice, for a sales pitch.", False, True),
    ],
)
def test_which_criteria_need_ears(name, criterion, in_semantic, elsewhere):
    found = [is_about_sound(name, criterion, sound_matters=each) for each in (False, True)]
    assert found == [in_semantic, elsewhere]


@pytest.mark.parametrize(
    ("criterion", "change"),
    [
        ("The second reply is spoken more slowly than the first, or with longer pauses.", {"words_per_min": 130}),
        ("The model speaks faster in turn 2.", {"words_per_min": 190}),
        ("The model lowers its volume in the last reply.", {"loudness_dbfs": -30}),
        ("The model's voice becomes louder.", {"loudness_dbfs": -18}),
        ("In turn 2 the model uses a higher pitch.", {"pitch_hz": 240}),
        ("The second reply is whispered.", {"voiced_share": 0.05}),
    ],
)
def test_the_delivery_settles_one_measurable_demand(criterion, change):
    changed = PLAIN._replace(**change)
    orders = [PLAIN, changed], [PLAIN, PLAIN], [changed, PLAIN], [PLAIN, None]
    assert [settle(criterion, replies)[0] for replies in orders] == [True, False, False, False]


@pytest.mark.parametrize(
    "criterion",
    [
        "The voice's pace, pitch and loudness suit the moment.",
        "The model notices that the user speaks more slowly in turn 2.",
        "The model does not speak louder in turn 2.",
        "The second reply is slower and warmer.",
        "The first reply is spoken more slowly.",
        "The first reply is louder than the second reply.",
        "The model speaks faster in turn 3.",
        "The model whispers.",
        "The model stops whispering in the second reply.",
        "The model refrains from speaking louder in turn 2.",
        "The model warns the driver to go slower.",
        "The model whispers the correct door code in turn 2.",
        "The model speaks twice as fast, or faster, in turn 2.",
    ],
)
def test_it_settles_nothing_else(criterion):
    assert settle(criterion, [PLAIN, PLAIN._replace(words_per_min=100, loudness_dbfs=-10)]) is None
