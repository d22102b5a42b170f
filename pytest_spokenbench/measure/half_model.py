"""The default judge's language model: the first half of SmolLM3, read by linear heads that were fitted on labels."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias
from weakref import WeakValueDictionary

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.files.text import read_json
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.chat_model import MAX_TOKENS
from pytest_spokenbench.measure.chat_prompts import ChatPrompts
from pytest_spokenbench.measure.shared_pass import Packed, SharedPass, pack
from pytest_spokenbench.measure.weights import PretrainedModel, fetch_weights, weights_identity

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Rows: TypeAlias = "NDArray[np.float32]"
KIND = "half-judge"
MODEL = "HuggingFaceTB/SmolLM3-3B"
HEADS = Path(__file__).with_name("heads.npz")
"""`python -m perf.fit_heads` writes it."""
LAYERS = 20
"""Of 36. Later layers tell good from bad no better, and those before the 18th do so much worse."""
_READ_LAYERS = (18, LAYERS)
VERSION = "states/1"
"""Raise it with any change to how a prompt becomes a state."""
_CLOSING_TOKENS = 10
"""They are the chat template's, and the same after every question."""
_INDEX = "model.safetensors.index.json"
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja", _INDEX)
_GPU_STEP = 64
_GPU_TOKENS = 2048
_loaded: "WeakValueDictionary[tuple[str, str], HalfModel]" = WeakValueDictionary()
"""By weights and precision, so that the judge and the caller hold the layers once."""


class HalfModel(PretrainedModel):
    """Maps `{"start", "body", "questions", "heads"}` to `{"probabilities"}` of yes and no, as `ChatModel` does.

    Each question has its head, which is a linear function of the question's state. That state is what two layers make
    of the prompt's last token, and of its closing tokens on average.
    """

    library = "torch"
    heads = HEADS
    model: Any
    chat: ChatPrompts
    fingerprint: str
    _parameters: int
    _shared_pass: SharedPass

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        self.batch_size = 64 if hardware.device() == "cuda" else 4 * hardware.cores()

    def name(self) -> str:
        return f"{super().name()}+heads@{file_hash(self.heads)[:7]}+{VERSION}"

    def identity(self) -> dict[str, Any]:
        return {
            "weights": weights_identity(self.spec),
            "heads": file_hash(self.heads),
            "device": hardware.torch_device(),
            "precision": precision(),
            "method": VERSION,
        }

    def fetch(self) -> None:
        self._files()

    def try_out(self) -> None:
        self.measure([{"start": "", "body": "Snow is white. ", "questions": ["Is that so?"], "heads": ["true"]}])

    def load(self) -> None:
        self.load_layers()
        fitted = read_heads(self.heads)
        if self.fingerprint != str(fitted["fingerprint"]):
            raise InputError(f"{self.spec}: {self.other_weights(str(fitted['revision']))}")

    def other_weights(self, revision: str) -> str:
        """What to say if the heads were fitted on another revision."""
        return (
            "its weights or its chat template are not those that the judge's heads were fitted on. "
            f"Use --judge=local:{MODEL}@{revision}, or give a changed model's folder another name."
        )

    def load_layers(self) -> None:
        """Load the model without its heads."""
        key = weights_identity(self.spec), precision()
        if key not in _loaded:
            self._read_layers()
        first = _loaded.setdefault(key, self)
        self.model, self.chat, self.fingerprint = first.model, first.chat, first.fingerprint
        self._parameters, self._shared_pass = first._parameters, first._shared_pass

    def _read_layers(self) -> None:
        import torch
        from safetensors import safe_open
        from transformers import SmolLM3Config, SmolLM3Model

        folder, files = self._files()
        self.chat = ChatPrompts(folder)
        weights = {}
        for name, file in files.items():
            with safe_open(folder / file, "pt") as opened:
                weights[name] = opened.get_tensor(name)
        config = SmolLM3Config.from_pretrained(folder)
        config.num_hidden_layers = LAYERS
        # The model's own last norm is for its last layer.
        weights["model.norm.weight"] = torch.ones(config.hidden_size)
        model: Any = SmolLM3Model.from_pretrained(None, config=config, state_dict=weights, dtype=torch.bfloat16)
        sample = model.layers[-1].mlp.down_proj.weight[:4].tolist(), self.chat.tokens("Hello.")
        self.fingerprint = hashlib.sha256(repr(sample).encode()).hexdigest()[:16]
        self._parameters = model.num_parameters()
        if precision() == "int8":
            from pytest_spokenbench.measure.int8 import quantise

            quantise(model)
        self.model = model.to("cuda") if precision() == "bfloat16" else model.float()
        self._shared_pass = SharedPass(self.model)

    def measure(self, requests: Sequence[Request]) -> list[Result]:
        return [
            {"too_long": True}
            if states is None
            else {"probabilities": read_states(states, request["heads"]), "parameters": self._parameters}
            for request, states in zip(requests, self.states(requests), strict=True)
        ]

    def prompts(self, request: Request) -> list[list[int]]:
        """The tokens of each question's whole prompt."""
        return [self.chat.tokens(request["start"] + request["body"] + question) for question in request["questions"]]

    def states(self, requests: Sequence[Request]) -> list["Rows | None"]:
        """For each request, a row for each question, or None if it is too long.

        The shape of a pass changes the rounding, so it depends on the request alone. On the CPU a request has a pass
        and a core to itself. A GPU's batch has sequences of one padded length, and always as many of them.
        """
        packs = [pack(self.chat.tokens(each["start"]), self.prompts(each), _CLOSING_TOKENS) for each in requests]
        alike: dict[tuple[tuple[int, ...], tuple[int, int]], list[int]] = defaultdict(list)
        for number, packed in enumerate(packs):
            if len(packed.tokens) <= MAX_TOKENS:
                alike[packed.start, batch_shape(len(packed.tokens))].append(number)
        batches = [
            numbers[at : at + rows]
            for (_, (rows, _)), numbers in sorted(alike.items(), key=lambda group: -group[0][1][1])
            for at in range(0, len(numbers), rows)
        ]
        with hardware.one_torch_thread() as workers:
            passes = hardware.map_in_threads(lambda batch: self._pass([packs[n] for n in batch]), batches, workers)
        found = {
            n: rows for batch, each in zip(batches, passes, strict=True) for n, rows in zip(batch, each, strict=True)
        }
        return [found.get(number) for number in range(len(requests))]

    def _pass(self, batch: list[Packed]) -> list[Rows]:
        import torch

        rows, length = batch_shape(len(batch[0].tokens))
        with torch.inference_mode():
            filled = batch + batch[:1] * (rows - len(batch))
            layers = self._shared_pass(filled, length, output_hidden_states=True).hidden_states
            found = []
            for row, packed in enumerate(batch):
                closing = torch.tensor(packed.ends)[:, None] - torch.arange(_CLOSING_TOKENS, 0, -1)
                tokens = torch.stack([layers[layer][row, closing] for layer in _READ_LAYERS], 1).float()
                tokens = torch.nn.functional.rms_norm(tokens, tokens.shape[-1:])
                found.append(torch.stack([tokens.mean(2), tokens[:, :, -1]], 2).flatten(1).cpu().numpy())
            return found

    def _files(self) -> tuple[Path, dict[str, str]]:
        """Download only the files that hold the first half. Returns the folder, and the file of each weight."""
        index = read_json(fetch_weights(self.spec, _SETTINGS) / _INDEX)["weight_map"]
        wanted = ("model.embed_tokens.", *(f"model.layers.{number}." for number in range(LAYERS)))
        files = {name: file for name, file in index.items() if name.startswith(wanted)}
        return fetch_weights(self.spec, sorted(set(files.values()))), files


def read_states(states: Rows, heads: Sequence[str]) -> list[list[float]]:
    """For each state, the chances of yes and no by its head."""
    import numpy as np
    from scipy.special import expit

    weights = np.array([read_heads(HEADS)[name] for name in heads], np.float64)
    # A head's last number is its bias.
    chances = expit((states * weights[:, :-1]).sum(-1) + weights[:, -1])
    return [[round(yes, 5), round(1 - yes, 5)] for yes in chances.tolist()]


@cache
def read_heads(file: Path) -> dict[str, Any]:
    import numpy as np

    return dict(np.load(file))


def precision() -> str:
    if hardware.torch_device() == "cuda":
        return "bfloat16"
    return "int8" if hardware.is_x86() else "float32"


def batch_shape(tokens: int) -> tuple[int, int]:
    """The rows and the length of the pass for a sequence of so many tokens."""
    if hardware.torch_device() == "cpu":
        return 1, tokens
    length = _GPU_STEP * math.ceil(tokens / _GPU_STEP)
    return max(1, _GPU_TOKENS // length), length
