"""Runs Whisper in CTranslate2 on batches of audio chunks."""

import ctypes
import math
import os
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import chain, repeat
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.gpu import is_out_of_memory
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.asr.failures import FULL_WINDOW_S, AsrChunk, Attempt, Segment, ends_in_repetition
from pytest_spokenbench.measure.asr.languages import can_be_named
from pytest_spokenbench.measure.audio_model import RATE, TRIAL_CLIP

Output = TypeVar("Output")

_TOKENS_PER_S = 14
# A little more than most speech has, timestamps included.
_ORDINARY_ENGLISH_TOKENS_PER_S = 5
_ORDINARY_TOKENS_PER_S = 8
_SPARE_TOKENS = 10
_SCREENING_STRIDE = 5
_SCREENING_PROBABILITY = 0.9
_TIMESTAMP_S = 0.02
_LONE_WORD_S = 1.4
"""With its margins of silence."""
_ENCODED_TAIL_S = 1.5
_PEAK = 0.5
_MOST_FORCED_TOKENS = 440
_ALIGNED_FRAMES = 20
"""CTranslate2 also finds each token's time, which we do not use. With few frames that costs nothing."""
_CPU_WORKERS = 8
_LONE_BY_CHANCE = 1
"""A burst of requests begins with a batch of one, which is no reason to load a second copy of the model."""
_CPU_BATCH = 8
_CUDA_BATCH = 32
_MEMORY_PER_CHUNK = 0.1
"""As a share of the weights' size. By arithmetic, large-v3 needs 250 MB for a chunk and 3.1 GB for its weights."""


def precision() -> str:
    if hardware.ctranslate2_device() == "cpu":
        return "int8"
    import ctranslate2

    return "float16" if "float16" in ctranslate2.get_supported_compute_types("cuda") else "float32"


def gpu_batch_size(weights_bytes: int, free_bytes: int | None) -> int:
    """How many chunks fit into half of the free memory. The rest is left to the model under test."""
    if free_bytes is None:
        return _CPU_BATCH
    return max(1, min(_CUDA_BATCH, int(free_bytes / 2 / (_MEMORY_PER_CHUNK * weights_bytes))))


class CTranslate2Whisper:
    def __init__(self, folder: Path, threads: int | None = None) -> None:
        """Load the model. On the CPU, parallel batches share the cores, unless `threads` is given for one at a time."""
        # Handing each layer's memory back to the system and asking for it again takes up to half of the time.
        os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "256")
        import ctranslate2
        from faster_whisper.feature_extractor import FeatureExtractor
        from tokenizers import Tokenizer

        self._device = hardware.ctranslate2_device()
        if cuda := self._device == "cuda":
            _load_cublas()
        self.workers = 1 if cuda or threads else min(_CPU_WORKERS, hardware.cores())
        self._load = partial(ctranslate2.models.Whisper, str(folder), device=self._device, compute_type=precision())
        self._parallel = self._load(
            inter_threads=self.workers, intra_threads=threads or hardware.cores() // self.workers
        )
        self._model, self._lone_clips = self._parallel, 0
        weights_bytes = (folder / "model.bin").stat().st_size
        self.batch_size = gpu_batch_size(weights_bytes, hardware.free_gpu_bytes()) if cuda else _CPU_BATCH
        self.mel_bands = int(self._model.n_mels)
        self._spectrogram = FeatureExtractor(feature_size=self.mel_bands)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._end = self._tokenizer.token_to_id("<|endoftext|>")
        self._first_timestamp: int = self._tokenizer.token_to_id("<|notimestamps|>") + 1
        self.multilingual = bool(self._model.is_multilingual)
        self._silence: Frames | None = None
        """The encoder's output for a brief sound and the silence after it."""
        self._silence_lock = threading.Lock()

    def expect(self, clips: int) -> None:
        """Get ready for so many clips. While they come one at a time, as in a call, each gets all the cores."""
        if self.workers > 1:
            self._lone_clips = self._lone_clips + 1 if clips == 1 else 0
            self._model = self._on_all_cores if self._lone_clips > _LONE_BY_CHANCE else self._parallel

    @cached_property
    def _on_all_cores(self) -> Any:
        """A second copy of the model, since CTranslate2 fixes a model's threads when it loads."""
        return self._load(inter_threads=1, intra_threads=min(_CPU_WORKERS, hardware.cores()))

    def supports(self, language: str) -> bool:
        if not self.multilingual:
            return language == "en"
        return len(language) <= 3 and self._tokenizer.token_to_id(f"<|{language}|>") is not None

    def transcribe(self, chunks: Sequence[AsrChunk], *, detect: bool = False) -> list[Attempt]:
        """Decode each chunk in its given language. `detect` also finds the one spoken, from the same encoder pass."""
        return self._in_batches(partial(self._transcribe, detect=detect and self.multilingual), chunks)

    def languages(self, chunks: Sequence[AsrChunk]) -> list[dict[str, float]]:
        """Return the probability of each language, for each chunk."""
        return self._in_batches(lambda batch: self._languages(self._encode(batch)), chunks)

    def log_probabilities(self, chunk: AsrChunk, attempt: Attempt, texts: Sequence[str]) -> list[list[float]]:
        """Score each text as a transcript of the chunk, by teacher forcing.

        Returns a log probability for each character of each text. A token's is put on its last character.
        """
        from ctranslate2 import StorageView

        if attempt.states is None:
            encoded = self._encode([chunk])
        else:
            encoded = StorageView.from_array(attempt.states[None].astype(np.float32))
        start = [self._tokenizer.token_to_id(token) for token in self._prompt(chunk)]
        scores = []
        for text in texts:
            tokens = self._tokenizer.encode(f" {text}" if text[:1].isascii() else text, add_special_tokens=False)
            ids, space = tokens.ids[:_MOST_FORCED_TOKENS], int(text[:1].isascii())
            (found,) = self._model.align(encoded, start, [ids], _ALIGNED_FRAMES)
            by_character = [0.0] * len(text)
            # What does not fit into the decoder counts as impossible.
            for (_, end), probability in zip(tokens.offsets, chain(found.text_token_probs, repeat(0.0)), strict=False):
                by_character[max(0, end - 1 - space)] += math.log(max(probability, 1e-30))
            scores.append(by_character)
        return scores

    def _transcribe(self, batch: Sequence[AsrChunk], *, detect: bool) -> list[Attempt]:
        """Decode as many tokens as ordinary speech has, and more only for a chunk that is not repeating itself."""
        encoded = self._encode(batch)
        detected = self._detect(encoded, batch) if detect else [{} for _ in batch]
        enough, most = max(map(_ordinary_tokens, batch)), _TOKENS_PER_S * batch[0].window_s
        results = self._generate(encoded, batch, enough)
        stuck = [self._is_stuck(chunk, result.sequences_ids[0]) for chunk, result in zip(batch, results, strict=True)]
        at_limit = [n for n, result in enumerate(results) if len(result.sequences_ids[0]) >= enough and not stuck[n]]
        if places := [n for n in at_limit if not self._reaches_the_end(batch[n], results[n].sequences_ids[0])]:
            unfinished = [batch[place] for place in places]
            for place, result in zip(places, self._generate(self._encode(unfinished), unfinished, most), strict=True):
                results[place] = result
        attempts = []
        for chunk, result, is_stuck, languages, states in zip(
            batch, results, stuck, detected, self._to_keep(encoded, batch), strict=True
        ):
            # The limit is the chunk's own, so that a longer one in its batch cannot change its text.
            limit = _ordinary_tokens(chunk) if is_stuck else most
            tokens = result.sequences_ids[0][:limit]
            segments, cut_off = self._segments(tokens, chunk), len(tokens) == limit
            attempts.append(
                Attempt(segments, cut_off, result.scores[0], result.no_speech_prob, is_stuck, languages, states)
            )
        return attempts

    def _to_keep(self, encoded: Any, batch: Sequence[AsrChunk]) -> Sequence[NDArray[np.float16] | None]:
        """Each chunk's encoder output, for a second hearing. A GPU has less memory, and encodes again quickly."""
        return [None] * len(batch) if self._device == "cuda" else list(np.array(encoded).astype(np.float16))

    def _prompt(self, chunk: AsrChunk) -> list[str]:
        task = [f"<|{chunk.language}|>", "<|transcribe|>"] if self.multilingual else []
        return ["<|startoftranscript|>", *task]

    def _generate(self, encoded: Any, batch: Sequence[AsrChunk], most_tokens: int) -> list[Any]:
        """Decode greedily, with timestamps. They take a tenth longer, and show where words were left out."""
        return list(
            self._model.generate(
                encoded,
                [self._prompt(chunk) for chunk in batch],
                beam_size=1,
                max_length=2 * most_tokens,  # half is set aside for a prompt
                return_scores=True,
                return_no_speech_prob=True,
            )
        )

    def _reaches_the_end(self, chunk: AsrChunk, tokens: list[int]) -> bool:
        """Whether the last token is a timestamp after all of the audio."""
        return (tokens[-1] - self._first_timestamp) * _TIMESTAMP_S >= chunk.duration_s

    def _is_stuck(self, chunk: AsrChunk, tokens: list[int]) -> bool:
        limit = _ordinary_tokens(chunk)
        return len(tokens) >= limit and ends_in_repetition([token for token in tokens[:limit] if token < self._end])

    def _segments(self, tokens: list[int], chunk: AsrChunk) -> list[Segment]:
        segments, start_s = [], 0.0
        text_tokens: list[int] = []
        for token in tokens:
            if token < self._end:
                text_tokens.append(token)
            elif token >= self._first_timestamp:
                time_s = (token - self._first_timestamp) * _TIMESTAMP_S
                if text_tokens:
                    segments.append(Segment(start_s, time_s, self._tokenizer.decode(text_tokens), len(text_tokens)))
                start_s, text_tokens = time_s, []
        if text_tokens:
            segments.append(Segment(start_s, chunk.duration_s, self._tokenizer.decode(text_tokens), len(text_tokens)))
        return segments

    def _detect(self, encoded: Any, batch: Sequence[AsrChunk]) -> list[dict[str, float]]:
        """Detect each chunk's language. On the CPU, a fifth of the frames is enough to confirm the expected one."""
        from ctranslate2 import StorageView

        def languages(frames: Frames) -> list[dict[str, float]]:
            return self._languages(StorageView.from_array(np.ascontiguousarray(frames)))

        if self._device == "cuda":
            return self._languages(encoded)
        frames = np.array(encoded)
        detected = languages(frames[:, ::_SCREENING_STRIDE])
        for place, chunk in enumerate(batch):
            if detected[place].get(chunk.language or "", 0) < _SCREENING_PROBABILITY and can_be_named(chunk.frames):
                (detected[place],) = languages(frames[place][None])
        return detected

    def _languages(self, encoded: Any) -> list[dict[str, float]]:
        ranked = self._model.detect_language(encoded)
        return [{token[2:-2]: probability for token, probability in ranking} for ranking in ranked]

    def _encode(self, batch: Sequence[AsrChunk]) -> Any:
        from ctranslate2 import StorageView

        if self._device == "cuda":
            return self._encoder([chunk.frames for chunk in batch], batch[0].window_s)
        # One at a time stays in the processor's cache. Only the decoder gains from a batch there.
        return StorageView.from_array(np.stack([self._states(chunk) for chunk in batch]))

    def _states(self, chunk: AsrChunk) -> Frames:
        """Encode the chunk. A lone word's short window is filled up with silence that was encoded before.

        The decoder needs that silence, or it repeats itself. A sentence that is encoded in this way can lose its last
        word, so it gets its whole window.
        """
        if chunk.window_s == FULL_WINDOW_S or chunk.duration_s > _LONE_WORD_S:
            return np.asarray(np.array(self._encoder([chunk.frames], chunk.window_s))[0])
        states = np.array(self._encoder([chunk.frames], math.ceil(chunk.duration_s + _ENCODED_TAIL_S)))[0]
        # Parallel batches all need it at once, and each would encode it again.
        with self._silence_lock:
            if self._silence is None:
                self._silence = np.array(self._encoder([TRIAL_CLIP], chunk.window_s))[0]
        return np.concatenate([states, self._silence[len(states) :]])

    def _encoder(self, clips: Sequence[Frames], length_s: int) -> Any:
        """Run the encoder on clips that are brought to one peak level, and padded with silence to `length_s`."""
        from ctranslate2 import StorageView

        levelled = (frames * (_PEAK / np.abs(frames).max(initial=1e-6)) for frames in clips)
        features = [self._spectrogram(np.pad(each, (0, length_s * RATE - len(each))), padding=0) for each in levelled]
        return self._model.encode(StorageView.from_array(np.ascontiguousarray(features, np.float32)))

    def _in_batches(
        self, work: Callable[[Sequence[AsrChunk]], list[Output]], chunks: Sequence[AsrChunk]
    ) -> list[Output]:
        """Run `work` on batches of chunks with equal windows, so that no chunk's padding depends on another."""
        size = max(1, min(self.batch_size, math.ceil(len(chunks) / self.workers)))
        batches: list[list[int]] = []
        for window_s in sorted({chunk.window_s for chunk in chunks}, reverse=True):
            places = [place for place, chunk in enumerate(chunks) if chunk.window_s == window_s]
            batches += [part.tolist() for part in np.array_split(places, math.ceil(len(places) / size))]

        def run(places: list[int]) -> dict[int, Output]:
            return dict(zip(places, self._within_memory(work, [chunks[place] for place in places]), strict=True))

        outputs: dict[int, Output] = {}
        for done in hardware.map_in_threads(run, batches, self.workers):
            outputs |= done
        return [outputs[place] for place in range(len(chunks))]

    def _within_memory(self, work: Callable[[Sequence[AsrChunk]], list[Output]], batch: list[AsrChunk]) -> list[Output]:
        outputs: list[Output] = []
        while part := batch[len(outputs) : len(outputs) + self.batch_size]:
            try:
                outputs += work(part)
            except RuntimeError as error:
                if not is_out_of_memory(str(error)):
                    raise
                if len(part) == 1:
                    raise StopRun(
                        "The GPU has no memory left for Whisper. Pass --unload-model, or give it another device with "
                        "--measure-device=N or --measure-device=cpu."
                    ) from error
                self.batch_size = len(part) // 2
        return outputs


def _ordinary_tokens(chunk: AsrChunk) -> int:
    per_s = _ORDINARY_ENGLISH_TOKENS_PER_S if chunk.language == "en" else _ORDINARY_TOKENS_PER_S
    return int(per_s * chunk.duration_s) + _SPARE_TOKENS


def _load_cublas() -> None:
    """Preload cuBLAS 12 from pip's folder, where CTranslate2 does not look. Recent torch brings only cuBLAS 13."""
    package = find_spec("nvidia")
    folders = package.submodule_search_locations or [] if package else []
    try:
        for name in ("libcublasLt.so.12", "libcublas.so.12"):
            copies = [path for folder in folders if (path := Path(folder, "cublas", "lib", name)).is_file()]
            ctypes.CDLL(str(copies[0]) if copies else name)
    except OSError as error:
        raise StopRun(
            "Whisper on a GPU needs cuBLAS 12: run `pip install nvidia-cublas-cu12`, or pass --measure-device=cpu."
        ) from error
