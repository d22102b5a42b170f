"""MTalk-Bench's three dimensions, under the names that its data and its scripts give them."""

from typing import NamedTuple

from pytest_spokenbench.core.samples import Dataset

SIZE = 90
"""The published number of dialogues in each dimension."""
ARENA_PROMPT = "arena_prompt"
"""The dataset's column, and the key in a sample's and a record's `details`."""
SHARED_CRITERIA = "shared_criteria"
"""In a record's `details`: the ids of its first verdicts, whose criteria other dialogues have too."""
UNANSWERED_CRITERIA = "unanswered_criteria"
"""In the `details` of a record with no verdicts: the words of those criteria, by id."""


class Dimension(NamedTuple):
    name: str
    short: str
    """The dataset's `type`."""
    long: str
    """The key in a model-output file."""

    @property
    def dataset(self) -> Dataset:
        return Dataset(f"mtalk/{self.name}", "rubric", "en", {"dimension": self.name, "language": "en"})


DIMENSIONS = (
    Dimension("semantic", "sem", "Semantic information"),
    Dimension("paralinguistic", "para", "Paralinguistic information"),
    Dimension("ambient", "amb", "Ambient sound"),
)


def dimension_named(written: str) -> Dimension | None:
    """Find a dimension by any of its three names, in any letter case."""
    return next((each for each in DIMENSIONS if written.strip().lower() in map(str.lower, each)), None)
