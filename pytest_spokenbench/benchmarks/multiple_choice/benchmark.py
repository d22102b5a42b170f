"""What the multiple-choice benchmarks share. A subclass describes one's files, columns and published figures."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks.multiple_choice import questions


class Columns(NamedTuple):
    """The names of a benchmark's columns. Each also has `id` and `choices`."""

    telltale: str
    """One that tells its tables from another benchmark's."""
    audio: str
    question: str
    dataset: str
    parts: tuple[str, ...]
    """Those that a dataset's score is broken down by."""
    answer: str = "answer"


class MultipleChoice(sb.Benchmark):
    version = "1"
    markers = frozenset({"en"})
    published_on_text = True

    repository: str
    files: tuple[str, ...]
    """What to download from the `repository`. The first is a pattern of its tables."""
    tables: str
    """The pattern of the tables that `--data` takes."""
    columns: Columns
    sizes: tuple[tuple[str, int], ...]
    """Each dataset's name and published size."""
    published: tuple[tuple[str, float], ...]
    """Each model's overall score."""
    credit: str
    protocol: str

    def prepared(self, row: sb.Row, table: Path) -> sb.Row:
        """The row of that table, with all the `columns`."""
        return row

    def load(self, path: Path) -> Iterable[sb.Sample]:
        tables, sizes = sb.find_tables(path, self.tables, self.columns.telltale), dict(self.sizes)
        rows = [self.prepared(row, table) for table in tables for row in sb.read_table(table, self.columns.telltale)]
        groups: dict[str, dict[str, sb.Row]] = defaultdict(dict)
        for row in rows:
            if (name := row.text(self.columns.dataset).lower()) not in sizes:
                raise sb.InputError(
                    f"{row.place}: the {self.columns.dataset} is {name[:40]!r}. Give one of {', '.join(sizes)}."
                )
            if (earlier := groups[name].setdefault(row.text("id"), row)) is not row:
                raise sb.InputError(f"{row.place}: its id is already used at {earlier.place}. Give each row its own.")
        # A user cannot mend the published data, so there a row with no right option costs only itself.
        is_published = len(rows) == sum(sizes.values())
        for name in filter(groups.__contains__, sizes):
            asked = [
                questions.read(row, row.get("choices"), self.columns.answer, needs_answer=not is_published)
                for row in groups[name].values()
            ]
            key, chance = f"{self.name}/{name}", questions.chance(asked)
            dataset = sb.Dataset(key, questions.MODE, "en", {"language": "en"}, size=len(asked), chance=chance)
            samples = [self._sample(dataset, *each) for each in zip(groups[name].values(), asked, strict=True)]
            yield from sb.with_source(samples, tables, sizes[name])

    def _sample(self, dataset: sb.Dataset, row: sb.Row, asked: questions.Options) -> sb.Sample:
        turn = asked.turn(row.media(self.columns.audio), row.text(self.columns.question))
        parts = [f"{name} {value}" for name in self.columns.parts if (value := row.text(name, required=False))]
        tags = tuple("_".join(re.findall(r"[^\W_]+", normalize("NFC", part).lower())) for part in parts)
        return sb.Sample(f"{dataset.key}/{row.text('id')}", dataset, (turn,), asked.details, tags=tags)

    def scorers(self, dataset: sb.Dataset) -> Iterable[Callable[..., object] | str]:
        return questions.SCORERS

    async def score(self, response: sb.Response, context: sb.ScoringContext) -> sb.Score:
        return questions.score(response)

    def asks_about_sound(self, dataset: sb.Dataset) -> bool:
        return True

    def text_may_be_spoken(self, dataset: sb.Dataset) -> bool:
        return True

    def measures_error_rate(self, dataset: sb.Dataset) -> bool:
        """False, since a "B" heard as "Bee" is the same answer but an error rate of 100%."""
        return False

    def aggregates(self, present: Sequence[sb.Dataset]) -> Iterable[sb.Aggregate]:
        """The mean of all rows, so each dataset weighs as much as its size."""
        weights = {each.key: each.size / sum(other.size for other in present) for each in present}
        members = frozenset(f"{self.name}/{name}" for name, _ in self.sizes)
        yield sb.Aggregate(f"{self.name}/overall", weights, members, has_metrics=True)

    def parts(self, dataset: sb.Dataset, records: Sequence[sb.Record]) -> Iterable[tuple[str, sb.Record, float]]:
        return [(tag, record, record.score or 0.0) for record in records for tag in record.tags]

    def leaderboards(self) -> Iterable[sb.Leaderboard]:
        yield sb.Leaderboard(
            self.title,
            [("Overall", f"{self.name}/overall")],
            [(model, [overall]) for model, overall in self.published],
            self.credit,
            f"{self.protocol} Ours reads the option's letter or its words, and counts any other reply as wrong.",
            sizes={f"{self.name}/{name}": (size,) for name, size in self.sizes},
        )

    def download(self, folder: Path, *, small: bool) -> Path:
        if small:
            raise sb.InputError(f"{self.title} has one edition here. Download it without --mini or --lite.")
        within = self.files[0].rpartition("/")[0]
        sb.download_dataset(self.repository, [Path(name).name for name in self.files], folder, within=within)
        return folder
