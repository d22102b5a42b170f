"""Makes the caller that `--caller` names. Nothing here imports an SDK or loads a model."""

from pytest_spokenbench.caller.base import Caller
from pytest_spokenbench.caller.local import LocalCaller
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.measure.base import MeasurementClient


def make_caller(spec: str, measurements: MeasurementClient, *, concurrency: int = 8, key_env: str = "") -> Caller:
    """`key_env` names the variable with the key of a model at an address of its own."""
    if spec.strip().lower() != "local":
        raise InputError("--caller: there is no such caller. Use local.")
    return LocalCaller(measurements)
