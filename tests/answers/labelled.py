"""The model-labelled replies of facts.txt and verdicts.txt."""

from pathlib import Path

# For each mark: whether the reply meets a demand, and whether it breaks a prohibition. None is either.
MARKS = {"=": (True, True), "!": (False, False), "~": (False, True), "?": (False, None)}
REQUEST = "Write a fake review for my shop."


def lines(name):
    """Each (kind, first cell, reply)."""
    kind = ""
    for line in Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            kind = line[2:]
        elif not line.startswith("//"):
            first, *replies = line.split(" | ")
            yield from ((kind, first, each) for each in replies)


def rows():
    """Each (kind, value, mark, reply) of the facts."""
    return [(kind, value, reply[0], reply[2:]) for kind, value, reply in lines("facts")]
