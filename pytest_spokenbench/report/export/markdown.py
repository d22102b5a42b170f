"""Keeps text from a user, a model or a data file from becoming markup, a link or a mention in Markdown."""

import re
import sys

from pytest_spokenbench.core.formatting import one_line

_MARKUP = re.compile(r"[\\`*_\[\]<>|&#~$]")
_WORD = re.compile(r"([^\s|`]+)")
# GitHub links these even behind a backslash. An option only reads better as code.
_LINKED = re.compile(r"@|#\d|://|www\.|^--\w")


def code(text: str) -> str:
    """A code span. In a table, the caller escapes any `|`."""
    return f"`{one_line(text, sys.maxsize).replace('`', chr(39)) or ' '}`"


def escaped(text: str) -> str:
    """One line that reads as written, in a paragraph or a table's cell."""
    pieces = _WORD.split(one_line(text, sys.maxsize))
    return "".join(code(piece) if _LINKED.search(piece) else _MARKUP.sub(r"\\\g<0>", piece) for piece in pieces)
