"""How soon the static report of a very large comparison is usable in Chromium, beside that of a small one.

    python -m perf.report [--samples=61320]

The two runs are synthetic: XModBench's datasets, filled with samples of about 60 words that share one recording.
"""

import argparse
import random
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from pytest_spokenbench.benchmarks import benchmarks
from pytest_spokenbench.core.records import DatasetInfo, InputRecord, Manifest, ModelInfo, Record, TurnRecord
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.report.html.page import PAGE, write_report
from pytest_spokenbench.runs.folder import Run
from tests.support.browser import launch

_STARTER = Path(__file__).parents[1] / "fixtures"
_SMALL = 1000
_WORDS = ("the", "sound", "of", "a", "barking", "dog", "comes", "from", "left", "right", "picture", "shows", "three")


def synthetic_run(folder: Path, datasets: Sequence[Dataset], samples: int, seed: int) -> Run:
    rng = random.Random(seed)
    folder.mkdir()
    shutil.copy(next(_STARTER.rglob("*.ogg")), folder / "speech.ogg")
    records, selected = {}, defaultdict(list)
    for number, dataset in zip(range(samples), cycle(datasets)):
        question, said, reason = (" ".join(rng.choices(_WORDS, k=words)) for words in (25, 25, 10))
        turn = TurnRecord(question, ("B",), (InputRecord("audio", path="speech.ogg"),), said, said, "speech.ogg")
        metrics = {"mos": rng.uniform(3, 5), "error_rate": rng.uniform(0, 9), "total_time": rng.uniform(1, 3)}
        sample_id, score = f"{dataset.key}/{number}", 100.0 * (rng.random() < 0.7)
        records[sample_id] = Record(sample_id, dataset.key, "scored", score, said, reason, "same", "", (turn,), metrics)
        selected[dataset.key].append(sample_id)
    infos = {dataset.key: DatasetInfo(dataset, {"asr": "none"}, len(selected[dataset.key])) for dataset in datasets}
    manifest = Manifest(name=folder.name, created="", model=ModelInfo("synthetic"), datasets=infos, selected=selected)
    return Run(folder, manifest, records)


def timed(step: Callable[[], object], cpu_clock: Callable[[], float]) -> tuple[float, float]:
    """Seconds on the wall and of CPU. On a busy machine, trust the second."""
    wall, cpu = time.perf_counter(), cpu_clock()
    step()
    return time.perf_counter() - wall, cpu_clock() - cpu


def measure(browser: Browser, datasets: Sequence[Dataset], samples: int) -> dict[str, tuple[float, float]]:
    devtools, page = browser.new_browser_cdp_session(), browser.new_page()

    def browser_cpu_s() -> float:
        return float(sum(each["cpuTime"] for each in devtools.send("SystemInfo.getProcessInfo")["processInfo"]))

    def until_listed(action: Callable[[], object]) -> tuple[float, float]:
        def step() -> None:
            action()
            page.wait_for_selector("#rows[aria-busy=false] .row[open] audio", state="attached", timeout=120_000)

        return timed(step, browser_cpu_s)

    with page, tempfile.TemporaryDirectory() as scratch:
        runs = [synthetic_run(Path(scratch, f"run{seed}"), datasets, samples, seed) for seed in (1, 2)]
        return {
            "write the report": timed(lambda: write_report(runs, Path(scratch, "site")), time.process_time),
            "open, to the first samples": until_listed(lambda: page.goto(Path(scratch, "site", PAGE).as_uri())),
            "sort by MOS": until_listed(lambda: page.select_option("[name=sort]", "mos")),
            "first search": until_listed(lambda: page.fill("[name=q]", "barking dog")),
            "next search": until_listed(lambda: page.fill("[name=q]", "picture")),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=61_320)
    samples = parser.parse_args().samples
    found = {s.dataset.key: s.dataset for s in benchmarks()["xmod"].load(_STARTER / "xmod")}
    with sync_playwright() as playwright:
        if not (browser := launch(playwright)):
            raise SystemExit("No chromium on PATH.")
        small, large = (measure(browser, list(found.values()), count) for count in (_SMALL, samples))
    print(f"{'wall / CPU, in seconds':28}{_SMALL:>16,}{samples:>16,}  CPU ratio")
    for name in small:
        times = "".join(f"{wall:8.2f} /{cpu:6.2f}" for wall, cpu in (small[name], large[name]))
        print(f"{name:28}{times}{large[name][1] / small[name][1]:11.1f}")


if __name__ == "__main__":
    main()
