"""Whisper, tuned: short encoder windows with a checked fallback, no silence, and no limit on length."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.asr import checks, pauses
from pytest_spokenbench.measure.asr.checks import Fault, Stretch
from pytest_spokenbench.measure.asr.conversion import ctranslate2_folder
from pytest_spokenbench.measure.asr.ctranslate2 import Network, precision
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


class _Heard(NamedTuple):
    text: str
    fault: Fault


class Whisper(AudioModel):
    batch_size = 32

    def __init__(self, spec: str, threads: int | None = None) -> None:
        """`threads` is for a caller with one clip at a time. Otherwise clips are heard side by side on all cores."""
        super().__init__(spec)
        self._threads = threads

    def name(self) -> str:
        return weights_name(self.spec)

    def identity(self) -> dict[str, Any]:
        return {"weights": weights_identity(self.spec), "precision": precision(), "decoding": _DECODING}

    def load(self) -> None:
        folder = ctranslate2_folder(self.spec, precision())
        try:
            self.network = Network(folder, self._threads)
        except (RuntimeError, ValueError) as error:
            raise StopRun(f"{self.spec} did not load as Whisper on {hardware.device()}: {error}") from error

    def listen(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result | Unscored]:
        default = None if self.network.multilingual else "en"
        languages = [request.get("language") or default for request in requests]
        plans = [
            self._plan(frames, language) if language is None or self.network.knows(language) else None
            for frames, language in zip(clips, languages, strict=True)
        ]
        heard = iter(self._hear([stretch for plan in plans for stretch in plan or []]))
        return [
            Unscored(f"{self.spec} does not know the language {language!r}: pass another --asr")
            if plan is None
            else {"text": _joined(list(islice(heard, len(plan)))).text}
            for plan, language in zip(plans, languages, strict=True)
        ]

    def _plan(self, frames: Frames, language: str | None) -> list[Stretch]:
        pieces = pauses.pieces(pauses.trimmed(frames), _LONGEST_PIECE_S)
        if language:
            return [self._stretch(piece, language) for piece in pieces]
        return [self._stretch(run, spoken) for piece in pieces for spoken, run in self._runs(piece)]

    def _runs(self, frames: Frames) -> list[tuple[str, Frames]]:
        """The whole tells the main language best, and its phrases show where another takes over."""
        phrases = pauses.phrases(frames, _SHORTEST_PHRASE_S)
        parts = [self._stretch(phrase) for phrase in phrases] if len(phrases) > 1 else []
        whole, *odds = self.network.languages([Stretch(frames, _FULL_WINDOW_S), *parts])
        return by_language(phrases, odds or [whole], likeliest(whole))

    def _hear(self, stretches: Sequence[Stretch]) -> list[_Heard]:
        """A doubtful stretch is heard again, and the new words stand unless they show a worse fault."""
        heard, retries = [], {}
        for place, (stretch, attempt) in enumerate(zip(stretches, self.network.transcribe(stretches), strict=True)):
            if checks.is_invented(stretch, attempt):
                heard.append(_Heard("", Fault.NONE))
                continue
            text, fault = checks.spoken_text(stretch, attempt), checks.fault(stretch, attempt)
            heard.append(_Heard(simplified(text) if stretch.language in ("zh", "yue") else text, fault))
            if parts := _retry(stretch, fault, unsure=checks.is_unsure(attempt)):
                retries[place] = parts
        if retries:
            again = iter(self._hear([stretch for parts in retries.values() for stretch in parts]))
            for place, parts in retries.items():
                if (second := _joined(list(islice(again, len(parts))))).fault <= heard[place].fault:
                    heard[place] = second
        return heard

    def _stretch(self, frames: Frames, language: str | None = None) -> Stretch:
        """The window depends on this stretch alone, so a transcript cannot depend on its batch.

        What short windows do to large-v3 and its kin, the models with 128 mel bands, has not been measured.
        """
        needed_s = len(frames) / RATE + _TAIL_S
        sizes = _WINDOWS_S if self.network.mel_bands == 80 else ()
        return Stretch(frames, next((size for size in sizes if size >= needed_s), _FULL_WINDOW_S), language)


def _retry(stretch: Stretch, fault: Fault, *, unsure: bool) -> list[Stretch]:
    """What to hear next: the full window, which Whisper was trained on, and then halves."""
    if stretch.window_s < _FULL_WINDOW_S:
        return [replace(stretch, window_s=_FULL_WINDOW_S)] if fault or unsure else []
    if fault and stretch.duration_s >= _SHORTEST_TO_HALVE_S:
        return [replace(stretch, frames=half) for half in pauses.pieces(stretch.frames, 0.75 * stretch.duration_s)]
    return []


def _joined(parts: Sequence[_Heard]) -> _Heard:
    text = " ".join(part.text for part in parts if part.text)
    return _Heard(text, max((part.fault for part in parts), default=Fault.NONE))
