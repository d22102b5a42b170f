"""Big Bench Audio (Artificial Analysis): spoken reasoning questions from BIG-Bench Hard, each with a closed answer."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

import pytest_spokenbench as sb

KINDS: dict[str, Literal["valid", "returns", "number", "truthful"]] = {
    "formal_fallacies": "valid",
    "navigate": "returns",
    "object_counting": "number",
    "web_of_lies": "truthful",
}
"""The kind of conclusion that each category asks for."""
WORDS = {"formal_fallacies": {"yes": "valid", "no": "invalid"}}
"""What a category's answers call yes and no."""
DATASETS = {name: sb.Dataset(f"bigbenchaudio/{name}", name, "en", {"language": "en"}) for name in KINDS}
SIZE = 250
_REPOSITORY = "ArtificialAnalysis/big_bench_audio"
_KEYS = [dataset.key for dataset in DATASETS.values()]
_PUBLISHED = {"Step-Audio 2 Think": 90.7, "GPT-Realtime": 82.8, "Step-Audio 2": 80.0, "Step-Audio 2 mini": 54.8}


class BigBenchAudio(sb.Benchmark):
    name = "bigbenchaudio"
    title = "Big Bench Audio"
    version = "1"
    layout = "metadata.jsonl with the field official_answer"
    markers = frozenset({"en"})
    published_on_text = True
    downloadable = tuple(DATASETS.values())

    def load(self, path: Path) -> Iterable[sb.Sample]:
        for table in sb.find_tables(path, "metadata.*", "official_answer"):
            found: dict[str, list[sb.Sample]] = {name: [] for name in DATASETS}
            places: dict[str, str] = {}
            for row in sb.read_table(table, "official_answer"):
                sample = _sample(row)
                if (earlier := places.setdefault(sample.id, row.place)) != row.place:
                    raise sb.InputError(f"{row.place}: its id is already used at {earlier}. Give each row its own.")
                found[sample.dataset.mode].append(sample)
            # The table lists every category, even where only some were downloaded.
            present = [each for each in found.values() if any(Path(s.turns[0].inputs[0].value).exists() for s in each)]
            if not present:
                raise sb.InputError(
                    f"{table}: names no recording that exists. Run `spokenbench download bigbenchaudio`."
                )
            for samples in present:
                yield from sb.with_source(samples, [table], SIZE)

    def scorers(self, dataset: sb.Dataset) -> Iterable[Callable[..., object]]:
        return [sb.extract_conclusion]

    async def score(self, response: sb.Response, context: sb.ScoringContext) -> sb.Score:
        category, (right,) = response.sample.dataset.mode, response.sample.references
        if (given := sb.extract_conclusion(response.transcript, KINDS[category])) is None:
            return sb.Score(0.0, f"the reply reaches no conclusion; {right} is right", flags=("unparsed",))
        if (given := WORDS.get(category, {}).get(given, given)) == right:
            return sb.Score(100.0, f"concluded {given}, which is right")
        return sb.Score(0.0, f"concluded {given}; {right} is right")

    def aggregates(self, present: Sequence[sb.Dataset]) -> Iterable[sb.Aggregate]:
        """The mean of the categories. They are of one size, so it equals the accuracy over all questions."""
        yield sb.Aggregate.mean("bigbenchaudio/overall", _KEYS, [each.key for each in present], has_metrics=True)

    def leaderboards(self) -> Iterable[sb.Leaderboard]:
        labels = [name.replace("_", " ").capitalize() for name in DATASETS]
        yield sb.Leaderboard(
            self.title,
            [*zip(labels, _KEYS, strict=True), ("Overall", "bigbenchaudio/overall")],
            [(model, [*[None] * len(_KEYS), overall]) for model, overall in _PUBLISHED.items()],
            "The README of stepfun-ai/Step-Audio2",
            "A language model judges each reply against the answer. Artificial Analysis gives it a transcript of the "
            "speech, and a model's own report may give it the text. Ours takes the last conclusion by rule.",
            sizes=dict.fromkeys(_KEYS, (SIZE,)),
        )

    def download_datasets(self, folder: Path, datasets: Sequence[sb.Dataset]) -> Path:
        (table,) = sb.download_dataset(_REPOSITORY, ["metadata.jsonl"], folder)
        rows = [row for row in sb.read_table(table, "official_answer") if dataset_of(row) in datasets]
        sb.download_dataset(_REPOSITORY, [row.text("file_name") for row in rows], folder)
        return folder


def dataset_of(row: sb.Row) -> sb.Dataset:
    category = re.sub("[ -]", "_", row.text("category").lower())
    if category not in DATASETS:
        raise sb.InputError(f"{row.place}: the category is {category[:40]!r}. Give one of {', '.join(DATASETS)}.")
    return DATASETS[category]


def _sample(row: sb.Row) -> sb.Sample:
    dataset = dataset_of(row)
    answer = re.sub(r"\.0*\Z", "", row.text("official_answer").lower())
    if KINDS[dataset.mode] == "number":
        if not re.fullmatch("[0-9]{1,9}", answer):
            raise sb.InputError(f"{row.place}: the official_answer is {answer[:40]!r}. Give a whole number, in digits.")
        answer = str(int(answer))
    elif answer not in (words := list(WORDS.get(dataset.mode, {}).values()) or ["yes", "no"]):
        raise sb.InputError(f"{row.place}: the official_answer is {answer[:40]!r}. Give {' or '.join(words)}.")
    turn = sb.Turn((sb.Input("audio", row.media("file_name")),), references=(answer,))
    name = re.sub(r"\A(\d+)\.0+\Z", r"\1", row.text("id"))
    return sb.Sample(f"{dataset.key}/{name}", dataset, (turn,))
