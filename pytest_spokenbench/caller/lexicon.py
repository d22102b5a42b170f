"""Finds the words of calls to a business, as `lexicon.toml` lists them, in any of their forms."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pytest_spokenbench.answers.mentions import read

Stems = tuple[str, ...]
WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|(?<!s)s)$")
_NOUNS = {"booking", "checking", "savings", "saving", "evening", "morning", "parking", "shipping", "returning"}
"""These do not stand for their verbs."""


def stem(word: str) -> str:
    """The word without its inflection, so that "cancelled" and "cancels" are the same."""
    word = word.lower().removesuffix("'s")
    if not word.isalpha() or word.removesuffix("s") in _NOUNS:
        return word.removesuffix("s")
    word = _ENDING.sub("", re.sub("ie[sd]$", "y", {"paid": "pay", "sent": "send"}.get(word, word)))
    return re.sub(r"(?<=\w\w)(\w)\1$", r"\1", re.sub(r"(?<=\w{3})e$", "", word))


@lru_cache(maxsize=4096)
def stems(text: str) -> Stems:
    return tuple(map(stem, WORD.findall(read(text).lower)))


class Phrases:
    """Some words and phrases, which a text may hold."""

    def __init__(self, listed: str, separator: str = ",") -> None:
        self.all = [found for each in listed.split(separator) if (found := stems(each))]

    def places(self, text: str) -> Iterator[range]:
        """The words that each phrase takes up, wherever the text has one."""
        words = stems(text)
        for phrase in self.all:
            yield from (
                range(at, at + len(phrase)) for at in range(len(words)) if words[at : at + len(phrase)] == phrase
            )

    def are_in(self, text: str) -> bool:
        return any(self.places(text))

    def end(self, text: str) -> bool:
        """Whether the text ends in one of them."""
        return any(stems(text)[-len(phrase) :] == phrase for phrase in self.all)


def named(text: str, lists: Mapping[str, Phrases]) -> dict[str, range]:
    """Those of the lists that have a phrase in the text, each with its place.

    A phrase inside a longer one does not count, so "email address" names no address.
    """
    found = [(place, key) for key, phrases in lists.items() for place in phrases.places(text)]
    whole = (each for each in found if not any(set(each[0]) < set(other) for other, _ in found))
    return {key: place for place, key in sorted(whole, key=lambda each: each[0].start)}


@dataclass(frozen=True)
class Topic:
    """Something that an agent may ask for."""

    words: Phrases
    questions: list[str]
    within: str
    kinds: list[str]
    after: Phrases


_LEXICON = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
TOPICS = {
    name: Topic(
        Phrases(each["words"]),
        each["questions"],
        each.get("within", ""),
        each.get("kinds", []),
        Phrases(each.get("after", "")),
    )
    for name, each in _LEXICON["topics"].items()
}
TOPIC_WORDS = {name: topic.words for name, topic in TOPICS.items()}
ACTIONS = {name: Phrases(listed) for name, listed in _LEXICON["actions"].items()}
WORDS = {name: Phrases(listed) for name, listed in _LEXICON["words"].items()}
CONTRASTS = [{each: Phrases(each, "|") for each in listed.split(", ")} for listed in _LEXICON["contrasts"]["sets"]]
FUNCTION_WORDS = {word for (word,) in WORDS["function"].all}


def content(text: str) -> set[str]:
    """The stems of the words that carry the text's meaning."""
    return set(stems(text)) - FUNCTION_WORDS


def actions(text: str) -> set[str]:
    return set(named(text, ACTIONS))


def without(text: str, lists: Iterable[Phrases]) -> set[str]:
    """The text's content, less the phrases of these lists."""
    taken = {at for phrases in lists for place in phrases.places(text) for at in place}
    return {word for at, word in enumerate(stems(text)) if at not in taken} - FUNCTION_WORDS
