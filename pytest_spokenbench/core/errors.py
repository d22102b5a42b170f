"""Errors whose message is written for the user, each named for what it does to a run."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_spokenbench.core.responses import Utterance


class SpokenbenchError(Exception):
    """Shown as one message, with no traceback of ours."""


class InputError(SpokenbenchError):
    """A file or an option is wrong. The message names it, the place in it and the fix."""


class StopRun(SpokenbenchError):
    """Nothing more can succeed (a bad key, a model that cannot load, a full disk). The run ends, keeping its work."""


class SampleError(SpokenbenchError):
    """One sample cannot be scored. The subclass says whose doing that is, and so which status the sample gets."""


class ModelFailed(SampleError):
    """The model raised, crashed, hung or returned unusable audio. The sample is `failed` and counts as 0."""

    answered: "tuple[Utterance, ...]" = ()
    """Its replies to the turns before."""


class Unscored(SampleError):
    """The sample has no score because a judge, the network or a data file failed. It stays out of the mean."""


class SessionLost(Unscored):
    """A service's session ended in mid-dialogue. The dialogue is asked again from its first turn."""


class CallerTooSlow(Unscored):
    """An agent hung up while our caller was long in going on. If other calls held it up, this one is made again."""


class LeftInSilence(CallerTooSlow):
    """It said nothing more before it did so, and so all of its words have been heard."""


class Skipped(SampleError):
    """The model cannot take the sample, or a measuring model is not configured. The message names the option."""
