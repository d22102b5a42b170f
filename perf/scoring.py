"""Scoring speed beside URO-Bench's recipe and stock faster-whisper, on the same weights and replies.

Run `python -m perf.scoring` on a quiet machine. It exits with 1 if a target is missed.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from perf import contenders
from perf.contenders import Timed, timed
from perf.other_version import cold_cpu_s
from perf.read_speech import Reading, unseen
from perf.replies import SHORT_S, Recording, render
from perf.whole_run import cold_and_warm_s
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.asr.conversion import ctranslate2_folder
from pytest_spokenbench.measure.asr.ctranslate2 import precision
from pytest_spokenbench.measure.weights import weights_name
from pytest_spokenbench.text.error_rate import error_rate
from pytest_spokenbench.text.normalise import normalise

_PARTS = ("asr", "mos", "checks", "run")
_BADLY_WORSE_POINTS = 20
_CHECKS_SHARE = 0.1


class Row(NamedTuple):
    measure: str
    baseline: str
    ours: str
    result: str
    target: str = ""
    met: bool | None = None


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m perf.scoring", description=__doc__)
    parser.add_argument("--asr", default=MeasureSettings().asr, help="the Whisper weights of every contender")
    parser.add_argument("--replies", type=int, default=18, metavar="N")
    parser.add_argument("--only", choices=_PARTS, action="append", help="run just this part; repeatable")
    parser.add_argument(
        "--against", type=Path, metavar="CHECKOUT", help="compare only with that version, at the defaults"
    )
    options = parser.parse_args()
    if options.replies < 4:
        parser.error("--replies must be at least 4, to have both languages, short and long")
    with tempfile.TemporaryDirectory() as scratch:
        replies = render(options.replies, Path(scratch, "replies"))
        if options.against:
            options.asr = MeasureSettings().asr
            rows = list(_against(options.against.resolve(), replies, Path(scratch)))
        else:
            rows = list(_compare(replies, options.asr, options.only or _PARTS, Path(scratch)))
    print(
        f"{len(replies)} replies ({sum(reply.language == 'zh' for reply in replies)} Chinese, "
        f"{sum(reply.text is None for reply in replies)} real recordings), "
        f"{sum(reply.duration_s for reply in replies):.0f} s of speech; "
        f"{weights_name(options.asr)} on {hardware.device()}, {hardware.cores()} cores\n"
    )
    print("| Measure | Baseline | Ours | Result | Target | Met |\n|---|---:|---:|---:|---:|---|")
    for *cells, met in rows:
        print("|", " | ".join([*map(str, cells), "" if met is None else "yes" if met else "NO"]), "|")
    return int(any(row.met is False for row in rows))


def _compare(replies: Sequence[Recording], weights: str, parts: Sequence[str], scratch: Path) -> Iterator[Row]:
    long = [reply for reply in replies if reply.duration_s > SHORT_S]
    short = [reply for reply in replies if reply.duration_s <= SHORT_S]
    replies = long + short
    ctranslate2_folder(weights, precision())
    steps = {"asr": contenders.recipe_asr, "mos": contenders.shipped_mos}
    steps = {part: step for part, step in steps.items() if part in parts or "run" in parts}
    recipe = dict(zip(steps, timed(list(steps.values()), weights, [long, short]), strict=True))
    if "asr" in parts:
        (stock,) = timed([contenders.stock_faster_whisper], weights, [replies])
        (ours,) = timed([contenders.our_asr], weights, [replies])
        yield _speed("Transcription, against the recipe", sum(recipe["asr"].seconds), ours.seconds[0], 4)
        yield _speed("Transcription, against stock faster-whisper", stock.seconds[0], ours.seconds[0], 1.5)
        yield from _accuracy(replies, recipe["asr"], ours)
    if "mos" in parts:
        shipped = recipe["mos"]
        (ours,) = timed([contenders.our_mos], weights, [long, short])
        for place, (group, times) in enumerate([(long, 8), (short, None)]):
            about = f"{len(group)} replies averaging {fmean(reply.duration_s for reply in group):.0f} s"
            yield _speed(f"Predicted MOS, {about}", shipped.seconds[place], ours.seconds[place], times)
            scores = zip(replies, shipped.results, ours.results, strict=True)
            gap = fmean(abs(theirs - mine) for reply, theirs, mine in scores if reply in group)
            yield Row(f"MOS, mean absolute difference, {about}", "", "", f"{gap:.3f}", "at most 0.05", gap <= 0.05)
    if "checks" in parts:
        yield _checks(replies, weights)
    if "run" in parts:
        heard = [replace(reply, transcript=text) for reply, text in zip(replies, recipe["asr"].results, strict=True)]
        (judge,) = timed([contenders.plain_judge], weights, [heard])
        recipe_s = sum(step.load_s + sum(step.seconds) for step in (*recipe.values(), judge))
        cold_s, warm_s = cold_and_warm_s(replies, weights, scratch)
        yield _speed("All scoring with the judge, command to summary, cold cache", recipe_s, cold_s, 4)
        yield _speed("The same again, warm cache, no measuring model loaded", recipe_s, warm_s, 30)


def _against(checkout: Path, replies: Sequence[Recording], scratch: Path) -> Iterator[Row]:
    """Cold scoring here and in another version. The targets are those against the last with no second hearing."""
    good = [Reading(reply.path, reply.language, reply.text or "unknown", reply.text) for reply in replies]
    for name, readings, times in (("good speech", good, 1), ("one word", unseen("en"), 3)):
        theirs_s, ours_s = cold_cpu_s([checkout, Path(__file__).parents[1]], readings, scratch / name)
        yield _speed(f"Cold scoring, {len(readings)} replies of {name}, CPU time", theirs_s, ours_s, times)


def _checks(replies: Sequence[Recording], weights: str) -> Row:
    """In CPU time, since the checks run beside the measuring models. Each side has a process, as in a run."""
    asr, mos = timed([contenders.our_asr, contenders.our_mos], weights, [replies])
    heard = [replace(reply, transcript=text) for reply, text in zip(replies, asr.results, strict=True)]
    errors, checks = timed([contenders.our_error_rate, contenders.our_checks], weights, [heard])
    without_s = asr.cpu_s + mos.cpu_s + errors.cpu_s
    share = checks.cpu_s / without_s
    times = f"{without_s:.1f} s", f"{without_s + checks.cpu_s:.1f} s"
    title = "Cold scoring without and with the speech checks, CPU time"
    return Row(title, *times, f"{share:+.1%}", f"at most {_CHECKS_SHARE:+.0%}", share <= _CHECKS_SHARE)


def _speed(measure: str, baseline_s: float, ours_s: float, times: float | None) -> Row:
    row = Row(measure, f"{baseline_s:.1f} s", f"{ours_s:.1f} s", f"{baseline_s / ours_s:.1f}×")
    return row._replace(target=f"{times:g}×", met=baseline_s / ours_s >= times) if times else row


def _accuracy(replies: Sequence[Recording], recipe: Timed, ours: Timed) -> Iterator[Row]:
    """Error rates in points, pooled over each language's words or characters."""
    heard = list(zip(replies, recipe.results, ours.results, strict=True))
    worst = []
    for language, title in (("en", "WER, English"), ("zh", "CER, Chinese")):
        known = [(reply.text, *texts) for reply, *texts in heard if reply.text and reply.language == language]
        sizes = [
            len(words if language == "zh" else words.split()) for words in (normalise(t, language) for t, *_ in known)
        ]
        theirs, mine = ([100 * error_rate(row[0], row[side], language) for row in known] for side in (1, 2))
        worst += [after - before for before, after in zip(theirs, mine, strict=True)]
        before, after = fmean(theirs, sizes), fmean(mine, sizes)
        change = after - before
        yield Row(title, f"{before:.2f}%", f"{after:.2f}%", f"{change:+.2f}", "at most +0.5", change <= 0.5)
    most = _BADLY_WORSE_POINTS
    yield Row(
        "Worst clip, points above the recipe", "", "", f"{max(worst):+.1f}", f"at most +{most}", max(worst) <= most
    )
    if real := [100 * error_rate(theirs, mine, reply.language) for reply, theirs, mine in heard if not reply.text]:
        yield Row("Real recordings, no known text: mean disagreement with the recipe", "", "", f"{fmean(real):.1f}%")


if __name__ == "__main__":
    raise SystemExit(main())
