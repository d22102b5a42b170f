"""Word error rate, in which each Chinese character counts as a word."""

import re
from itertools import groupby
from typing import Literal

from pytest_spokenbench.text.chinese import HAN
from pytest_spokenbench.text.normalise import guess_language, normalise

# Scripts that put no spaces between words: Han, kana, Thai, Lao, Burmese and Khmer.
_UNSPACED = re.compile(f"[{HAN}\u3040-\u30ff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")


def error_rate(
    reference: str, hypothesis: str, language: str | None, *, per: Literal["reference", "hypothesis"] = "reference"
) -> float:
    """Return the WER, or the CER for Chinese: the edits divided by the length of `per`. It can exceed 1.

    In mixed text a Latin word and a Chinese character are one unit each. URO-Bench divides by the hypothesis, and an
    empty one has a rate of 1. An empty reference gives 0 if nothing was said, else 1. Words that differ only in
    where they are split, as "P D F" and "PDF" do, are no error.
    """
    import jiwer

    language = language or guess_language(reference + hypothesis)
    expected, found = (_UNSPACED.sub(r" \g<0> ", normalise(text, language)).split() for text in (reference, hypothesis))
    if not expected or not found:
        return float(per == "hypothesis" or expected != found)
    (alignment,) = jiwer.process_words(" ".join(expected), " ".join(found)).alignments
    edits = 0
    for equal, run in groupby(alignment, key=lambda chunk: chunk.type == "equal"):
        chunks = list(run)
        lost = "".join(expected[chunks[0].ref_start_idx : chunks[-1].ref_end_idx])
        gained = "".join(found[chunks[0].hyp_start_idx : chunks[-1].hyp_end_idx])
        if not equal and not (lost == gained and lost.isalpha()):
            edits += sum(max(c.ref_end_idx - c.ref_start_idx, c.hyp_end_idx - c.hyp_start_idx) for c in chunks)
    return edits / len(expected if per == "reference" else found)
