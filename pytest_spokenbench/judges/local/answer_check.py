"""What a right-or-wrong rule finds."""

from typing import NamedTuple


class AnswerCheck(NamedTuple):
    right: bool
    reason: str
    sure: bool = False
    """The reference is closed and the reply has one candidate answer. Otherwise `right` is a best guess."""
    unparsed: bool = False
