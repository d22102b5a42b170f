"""`hf:ID`: a transformers model that takes audio through its chat template.

This module also loads under `--model-python`, so it keeps to Python 3.9 and needs only transformers and its own needs.
"""

from __future__ import annotations

import math
import threading
import wave
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pytest_spokenbench import Message, Part, Reply
from pytest_spokenbench.core.errors import InputError, Skipped
from pytest_spokenbench.core.gpu import gpu_is_visible, why_torch_is_on_the_cpu
from pytest_spokenbench.models.builtin import _options

_TALKERS = {
    "qwen2_5_omni": "Qwen2_5OmniForConditionalGeneration",
    "qwen3_omni_moe": "Qwen3OmniMoeForConditionalGeneration",
}
_TALKER_RATE = 24_000
_QWEN_3_SPEECH_TOKENS = 7_500
"""Ten minutes at 12.5 tokens a second, which is what the 2,048 text tokens of VoiceBench take to say."""
# Its makers require this exact prompt: the talker was trained with no other.
QWEN_2_5_PROMPT = (
    "You are Qwen, a virtual human developed by the Qwen Team, Alibaba Group, capable of perceiving auditory and "
    "visual inputs, as well as generating text and speech."
)


def load(
    target: str,
    checkpoint: str | None = None,
    *,
    output: str | None = None,
    voice: str | None = None,
    system: str | None = None,
    languages: str | None = None,
    max_tokens: str = "4096",
    max_speech_tokens: str | None = None,
    video_fps: str = "2",
    dtype: str = "auto",
) -> TransformersModel:
    """Load `checkpoint`, or else `target`. A checkpoint that was saved without a processor uses that of `target`."""
    weights = str(checkpoint or target or "")
    if not weights:
        raise InputError("hf: needs a model, as in --model=hf:Qwen/Qwen2.5-Omni-3B or --model=hf:PATH")
    output = output and _options.choice("output", output, ("speech", "text"))
    dtype = _options.choice("dtype", dtype, ("auto", "bfloat16", "float16", "float32"))
    text_tokens = _options.count("max_tokens", max_tokens)
    speech_tokens = None if max_speech_tokens is None else _options.count("max_speech_tokens", max_speech_tokens)
    fps = _options.count("video_fps", video_fps)

    import transformers

    has_processor = any(Path(weights).glob("*processor_config.json"))
    config = _pretrained(transformers.AutoConfig, weights)
    if _is_synthesiser(config):
        raise InputError(f"hf:{weights} makes sound from a text, and answers no questions; name a chat model")
    processor = _pretrained(transformers.AutoProcessor, weights if has_processor else target or weights)
    if not ((getattr(processor, "chat_template", None) or _is_voxtral(processor)) and _feature_extractor(processor)):
        raise InputError(f"hf:{weights} does not take audio through a chat template; write an adapter for it")

    has_talker = config.model_type in _TALKERS
    speaks = output == "speech" if output else has_talker
    if speaks and not (has_talker and config.enable_audio_output):
        raise InputError(f"hf:{weights} has no talker that hf: can run; pass --model-option=output=text")
    if voice and not speaks:
        raise InputError(f"--model-option=voice={voice} has no effect on hf:{weights}, whose replies are text")
    if system is None and config.model_type in ("qwen2_5_omni", "qwen2_5_omni_thinker"):
        system = QWEN_2_5_PROMPT
    if has_talker:
        config.enable_audio_output = speaks
    if speaks:
        speech_tokens = _speech_limit(config, speech_tokens)

    model = _load_weights(weights, config, dtype)
    generation: dict[str, Any] = {"max_new_tokens": text_tokens}
    if speaks:
        generation = {"thinker_max_new_tokens": text_tokens, "talker_max_new_tokens": speech_tokens}
        if config.model_type == "qwen3_omni_moe" and not hasattr(model.talker.config, "audio_config"):
            # transformers 5.27 looks for it there to place a question's audio, and raises.
            model.talker.config.audio_config = config.thinker_config.audio_config
        if config.model_type == "qwen2_5_omni":
            model.load_speakers(_voices_file(weights, target))
        if voice:
            generation["speaker"] = _speaker(model, voice)
    elif has_talker or config.model_type.endswith("_thinker"):
        model = model.thinker if has_talker else model
        generation["eos_token_id"] = processor.tokenizer.eos_token_id
    loaded = TransformersModel(model, processor, generation, text_only=not speaks, system=system, video_fps=fps)
    loaded.languages = languages
    return loaded


class TransformersModel:
    """A loaded model with its processor. It replies in text, and in speech too if it is a Qwen-Omni with a talker."""

    input_channels = 1
    languages: str | None = None

    def __init__(
        self,
        model: Any,
        processor: Any,
        generation: dict[str, Any],
        *,
        text_only: bool,
        system: str | None,
        video_fps: int,
    ) -> None:
        self.model = model
        self.device = getattr(model, "device", None)
        self.processor = processor
        self.generation = generation
        self.text_only = text_only
        self.system = system
        self.video_fps = video_fps
        self.input_rate = int(_feature_extractor(processor).sampling_rate)
        visual = [kind for kind in ("image", "video") if getattr(processor, f"{kind}_processor", None)]
        self.inputs = ("text", "audio", *visual)
        self._busy = threading.Lock()
        self._speech_tokens = 0
        if not text_only:
            # `generate` does not return the talker's tokens, but runs it once for each.
            model.talker.register_forward_hook(self._count_speech_token)

    def respond(self, conversation: Sequence[Message]) -> Reply:
        """Reply to one request at a time, even under `--concurrency`: Qwen-Omni keeps positions on the model itself."""
        with self._busy:
            return self._generate(conversation)

    def _generate(self, conversation: Sequence[Message]) -> Reply:
        import torch

        inputs = self._encode(conversation).to(self.model.device).to(self.model.dtype)
        if not self.text_only:
            # The talker is given every input that lacks this prefix, and raises on pictures.
            inputs = {f"thinker_{name}" if name.startswith("pixel_") else name: inputs[name] for name in inputs}
        self._speech_tokens = 0
        with torch.inference_mode():
            result = self.model.generate(**inputs, **self.generation)
        tokens, audio = (result, None) if self.text_only else result
        tokens = getattr(tokens, "sequences", tokens)[0]
        if not self.model.config.is_encoder_decoder:
            tokens = tokens[inputs["input_ids"].shape[1] :]
        text = self.processor.tokenizer.decode(tokens, skip_special_tokens=True).strip()
        if audio is None:
            return Reply(text=text, cut_by=self._cut_by(tokens))
        audio = audio[0] if isinstance(audio, list) else audio
        return Reply(audio.reshape(-1).float().cpu().numpy(), _TALKER_RATE, text, cut_by=self._cut_by(tokens))

    def _count_speech_token(self, *_: Any) -> None:
        self._speech_tokens += 1

    def _cut_by(self, tokens: Any) -> str | None:
        """The option whose limit ended the reply with these text tokens, if the model did not end it itself."""
        limit = self.generation["max_new_tokens" if self.text_only else "thinker_max_new_tokens"]
        if len(tokens) >= limit and int(tokens[-1]) != self.processor.tokenizer.eos_token_id:
            return "max_tokens"
        if not self.text_only and self._speech_tokens >= self.generation["talker_max_new_tokens"]:
            return "max_speech_tokens"
        return None

    def _encode(self, conversation: Sequence[Message]) -> Any:
        chat: list[dict[str, Any]] = []
        if self.system:
            chat.append({"role": "system", "content": [{"type": "text", "text": self.system}]})
        for message in conversation:
            # These models are trained with text alone in their own earlier turns.
            parts = message.parts if message.role == "user" else [Part("text", text=message.text or "")]
            chat.append({"role": message.role, "content": [self._block(part) for part in parts]})
        blocks = [block for turn in chat for block in turn["content"]]
        # The frames are already sampled, but the model places them in time by this rate.
        video = {"fps": float(self.video_fps), "do_sample_frames": False}
        if _is_voxtral(self.processor):
            return self.processor.apply_chat_template(chat)
        inputs = self.processor.apply_chat_template(
            chat,
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            **(video if any(block["type"] == "video" for block in blocks) else {}),
        )
        self._check_not_truncated([block["audio"] for block in blocks if block["type"] == "audio"], inputs)
        return inputs

    def _block(self, part: Part) -> dict[str, Any]:
        if part.kind not in self.inputs:
            raise Skipped(f"the model takes no {part.kind}")
        if part.kind == "text":
            return {"type": "text", "text": part.text}
        if part.kind == "audio" and _is_voxtral(self.processor):
            return {"type": "audio", "path": part.path}
        if part.kind == "audio":
            return {"type": "audio", "audio": _read_wav(str(part.path))}
        if part.kind == "video":
            return {"type": "video", "video": _read_video(str(part.path), self.video_fps)}
        return {"type": "image", "path": part.path}

    def _check_not_truncated(self, clips: list[Any], inputs: Any) -> None:
        """Raise Skipped if the processor cut a clip short, as Whisper-style feature extractors silently do."""
        mask = inputs.get("feature_attention_mask", inputs.get("input_features_mask"))
        reader = _feature_extractor(self.processor)
        # Granite Speech's mask counts embeddings and not frames. It cuts nothing, and has no `hop_length`.
        if mask is None or len(mask) != len(clips) or not hasattr(reader, "hop_length"):
            return
        for index, clip in enumerate(clips):
            kept_s = int(mask[index].sum()) * reader.hop_length / self.input_rate
            length_s = len(clip) / self.input_rate
            if length_s > kept_s + 0.1:
                raise Skipped(f"the model hears only the first {kept_s:.0f} s of a clip, and one has {length_s:.1f} s")


def _pretrained(kind: Any, source: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(source, trust_remote_code=False, **options)
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"hf:{source} cannot be loaded: {str(error).strip()}") from error


def _load_weights(source: str, config: Any, dtype: str) -> Any:
    import torch
    import transformers

    names = [_TALKERS.get(config.model_type, ""), *(config.architectures or ()), "AutoModelForMultimodalLM"]
    kinds = [getattr(transformers, name, None) for name in names if name]
    kind = next((kind for kind in kinds if kind is not None), None)
    if kind is None:
        raise InputError(f"transformers {transformers.__version__} has no class for hf:{source}; upgrade it")
    if kind.__name__ == _TALKERS["qwen2_5_omni"]:
        # Its own loader insists on a file of voices, which `save_pretrained` does not write.
        kind = super(kind, kind)
    if not torch.cuda.is_available():
        if gpu_is_visible():
            raise InputError(f"hf: would run on the CPU, since {why_torch_is_on_the_cpu()}, or pass --devices=cpu.")
        return _pretrained(kind, source, config=config, dtype=dtype)
    if find_spec("accelerate"):
        return _pretrained(kind, source, config=config, dtype=dtype, device_map="auto")
    return _pretrained(kind, source, config=config, dtype=dtype).to("cuda")


def _speech_limit(config: Any, given: int | None) -> int:
    """The most tokens that the talker may make. Qwen2.5-Omni's decoder raises on more than it has positions for."""
    if config.model_type != "qwen2_5_omni":
        return given or _QWEN_3_SPEECH_TOKENS
    decoder = config.token2wav_config.dit_config
    most = int(decoder.max_position_embeddings // decoder.repeats)
    if given and given > most:
        raise InputError(f"--model-option=max_speech_tokens={given}: give at most {most}, all that the model can voice")
    return given or most


def _voices_file(weights: str, base: str) -> str:
    """Qwen2.5-Omni's voices: the checkpoint's own if it has them, and otherwise those of the base model."""
    from transformers.utils import cached_file

    for source in filter(None, (weights, base)):
        with suppress(OSError):
            if path := cached_file(source, "spk_dict.pt"):
                return str(path)
    raise InputError(
        f"hf:{weights} has no spk_dict.pt, which holds its voices. Name the model that it was trained from, as in "
        f"--model=hf:Qwen/Qwen2.5-Omni-3B --checkpoint={weights}"
    )


def _is_synthesiser(config: Any) -> bool:
    """Whether `generate` gives only sound or a codec's frames. CSM does, though it has a chat template for audio."""
    import transformers
    from transformers.models.auto.modeling_auto import MODEL_FOR_TEXT_TO_WAVEFORM_MAPPING_NAMES

    if config.model_type in _TALKERS:
        return False
    kinds = [getattr(transformers, name, None) for name in config.architectures or ()]
    only_sound = any("text" not in getattr(kind, "output_modalities", ("text",)) for kind in kinds)
    return only_sound or config.model_type in MODEL_FOR_TEXT_TO_WAVEFORM_MAPPING_NAMES


def _is_voxtral(processor: Any) -> bool:
    """Voxtral's tokenizer lays out a chat without a template, and reads recordings from their files."""
    return type(processor).__name__ == "VoxtralProcessor"


def _feature_extractor(processor: Any) -> Any:
    readers = (getattr(processor, name, None) for name in ("audio_processor", "feature_extractor"))
    return next((reader for reader in readers if hasattr(reader, "sampling_rate")), None)


def _speaker(model: Any, voice: str) -> str:
    known = getattr(model, "speaker_map", None) or model.config.talker_config.speaker_id
    names: dict[str, str] = {name.lower(): name for name in known}
    return names[_options.choice("voice", voice, sorted(names))]


def _read_wav(path: str) -> Any:
    """Read a clip as floats. The engine has made it 16-bit mono at the model's rate, so no library is needed."""
    import numpy as np

    with wave.open(path) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 32768


def _read_video(path: str, fps: int) -> Any:
    """Sample `fps` frames a second with PyAV. transformers' own reader needs TorchCodec and a system FFmpeg."""
    import numpy as np

    if not find_spec("av"):
        raise Skipped("hf: reads video with PyAV; run `pip install av` in the model's environment")
    import av

    frames: list[Any] = []
    with av.open(path) as container:
        step_s = 1 / float(container.streams.video[0].average_rate or 25)
        for index, frame in enumerate(container.decode(video=0)):
            if (due := math.ceil((index + 1) * step_s * fps - 1e-6) - len(frames)) > 0:
                frames += [frame.to_ndarray(format="rgb24")] * due
    return np.stack(frames)
