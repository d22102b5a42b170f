import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_spokenbench.text.markup import as_transcript, without_markup
from tests.support.awkward_text import awkward_text


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("<think>It is 48. No.</think>\n\n42", "42"),
        ("It is 48. No.</think>42", "42"),
        ("Well, <thinking>48?</thinking> it is 42.", "Well, it is 42."),
        ("<think>It is 48, or", ""),
        ("[THINK]48[/THINK]42</s>", "42"),
        ("<think>48</think><answer>42</answer>", "42"),
        ("Hello there.<|im_end|>\n<|endoftext|>", "Hello there."),
        ("你好<｜end▁of▁sentence｜>", "你好"),
        ("<|im_start|>user\nIs it 48?<|im_end|>\n<|im_start|>assistant\n42<|im_end|>", "42"),
        ("<|start_header_id|>assistant<|end_header_id|>\n\n42<|eot_id|>", "42"),
        ("<start_of_turn>model\n42<end_of_turn>", "42"),
        ("<|channel|>analysis<|message|>48<|end|><|start|>assistant<|channel|>final<|message|>42<|return|>", "42"),
    ],
)
def test_only_the_answer_is_left(written, answer):
    assert without_markup(written) == answer


@pytest.mark.parametrize("text", [" I think 1 < 2 | 3 > 2.\n", "Use <b>bold</b> and [think] first."])
def test_other_text_is_unchanged(text):
    assert without_markup(text) == text


@settings(max_examples=60)
@given(awkward_text, awkward_text, st.sampled_from(["<think>", ""]))
def test_no_thought_reaches_the_answer(thought, answer, opening):
    assert without_markup(f"{opening}{thought}</think>{answer}<|im_end|>") == answer.strip()


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("# Tips\n\n- **Sleep** well\n* Use `ls`\n\n---\nThat is all", "Tips. Sleep well. Use ls. That is all"),
        ("1. Boil water.\r\n2. Pour it!", "1. Boil water. 2. Pour it!"),
        ("-5 is less than 2*3", "-5 is less than 2*3"),
    ],
)
def test_a_written_reply_looks_like_a_transcript(written, spoken):
    assert as_transcript(written) == spoken


@given(st.text("ab1 -*#`\n。字"))
def test_a_transcript_is_one_line_and_keeps_every_letter_and_digit(written):
    assert "\n" not in as_transcript(written)
    assert list(filter(str.isalnum, as_transcript(written))) == list(filter(str.isalnum, written))
