"""A transformers chat model. A judge reads the probabilities of its next token, and a caller has it write."""

from collections.abc import Sequence
from typing import Any

from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.chat_prompts import ChatPrompts
from pytest_spokenbench.measure.shared_pass import SharedPass, common_length, pack
from pytest_spokenbench.measure.weights import PretrainedModel, fetch_weights, weights_identity

KIND = "judge"
VERSION = "probabilities/1"
"""Raise it with any change to how a prompt is presented or an answer is read."""
MAX_TOKENS = 16_384
"""Bounds the memory of one pass, whatever context the model claims."""


class ChatModel(PretrainedModel):
    """Maps `{"start", "body", "questions", "answers"}` to `{"probabilities"}`: a row for each question.

    Each prompt is the start, the body and one question. The start is computed once for all requests that have it, and
    the body once for all its questions, which form one batch. Requests never share a pass: the shape of a batch
    changes the rounding, so a verdict would depend on its neighbours. A prompt that the model has no room for gives
    `{"too_long": true}`.

    The result also has the model's number of `parameters`.

    A request `{"prompt", "lead", "stop", "max_tokens"}` gives the `text` with which the model's likeliest tokens
    continue an answer that begins with `lead`, up to and with `stop`.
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
        from transformers import AutoModelForCausalLM

        folder = fetch_weights(self.spec)
        try:
            self.chat = ChatPrompts(folder)
            model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=_precision(), trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.spec}: cannot be the judge ({str(error).partition(chr(10))[0]}). "
                "Name an instruction-tuned chat model that transformers has built in."
            ) from error
        self.model = model.to(hardware.torch_device())
        config = self.model.config.get_text_config()
        self._max_tokens = min(getattr(config, "max_position_embeddings", None) or MAX_TOKENS, MAX_TOKENS)
        self._parameters = self.model.num_parameters()
        self._shared_tokens = _sharing_limit(self.model)
        self.shared_pass = SharedPass(self.model)

    def measure(self, requests: Sequence[Request]) -> list[Result]:
        import torch

        with torch.inference_mode():
            return [self._write(each) if "lead" in each else self._answer(each) for each in requests]

    def prompts(self, request: Request) -> tuple[list[list[int]], list[int]]:
        """The tokens of each question's whole prompt, and the token that begins each answer."""
        texts = [request["start"] + request["body"] + question for question in request["questions"]]
        answered = [self.chat.tokens(texts[0], f" {answer}") for answer in request["answers"]]
        # Some tokenizers make a token of the space before an answer. It then belongs to the prompt.
        fork = common_length(*answered)
        if len({tuple(tokens[fork : fork + 1]) for tokens in answered} - {()}) < len(answered):
            raise Unscored(f"its tokenizer does not tell the answers {', '.join(request['answers'])} apart")
        first = request["answers"][0]
        prompts = [self.chat.tokens(text, f" {first}")[: fork - len(answered[0])] for text in texts]
        return prompts, [tokens[fork] for tokens in answered]

    def _write(self, request: Request) -> Result:
        import torch

        prompt = self.chat.tokens(request["prompt"], f" {request['lead']}")
        if len(prompt) + request["max_tokens"] > self._max_tokens:
            return {"too_long": True}
        given = torch.tensor([prompt], device=self.model.device)
        (tokens,) = self.model.generate(
            given,
            attention_mask=torch.ones_like(given),
            do_sample=False,
            max_new_tokens=request["max_tokens"],
            stop_strings=[request["stop"]],
            tokenizer=self.chat.tokenizer,
        )
        return {"text": self.chat.tokenizer.decode(tokens[len(prompt) :], skip_special_tokens=True)}

    def _answer(self, request: Request) -> Result:
        import torch

        prompts, answers = self.prompts(request)
        longest = max(map(len, prompts))
        if longest > self._max_tokens:
            return {"too_long": True}
        head, device = self.model.get_output_embeddings(), self.model.device
        with head.register_forward_hook(lambda _, inputs, logits: _in_float32(head, inputs[0], logits, answers)):
            if longest <= self._shared_tokens:
                packed = pack(self.chat.tokens(request["start"]), prompts)
                outputs = [self.shared_pass([packed], logits_to_keep=torch.tensor(packed.ends, device=device) - 1)]
            else:
                outputs = [self.model(torch.tensor([each], device=device), logits_to_keep=1) for each in prompts]
        rows = torch.cat([output.logits[0] for output in outputs]).softmax(-1)[:, answers].tolist()
        return {"probabilities": [[float(f"{p:.4g}") for p in row] for row in rows], "parameters": self._parameters}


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
    return min((getattr(layer, "sliding_window", MAX_TOKENS) for layer in layers), default=0)


def _in_float32(head: Any, hidden: Any, logits: Any, tokens: list[int]) -> Any:
    """The logits, with those of `tokens` computed again in float32. bfloat16 would round them to eighths."""
    import torch

    bias = None if head.bias is None else head.bias[tokens].float()
    logits = logits.float()
    logits[..., tokens] = torch.nn.functional.linear(hidden.float(), head.weight[tokens].float(), bias)
    return logits
