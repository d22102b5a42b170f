"""A linear layer that multiplies in 8-bit integers on an x86 processor. Importing this loads torch."""

import torch
from scipy.linalg import hadamard

from pytest_spokenbench.measure import hardware

_BLOCK = 64
_ROTATION = torch.tensor(hadamard(_BLOCK) / _BLOCK**0.5, dtype=torch.float32)
_WEIGHT_STEPS = 63
"""Processors without VNNI add pairs of products in 16 bits, which full 8-bit weights would overflow."""
_INPUT_STEPS = 127
_INPUT_ZERO = 128
_CHUNK = 2**17


def quantise(model: torch.nn.Module) -> None:
    """Replace each of the model's linear layers with an `Int8Linear`."""
    linear = {name: layer for name, layer in model.named_modules() if isinstance(layer, torch.nn.Linear)}
    with hardware.one_torch_thread() as workers:
        layers = hardware.map_in_threads(Int8Linear, [each.weight.detach() for each in linear.values()], workers)
    for name, layer in zip(linear, layers, strict=True):
        model.set_submodule(name, layer)


class Int8Linear(torch.nn.Module):  # type: ignore[misc]
    """Stands in for a `Linear` with no bias. Each token and each row of weights has a scale of its own.

    A few of a language model's features are far larger than the rest, and would use up the whole range. So inputs and
    weights get the same rotation first, which spreads those features out and leaves the product as it was
    (Ashkboos et al. 2024, QuaRot).
    """

    def __init__(self, weight: torch.Tensor) -> None:
        super().__init__()
        steps, self._scales = torch.empty(weight.shape, dtype=torch.int8), torch.empty(len(weight))
        # A few rows at a time stay in the processor's cache.
        for at in range(0, len(weight), rows := max(1, _CHUNK // weight.shape[1])):
            chunk = slice(at, at + rows)
            steps[chunk], self._scales[chunk, None] = _quantised(weight[chunk].float(), _WEIGHT_STEPS)
        self._packed = torch.ops.onednn.qlinear_prepack(steps, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        steps, scales = _quantised(inputs, _INPUT_STEPS)
        unsigned = steps.add_(_INPUT_ZERO).to(torch.uint8)
        weights = (self._packed, self._scales, self._zeros)
        product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, _INPUT_ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scales)


def _quantised(rows: torch.Tensor, steps: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Rotate each row and round it to whole numbers within ±`steps`. Returns those, and each row's scale."""
    rotated = (rows.reshape(-1, _BLOCK) @ _ROTATION).view(rows.shape)
    scales = torch.maximum(rotated.amax(-1, keepdim=True), -rotated.amin(-1, keepdim=True)).clamp_(min=1e-12) / steps
    return rotated.div_(scales).round_(), scales
