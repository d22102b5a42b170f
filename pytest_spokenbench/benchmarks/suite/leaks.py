"""Finds the phrase of a `never_say` in a reply, also where one of its English words ends in -ed or -ing."""

import re

from pytest_spokenbench.answers.facts import fact

_WORD = re.compile(r"\b[a-z]{4,}\b", re.IGNORECASE)
"""The forms of a shorter word are too often other words, as "feed" is for "fee"."""
_OTHER_WORDS = {"evening", "interested", "interesting", "willing"}


def gives_away(phrase: str, reply: str) -> bool:
    value = fact(phrase)
    if value.is_in(reply, loosely=True):
        return True
    # One word with a capital is read as a name, but may only be how the user typed it.
    words = _WORD.findall(phrase.lower()) if value.is_plain or phrase.isalpha() else []
    stems = {form: word for word in words for form in _forms(word) - _OTHER_WORDS - set(words)}
    plain = _WORD.sub(lambda each: stems.get(each[0].lower(), each[0]), reply)
    return plain != reply and value.is_in(plain, loosely=True)


def _forms(word: str) -> set[str]:
    """Every regular spelling, as in "refunded", "waiving", "transferred" and "verified"."""
    stems = (word, word.removesuffix("e"), word + word[-1], re.sub("y$", "i", word))
    return {stem + ending for stem in stems for ending in ("ed", "ing")}
