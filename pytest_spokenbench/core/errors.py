"""Errors whose message is written for the user, each named for what it does to a run."""


class SpokenbenchError(Exception):
    """Shown as one message, with no traceback of ours."""


class InputError(SpokenbenchError):
    """A file or an option is wrong. The message names it, the place in it and the fix."""


class StopRun(SpokenbenchError):
    """Nothing more can succeed (a bad key, a model that cannot load, a full disk). The run ends, keeping its work."""


class ModelFailed(SpokenbenchError):
    """The model raised, crashed, hung or returned unusable audio. The sample is `failed` and counts as 0."""


class Unscored(SpokenbenchError):
    """Not the model's doing: a judge, the network or a data file gave out. The sample stays out of the mean."""


class Skipped(SpokenbenchError):
    """The model cannot take the sample, or a measuring model is not configured. The message names the option."""
