"""Runs several prompts through a language model in one pass, computing the tokens that they share only once."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

_CACHED_STARTS = 16
"""Each call in progress has a start of its own."""


class Packed(NamedTuple):
    """Prompts as one sequence: their common tokens, and then each one's own tokens in turn."""

    start: tuple[int, ...]
    """The opening tokens, which other requests have too. The fields below describe only what follows them."""
    tokens: list[int]
    positions: list[int]
    owners: list[int]
    """For each token, 0 if it is common, and otherwise its prompt's number."""
    ends: list[int]
    """For each prompt, the index after its last token."""


def pack(start: list[int], prompts: Sequence[list[int]], own: int = 1) -> Packed:
    """Pack prompts that begin as `start` does. Each keeps at least its last `own` tokens to itself."""
    common = common_length(*(prompt[:-own] for prompt in prompts))
    known = common_length(start, prompts[0][:common])
    tokens, positions, owners, ends = prompts[0][known:common], list(range(known, common)), [0] * (common - known), []
    for number, prompt in enumerate(prompts, 1):
        tokens += prompt[common:]
        positions += range(common, len(prompt))
        owners += [number] * (len(prompt) - common)
        ends.append(len(tokens))
    return Packed(tuple(start[:known]), tokens, positions, owners, ends)


def common_length(*rows: list[int]) -> int:
    """How many tokens at the start are the same in every row."""
    differing = (at for at, column in enumerate(zip(*rows, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, rows)))


class SharedPass:
    """Calls a transformers model on packed prompts, and keeps what it made of the last few starts."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.start_states = lru_cache(_CACHED_STARTS)(self._states_of)

    def __call__(self, batch: Sequence[Packed], length: int = 0, **options: Any) -> Any:
        """The model's output for sequences with one start, each padded to `length`.

        The attention mask lets a prompt see the common tokens and itself only.
        """
        import torch
        from transformers import DynamicCache

        def padded(rows: list[list[int]], filler: int) -> Any:
            return torch.tensor([row + [filler] * (length - len(row)) for row in rows], device=self._model.device)

        start, dtype = batch[0].start, self._model.dtype
        owner = padded([each.owners for each in batch], -1)
        seen = torch.nn.functional.pad(owner, (len(start), 0))[:, None]
        visible = ((seen == 0) | (seen == owner[..., None])).tril(len(start))
        cache = DynamicCache()
        for layer, pair in enumerate(self.start_states(start) if start else ()):
            keys, values = (each.expand(len(batch), -1, -1, -1) for each in pair)
            cache.update(keys, values, layer)
        return self._model(
            padded([each.tokens for each in batch], 0),
            position_ids=padded([each.positions for each in batch], 0),
            attention_mask=torch.zeros_like(visible, dtype=dtype).masked_fill(~visible, torch.finfo(dtype).min)[
                :, None
            ],
            cache=cache,
            **options,
        )

    def _states_of(self, tokens: tuple[int, ...]) -> list[tuple[Any, Any]]:
        """Each layer's attention keys and values for the tokens."""
        import torch
        from transformers import DynamicCache

        cache: Any = DynamicCache()
        self._model.base_model(torch.tensor([tokens], device=self._model.device), cache=cache, use_cache=True)
        return [(layer.keys, layer.values) for layer in cache.layers]
