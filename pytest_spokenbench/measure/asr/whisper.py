"""Transcribes audio of any length with Whisper, in short encoder windows, retrying in the full one on a fault."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.asr import checks, pauses
from pytest_spokenbench.measure.asr.checks import AsrChunk, DecodingFault
from pytest_spokenbench.measure.asr.conversion import ctranslate2_folder
from pytest_spokenbench.measure.asr.ctranslate2 import CTranslate2Whisper, precision
from pytest_spokenbench.measure.asr.languages import by_language, likeliest
from pytest_spokenbench.measure.audio_model import RATE, AudioModel
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.weights import weights_identity, weights_name
from pytest_spokenbench.text.chinese import simplified

_DECODING = "greedy/3"
"""Raise the number with any change here that can change a transcript, so that cached ones are not reused."""
_FULL_WINDOW_S = 30
_WINDOWS_S = (10, 15, 20, 25)
_TAIL_S = 2
_LONGEST_PIECE_S = 28
_SHORTEST_PHRASE_S = 1.2
_SHORTEST_TO_HALVE_S = 6


class _Transcript(NamedTuple):
    text: str
    fault: DecodingFault


class Whisper(AudioModel):
    batch_size = 32

    def __init__(self, spec: str, threads: int | None = None) -> None:
        """`threads` is for a caller with one clip at a time. Otherwise clips run in parallel on all cores."""
        super().__init__(spec)
        self._threads = threads

    def name(self) -> str:
        return weights_name(self.spec)

    def identity(self) -> dict[str, Any]:
        return {"weights": weights_identity(self.spec), "precision": precision(), "decoding": _DECODING}

    def load(self) -> None:
        folder = ctranslate2_folder(self.spec, precision())
        try:
            self.backend = CTranslate2Whisper(folder, self._threads)
        except (RuntimeError, ValueError) as error:
            raise StopRun(f"{self.spec} did not load as Whisper on {hardware.device()}: {error}") from error

    def measure_clips(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result | Unscored]:
        default = None if self.backend.multilingual else "en"
        languages = [request.get("language") or default for request in requests]
        chunked = [
            self._chunks(frames, language) if language is None or self.backend.supports(language) else None
            for frames, language in zip(clips, languages, strict=True)
        ]
        transcripts = iter(self._transcribe_with_retries([chunk for chunks in chunked for chunk in chunks or []]))
        return [
            Unscored(f"{self.spec} does not know the language {language!r}: pass another --asr")
            if chunks is None
            else {"text": _joined(list(islice(transcripts, len(chunks)))).text}
            for chunks, language in zip(chunked, languages, strict=True)
        ]

    def _chunks(self, frames: Frames, language: str | None) -> list[AsrChunk]:
        pieces = pauses.pieces(pauses.trimmed(frames), _LONGEST_PIECE_S)
        if language:
            return [self._chunk(piece, language) for piece in pieces]
        return [self._chunk(run, spoken) for piece in pieces for spoken, run in self._language_runs(piece)]

    def _language_runs(self, frames: Frames) -> list[tuple[str, Frames]]:
        """Split the audio by language. The main language is detected on the whole, and others phrase by phrase."""
        phrases = pauses.phrases(frames, _SHORTEST_PHRASE_S)
        parts = [self._chunk(phrase) for phrase in phrases] if len(phrases) > 1 else []
        whole, *probabilities = self.backend.languages([AsrChunk(frames, _FULL_WINDOW_S), *parts])
        return by_language(phrases, probabilities or [whole], likeliest(whole))

    def _transcribe_with_retries(self, chunks: Sequence[AsrChunk]) -> list[_Transcript]:
        """Transcribe the chunks, and retry the doubtful ones. A retry's text is kept unless it has a worse fault."""
        transcripts, retries = [], {}
        for place, (chunk, attempt) in enumerate(zip(chunks, self.backend.transcribe(chunks), strict=True)):
            if checks.is_hallucinated(chunk, attempt):
                transcripts.append(_Transcript("", DecodingFault.NONE))
                continue
            text, fault = checks.transcript_of(chunk, attempt), checks.fault(chunk, attempt)
            transcripts.append(_Transcript(simplified(text) if chunk.language in ("zh", "yue") else text, fault))
            if parts := _retry(chunk, fault, unsure=checks.is_unsure(attempt)):
                retries[place] = parts
        if retries:
            again = iter(self._transcribe_with_retries([chunk for parts in retries.values() for chunk in parts]))
            for place, parts in retries.items():
                if (second := _joined(list(islice(again, len(parts))))).fault <= transcripts[place].fault:
                    transcripts[place] = second
        return transcripts

    def _chunk(self, frames: Frames, language: str | None = None) -> AsrChunk:
        """Choose the smallest window that fits. It depends on this audio alone, so batching cannot change the text.

        What short windows do to large-v3 and its kin, the models with 128 mel bands, has not been measured.
        """
        needed_s = len(frames) / RATE + _TAIL_S
        sizes = _WINDOWS_S if self.backend.mel_bands == 80 else ()
        return AsrChunk(frames, next((size for size in sizes if size >= needed_s), _FULL_WINDOW_S), language)


def _retry(chunk: AsrChunk, fault: DecodingFault, *, unsure: bool) -> list[AsrChunk]:
    """Return the chunks to try next: first the full window, which Whisper was trained on, and then halves."""
    if chunk.window_s < _FULL_WINDOW_S:
        return [replace(chunk, window_s=_FULL_WINDOW_S)] if fault or unsure else []
    if fault and chunk.duration_s >= _SHORTEST_TO_HALVE_S:
        return [replace(chunk, frames=half) for half in pauses.pieces(chunk.frames, 0.75 * chunk.duration_s)]
    return []


def _joined(parts: Sequence[_Transcript]) -> _Transcript:
    text = " ".join(part.text for part in parts if part.text)
    return _Transcript(text, max((part.fault for part in parts), default=DecodingFault.NONE))
