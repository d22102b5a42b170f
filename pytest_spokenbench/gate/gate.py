"""The whole gate: what is checked before a run, and the checks of a finished one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_spokenbench.benchmarks import aggregates_over, checked_alone, summary_of
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.metrics import OUTSIDE, P95, SCORE, SCORE_DEFINITION, split_key, with_shares
from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.gate.blind_spots import (
    check_coverage,
    check_early_stop,
    check_selection,
    check_unpaired,
    check_unscored,
    notes_on_gaps,
)
from pytest_spokenbench.gate.cases import check_cases
from pytest_spokenbench.gate.collapse import check_collapse
from pytest_spokenbench.gate.comparisons import (
    CHECKS,
    EARLY_SHARE,
    PlannedComparison,
    is_widest,
    plan_comparisons,
    significance_levels,
)
from pytest_spokenbench.gate.drops import check_drop
from pytest_spokenbench.gate.floors import check_limits
from pytest_spokenbench.gate.headline import lead
from pytest_spokenbench.gate.latency import as_measured, check_latencies
from pytest_spokenbench.gate.pairing import Pairing, check_losses, check_signatures, left_out, pair_up
from pytest_spokenbench.gate.result import Check, GateResult
from pytest_spokenbench.gate.series import Series, directions, series_of
from pytest_spokenbench.gate.thresholds import metric_in, suggestion
from pytest_spokenbench.gate.upgrade import with_upgrade_steps
from pytest_spokenbench.runs.baseline import open_baseline
from pytest_spokenbench.runs.corrections import Corrections, usage_note
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import Summary, counted_datasets

_MOST_ASKED_AGAIN = 500
"""A benchmark with more samples than this is not asked again."""
_LOOKS_LIKE_CHANCE = 0.1
"""Four samples that all fall have a p-value below this."""


class Gate:
    """Checks runs against thresholds and a baseline. A `--max-drop` that the baseline lacks is refused at once."""

    def __init__(self, thresholds: Thresholds, baseline: Run | None, baseline_path: Path | None = None) -> None:
        """`baseline_path` is where the baseline was read from, for messages."""
        self.baseline_path = baseline_path
        self.thresholds = thresholds
        self.baseline = baseline
        self._members: dict[str, list[str]] = {}
        """The datasets behind each key that the baseline can be compared on."""
        if baseline is None:
            return
        datasets, metrics = counted_datasets(baseline), with_shares(SPEECH_CHECKS | baseline.manifest.metrics)
        means = [each for each in aggregates_over(baseline.manifest, datasets) if each.is_mean]
        self._members = {key: [key] for key in datasets} | {each.key: list(each.weights) for each in means}
        for key in (*thresholds.by_key, *thresholds.by_metric):
            name = key.removesuffix(P95)
            if name != key and not ((found := metrics.get(metric_in(key))) and found.is_latency):
                raise InputError(f"--max-drop={key}=...: only a latency has a 95th percentile.")
            if name not in (SCORE, *metrics) and split_key(name, metrics)[0] not in self._members:
                raise InputError(
                    f"--max-drop={key}=...: the baseline has no metric, dataset or mean of datasets by that name (a "
                    f"difference or a spread cannot be gated by its drop). {suggestion(key, self._members, metrics)}"
                )

    @classmethod
    def open(cls, thresholds: Thresholds, baseline: str | Path | None, corrections: Corrections) -> "Gate":
        """The gate with these thresholds, against the run folder or baseline file at that path."""
        path = None if baseline is None else Path(baseline).expanduser()
        return cls(thresholds, corrections.for_comparing(open_baseline(path)) if path else None, path)

    def check(self, run: Run, summary: Summary | None = None) -> GateResult:
        """Every check of a finished run. Floors need its summary, which is computed if it is not given."""
        pairing = pair_up(self.baseline, run)
        losses = check_losses(pairing, self.thresholds.allow_lost)
        checks = [losses, *check_cases(self.baseline, run), *check_selection(self.baseline, run, pairing)]
        if self.baseline and (pairing.pairs or pairing.mismatches):
            signatures = check_signatures(pairing, self.gated(pairing))
            checks.append(
                with_upgrade_steps(
                    signatures, self.baseline, self.baseline_path or self.baseline.folder, run, self.thresholds
                )
            )
        if self.baseline:
            checks += self._compare(self.baseline, run, pairing)
            pairing.notes += usage_note({"the run": run, "the baseline": self.baseline})
            checks += check_collapse(pairing, self.baseline, run, self.thresholds.floors)
            checks += check_unscored(pairing, run)
        if self.thresholds.has_limits:
            excused = {record.id for record in pairing.known}
            excused |= {loss.id for loss in pairing.lost if losses.verdict == "passed"}
            aggregates = aggregates_over(run.manifest, counted_datasets(run))
            checks += check_limits(self.thresholds, run, summary or summary_of(run), aggregates, excused)
        checks += check_early_stop(run, pairing, checks, self.thresholds.allowed(SCORE, SCORE_DEFINITION) or 0.0)
        # A run that fails whatever further replies give is not worth them.
        if any(check.verdict == "failed" and not check.to_ask for check in checks):
            checks = [_left_unasked(check) for check in checks]
        to_ask = tuple(dict.fromkeys(each for check in checks for each in check.to_ask))
        shown = tuple(replace(self._strictly(check), to_ask=()) for check in checks)
        return GateResult(shown, tuple(pairing.notes), tuple(lead(pairing, checks)), to_ask)

    def plan(self, run: Run, pairing: Pairing) -> tuple[list[PlannedComparison], dict[str, list[dict[str, Series]]]]:
        """The comparisons to make, and by metric, the series of each dataset for each way of getting worse."""
        definitions = pairing.definitions
        series = {
            name: [
                series_of(pairing, name, higher_is_better=way, allowed=limit) for way in directions(definitions[name])
            ]
            for name, limit in self.gated(pairing).items()
        }
        comparisons = plan_comparisons(
            present={name: each[0] for name, each in series.items()},
            aggregates=aggregates_over(run.manifest, pairing.pairs),
            by_metric={name: self.thresholds.allowed(name, definitions[name]) for name in series},
            by_key=self.thresholds.by_key,
            own=checked_alone(run.manifest, pairing.pairs),
            checks={name for name in series if definitions[name].is_check},
        )
        return comparisons, series

    def gated(self, pairing: Pairing) -> dict[str, float]:
        """SCORE and each metric that is gated anywhere, with the largest drop that it is allowed."""
        limits = [(name, self.thresholds.allowed(name, each)) for name, each in pairing.definitions.items()]
        limits += [
            (split_key(key, pairing.definitions)[1], limit)
            for key, limit in self.thresholds.by_key.items()
            if not key.endswith(P95)
        ]
        gated: dict[str, float] = {}
        for name, limit in limits:
            if limit is not None:
                gated[name] = max(limit, gated.get(name, 0.0))
        return gated

    def _compare(self, baseline: Run, run: Run, pairing: Pairing) -> Iterator[Check]:
        # Samples that failed in both runs pair up, but say nothing of either model.
        if all("scored" not in (old.status, new.status) for pairs in pairing.pairs.values() for old, new in pairs):
            yield Check("overlap", "failed", "The run and the baseline have no scored sample that can be compared.")
            return
        definitions, own = pairing.definitions, checked_alone(run.manifest, pairing.pairs)
        comparisons, series = self.plan(run, pairing)
        present = {name: each[0] for name, each in series.items()}
        repeats = min(each.manifest.selection.repeats for each in (baseline, run))
        lost = {loss.id for loss in pairing.lost if loss.kind in ("failed", "silent")}
        own_samples = sum(len(pairing.pairs[key]) for key in own)
        budget = 1 - EARLY_SHARE * run.manifest.watched
        pairing.notes += notes_on_gaps(pairing, present, run)
        yield from check_unpaired(pairing, present, baseline)
        yield from check_coverage(pairing, baseline, self.thresholds.allowed(SCORE, definitions[SCORE]) or 0.0)
        if not comparisons:
            yield Check(
                "overlap", "inconclusive", "The runs share no score and no gated metric, so no drop was checked."
            )
        screened: dict[str, list[Check]] = {"datasets": [], CHECKS: []}
        for comparison, alpha in zip(comparisons, significance_levels(comparisons), strict=True):
            is_own = comparison.key.removesuffix(f"/{comparison.metric}") in own
            is_small = sum(len(pairing.pairs[key]) for key in comparison.weights) <= _MOST_ASKED_AGAIN
            is_headline = is_own or (
                (is_small or comparison.weights.keys() <= own) and is_widest(comparison, comparisons)
            )
            ways, asked = series[comparison.metric], run if is_headline else None
            check = check_drop(
                comparison, definitions, ways, alpha * budget, repeats, asked, lost, self.thresholds.strict, own_samples
            )
            check = replace(as_measured(check, baseline, run), always_shown=comparison.key in own)
            named = comparison.named or (comparison.family == CHECKS and comparison.metric in self.thresholds.by_metric)
            screened.get(comparison.family, []).append(check)
            if comparison.family not in screened or named or check.verdict == "failed":
                yield check
        for family, screen in (("datasets", _screen_datasets), (CHECKS, _screen_speech)):
            if screened[family] and all(check.verdict != "failed" for check in screened[family]):
                yield screen(screened[family])
        yield from check_latencies(pairing, baseline, run, self.thresholds, self._members, own)
        yield from self._unused(comparisons, baseline, run, pairing)

    def _unused(
        self, comparisons: Sequence[PlannedComparison], baseline: Run, run: Run, pairing: Pairing
    ) -> Iterator[Check]:
        """Fails each threshold that met nothing to compare, unless the selection left its datasets out."""
        used = {SCORE, *(name for each in comparisons for name in (each.key, each.metric))}
        for key in (*self.thresholds.by_key, *sorted(self.thresholds.by_metric)):
            if key in used or key.endswith(P95):
                continue
            definitions = with_shares(SPEECH_CHECKS) | pairing.definitions
            group, metric = (key, key) if key in definitions else split_key(key, definitions)
            if (
                metric
                and definitions[metric].is_check
                and metric.removesuffix(OUTSIDE) not in baseline.manifest.metrics
            ):
                message = f"--max-drop names {key}, and the baseline is older than that check. Write a new baseline."
                yield Check(key, "inconclusive", message)
                continue
            members = self._members.get(group)
            members = members or list({each.dataset for each in baseline.records.values() if key in each.metrics})
            if members and all(left_out(dataset, baseline, run) for dataset in members):
                pairing.notes.append(f"--max-drop for {key} is not applied, since the selection leaves it out.")
            else:
                yield Check(key, "failed", f"--max-drop names {key}, but the two runs have no such values to compare.")

    def _strictly(self, check: Check) -> Check:
        if check.verdict == "inconclusive" and self.thresholds.strict:
            return replace(check, verdict="failed", message=f"Inconclusive, under --strict-gate. {check.message}")
        return check


def _left_unasked(check: Check) -> Check:
    """The check as it stands in a run that fails anyway. A fall that looks like chance must not hide the real fault."""
    if check.to_ask and check.verdict == "failed" and check.drop and check.drop.p_value > _LOOKS_LIKE_CHANCE:
        return replace(check, verdict="inconclusive", details=(), to_ask=())
    return replace(check, to_ask=())


def _screen_datasets(checks: Sequence[Check]) -> Check:
    """The one check of all single datasets, which are seldom large enough to settle a small drop alone."""
    counts = Counter(check.verdict for check in checks)
    message = f"None of {counted(len(checks), 'dataset')} shows a real drop by itself."
    if counts["inconclusive"]:
        message += f" {counts['inconclusive']:,} cannot rule out the allowed drop alone; their aggregates decide."
    return Check("datasets", "passed", message)


def _screen_speech(checks: Sequence[Check]) -> Check:
    """The one check of all speech checks. It says what they could not rule out, and does not hold up a release."""
    drops = [(check.name, check.drop) for check in checks if check.drop and check.verdict == "inconclusive"]
    message = "None shows a real change."
    if over := [name for name, drop in drops if drop.amount > drop.allowed]:
        message += f" Over the allowance, though it may be chance: {listed(over)}."
    elif drops:
        message += (
            f" These samples could miss a small one in {listed(list(dict.fromkeys(d.metric for _, d in drops)))}."
        )
    return Check("speech_checks", "passed", message, to_ask=tuple(each for check in checks for each in check.to_ask))
