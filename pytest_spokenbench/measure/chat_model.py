"""A transformers chat model that answers multiple-choice questions, read as the probabilities of its next token."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.weights import PretrainedModel, fetch_weights, weights_identity

KIND = "judge"
VERSION = "probabilities/1"
"""Raise it with any change to how a prompt is presented or an answer is read."""
_ANSWER_LEAD = "Answer:"
_MAX_TOKENS = 16_384
"""Bounds the memory of one pass, whatever context the model claims."""
_TODAY = re.compile(r"""strftime_now\( *(["'])(.*?)\1 *\)""")
_TEMPLATE_DATE = date(2025, 1, 1)
"""Some templates print today's date, which would make a verdict depend on the day."""
_WRITTEN_MARKER = r"\[/?[A-Z_]{3,}\]"
"""Such as [INST], which older templates write as ordinary text."""
_CACHED_STARTS = 4
_PASSAGE_TOKENS = 256
"""Bounds the memory for the logits of a passage."""


class ChatModel(PretrainedModel):
    """Maps `{"start", "body", "questions", "answers"}` to `{"probabilities"}`: a row for each question.

    Each prompt is the start, the body and one question. The start is computed once for all requests that have it, and
    the body once for all its questions, which form one batch. Requests never share a pass: the shape of a batch
    changes the rounding, so a verdict would depend on its neighbours. A prompt that the model has no room for gives
    `{"too_long": true}`.

    The result also has the model's number of `parameters`. If the request has `"passage"`, the offsets of a part of the
    body, it has that part's `surprise`: its mean negative log-likelihood, in nats for each token.
    """

    batch_size = 4
    library = "torch"

    def name(self) -> str:
        return f"{super().name()}+{VERSION}"

    def identity(self) -> dict[str, Any]:
        return {
            "weights": weights_identity(self.spec),
            "device": hardware.torch_device(),
            "precision": _precision(),
            "method": VERSION,
        }

    def try_out(self) -> None:
        self.measure([{"start": "", "body": "Snow is white. ", "questions": ["Is that so?"], "answers": ["Yes", "No"]}])

    def load(self) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        folder = fetch_weights(self.spec)
        try:
            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            if not self.tokenizer.chat_template:
                raise ValueError("it has no chat template")
            model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=_precision(), trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.spec}: cannot be the judge ({str(error).partition(chr(10))[0]}). "
                "Name an instruction-tuned chat model that transformers has built in."
            ) from error
        self.model = model.to(hardware.torch_device())
        config = self.model.config.get_text_config()
        self._max_tokens = min(getattr(config, "max_position_embeddings", None) or _MAX_TOKENS, _MAX_TOKENS)
        self._parameters = self.model.num_parameters()
        self._shared_tokens = _sharing_limit(self.model)
        added = [re.escape(token) for token in self.tokenizer.get_added_vocab() if len(token.strip()) > 1]
        self._control_token = re.compile(f"(?={'|'.join([*added, _WRITTEN_MARKER])})(.)")
        template = self.tokenizer.get_chat_template()
        self._template = _TODAY.sub(lambda call: repr(_TEMPLATE_DATE.strftime(call[2])), template)
        self._start_states = lru_cache(_CACHED_STARTS)(self._states_of)

    def measure(self, requests: Sequence[Request]) -> list[Result]:
        import torch

        with torch.inference_mode():
            return [self._answer(request) for request in requests]

    def prompts(self, request: Request) -> tuple[list[list[int]], list[int]]:
        """The tokens of each question's whole prompt, and the token that begins each answer."""
        texts = [self._rendered(request["start"] + request["body"] + question) for question in request["questions"]]
        answered = [self._tokens(f"{texts[0]} {answer}") for answer in request["answers"]]
        # Some tokenizers make a token of the space before an answer. It then belongs to the prompt.
        fork = _common_length(*answered)
        if len({tuple(tokens[fork : fork + 1]) for tokens in answered} - {()}) < len(answered):
            raise Unscored(f"its tokenizer does not tell the answers {', '.join(request['answers'])} apart")
        first = request["answers"][0]
        prompts = [self._tokens(f"{text} {first}")[: fork - len(answered[0])] for text in texts]
        return prompts, [tokens[fork] for tokens in answered]

    def _answer(self, request: Request) -> Result:
        import torch

        prompts, answers = self.prompts(request)
        longest = max(map(len, prompts))
        if longest > self._max_tokens:
            return {"too_long": True}
        passage = self._passage(request, prompts[0])
        before = [at - 1 for at in passage]
        head = self.model.get_output_embeddings()
        with head.register_forward_hook(lambda _, inputs, logits: _in_float32(head, inputs[0], logits, answers)):
            if longest <= self._shared_tokens:
                logits = self._shared_pass(self._tokens(self._rendered(request["start"])), prompts, before)
            else:
                first, *rest = [len(prompt) - 1 for prompt in prompts]
                kept = [self._row([*before, first])[0], *(self._row([last])[0] for last in rest)]
                outputs = (self.model(self._row(p), logits_to_keep=k) for p, k in zip(prompts, kept, strict=True))
                logits = torch.cat([output.logits[0] for output in outputs])
        rows = logits[len(passage) :].softmax(-1)[:, answers].tolist()
        result: Result = {
            "probabilities": [[float(f"{each:.4g}") for each in row] for row in rows],
            "parameters": self._parameters,
        }
        if passage:
            targets = self._row([prompts[0][at] for at in passage])[0]
            result["surprise"] = round(torch.nn.functional.cross_entropy(logits[: len(passage)], targets).item(), 3)
        return result

    def _passage(self, request: Request, prompt: list[int]) -> range:
        """The positions in the prompt of the passage's tokens, or of an even sample of a long passage's."""
        heads = (self._rendered(request["start"] + request["body"][:offset]) for offset in request.get("passage", ()))
        first, end = [_common_length(self._tokens(text), prompt) for text in heads] or (0, 0)
        return range(first, end, 1 + max(0, end - first) // _PASSAGE_TOKENS)

    def _shared_pass(self, start: list[int], prompts: list[list[int]], also: list[int]) -> Any:
        """The logits at the positions `also` and after each prompt, from one sequence.

        It has the prompts' common tokens, and then each one's own tokens in turn.
        The attention mask lets a question see the common tokens and itself only.
        """
        import torch
        from transformers import DynamicCache

        common = _common_length(*(prompt[:-1] for prompt in prompts))
        known = min([_common_length(start, prompts[0][:common]), *also])
        tokens, positions, owners = prompts[0][:common], list(range(common)), [0] * common
        kept = [at - known for at in also]
        for number, prompt in enumerate(prompts, 1):
            tokens += prompt[common:]
            positions += range(common, len(prompt))
            owners += [number] * (len(prompt) - common)
            kept.append(len(tokens) - known - 1)
        owner = self._row(owners)[0]
        visible = ((owner == 0) | (owner == owner[known:, None])).tril(known)
        mask = torch.zeros_like(visible, dtype=self.model.dtype).masked_fill(
            ~visible, torch.finfo(self.model.dtype).min
        )
        cache = DynamicCache()
        for layer, (keys, values) in enumerate(self._start_states(tuple(tokens[:known])) if known else ()):
            cache.update(keys, values, layer)
        return self.model(
            self._row(tokens[known:]),
            position_ids=self._row(positions[known:]),
            attention_mask=mask[None, None],
            cache=cache,
            logits_to_keep=self._row(kept)[0],
        ).logits[0]

    def _states_of(self, tokens: tuple[int, ...]) -> list[tuple[Any, Any]]:
        """Each layer's attention keys and values for the tokens."""
        from transformers import DynamicCache

        cache: Any = DynamicCache()
        self.model(self._row(tokens), cache=cache, use_cache=True, logits_to_keep=1)
        return [(layer.keys, layer.values) for layer in cache.layers]

    def _rendered(self, text: str) -> str:
        """The chat with the model's answer begun, so that a thinking model's template has closed its thoughts.

        A space splits anything in the text that the tokenizer would take for one of the template's own tokens.
        """
        plain = self._control_token.sub(r"\1 ", storable(text))
        messages = [{"role": "user", "content": plain}, {"role": "assistant", "content": _ANSWER_LEAD}]
        return str(
            self.tokenizer.apply_chat_template(
                messages,
                chat_template=self._template,
                tokenize=False,
                continue_final_message=True,
                enable_thinking=False,
            )
        )

    def _tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _row(self, numbers: Sequence[int]) -> Any:
        import torch

        return torch.tensor([numbers], device=self.model.device)


def _common_length(*rows: list[int]) -> int:
    """How many tokens at the start are the same in every row."""
    differing = (at for at, column in enumerate(zip(*rows, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, rows)))


def _precision() -> str:
    return "bfloat16" if hardware.torch_device() == "cuda" or hardware.has_fast_bfloat16() else "float32"


def _sharing_limit(model: Any) -> int:
    """The longest prompt for which an attention mask says all that the model may see. Longer ones are run alone.

    A recurrent or convolutional layer ignores the mask, and a sliding window would need a mask of its own.
    """
    from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

    layers = DynamicCache(config=model.config).layers
    if not model.is_backend_compatible() or set(map(type, layers)) - {DynamicLayer, DynamicSlidingWindowLayer}:
        return 0
    return min((getattr(layer, "sliding_window", _MAX_TOKENS) for layer in layers), default=0)


def _in_float32(head: Any, hidden: Any, logits: Any, tokens: list[int]) -> Any:
    """The logits, with those of `tokens` computed again in float32. bfloat16 would round them to eighths."""
    import torch

    bias = None if head.bias is None else head.bias[tokens].float()
    logits = logits.float()
    logits[..., tokens] = torch.nn.functional.linear(hidden.float(), head.weight[tokens].float(), bias)
    return logits
