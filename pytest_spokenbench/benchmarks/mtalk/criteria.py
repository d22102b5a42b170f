"""Reads the yes-or-no criteria out of one of the dataset's rubric prompts."""

import re

_LINE_START = re.compile(r"^[\W\d]*(?P<heading>scoring instructions)?", re.IGNORECASE | re.MULTILINE)
"""It matches with or without the heading, so that a run of blank lines is passed over once."""
_CRITERION = re.compile(r"(?P<lead>[^A-Za-z]*)(?P<id>criteria_[a-z]+_\d+)[*_`\"'\s]*[:：](?:\*\*)?(?P<text>.*)", re.I)
_EXAMPLE_MARK = re.compile(r"\W*(?:[01]|true|false)(?:\W*(?:or\W*)?[01])?\W*?(?:,\s*\"criteria_.*|//.*)?", re.I)


def criteria_of(prompt: str) -> dict[str, str]:
    """The text of each criterion, by id.

    The example reply, under the heading "Scoring Instructions", may name ids that the list does not define.
    """
    end = next((found.start() for found in _LINE_START.finditer(prompt) if found["heading"]), None)
    return _listed(prompt[:end]) or _listed(prompt)


def _listed(text: str) -> dict[str, str]:
    criteria: dict[str, list[str]] = {}
    name, indent = "", 0
    for line in text.split("\n"):
        depth, words = len(line) - len(line.lstrip()), line
        if found := _CRITERION.fullmatch(line):
            name, indent, words = found["id"].lower(), depth, found["text"]
            if "{" in found["lead"] or _EXAMPLE_MARK.fullmatch(words[:200]):
                name = ""
        elif not line.strip() or (depth <= indent and criteria.get(name)):
            name = ""
        if name and words.strip().split(" ") != criteria.setdefault(name, []):
            criteria[name] += words.split()
    return {name: " ".join(words) for name, words in criteria.items() if words}
