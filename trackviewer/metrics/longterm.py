"""Long-term tracking: precision, recall and F over the confidence threshold, and the VOTS measures."""

from dataclasses import dataclass

import numpy as np

from trackviewer.metrics.boxes import divide
from trackviewer.metrics.raster import no_region, round_half_away
from trackviewer.metrics.tally import Curve, Ratio, Scores, Tally, averaged
from trackviewer.model.track import Bools, Floats, State, Track, is_box

_INNER_THRESHOLDS = 98
_NO_CONFIDENCE = "there are no confidence values"


@dataclass(frozen=True, eq=False)
class LongRun:
    overlaps: Floats
    confidence: Floats
    """NaN where the tracker gave none."""
    present: int
    """The number of frames in which the target is there."""
    quality: Tally


def long_run(track: Track, truth: Track, overlaps: Floats, evaluated: Bools | None) -> LongRun:
    """`evaluated` is VOTS' tag for the frames that count."""
    overlaps = np.nan_to_num(overlaps)
    visible = truth.where(State.VISIBLE)
    kept = ~no_region(truth) if evaluated is None else ~no_region(truth) & evaluated
    seen, unseen, silent = kept & visible, kept & ~visible, ~is_box(track.boxes)
    touching = seen & (overlaps > 0)
    quality = {
        "vots_q": Ratio(float(overlaps[kept].sum()), int(kept.sum())),
        "vots_a": Ratio(
            float(overlaps[touching].sum()), int((touching | (seen & track.where(State.INITIALISED))).sum())
        ),
        "vots_r": Ratio(int(touching.sum()), int(seen.sum())),
        "vots_nre": Ratio(int((seen & ~touching & silent).sum()), int(seen.sum())),
        "vots_dre": Ratio(int((seen & ~touching & ~silent).sum()), int(seen.sum())),
        "vots_adq": Ratio(int((unseen & silent).sum()), int(unseen.sum()) if unseen.sum() > 10 else 0),
    }
    confidence = track.values.get("confidence", np.full(len(track), np.nan))
    present = visible | (~no_region(truth) & ~truth.where(State.ABSENT))
    return LongRun(overlaps, confidence, int(present.sum()), quality)


def add_quality(scores: Scores, sequences: list[list[LongRun]], scenes: list[str]) -> None:
    """Averaged over a scene's objects, then over scenes."""
    by_scene: dict[str, list[Tally]] = {}
    for runs, scene in zip(sequences, scenes, strict=True):
        by_scene.setdefault(scene, []).append(averaged(run.quality for run in runs))
    total = averaged(averaged(objects) for objects in by_scene.values())
    for key in ("vots_q", "vots_a", "vots_r", "vots_nre", "vots_dre"):
        scores.set_ratio(key, total.get(key), "no frame qualifies")
    if "vots_adq" in total:
        scores.set_ratio("vots_adq", total["vots_adq"], "")


def _confidence(run: LongRun, toolkit: str) -> Floats:
    """vot-toolkit reads the blank value of the first frame as 0."""
    if toolkit == "vot" and np.isnan(run.confidence[0]):
        return np.concatenate([[0], run.confidence[1:]])
    return run.confidence


def _thresholds(pool: Floats, toolkit: str) -> Floats:
    ordered = np.sort(pool[~np.isnan(pool)])
    count, step = len(ordered), len(ordered) // _INNER_THRESHOLDS
    if count <= _INNER_THRESHOLDS:
        inner = ordered[::-1]
    elif toolkit == "pysot":
        inner = ordered[round_half_away(np.linspace(step - 1, count - step, _INNER_THRESHOLDS)).astype(int)][::-1]
    else:
        inner = ordered[::-1][np.round(np.linspace(step, count - step, _INNER_THRESHOLDS)).astype(int)]
    return np.concatenate([[np.inf], inner, [-np.inf]])


def _precision_and_recall(run: LongRun, thresholds: Floats, toolkit: str) -> Floats:
    """Shape (2, thresholds)."""
    confidence = _confidence(run, toolkit)
    if toolkit == "pysot":
        confidence = np.nan_to_num(confidence)
        thresholds = np.where(thresholds == -np.inf, np.nextafter(0, 1), thresholds)
    order = np.argsort(-confidence)
    selected = (-confidence[order]).searchsorted(-thresholds, "right")
    sums = np.concatenate([[0], np.cumsum(run.overlaps[order])])[selected]
    return np.stack([np.where(selected > 0, divide(sums, selected * 1.0), 1), divide(sums, run.present)])


def add_scores(scores: Scores, sequences: list[list[LongRun]], toolkit: str, at: float | None = None) -> None:
    """At the confidence threshold with the best F-score, or else `at` the given one."""
    runs = [run for own in sequences for run in own]
    if any(np.isnan(run.confidence).all() for run in runs):
        for key in ("precision", "recall", "f"):
            scores.set(key, None, _NO_CONFIDENCE)
        return
    pool = np.concatenate([_confidence(run, toolkit) for run in runs])
    thresholds = _thresholds(pool, toolkit) if at is None else np.array([at])
    per_sequence = [np.mean([_precision_and_recall(r, thresholds, toolkit) for r in own], axis=0) for own in sequences]
    precision, recall = np.mean(per_sequence, axis=0)
    f_score = np.nan_to_num(divide(2 * precision * recall, precision + recall))
    best = int(f_score.argmax())
    for key, curve in (("precision", precision), ("recall", recall), ("f", f_score)):
        scores.set(key, curve[best])
    scores.threshold = float(thresholds[best])
    scores.set("confidence_threshold", thresholds[best], "the best F-score takes every frame or none")
    scores.curves["precision_recall"] = Curve(recall, precision)
    scores.curves["f"] = Curve(thresholds, f_score)
