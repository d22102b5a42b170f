"""A real, repeatable voice assistant: Whisper, a small chat model and Piper.

With `voice=none` it answers in text, as the papers' "Whisper + LLM" baseline does.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec

from pytest_spokenbench.audio.synthesis import Voice, voice_file
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.asr.whisper import Whisper
from pytest_spokenbench.measure.audio_model import RATE
from pytest_spokenbench.measure.weights import fetch_weights
from pytest_spokenbench.models.contract import Message, Part, Reply

_ASR = "openai/whisper-base"
_VOICE = "en_US-ljspeech-medium"
_LLM = "HuggingFaceTB/SmolLM2-360M-Instruct"
_SYSTEM = "You are a helpful voice assistant. Answer in one or two short sentences."
# The full stop after a list's number ends no sentence, and nor may one after the very last digit, as in "3.".
_SENTENCE_END = re.compile(r"(?:(?<!\n\d)(?<!^\d)(?!(?<=\d)\.\Z)[.!?][\"'”’)]*(?=\s|\Z)|[。！？]”?)")
_MARKDOWN = re.compile(r"\*\*|`|^\s*[#*-]+ ", re.MULTILINE)
"""The marks that Piper would read aloud."""


def load(
    checkpoint: str | None = None,
    *,
    asr: str = _ASR,
    llm: str | None = None,
    voice: str = _VOICE,
    max_tokens: str = "48",
    system: str = _SYSTEM,
    languages: str | None = None,
) -> "Cascade":
    """Load the three parts. `checkpoint` or `llm` is the chat model; `voice` is a Piper voice, its file or "none"."""
    if checkpoint and llm:
        raise InputError("cascade: --checkpoint and the option llm both name the chat model. Give one of them.")
    if not str(max_tokens).isdecimal() or int(max_tokens) < 1:
        raise InputError(f"cascade: max_tokens={max_tokens} is not a count. Give a whole number such as 48.")
    fetch(checkpoint, asr=asr, llm=llm, voice=voice)
    speaker = None if voice.lower() == "none" else _speaker(voice)
    spoken = re.findall(r"\w+", (languages or "").lower()) or [speaker.language if speaker else "en"]
    whisper = Whisper(asr, _threads())
    whisper.load()
    if unknown := [language for language in spoken if not whisper.backend.supports(language)]:
        raise InputError(f"cascade: {asr} does not know the language {unknown[0]!r}. Give codes, as languages=en,zh.")
    return Cascade(whisper, CascadeLlm(checkpoint or llm or _LLM, system, int(max_tokens)), speaker, spoken)


def fetch(
    checkpoint: str | None = None, *, asr: str = _ASR, llm: str | None = None, voice: str = _VOICE, **_: str
) -> None:
    """Download the three parts that `load` would use. Raises one InputError for all that cannot be had."""
    problems = []
    parts: list[Callable[[], object]] = [
        Whisper(asr).fetch,
        partial(fetch_weights, checkpoint or llm or _LLM),
        partial(voice_file, voice),
    ]
    for part in parts[:2] if voice.lower() == "none" else parts:
        try:
            part()
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))


class Cascade:
    """Transcribes the question, writes an answer, and speaks it."""

    inputs = ("audio", "text")
    input_rate = RATE
    input_channels = 1

    def __init__(self, whisper: Whisper, chat: "CascadeLlm", voice: Voice | None, languages: list[str]) -> None:
        self.languages = languages
        self.text_only = voice is None
        self.device = hardware.torch_device()
        self._whisper, self._chat, self._voice = whisper, chat, voice

    def respond(self, conversation: Sequence[Message]) -> Reply:
        """Answer the last turn. The reply's state is the dialogue so far as text, so no turn is transcribed twice."""
        turns: list[dict[str, str]] = []
        for message in reversed(conversation):
            if message.state:
                turns = [*message.state, *turns]
                break
            written = message.text if message.role == "assistant" else None
            turns.insert(0, {"role": message.role, "content": written or "\n".join(map(self._as_text, message.parts))})
        text = self._chat.answer(turns)
        state = [*turns, {"role": "assistant", "content": text}]
        if self._voice is None:
            return Reply(text=text, state=state)
        return Reply(self._voice.say(_MARKDOWN.sub("", text)), self._voice.rate, text, state)

    def _as_text(self, part: Part) -> str:
        if part.kind != "audio":
            return part.text or ""
        language = self.languages[0] if len(self.languages) == 1 else None
        (result,) = self._whisper.measure([{"audio": part.path, "language": language}])
        if isinstance(result, Unscored):
            raise result
        return str(result["text"])


class CascadeLlm:
    """A transformers chat model with greedy decoding."""

    def __init__(self, spec: str, system: str, max_tokens: int) -> None:
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer

        torch.set_num_threads(_threads())
        folder = fetch_weights(spec)
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        if not self._tokenizer.chat_template:
            raise InputError(f"cascade: {spec} has no chat template. Give an instruction-tuned model, such as {_LLM}.")
        device = hardware.torch_device()
        precision = "auto" if device == "cuda" else torch.bfloat16 if hardware.has_fast_bfloat16() else torch.float32
        self._model = AutoModelForCausalLM.from_pretrained(folder, dtype=precision).to(device)
        self._system_messages = [{"role": "system", "content": system}] if system else []
        self._max_tokens = max_tokens

    def answer(self, turns: Sequence[dict[str, str]]) -> str:
        import torch

        prompt = self._tokenizer.apply_chat_template(
            [*self._system_messages, *turns], add_generation_prompt=True, enable_thinking=False, return_tensors="pt"
        ).to(self._model.device)
        with torch.inference_mode():
            output = self._model.generate(**prompt, do_sample=False, max_new_tokens=self._max_tokens)
        tokens = output[0, prompt["input_ids"].shape[1] :]
        text = str(self._tokenizer.decode(tokens, skip_special_tokens=True)).strip()
        return whole_sentences(text) if len(tokens) == self._max_tokens else text


def whole_sentences(text: str) -> str:
    """Trim a reply that was cut off to its last whole sentence, if it has one."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return text[: ends[-1]] if ends else text


def _threads() -> int:
    """Use half the cores. Scoring runs beside the model, and threads that wait for a busy core are 10 times slower."""
    return max(1, hardware.cores() // 2)


def _speaker(voice: str) -> Voice:
    if find_spec("piper") is None:
        raise InputError(
            "cascade speaks through Piper: run `pip install piper-tts`, "
            "or pass --model-option=voice=none for replies in text."
        )
    return Voice(voice, _threads())
