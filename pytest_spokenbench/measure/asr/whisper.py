"""Transcribes audio of any length with Whisper, in short encoder windows, retrying in the full one on a fault."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.asr import DECODING, failures, pauses
from pytest_spokenbench.measure.asr.conversion import ctranslate2_folder
from pytest_spokenbench.measure.asr.ctranslate2 import CTranslate2Whisper, precision
from pytest_spokenbench.measure.asr.failures import FULL_WINDOW_S, AsrChunk, Attempt, DecodingFault
from pytest_spokenbench.measure.asr.languages import by_language, confident, counting_as, likeliest, main_language
from pytest_spokenbench.measure.asr.second_hearing import Piece, reheard
from pytest_spokenbench.measure.audio_model import RATE, TRIAL_CLIP, AudioModel
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.weights import weights_identity, weights_name
from pytest_spokenbench.text.chinese import simplified

_WINDOWS_S = (10, 15, 20, 25)
_TAIL_S = 2
_LONGEST_PIECE_S = 28
_SHORTEST_PHRASE_S = 1.2
_SHORTEST_TO_HALVE_S = 6


class _Transcript(NamedTuple):
    pieces: list[Piece]
    """Of each chunk that has words."""
    fault: DecodingFault


class _Stretch(NamedTuple):
    """A part of a clip that is transcribed in one language."""

    chunk: AsrChunk
    spoken: str | None
    """The language that was detected with confidence."""
    attempt: Attempt | None = None
    """The first attempt at the chunk, if it has been made already."""


class Hearing(NamedTuple):
    """The first hearing of a clip, which owes nothing to the model's text."""

    pieces: list[Piece]
    language: str | None
    """Set only if it is certain."""

    def result(self, written: str) -> Result:
        """The transcript and its language, after a second hearing of where it differs from the model's text."""
        result = {"text": " ".join(reheard(self.pieces, written))}
        if (first := " ".join(piece.text for piece in self.pieces)) != result["text"]:
            result["first_hearing"] = first
        return result | ({"language": self.language} if self.language else {})


class Whisper(AudioModel):
    batch_size = 32
    library = "ctranslate2"

    def __init__(self, spec: str, threads: int | None = None) -> None:
        """`threads` is for a caller with one clip at a time. Otherwise clips run in parallel on all cores."""
        super().__init__(spec)
        self._threads = threads

    def name(self) -> str:
        return f"{weights_name(self.spec)}+{DECODING}"

    def identity(self) -> dict[str, Any]:
        return {"weights": weights_identity(self.spec), "precision": precision(), "decoding": DECODING}

    def fetch(self) -> None:
        ctranslate2_folder(self.spec, precision())

    def try_out(self) -> None:
        self.backend.transcribe([self._chunk(TRIAL_CLIP, "en")], detect=True)

    def load(self) -> None:
        folder = ctranslate2_folder(self.spec, precision())
        try:
            self.backend = CTranslate2Whisper(folder, self._threads)
        except (RuntimeError, ValueError) as error:
            if hardware.ctranslate2_device() == "cuda":
                raise
            raise StopRun(f"{self.spec} did not load as Whisper: {error}") from error

    def measure_clips(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result | Unscored]:
        self.backend.expect(len(clips))
        hearings = self.first_hearings(clips, [request.get("language") for request in requests])

        def finish(place: int) -> Result | Unscored:
            hearing = hearings[place]
            return hearing if isinstance(hearing, Unscored) else hearing.result(requests[place].get("written", ""))

        return hardware.map_in_threads(finish, range(len(clips)), self.backend.workers)

    def first_hearings(self, clips: Sequence[Frames], languages: Sequence[str | None]) -> list[Hearing | Unscored]:
        """Transcribe each clip, given the language that is expected in it, or None for any."""
        default = None if self.backend.multilingual else "en"
        results: dict[int, Hearing | Unscored] = {}
        stretches: dict[int, list[_Stretch]] = {}
        expected: list[tuple[int, AsrChunk]] = []
        for place, (frames, given) in enumerate(zip(clips, languages, strict=True)):
            language = given or default
            if language and not self.backend.supports(language):
                results[place] = Unscored(f"{self.spec} does not know the language {language!r}: pass another --asr")
                continue
            stretches[place] = []
            for piece in pauses.pieces(pauses.with_margins(frames), _LONGEST_PIECE_S):
                if language:
                    expected.append((place, self._chunk(piece, language)))
                else:
                    stretches[place] += self._in_any_language(piece)
        attempts = self.backend.transcribe([chunk for _, chunk in expected], detect=True)
        for (place, chunk), attempt in zip(expected, attempts, strict=True):
            stretches[place] += self._in_spoken_language(chunk, attempt)
        transcripts = iter(self._transcribe([stretch for found in stretches.values() for stretch in found]))
        for place, found in stretches.items():
            results[place] = _hearing(found, list(islice(transcripts, len(found))))
        return [results[place] for place in range(len(clips))]

    def _in_any_language(self, frames: Frames) -> list[_Stretch]:
        """Split the audio by language. The main language is detected on the whole, and others phrase by phrase."""
        chunk = self._chunk(frames)
        (whole,) = self.backend.languages([chunk if chunk.is_brief else replace(chunk, window_s=FULL_WINDOW_S)])
        return self._by_phrase(frames, likeliest(whole), confident(frames, whole, None), None)

    def _in_spoken_language(self, chunk: AsrChunk, attempt: Attempt) -> list[_Stretch]:
        """Keep the attempt in the expected language, unless all or some of the chunk is clearly in another."""
        expected = chunk.language
        spoken = confident(chunk.frames, counting_as(expected, attempt.languages), expected)
        kept = [_Stretch(chunk, spoken, attempt)]
        if not expected or not attempt.languages or spoken == expected:
            return kept
        if attempt.stuck:
            # A stutter can have a pause every second, and each phrase would cost an encoder pass.
            return [_Stretch(replace(chunk, language=spoken, retries=1), spoken)] if spoken else kept
        found = self._by_phrase(chunk.frames, spoken or expected, spoken, expected)
        return kept if all(stretch.chunk.language == expected for stretch in found) else found

    def _by_phrase(self, frames: Frames, main: str, spoken: str | None, expected: str | None) -> list[_Stretch]:
        """Split off the phrases that are clearly not in the `main` language. `spoken` is that, if it is certain."""
        phrases = pauses.phrases(frames, _SHORTEST_PHRASE_S)
        if len(phrases) == 1:
            return [_Stretch(self._chunk(frames, main), spoken)]
        detected = self.backend.languages([self._chunk(phrase) for phrase in phrases])
        runs = by_language(phrases, [counting_as(expected, each) for each in detected], main)
        return [_Stretch(self._chunk(run, code), spoken if code == main else code) for code, run in runs]

    def _transcribe(self, stretches: Sequence[_Stretch]) -> list[_Transcript]:
        """Transcribe the stretches, and retry the doubtful ones. A retry's text is kept unless it has a worse fault."""
        attempts = iter(self.backend.transcribe([stretch.chunk for stretch in stretches if not stretch.attempt]))
        transcripts, retries = [], {}
        for place, (chunk, _, made) in enumerate(stretches):
            attempt = made or next(attempts)
            if failures.is_hallucinated(chunk, attempt):
                transcripts.append(_Transcript([], DecodingFault.NONE))
                continue
            text, fault = failures.transcript_of(chunk, attempt), failures.fault(chunk, attempt)
            text = simplified(text) if chunk.language in ("zh", "yue") else text
            piece = Piece(text, chunk.language, partial(self.backend.log_probabilities, chunk, attempt))
            transcripts.append(_Transcript([piece] if text else [], fault))
            if parts := self._retry(chunk, attempt, fault):
                retries[place] = parts
        if retries:
            again = iter(self._transcribe([_Stretch(chunk, None) for parts in retries.values() for chunk in parts]))
            for place, parts in retries.items():
                if (second := _joined(list(islice(again, len(parts))))).fault <= transcripts[place].fault:
                    transcripts[place] = second
        return transcripts

    def _retry(self, chunk: AsrChunk, attempt: Attempt, fault: DecodingFault) -> list[AsrChunk]:
        """Return the chunks to try next: first the full window, which Whisper was trained on, and then halves."""
        if not chunk.retries:
            return []
        again = replace(chunk, window_s=FULL_WINDOW_S, retries=chunk.retries - 1)
        if chunk.window_s < FULL_WINDOW_S:
            return [again] if fault or (failures.is_unsure(attempt) and not chunk.is_brief) else []
        if not fault or chunk.duration_s < _SHORTEST_TO_HALVE_S:
            return []
        halves = pauses.pieces(chunk.frames, 0.75 * chunk.duration_s)
        if attempt.stuck:
            # The speech itself may be stuck. One cheap look at the halves finds words that follow the stutter,
            # unless this audio is down to its last retry.
            return [replace(self._chunk(half, chunk.language), retries=0) for half in halves if again.retries]
        return [replace(again, frames=half) for half in halves]

    def _chunk(self, frames: Frames, language: str | None = None) -> AsrChunk:
        """Choose the smallest window that fits. It depends on this audio alone, so batching cannot change the text.

        What short windows do to large-v3 and its kin, the models with 128 mel bands, has not been measured.
        """
        needed_s = len(frames) / RATE + _TAIL_S
        sizes = _WINDOWS_S if self.backend.mel_bands == 80 else ()
        return AsrChunk(frames, next((size for size in sizes if size >= needed_s), FULL_WINDOW_S), language)


def _hearing(stretches: Sequence[_Stretch], transcripts: Sequence[_Transcript]) -> Hearing:
    """Join the stretches of a clip. Sound with no words in it has no language."""
    with_words = [stretch for stretch, transcript in zip(stretches, transcripts, strict=True) if transcript.pieces]
    language = main_language((stretch.spoken, len(stretch.chunk.frames)) for stretch in with_words)
    return Hearing(_joined(transcripts).pieces, language)


def _joined(parts: Sequence[_Transcript]) -> _Transcript:
    pieces = [piece for part in parts for piece in part.pieces]
    return _Transcript(pieces, max((part.fault for part in parts), default=DecodingFault.NONE))
