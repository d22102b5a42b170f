"""Makes the caller that `--caller` names. Nothing here imports an SDK or loads a model."""

import os
import re

from pytest_spokenbench.caller.base import Caller
from pytest_spokenbench.caller.hosted import WordingCaller
from pytest_spokenbench.caller.local import LocalCaller
from pytest_spokenbench.caller.writers import HfWriter, HostedWriter
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.judges.llm.endpoint import JudgeAddress
from pytest_spokenbench.judges.llm.providers import CHAT_CLIENTS
from pytest_spokenbench.judges.lookup import judge_address
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.providers.access import access_to
from pytest_spokenbench.providers.secrets import redact

_CHOICES = "local, hf:ID, anthropic[:ID], openai:ID[@BASE_URL] or gemini:ID"


def make_caller(spec: str, measurements: MeasurementClient, *, concurrency: int = 8, key_env: str = "") -> Caller:
    """`key_env` names the variable with the key of a model at an address of its own."""
    kind, _, model = (part.strip() for part in spec.partition(":"))
    is_local, is_open = spec.strip().lower() == "local", kind.lower() == "hf"
    if is_open and not model:
        raise InputError(f"--caller={spec}: the model is missing. Write hf:ID, with a Hugging Face id or a folder.")
    if not (is_local or is_open) and re.split("[:@]", spec)[0].strip().lower() not in CHAT_CLIENTS:
        raise InputError(f"{redact(f'--caller={spec}')}: there is no such caller. Use {_CHOICES}.")
    if key_env and not re.search(r"@\w+://", spec):
        raise InputError(
            "--caller-key-env is for a caller at an address of its own, such as openai:ID@BASE_URL. "
            "Remove it, or add the address."
        )
    if is_local:
        return LocalCaller(measurements)
    if is_open:
        return WordingCaller(HfWriter(model, measurements), measurements)
    if key_env and not os.environ.get(key_env, "").strip():
        # The name is not shown, in case it is a key that was given by mistake.
        raise InputError("--caller-key-env names a variable that is not set. Export the caller's key under that name.")
    named = judge_address("--caller", spec, _CHOICES, None)
    url = named.access.url if re.search(r"@\w+://", spec) else None
    access = access_to(named.provider, url, os.environ.get(key_env), "--caller-key-env")
    writer = HostedWriter(JudgeAddress(named.provider, named.model, access), measurements, concurrency)
    return WordingCaller(writer, measurements)
