"""Which words of two transcripts differ."""

import re
from itertools import groupby

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_LETTER = rf"[^\W{_UNSPACED}]"
WORD = re.compile(rf"([{_UNSPACED}]|{_LETTER}+(?:(?:['’]|(?<=\d)[.,](?=\d)){_LETTER}+)*)")


def word_diff(before: str, after: str) -> tuple[list[str], list[str]]:
    """Each text cut into stretches that alternate between kept and changed, starting with a kept one.

    Chinese and Japanese are compared by character. Letter case and punctuation, which an ASR guesses, are ignored.
    """
    from rapidfuzz.distance import LCSseq

    if before == after:
        return [before], [after]
    old, new = WORD.split(before), WORD.split(after)
    edits = LCSseq.editops(_words(old), _words(new))
    removed = {edit.src_pos for edit in edits if edit.tag == "delete"}
    added = {edit.dest_pos for edit in edits if edit.tag == "insert"}
    return _stretches(old, removed), _stretches(new, added)


def _words(pieces: list[str]) -> list[str]:
    return [word.casefold().replace("’", "'") for word in pieces[1::2]]


def _stretches(pieces: list[str], changed: set[int]) -> list[str]:
    """Join the pieces into stretches that alternate between kept and changed.

    `pieces` alternate between gaps and words. A gap is marked only when the words on both its sides are.
    """
    marks = [place // 2 in changed and (place - 1) // 2 in changed for place in range(len(pieces))]
    groups = groupby(zip(marks, pieces, strict=True), key=lambda pair: pair[0])
    return ["".join(piece for _, piece in group) for _, group in groups]
