"""Work that a test is waiting for goes before work done ahead."""

from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(slots=True)
class Priority:
    """Shared by all the work on one sample. It can rise while that work is queued."""

    awaited: bool = False


priority: ContextVar[Priority] = ContextVar("urgency", default=Priority())  # noqa: B039
