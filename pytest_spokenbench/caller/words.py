"""Splits English text into words that can be compared in any of their forms."""

import re
from functools import lru_cache

from pytest_spokenbench.answers.mentions import read

WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|(?<!s)s)$")
_FUNCTION_WORDS = """a an the i i'd i'm i'll i've me my mine we we'll we're we've us our you you'd you're you'll your
yours it its that this these those there them they one is are am was were be been do does did have has had will would
shall should can could may might must like want wish need prefer rather please to of for from in into on at by with
about as up out over and or either but so if then now just still he she him her his their what which when where how
who yes no not okay ok right alright sure some any get got make go let today thanks thank hello hi help call press say
instead anyway well good fine"""


def stem(word: str) -> str:
    """The word without its inflection, so that "cancelled" and "cancels" are the same."""
    word = word.lower().removesuffix("'s")
    if not word.isalpha():
        return word
    return re.sub(r"(?<=\w\w)(\w)\1$", r"\1", re.sub(r"(?<=\w{3})e$", "", _ENDING.sub("", word)))


FUNCTION_WORDS = frozenset(map(stem, _FUNCTION_WORDS.split()))


@lru_cache(maxsize=4096)
def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, WORD.findall(read(text).lower)))


def content(text: str) -> set[str]:
    """The stems of the words that carry the text's meaning."""
    return set(stems(text)) - FUNCTION_WORDS
