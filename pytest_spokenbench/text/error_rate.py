"""Word error rate, in which each Chinese character counts as a word."""

import re
from itertools import groupby
from typing import Literal

from rapidfuzz.distance import Levenshtein

from pytest_spokenbench.text.chinese import HAN, chinese_digits, has_han
from pytest_spokenbench.text.normalise import guess_language, normalise
from pytest_spokenbench.text.sounds import in_pinyin

# Scripts that put no spaces between words: Han, kana, Thai, Lao, Burmese and Khmer.
_UNSPACED = re.compile(f"[{HAN}\u3040-\u30ff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_DIGIT_STRING = re.compile(r"(?<![\d.])\d{5,}(?<!000)(?![\d.])")
"""A code or a telephone number. A round number is an amount, and is said in a word or two."""
_DIGIT_GROUPS = re.compile(r"(?<![\d.:/])(?:\d{3,} \d{3,}|\d+[ -]\d+[ -]\d+|0\d+-\d{6,})(?:[ -]\d+)*(?![\d:/]| ?=)")
"""A digit string as it is written in parts. Two numbers with a hyphen are more likely a range."""
_CHINESE_DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")


def error_rate(
    reference: str,
    hypothesis: str,
    language: str | None,
    *,
    per: Literal["reference", "hypothesis"] = "reference",
    literal: bool = False,
) -> float:
    """Return the WER, or the CER for Chinese: the edits divided by the length of `per`. It can exceed 1.

    In mixed text a Latin word and a Chinese character are one unit each. URO-Bench divides by the hypothesis, and an
    empty one has a rate of 1. An empty reference gives 0 if nothing was said, else 1. Words that differ only in
    where they are split, as "P D F" and "PDF" do, are no error. Unless it is `literal`, Chinese is compared by pinyin
    with tones, and a digit string digit by digit.
    """
    import jiwer

    language = language or guess_language(reference + hypothesis)
    is_chinese = language.lower().startswith("zh")
    if literal:
        texts = [normalise(text, language) for text in (reference, hypothesis)]
    else:
        texts = _digit_by_digit([reference, hypothesis], language, is_chinese=is_chinese)
    expected, found = (_UNSPACED.sub(r" \g<0> ", text).split() for text in texts)
    if not expected or not found:
        return float(per == "hypothesis" or expected != found)
    by_sound = is_chinese and not literal and expected != found and all(map(has_han, texts))
    wanted, heard = map(in_pinyin, (expected, found)) if by_sound else (expected, found)
    # Characters are aligned first, since one character may get two readings in two contexts.
    (alignment,) = jiwer.process_words(" ".join(expected), " ".join(found)).alignments
    edits = 0
    for equal, run in groupby(alignment, key=lambda chunk: chunk.type == "equal"):
        chunks = list(run)
        lost = slice(chunks[0].ref_start_idx, chunks[-1].ref_end_idx)
        gained = slice(chunks[0].hyp_start_idx, chunks[-1].hyp_end_idx)
        letters = "".join(expected[lost])
        if not equal and not (letters == "".join(found[gained]) and letters.isalpha()):
            edits += Levenshtein.distance(wanted[lost], heard[gained])
    return edits / len(expected if per == "reference" else found)


def _digit_by_digit(texts: list[str], language: str, *, is_chinese: bool) -> list[str]:
    """Normalise the texts. If either has a digit string, each digit of each whole number in both becomes a word."""
    if is_chinese:
        texts = [_DIGIT_GROUPS.sub(lambda groups: re.sub("[ -]", "", groups[0]), text) for text in texts]
    normalised = [normalise(text, language) for text in texts]
    with_digits = list(map(chinese_digits, normalised)) if is_chinese else normalised
    if not any(map(_DIGIT_STRING.search, with_digits)):
        return normalised
    if is_chinese:
        return [text.translate(_CHINESE_DIGITS) for text in with_digits]
    return [" ".join(" ".join(word) if word.isdigit() else word for word in text.split()) for text in with_digits]
