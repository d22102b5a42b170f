"""Makes text and errors fit to store and show."""

import tempfile
import traceback

from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.providers.secrets import redact


def safe_text(text: str) -> str:
    """The text as it may be stored and shown: with no keys, and nothing that UTF-8 cannot carry."""
    return redact(storable(text))


def describe(error: BaseException) -> str:
    """An error in words for the user. Only one that nothing expected has a traceback."""
    if isinstance(error, SpokenbenchError):
        return safe_text(str(error))
    if isinstance(error, OSError):
        place = error.filename or f"The run folder or {tempfile.gettempdir()}"
        return safe_text(f"{place}: {error.strerror or error}. Put that right and resume.")
    trace = "".join(traceback.format_exception(error))
    return safe_text(f"An unexpected error. Unless it comes from an extension of yours, please report it:\n{trace}")
