"""The states of the caller's model, which are kept on disk between runs, so that a refit costs only what is new."""

import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from perf.head_states import States
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.base import Request


class CallerStates(States):
    def rows(self, requests: Sequence[Request]) -> NDArray[np.float32]:
        """A row for each question of each request."""
        self.store(requests)
        files = [self.file((each["start"] + each["body"], asked)) for each in requests for asked in each["questions"]]
        return np.array([np.load(file) for file in files], np.float32)

    def store(self, requests: Sequence[Request]) -> None:
        """Compute the states that are missing. All the questions about one turn share a pass."""
        missing: dict[tuple[str, str], dict[str, None]] = {}
        for each in requests:
            for question in each["questions"]:
                if not self.file((each["start"] + each["body"], question)).exists():
                    missing.setdefault((each["start"], each["body"]), {})[question] = None
        merged = [{"start": key[0], "body": key[1], "questions": list(missing[key])} for key in sorted(missing)]
        for at in range(0, len(merged), step := 8 * hardware.cores()):
            if len(merged) > step:
                print(f"Reading {at + 1} of {len(merged)} turns", file=sys.stderr, flush=True)
            for request, rows in zip(merged[at : at + step], self.model.states(merged[at : at + step]), strict=True):
                assert rows is not None
                for question, row in zip(request["questions"], rows, strict=True):
                    np.save(self.file((f"{request['start']}{request['body']}", question)), row.astype(np.float16))
