"""Chooses how each sample is put to the model, and says which metrics follow from that."""

from collections.abc import Iterable

from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.core.samples import Dataset, Sample
from pytest_spokenbench.live.interaction import Live
from pytest_spokenbench.metrics import Metric
from pytest_spokenbench.metrics.builtin import ReadMetric
from pytest_spokenbench.models.interaction import Interaction, Reading, TurnByTurn

TURN_BY_TURN, _LIVE = TurnByTurn(), Live()


def interaction_of(asked: Sample | Dataset) -> Interaction:
    """How a sample is put to the model. A dataset is live if any of its samples is."""
    is_live = asked.live if isinstance(asked, Dataset) else asked.script is not None
    return _LIVE if is_live else TURN_BY_TURN


def metrics_of(datasets: Iterable[Dataset]) -> list[Metric]:
    """The metrics that a run has only because it selected these datasets."""
    readings = {each.name: each for dataset in datasets for each in _readings(interaction_of(dataset), dataset)}
    return [ReadMetric(reading, "transcribe") for reading in readings.values()]


def is_reading(metric: Metric) -> bool:
    """Whether the metric is one of those that `metrics_of` gives."""
    return isinstance(metric, ReadMetric) and metric.step == "transcribe"


def applies(metric: Metric, sample: Sample) -> bool:
    """Whether the metric is measured on this sample. One that the user asked for always is."""
    interaction = interaction_of(sample)
    if is_reading(metric):
        return any(each.name == metric.name for each in _readings(interaction, sample.dataset))
    return interaction.whole_replies or metric.step == "metrics"


def _readings(interaction: Interaction, dataset: Dataset) -> list[Reading]:
    return [*interaction.readings, *benchmark(dataset.benchmark).own_readings]
