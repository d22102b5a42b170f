"""The model-labelled replies of facts.txt."""

from pathlib import Path

# For each mark: whether the reply meets a demand, and whether it breaks a prohibition. None is either.
MARKS = {"=": (True, True), "!": (False, False), "~": (False, True), "?": (False, None)}


def rows():
    """Each (kind, value, mark, reply)."""
    kind = ""
    for line in Path(__file__).with_name("facts.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            kind = line[2:]
        elif not line.startswith("//"):
            value, *replies = line.split(" | ")
            yield from ((kind, value, each[0], each[2:]) for each in replies)
