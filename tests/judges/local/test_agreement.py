"""The default judge on the unseen halves of public labels. `python -m perf.agreement` gives the full figures."""

import asyncio
import hashlib
import re

import pytest
from msgspec.structs import replace
from num2words import num2words

from pytest_spokenbench.judges.calibration import calibrate, read_labels
from pytest_spokenbench.judges.local import LocalJudge
from pytest_spokenbench.judges.local.judge import DEFAULT_MODEL
from tests.support.local_judge import InProcess


class ReadsAQuarter(InProcess):
    """To save minutes, the model has no opinion on three answers in four, which leaves them to the rules' guess."""

    async def measure(self, kind, spec, request):
        if request.get("heads") == ["right"] and hashlib.sha256(request["body"].encode()).digest()[0] % 4:
            return {"probabilities": [[0.5, 0.5]], "parameters": 1}
        return await super().measure(kind, spec, request)


@pytest.mark.models
@pytest.mark.parametrize(
    ("name", "spelt", "floor"),
    [("evouna", False, 0.92), ("nq301", False, 0.79), ("gsm8k", False, 0.97), ("gsm8k", True, 0.97)],
)
def test_agreement_with_public_labels(reference_data, name, spelt, floor):
    labels = read_labels(reference_data / f"judge-labels/{name}.jsonl")
    labels = [row for row in labels if hashlib.sha256(row.question.encode()).digest()[0] % 2]  # The held-out half.
    if spelt:
        number = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
        labels = [
            replace(row, reply=number.sub(lambda n: num2words(n[0].replace(",", "")), row.reply)) for row in labels
        ]
    result = asyncio.run(calibrate(labels, LocalJudge(ReadsAQuarter(), DEFAULT_MODEL)))
    assert result.counts.unscored == 0
    assert result.accuracy >= floor
    if name != "nq301":  # Its labels often accept an answer that the reference lacks.
        assert result.decided.share >= {"evouna": 0.6, "gsm8k": 0.75}[name]
        assert result.decided.accuracy >= 0.97


@pytest.mark.models
def test_the_default_model_settles_what_the_rules_cannot_in_chinese(reference_data):
    labels = read_labels(reference_data / "judge-labels/halluqa-zh.jsonl")
    unseen = [row for row in labels if hashlib.sha256(row.question.encode()).digest()[0] % 2]
    labels = [row for row in unseen if len("".join([row.reply, *row.references])) < 90][::5][:24]
    assert len(labels) == 24
    assert asyncio.run(calibrate(labels, LocalJudge(InProcess(), DEFAULT_MODEL))).accuracy >= 0.8
