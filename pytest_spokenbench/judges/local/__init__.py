"""The judge that needs no key: rules where they settle a case, and small open models where they do not."""

from pytest_spokenbench.judges.local.judge import LocalJudge

__all__ = ["LocalJudge"]
