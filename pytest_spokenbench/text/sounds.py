"""Tells whether two words sound the same, by the CMU Pronouncing Dictionary and by pinyin with tones."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path

from pytest_spokenbench.text.chinese import has_han

_DICTIONARY = "pocketsphinx/model/en-us/cmudict-en-us.dict"
_UP_TO_FIRST_VOWEL = re.compile(r"[^AEIOU]*\S*")
_SPELLINGS = (
    ("ph", "f"),
    ("x", "ks"),
    ("er$", "a"),
    ("c(?=[eiy])", "s"),
    ("ck|c(?!h)|q", "k"),
    ("ee|e?y$|ie$|y", "i"),
    ("(?<=[aeiou])h$", ""),
)
"""Ways to spell one sound, for names that the dictionary lacks."""


def sound_alike(one: str, other: str, *, names: bool = False) -> bool:
    """Whether a listener could not tell two lower-case words, or two Chinese characters, apart.

    With `names`, words that the dictionary lacks are compared by how their letters are usually read.
    """
    if one == other:
        return True
    if has_han(one) or has_han(other):
        ours, theirs = _pinyin(one), _pinyin(other)
        return bool(ours and theirs) and (ours[0] in theirs or theirs[0] in ours)
    ours, theirs = _phonemes(one), _phonemes(other)
    if ours and theirs:
        return any(each in theirs for each in ours)
    return names and _respelled(one) == _respelled(other)


def is_english(word: str) -> bool:
    """Whether the dictionary has this lower-case word."""
    return word in _dictionary()


def in_pinyin(units: Sequence[str]) -> list[str]:
    """Replace each Chinese character by its pinyin and tone, as it is read among its neighbours. Other words stay."""
    from pypinyin import Style, lazy_pinyin

    found: list[str] = []
    for is_chinese, group in groupby(units, key=has_han):
        run = list(group)
        sounds = lazy_pinyin("".join(run), Style.TONE) if is_chinese else run
        # pypinyin joins neighbouring characters that it does not know.
        found += sounds if len(sounds) == len(run) else run
    return found


@lru_cache(maxsize=2**14)
def _pinyin(character: str) -> tuple[str, ...]:
    """The character's two most usual readings. Further ones are mostly archaic."""
    from pypinyin import pinyin

    readings = pinyin(character, heteronym=True, errors="ignore") if len(character) == 1 else []
    return tuple(readings[0][:2]) if readings else ()


@lru_cache(maxsize=2**14)
def _phonemes(word: str) -> tuple[str, ...]:
    """Each pronunciation of the word, less what speech leaves out.

    That is the difference between weak vowels ("Aaron" and "Erin", "Stella" and "stellar"), and the P of "Tompkins".
    """
    found = []
    for entry in (word, f"{word}(2)", f"{word}(3)"):
        if (phonemes := _dictionary().get(entry)) and (first := _UP_TO_FIRST_VOWEL.match(phonemes)):
            rest = re.sub("IH|ER$", "AH", phonemes[first.end() :])
            found.append(first[0] + re.sub("(?<=M) P(?= [KST])", "", rest))
    return tuple(found)


@cache
def _dictionary() -> dict[str, str]:
    lines = Path(str(distribution("pocketsphinx").locate_file(_DICTIONARY))).read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


@lru_cache(maxsize=2**14)
def _respelled(word: str) -> str:
    for spelling, sound in _SPELLINGS:
        word = re.sub(spelling, sound, word)
    return re.sub(r"([^o])\1", r"\1", word)
