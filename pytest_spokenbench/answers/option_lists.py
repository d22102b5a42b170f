"""Reads the options that are written inside a question."""

import re
from string import ascii_uppercase

from pytest_spokenbench.text.normalise import tidy

_MARKERS = [
    re.compile(
        r"(?<![A-Za-z])(?<![Vv]itamin )(?:(?:[Oo]ption |选项)?[(\[]?([A-H]) ?[.:、)\]]"
        r"|(?:[Oo]ption |选项)([A-H])(?![A-Za-z]),?)"
    ),
    re.compile(r"(?<![A-Za-z'.])\(?([a-h])[.:)]"),
    re.compile(r"(?<![A-Za-z])(?<![A-Z]、)([A-H])(?![A-Za-z'])[.:、),]?"),
]
_OPENS_LIST = re.compile(r"(?:[?.!:。\n)_]|\bare|选项[是有]?)[\s\"']*$")


def parse_options(question: str) -> dict[str, str]:
    """Parse the options that a question lists, such as `A. tea B. milk`, `(A) tea (B) milk` or `A、茶 B、奶`."""
    text = tidy(question)
    for marker in _MARKERS:
        found = list(marker.finditer(text))
        for count in range(min(8, len(found)), 1, -1):
            if not (chain := _last_list(found, count)):
                continue
            ends = [match.start() for match in chain[1:]] + [len(text)]
            texts = [_option_text(text[match.end() : end]) for match, end in zip(chain, ends, strict=True)]
            # Bare letters are a list only after the end of a sentence: "from A to B" is none.
            if all(texts) and (marker is not _MARKERS[-1] or _OPENS_LIST.search(text[: chain[0].start()])):
                texts[-1] = _without_instruction(texts[-1], texts[:-1])
                return dict(zip(ascii_uppercase, texts, strict=False))
    return {}


def _last_list(markers: list[re.Match[str]], count: int) -> list[re.Match[str]]:
    """Find the markers of the first `count` letters, from the end, because a passage may have speakers A and B."""
    letters = "".join(match[match.lastindex or 0].upper() for match in markers)
    chain: list[re.Match[str]] = []
    at = len(letters)
    for letter in reversed(ascii_uppercase[:count]):
        if (at := letters.rfind(letter, 0, at)) < 0:
            return []
        chain.insert(0, markers[at])
    return chain


def _option_text(text: str) -> str:
    return re.sub(r"(?:^|[,;] ?| )(?:or|and)$|,?(?:还是|或者)$", "", text.strip()).strip(" \n\t.,;:、。?")


def _without_instruction(last: str, others: list[str]) -> str:
    """Remove a closing sentence such as "Please choose one" from the last option."""
    end = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bMs)(?<!\b[A-Za-z])[.?!]\s|[。\n]")
    return last if any(end.search(other) for other in others) else end.split(last)[0]
