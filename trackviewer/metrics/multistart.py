"""The VOT multi-start protocol, in which failures are inferred afterwards."""

from dataclasses import dataclass

import numpy as np

from trackviewer.metrics.eao import EaoRange, Fragment, add_eao, expected_overlap
from trackviewer.metrics.tally import Ratio, Scores
from trackviewer.model.track import Bools, Floats, stretches

LOW_OVERLAP = 0.1
GRACE = 10


@dataclass(frozen=True, eq=False)
class AnchorRun:
    overlaps: Floats
    """In the order tracked."""
    progress: int
    """The number of frames before the failure, or all of them."""


def anchor_run(overlaps: Floats, visible: Bools) -> AnchorRun:
    """Both arrays are in the order tracked."""
    overlaps = np.nan_to_num(overlaps)
    starts, stops = stretches((overlaps <= LOW_OVERLAP) & visible)
    failures = starts[stops - starts >= GRACE]
    return AnchorRun(overlaps, int(failures[0]) if len(failures) else len(overlaps))


def add_scores(scores: Scores, sequences: list[tuple[int, list[AnchorRun]]], interval: EaoRange) -> None:
    """`sequences` pairs each sequence's length with its runs."""
    runs = [run for _, own in sequences for run in own]
    held = Ratio(sum(float(run.overlaps[: run.progress].sum()) for run in runs), sum(run.progress for run in runs))
    scores.set_ratio("accuracy", held, "every run fails at once")
    shares = [sum(run.progress for run in own) / sum(len(run.overlaps) for run in own) for _, own in sequences]
    scores.set("robustness", np.average(shares, weights=[length for length, _ in sequences]))
    scores.set("failures", sum(run.progress < len(run.overlaps) for run in runs))
    fragments = [
        Fragment(run.overlaps * (np.arange(len(run.overlaps)) < run.progress), run.progress < len(run.overlaps))
        for run in runs
    ]
    curve = np.nan_to_num(expected_overlap(fragments, interval.high, tail_lag=1))
    add_eao(scores, curve, min(interval.low, interval.high - 1), interval.high - 1)
