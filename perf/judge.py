"""The default judge's speed against one plain transformers pass over each of its prompts: `python -m perf.judge`.

The two sides take turns, and on the CPU they are timed in CPU seconds, so that the ratio holds on a busy machine.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from perf.replies import SENTENCES
from pytest_spokenbench.benchmarks.uro.rules import RUBRICS
from pytest_spokenbench.files.text import read_rows
from pytest_spokenbench.judges.base import Case, Exchange
from pytest_spokenbench.judges.local.reader import GOOD, SPECIFIC, Reader
from pytest_spokenbench.measure import half_model, hardware
from pytest_spokenbench.measure.base import Request
from pytest_spokenbench.measure.chat_prompts import ChatPrompts
from pytest_spokenbench.measure.weights import fetch_weights

_QUESTIONS = Path(__file__).parents[1] / "fixtures" / "uro" / "basic" / "AlpacaEval" / "test.jsonl"


def request_for(question: str, reply: str) -> Request:
    """What the judge asks its model about an open reply."""
    no_measurements: Any = None
    case = Case(RUBRICS["open"], (Exchange(question, reply),), "en")
    return Reader(half_model.MODEL, no_measurements).request(case, [GOOD, SPECIFIC])


def plain_pass(precision: str = "") -> Callable[[Request], Any]:
    """The whole model as transformers runs it, by default in the faster of bfloat16 and float32."""
    import torch
    from transformers import AutoModelForCausalLM

    is_fast = hardware.torch_device() == "cuda" or hardware.has_fast_bfloat16()
    folder, dtype = fetch_weights(half_model.MODEL), precision or ("bfloat16" if is_fast else "float32")
    chat, model = ChatPrompts(folder), AutoModelForCausalLM.from_pretrained(folder, dtype=dtype)
    model.to(hardware.torch_device())

    def logits(request: Request) -> Any:
        prompts = (chat.tokens(request["start"] + request["body"] + question) for question in request["questions"])
        with torch.inference_mode():
            rows = (torch.tensor([prompt], device=model.device) for prompt in prompts)
            return [model(row, logits_to_keep=1, use_cache=False).logits.cpu() for row in rows]

    return logits


def _requests(count: int, sentences: int) -> list[Request]:
    questions, said = cycle(row["source_text"] for _, row in read_rows(_QUESTIONS)), cycle(SENTENCES)
    return [request_for(question, " ".join(islice(said, sentences))) for question in islice(questions, count)]


def _row(title: str, requests: Sequence[Request], ours: half_model.HalfModel, plain: Callable[[Request], Any]) -> str:
    clock = time.process_time if hardware.torch_device() == "cpu" else time.perf_counter
    began = clock()
    ours.measure(requests)
    between = clock()
    with hardware.one_torch_thread():
        for request in requests:
            plain(request)
    ours_s, plain_s = (between - began) / len(requests), (clock() - between) / len(requests)
    return f"| {title} | {plain_s:.2f} s | {ours_s:.2f} s | {plain_s / ours_s:.1f} times |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m perf.judge", description=__doc__)
    parser.add_argument("--replies", type=int, default=4, help="for each row")
    parser.add_argument("--plain", choices=("bfloat16", "float32"), default="", help="the plain pass's precision")
    options = parser.parse_args()
    ours = half_model.HalfModel(half_model.MODEL)
    ours.load()
    plain = plain_pass(options.plain)
    # The first pass reads weights from disk, which must not count on either side.
    ours.measure([request_for("Ready?", "Yes.")])
    plain({"start": "", "body": "", "questions": ["Ready?"]})
    print("| Each reply | Plain pass | Ours | Speed |\n|---|---:|---:|---:|")
    for title, sentences in ("One sentence", 1), ("Three sentences", 3), ("Ten sentences", 10):
        print(_row(title, _requests(options.replies, sentences), ours, plain), flush=True)


if __name__ == "__main__":
    main()
