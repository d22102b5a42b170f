"""The measures that a record may carry beside its score."""

from typing import Literal, NamedTuple


class Metric(NamedTuple):
    title: str
    unit: str
    higher_is_better: bool
    centre: Literal["mean", "median"]
    """A mean is taken in each dataset and then over datasets; a median is taken over all samples."""


METRICS = {
    "mos": Metric("MOS", "MOS", True, "mean"),
    "error_rate": Metric("WER/CER", "%", False, "mean"),
    "first_audio": Metric("First audio", "s", False, "median"),
    "total_time": Metric("Total time", "s", False, "median"),
    "rtf": Metric("Real-time factor", "x", False, "median"),
}
SCORE_UNIT = "points"
