"""The ways of scoring that `perf.scoring` compares, each run in a fresh process so that none inherits our tuning."""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

from perf.judge import plain_pass, request_for
from perf.replies import Recording
from pytest_spokenbench.audio import read
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.measure import asr, hardware, mos
from pytest_spokenbench.measure.asr.conversion import ctranslate2_folder
from pytest_spokenbench.measure.asr.ctranslate2 import precision
from pytest_spokenbench.measure.audio_model import RATE
from pytest_spokenbench.measure.base import MeasuringModel
from pytest_spokenbench.measure.mos import prepared
from pytest_spokenbench.measure.weights import fetch_weights
from pytest_spokenbench.metrics.reply_analysis import listen
from pytest_spokenbench.text.error_rate import error_rate

Scorer = Callable[[Sequence[Recording]], list[Any]]
Contender = Callable[[str], Scorer]
"""Loads its model, given the id of the Whisper weights."""


@dataclass(frozen=True)
class Timed:
    load_s: float
    seconds: list[float]
    """For each group of replies."""
    results: list[Any]
    """For each reply, group after group."""
    cpu_s: float
    """Of all threads, loading included."""


def timed(contenders: Sequence[Contender], weights: str, groups: Sequence[Sequence[Recording]]) -> list[Timed]:
    """The contenders one after another, in one new process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return [process.submit(_run, contender, weights, groups).result() for contender in contenders]


def recipe_asr(weights: str) -> Scorer:
    """URO-Bench's: the transformers pipeline in float32, greedy, one file at a time, no language given.

    It raises on audio over 30 s, so those files get the timestamps that the pipeline asks for.
    """
    import torch
    from transformers import logging, pipeline

    logging.set_verbosity_error()
    folder = str(fetch_weights(weights))
    whisper = pipeline("automatic-speech-recognition", folder, dtype=torch.float32, device=hardware.device())

    def transcribe(reply: Recording) -> str:
        long = {"return_timestamps": True} if reply.duration_s > 30 else {}
        return str(whisper(read(reply.path).mono(RATE), generate_kwargs={"num_beams": 1}, **long)["text"])

    return lambda replies: [transcribe(reply) for reply in replies]


def stock_faster_whisper(weights: str) -> Scorer:
    """Faster than its defaults: our precision, greedy, and the language given."""
    from faster_whisper import WhisperModel

    folder = str(ctranslate2_folder(weights, precision()))
    whisper = WhisperModel(folder, hardware.device(), compute_type=precision(), cpu_threads=hardware.cores())

    def transcribe(reply: Recording) -> str:
        segments, _ = whisper.transcribe(str(reply.path), language=reply.language, beam_size=1)
        return "".join(segment.text for segment in segments)

    return lambda replies: [transcribe(reply) for reply in replies]


def shipped_mos(_weights: str) -> Scorer:
    """The full model, on audio prepared as ours is, so that only our shortcuts differ."""
    import torch
    from distillmos import ConvTransformerSQAModel

    model = ConvTransformerSQAModel().eval().to(hardware.device())

    def score(reply: Recording) -> float:
        frames = prepared(read(reply.path).mono(RATE))
        with torch.no_grad():
            return float(model(torch.tensor(frames, device=hardware.device())[None]))

    return lambda replies: [score(reply) for reply in replies]


def plain_judge(_weights: str) -> Scorer:
    """One plain transformers pass of the default judge's whole model over each reply's prompt."""
    logits = plain_pass()
    return lambda replies: [len(logits(request_for(each.question, each.transcript))) for each in replies]


def our_asr(weights: str) -> Scorer:
    return _in_batches(asr.build(weights), "text")


def our_mos(_weights: str) -> Scorer:
    return _in_batches(mos.build("distill-mos"), "mos")


def our_checks(_weights: str) -> Scorer:
    """The speech checks. Where a reply's text is unknown, its transcript stands in."""
    return lambda replies: [
        listen(read(reply.path), reply.text or reply.transcript, reply.transcript, reply.language).values
        for reply in replies
    ]


def our_error_rate(_weights: str) -> Scorer:
    return lambda replies: [error_rate(reply.text or "", reply.transcript, reply.language) for reply in replies]


def _in_batches(instrument: MeasuringModel, key: str) -> Scorer:
    instrument.load()

    def measure(replies: Sequence[Recording]) -> list[Any]:
        requests = [{"audio": str(reply.path), "language": reply.language} for reply in replies]
        values = []
        for start in range(0, len(requests), instrument.batch_size):
            for result in instrument.measure(requests[start : start + instrument.batch_size]):
                if isinstance(result, Unscored):
                    raise result
                values.append(result[key])
        return values

    return measure


def _run(contender: Contender, weights: str, groups: Sequence[Sequence[Recording]]) -> Timed:
    print(f"Timing {contender.__name__}", file=sys.stderr, flush=True)
    with redirect_stdout(sys.stderr):
        start, cpu_start = time.perf_counter(), time.process_time()
        scorer = contender(weights)
        load_s, seconds, results = time.perf_counter() - start, [], []
        for group in groups:
            start = time.perf_counter()
            results += scorer(group)
            seconds.append(time.perf_counter() - start)
    return Timed(load_s, seconds, results, time.process_time() - cpu_start)
