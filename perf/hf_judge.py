"""The speed of `--judge=hf:ID` against one prompt at a time through transformers: `python -m perf.hf_judge`.

Both sides read the same tokens with the same loaded model, and take turns, so that the ratio holds on a busy machine.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import torch

from pytest_spokenbench.benchmarks.mtalk.criteria import criteria_of
from pytest_spokenbench.benchmarks.mtalk.loader import RUBRIC_PROMPTS, load
from pytest_spokenbench.benchmarks.mtalk.rules import CRITERIA
from pytest_spokenbench.benchmarks.uro.rules import RUBRICS
from pytest_spokenbench.judges.base import Case, Exchange
from pytest_spokenbench.judges.hf_judge import request_for
from pytest_spokenbench.measure.chat_model import ChatModel

_STARTER = Path(__file__).parents[1] / "fixtures"
_REPLY = (
    "That is a good question. I would start with what matters most to you, and leave some time to spare in case "
    "things change. If you tell me a little more, I can go through it with you step by step."
)


def _cases(data: Path, criteria: bool) -> Iterator[Case]:
    for sample in load(data):
        exchanges = tuple(Exchange(turn.question, _REPLY) for turn in sample.turns)
        if not criteria:
            yield Case(RUBRICS["open"], exchanges[:1], "en")
            continue
        for prompt in (sample.details[column] for column in RUBRIC_PROMPTS):
            if listed := criteria_of(prompt):
                yield Case(CRITERIA, exchanges, "en", {"instructions": prompt}, listed)


def _row(title: str, cases: list[Case], model: ChatModel) -> str:
    clock = time.process_time if model.model.device.type == "cpu" else time.perf_counter
    ours_s = plain_s = gap = 0.0
    count = 0
    for request in map(request_for, cases):
        prompts, answers = model.prompts(request)
        began = clock()
        shared = torch.tensor(model.measure([request])[0]["probabilities"])
        between = clock()
        with torch.inference_mode():
            rows = (torch.tensor([prompt], device=model.model.device) for prompt in prompts)
            logits = [model.model(row, logits_to_keep=1, use_cache=False).logits[0, -1] for row in rows]
            alone = torch.stack(logits).float()[:, answers].softmax(-1).cpu()
        ours_s, plain_s = ours_s + between - began, plain_s + clock() - between
        gap = max(gap, (shared / shared.sum(-1, keepdim=True) - alone).abs().max().item())
        count += len(prompts)
    return f"| {title} | {count} | {plain_s:.1f} s | {ours_s:.1f} s | {plain_s / ours_s:.1f} times | {gap:.3f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--data", type=Path, default=_STARTER / "mtalk", help="MTalk-Bench's dialogues")
    parser.add_argument("--cases", type=int, default=4, help="for each row")
    options = parser.parse_args()
    model = ChatModel(options.model)
    model.load()
    # The first pass reads the weights from disk, which must not count on either side.
    model.measure([{"start": "", "body": "Hello. ", "questions": ["Ready?"], "answers": ["Yes", "No"]}])
    print("| Rubric | Prompts | One at a time | `hf:` | Speed | Largest difference in probability |")
    print("|---|---:|---:|---:|---:|---:|")
    for title, criteria in ("MTalk-Bench's criteria", True), ("URO-Bench's `open`", False):
        print(_row(title, list(islice(_cases(options.data, criteria), options.cases)), model), flush=True)


if __name__ == "__main__":
    main()
