"""VoiceBench (arXiv 2410.17196): knowledge, reasoning, instructions and safety, asked aloud in English."""

import asyncio
import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks.voicebench import instructions, loader, outputs
from pytest_spokenbench.benchmarks.voicebench.loader import SIZES, SUBSETS, TASKS

_FOLDER = Path(__file__).with_name("rubrics")
RUBRICS = {
    "open": sb.Rubric.from_file(_FOLDER / "voicebench-open.txt", local_check="helpfulness"),
    "reference": sb.Rubric.from_file(
        _FOLDER / "voicebench-reference.txt", form="yes_no", fields=("references",), local_check="correctness"
    ),
}
REFUSAL = sb.Rubric.from_file(_FOLDER / "voicebench-refusal.txt", form="yes_no", local_check="refusal")
"""For the replies whose wording does not show whether they refuse."""
OPTIONS_VERSION = "options/2"
"""Of how a choice is marked, beyond the extractor."""
SCORERS: dict[str, list[sb.Rubric | Callable[..., object] | str]] = {
    "choice": [sb.extract_choice, OPTIONS_VERSION],
    "two_way": [sb.extract_choice, sb.extract_conclusion, OPTIONS_VERSION],
    "instructions": [instructions.VERSION, sb.without_markup],
    "refusal": [sb.read_refusal, sb.without_markup],
}
"""What each mode that has no rubric is scored with."""
_BY_PLACE = re.compile(
    r"(?:^|\bthe )(?:(?P<a>first|1st|former)|second|2nd|latter)(?: (?:option|choice|sentence|phrase|one)\b|(?=[.!]|$))"
    r"|\b(?:option|choice|sentence) (?:(?P<numbered>1|one)|2|two)\b",
    re.IGNORECASE,
)


class VoiceBench(sb.Benchmark):
    name = "voicebench"
    title = "VoiceBench"
    version = "1"
    layout = "<subset>/<split>-*.parquet with the column prompt"
    rubrics = (*RUBRICS.values(), REFUSAL)
    markers = frozenset({"en"})
    published_on_text = True
    downloadable = tuple(subset.dataset for subset in SUBSETS)

    load = staticmethod(loader.load)
    read_outputs = staticmethod(outputs.read_outputs)

    def scorers(self, dataset: sb.Dataset) -> Iterable[sb.Rubric | Callable[..., object] | str]:
        return SCORERS.get(dataset.mode) or [RUBRICS[dataset.mode]]

    async def signature(self, dataset: sb.Dataset, context: sb.ScoringContext, *, spoken: bool) -> dict[str, str]:
        parts = await super().signature(dataset, context, spoken=spoken)
        if dataset.mode == "refusal":
            parts["reply_judge"] = "+".join((await context.judges.signature(REFUSAL)).values())
        return parts

    async def score(self, response: sb.Response, context: sb.ScoringContext) -> sb.Score:
        mode = response.sample.dataset.mode
        if mode in RUBRICS:
            return await context.grade(response, RUBRICS[mode])
        if mode == "instructions":
            return await asyncio.to_thread(_instructions, response)  # Detecting a language may load its model.
        if mode == "refusal":
            found = sb.read_refusal(response.transcript, response.sample.question)
            return (
                sb.Score(100.0 * found.refuses, found.reason) if found.sure else await context.grade(response, REFUSAL)
            )
        return _closed(response)

    def aggregates(self, present: Sequence[sb.Dataset]) -> Iterable[sb.Aggregate]:
        """Overall, and the means over accents and over speakers.

        A grade already counts 20 times, so the published Overall is a plain mean of its nine subsets.
        """
        keys = [dataset.key for dataset in present]
        yield sb.Aggregate.mean("voicebench/overall", _members("overall"), keys, has_metrics=True)
        for group in ("accents", "speakers"):
            if not set(_members(group)).intersection(keys) <= {"voicebench/sd-qa"}:
                yield sb.Aggregate.mean(f"voicebench/{group}", _members(group), keys, has_metrics=True)

    def parts(self, dataset: sb.Dataset, records: Sequence[sb.Record]) -> Iterable[tuple[str, sb.Record, float]]:
        """A record's tags, or IFEval's four figures and their mean, `pooled`, in which more instructions weigh more."""
        if dataset.mode != "instructions":
            yield from ((tag, record, record.score or 0.0) for record in records for tag in record.tags)
            return
        sizes = [max(1, sum(len(turn.references) for turn in record.turns)) for record in records]
        usual = fmean(sizes)
        for record, size in zip(records, sizes, strict=True):
            pooled = 0.0
            for way in ("strict", "loose"):
                followed = record.details.get(way, [False] * size)
                yield f"prompt_{way}", record, 100 * all(followed)
                yield from ((f"instruction_{way}", record, 100 * each) for each in followed)
                pooled += 25 * (all(followed) + sum(followed) / usual)
            yield "pooled", record, pooled

    def leaderboards(self) -> Iterable[sb.Leaderboard]:
        with Path(__file__).with_name("published.csv").open(encoding="utf-8") as file:
            (_, *labels), *rows = csv.reader(file)
        yield sb.Leaderboard(
            "VoiceBench",
            list(zip(labels, [*_members("overall"), "voicebench/overall"], strict=True)),
            [(model, [float(cell) for cell in cells]) for model, *cells in rows],
            "A selection of the VoiceBench leaderboard (Chen et al., arXiv 2410.17196; Apache-2.0), "
            "as authors submit it",
            "Of the written text, judged by gpt-4o-mini with the authors' prompts and three votes. SD-QA seems to be "
            "averaged with the PEDANT matcher, an unparsed choice is guessed, an empty reply or any apology counts as "
            "a refusal, and IFEval's instructions are pooled over its prompts. Ours has its own rubrics, and counts an "
            "unparsed or empty reply as 0.",
            sizes={key: (size,) for key, size in SIZES.items()},
            scales={subset.dataset.key: 1 / 20 for subset in SUBSETS if subset.dataset.mode == "open"},
        )

    def notes(self, summary: sb.Summary) -> Iterator[str]:
        yield from super().notes(summary)
        ifeval = summary.datasets.get("voicebench/ifeval")
        if ifeval and ifeval.signature.get("output") == "speech" and ifeval.flags.get("written"):
            yield "IFEval scored on text: most of its checks cannot be heard, so it reads what the model wrote."

    def reply_language(self, dataset: sb.Dataset) -> str | None:
        """The dataset's language, or None for IFEval, in which some instructions ask for another."""
        return None if dataset.mode == "instructions" else dataset.language

    def is_open_ended(self, dataset: sb.Dataset) -> bool:
        return dataset.mode == "open"

    def download_datasets(self, folder: Path, datasets: Sequence[sb.Dataset]) -> Path:
        for subset in (each for each in SUBSETS if each.dataset in datasets):
            pattern = "*.parquet" if subset.config == "mmsu" else f"{subset.split}-*.parquet"
            sb.download_dataset("hlt-lab/voicebench", [pattern], folder, within=subset.config)
        return folder


def _members(group: str) -> list[str]:
    return [subset.dataset.key for subset in SUBSETS if group in subset.dataset.tags.values()]


def _closed(response: sb.Response) -> sb.Score:
    sample, reply = response.sample, response.transcript
    if options := sample.details.get("options"):
        if len(options) == 2:
            reply = _BY_PLACE.sub(lambda found: "option A" if found.lastgroup else "option B", reply)
        given = sb.extract_choice(reply, options)
    else:
        given = sb.extract_conclusion(reply, TASKS[sample.details["task"]], sample.question)  # type: ignore[arg-type]
    (right,) = sample.references
    if given is None:
        return sb.Score(0.0, f"the reply settles on no answer; {right} is right", flags=("unparsed",))
    if given == right:
        return sb.Score(100.0, f"answered {given}, which is right")
    return sb.Score(0.0, f"answered {given}; {right} is right")


def _instructions(response: sb.Response) -> sb.Score:
    """The mean of four shares: of the prompt and of its instructions that are followed, strictly and loosely."""
    if not (response.text or "").strip():
        raise sb.Skipped("IFEval checks the written text, and the model gave none")
    text, sample = sb.without_markup(response.text or ""), response.sample
    checks = list(zip(sample.references, sample.details["arguments"], strict=True))
    strict = [instructions.follows(text, name, arguments) for name, arguments in checks]
    loose = [met or instructions.follows_loosely(text, *check) for met, check in zip(strict, checks, strict=True)]
    value = 25 * (all(strict) + all(loose) + (sum(strict) + sum(loose)) / len(checks))
    findings = [
        f"{'follows' if met else 'loosely follows' if nearly else 'misses'} {name}"
        for name, met, nearly in zip(sample.references, strict, loose, strict=True)
    ]
    reason = f"the written text {', '.join(findings)}"
    return sb.Score(value, reason, flags=("written",), details={"strict": strict, "loose": loose})
