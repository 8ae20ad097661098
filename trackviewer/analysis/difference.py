"""Where one tracker's AUC differs from another's. AUC is a sum over frames, so the attribution is exact."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from trackviewer.analysis.evaluation import default_rule, trials_with_results
from trackviewer.analysis.scoring import judge_run, why_unscorable
from trackviewer.analysis.spans import cut
from trackviewer.metrics.one_pass import auc_credit
from trackviewer.metrics.rules import Rule
from trackviewer.model.errors import InputError, Progress, count_of, no_progress
from trackviewer.model.study import Study, Trial
from trackviewer.model.track import Floats

COVERED = 0.8
"""The spans hold at least this share of the absolute per-frame difference."""
_RESAMPLES = 4000
INTERVAL_CAVEAT = "over sequences; it leaves out training noise"


@dataclass(frozen=True, slots=True)
class Span:
    """Frames count from 0, and both ends are included."""

    sequence: str
    first: int
    last: int
    delta: float
    """Its share of the difference in AUC."""
    baseline: float
    """The baseline's AUC on these frames alone."""
    candidate: float

    @property
    def kind(self) -> str:
        worse, better = sorted((self.baseline, self.candidate))
        if better - worse > 0.2 and worse < better / 2:
            return "candidate lost" if self.delta < 0 else "baseline lost"
        return "looser boxes" if self.delta < 0 else "tighter boxes"

    def to_dict(self) -> dict[str, Any]:
        """As the commands print it, with frames counted from 1."""
        place = {"sequence": self.sequence, "first": self.first + 1, "last": self.last + 1}
        return {
            **place,
            "delta": self.delta,
            "kind": self.kind,
            "baseline_auc": self.baseline,
            "candidate_auc": self.candidate,
        }


@dataclass(frozen=True)
class Difference:
    """Candidate less baseline, on the sequences that both have. The spans' deltas and the remainder add up to it."""

    baseline: str
    candidate: str
    rules: str
    baseline_auc: float
    candidate_auc: float
    spans: list[Span]
    """Losses first, the largest first; then gains, the largest first."""
    remainder: float
    covered: float | None
    interval: tuple[float, float] | None
    """95%, from a seeded paired bootstrap."""
    per_sequence: dict[str, float]
    per_attribute: dict[str, float]

    @property
    def delta(self) -> float:
        return self.candidate_auc - self.baseline_auc

    @property
    def top_five(self) -> float:
        """The sum of the five largest spans that point the same way as the difference."""
        return sum(sorted((span.delta for span in self.spans if span.delta * self.delta > 0), key=abs)[-5:])

    @property
    def top_five_text(self) -> str:
        """Where losses and gains nearly cancel, a share of the difference would mean nothing."""
        share = f" ({self.top_five / self.delta:.0%})" if 0 < abs(self.top_five) <= 2 * abs(self.delta) else ""
        return f"Top five {'gains' if self.delta > 0 else 'losses'}: {100 * self.top_five:+.2f}{share}"

    def summary(self) -> list[str]:
        lines = [
            f"{self.candidate} {100 * self.candidate_auc:.2f} against {self.baseline} {100 * self.baseline_auc:.2f}: "
            f"{100 * self.delta:+.2f} AUC points on {count_of(len(self.per_sequence), 'sequence')},"
            f" rule {self.rules}."
        ]
        if self.interval:
            lines.append(
                f"95% interval {100 * self.interval[0]:+.2f} to {100 * self.interval[1]:+.2f} ({INTERVAL_CAVEAT})."
            )
        if self.delta:
            lines.append(f"{self.top_five_text}.")
        if self.per_attribute:
            lines.append(
                "By attribute: " + ", ".join(f"{name} {100 * x:+.1f}" for name, x in self.per_attribute.items()) + "."
            )
        return lines

    def to_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "delta": self.delta,
            "top_five": self.top_five,
            "spans": [s.to_dict() for s in self.spans],
        }


def _worth(trial: Trial, tracker: str, rule: Rule) -> tuple[Floats, Floats]:
    """Per frame, summed over the tracker's runs: its credit, and how often it counts."""
    judged = [judge_run(run, trial.sequence, rule) for run in trial.results[tracker].runs]
    return np.sum([auc_credit(one, rule) for one in judged], 0), np.sum([one.counted for one in judged], 0, float)


def diff(
    study: Study,
    baseline: str | None = None,
    candidate: str | None = None,
    rules: str | None = None,
    *,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Difference:
    """Compare two of the study's trackers; with no names, its only two."""
    if baseline is None and candidate is None and len(study.trackers) == 2:
        baseline, candidate = study.trackers
    if baseline not in study.trackers or candidate not in study.trackers or baseline is None or candidate is None:
        raise InputError(f"name one baseline and one candidate among: {', '.join(study.trackers) or 'no trackers'}.")
    trials = trials_with_results(study, progress)
    rule = default_rule(study, trials, rules)
    worths = {}
    for done, trial in enumerate(trials):
        progress(done, len(trials))
        if baseline in trial.results and candidate in trial.results and not why_unscorable(trial.sequence):
            pair = _worth(trial, baseline, rule), _worth(trial, candidate, rule)
            if all(counted.any() for _, counted in pair):
                worths[trial.sequence] = pair
    if not worths:
        bad = next((f" {finding}" for trial in trials for finding in trial.findings if finding.fatal), "")
        raise InputError(f"{baseline} and {candidate} share no sequence that can be scored.{bad}")

    credits, counts = np.array([[[side[i].sum() for side in pair] for pair in worths.values()] for i in (0, 1)])
    weights = counts if rule.pool_sequences else np.ones_like(counts)
    aucs = credits / counts

    def overall(rows: Any) -> Floats:
        return (aucs[rows] * weights[rows]).sum(axis=-2) / weights[rows].sum(axis=-2)

    spans: list[tuple[float, Span]] = []
    for (sequence, pair), factors in zip(worths.items(), weights / weights.sum(axis=0) / counts, strict=True):
        delta = pair[1][0] * factors[1] - pair[0][0] * factors[0]
        means = [credit / np.maximum(counted, 1) for credit, counted in pair]
        gap = np.where(delta == 0, 0, delta / np.maximum(pair[0][1] * factors[0], pair[1][1] * factors[1]).clip(1e-300))
        if ranges := cut(gap, (means[0] == 0) & (means[1] == 0)):
            running = np.zeros((6, len(delta) + 1))
            np.cumsum([np.abs(delta), delta, *pair[0], *pair[1]], axis=1, out=running[:, 1:])
            starts, stops = np.array(ranges).T
            for (start, stop), sums in zip(ranges, (running[:, stops] - running[:, starts]).T.tolist(), strict=True):
                own = sums[2] / max(sums[3], 1), sums[4] / max(sums[5], 1)
                spans.append((sums[0], Span(sequence.name, start, stop - 1, sums[1], *own)))

    kept, covered = _largest(spans)
    everything = overall(slice(None))
    resampled = overall(np.random.default_rng(seed).integers(len(aucs), size=(_RESAMPLES, len(aucs))))
    low, high = np.quantile(resampled[:, 1] - resampled[:, 0], [0.025, 0.975]).tolist()
    members: dict[str, list[int]] = {}
    for row, sequence in enumerate(worths):
        for attribute in sequence.attributes:
            members.setdefault(attribute, []).append(row)
    per_attribute = {attribute: float(np.diff(overall(rows))[0]) for attribute, rows in members.items()}
    return Difference(
        baseline,
        candidate,
        rule.name,
        float(everything[0]),
        float(everything[1]),
        sorted(kept, key=lambda span: (span.delta >= 0, -abs(span.delta))),
        remainder=float(everything[1] - everything[0]) - sum(span.delta for span in kept),
        covered=covered,
        interval=(low, high) if len(aucs) > 1 else None,
        per_sequence={sequence.name: float(new - old) for sequence, (old, new) in zip(worths, aucs, strict=True)},
        per_attribute=dict(sorted(per_attribute.items(), key=lambda item: item[1])),
    )


def _largest(spans: list[tuple[float, Span]]) -> tuple[list[Span], float | None]:
    """The fewest spans that reach the share `COVERED`, and any other that moves the score as much as the last one."""
    spans = sorted(spans, key=lambda item: -item[0])
    masses = np.array([mass for mass, _ in spans])
    if not masses.sum():
        return [], None
    count = int((masses.cumsum() / masses.sum()).searchsorted(COVERED + 1e-9)) + 1
    largest = max(abs(span.delta) for _, span in spans)
    kept = spans[:count] + [item for item in spans[count:] if abs(item[1].delta) >= largest / 20]
    return [span for _, span in kept], float(sum(mass for mass, _ in kept) / masses.sum())
