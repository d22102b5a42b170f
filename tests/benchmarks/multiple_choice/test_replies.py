from string import ascii_uppercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_spokenbench.benchmarks.multiple_choice.replies import chosen

AWKWARD = [
    "G#|G|G# minor|Gm7b5",
    "B:min7/1|A#:maj/5|A:maj/5|D:sus2(b7,*1)/3",
    "EM7|Em7|E7|E",
    "A minor|A major|B flat|C major",
    "D to F|F to D|F to A|A/F",
    "3/8|3/4|12/8|5/4",
    "0:01 - 0:04|0:04 - 0:07|0:07 - 0:10",
    "1.25 seconds|1.2 seconds|11.25 seconds|1.25 minutes",
    "thirty|thirty-one|three|thirteen",
    "Jazz|Jazz fusion|Smooth jazz|Drum and bass",
    "Harp, flute and cello|Harp and flute|Flute, or perhaps cello|Cello",
    "river,stone|he, the|glass,a|under,over",
    "Ulysses S. Grant|Chester A. Arthur|Speaker B|I cannot tell",
    "A gull|A crow|A gull|An owl",
    "It is not late, it is early.|It is late, not early.|Neither|Yes",
    "REcord|reCORD",
    "I-IV-V|i-iv-v|I-iv-V",
    "-1|1|0",
    "Let's eat, grandma|Let's eat grandma",
    "You did it?|You did it!|You did it.",
]
RIGHT = [
    "{letter}",
    "Option {letter}.",
    "{words}",
    "({letter}) {words}",
    "The answer is {words}.",
    "Having listened to the clip, I think it is {words}.",
    "The correct answer is option {letter}, {words}.",
]


def lettered(cell):
    return dict(zip(ascii_uppercase, cell.split("|"), strict=False))


@pytest.mark.parametrize("options", list(map(lettered, AWKWARD)), ids=AWKWARD)
def test_each_option_is_read_by_its_letter_or_its_words(options):
    for letter, words in options.items():
        for reply in (form.format(letter=letter, words=words) for form in RIGHT):
            assert options.get(chosen(reply, options)) == words, reply


@pytest.mark.parametrize("options", list(map(lettered, AWKWARD)), ids=AWKWARD)
def test_a_list_of_every_option_chooses_none_until_an_answer_follows(options):
    listed = "\n".join(f"{letter}. {words}" for letter, words in options.items())
    for reply in (listed, *(joint.join(options.values()) for joint in (", ", " or ", ". ")), ", ".join(options)):
        assert chosen(reply, options) is None, reply
        assert chosen(f"The answer is {reply}", options) is None, reply
    assert chosen(f"{listed}\nThe answer is B.", options) == "B"


@pytest.mark.parametrize(
    ("options", "reply", "expected"),
    [
        ("G|G#|F#", "It's G-sharp.", "B"),
        ("G#|F#|E", "It's G.", None),
        ("G#|F#|E", "Not G#, but F#.", "B"),
        ("G#|F#|E", "G# or F#.", None),
        ("B:min7/1|A#:maj/5", "The answer is A sharp maj slash 5.", "B"),
        ("B:min7/1|A:maj/5", "B minor 7 slash 1.", "A"),
        ("B:min7/1|A:maj/5", "A: maj/5", "B"),
        ("twelve|nine|twelve", "I count 12.", "A"),
        ("D|E|A|B", "D", "D"),
        ("D|E|A|B", "A. D", "A"),
        ("D|E|A|B", "It is the note A.", "C"),
        ("D|E|A|B", "E", "B"),
        ("G|A", "A. G", "A"),
        ("B|A", "The answer is (B) A.", "B"),
        ("G|A", "A. G\nB. A", None),
        ("G|A", "G or A.", None),
        ("C, E, G|C, E|E, G", "(C) E, G", "C"),
        ("C, E, G|C, E|E, G", "C, E, G", "A"),
        ("C, E, G|C, E|E, G", "Option C: E, G", "C"),
        ("REcord|reCORD", "It is record.", None),
        ("It is?|It is!", "It is", None),
        ("-1|1|0", "Minus 1.", "A"),
        ("REcord|reCORD", "REcord or reCORD", None),
        ("Yes|No", "Yes, no doubt.", "A"),
        ("Yes|No", "<think>Yes?</think>No.", "B"),
    ],
)
def test_notes_and_spoken_forms(options, reply, expected):
    assert chosen(reply, lettered(options)) == expected


def test_a_letter_said_alone_may_be_heard_as_a_word():
    assert chosen("Hey.", lettered("Owl|Gull"), spoken=True) == "A"
    assert chosen("Hey.", lettered("Owl|Gull")) is None
    assert chosen("Hey.", lettered("Hello|Hey"), spoken=True) == "B"


@settings(max_examples=20)
@given(st.lists(st.text(min_size=1, max_size=12).map(str.strip).filter(bool), min_size=2, max_size=5), st.text())
def test_any_text_is_an_option_that_its_letter_chooses(words, reply):
    options = dict(zip(ascii_uppercase, words, strict=False))
    assert chosen(reply, options) in (None, *options)
    assert chosen("Option B.", options) == "B"
