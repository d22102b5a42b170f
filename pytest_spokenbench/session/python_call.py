"""What `evaluate` and the pytest process that it starts tell each other."""

from msgspec import Struct

from pytest_spokenbench.gate.result import GateResult

OUTCOME_FILE = "outcome.msgpack"
"""In the caller's folder."""
OptionValue = bool | str | list[str] | None


class Call(Struct, frozen=True):
    """The arguments of `evaluate`. They go through a pipe, since an option may hold a key."""

    model: str
    options: dict[str, OptionValue]
    """By their keywords."""


class Outcome(Struct, frozen=True):
    """What pytest's exit code cannot say."""

    wrong_keyword: str = ""
    """Why the keywords were refused before pytest started."""
    folder: str = ""
    stopped: str = ""
    """Why the run had to stop midway."""
    gate: GateResult | None = None
    ran: bool = False
    """Whether the folder has a run. It has none if no sample was selected."""
