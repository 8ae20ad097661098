"""Noticing that a result is plainly not what it is being read as.

The only evidence is how rows 2 onward fit the ground truth. Row 1 is often written in another form, and the shape of
the numbers proves nothing: a real tracker's widths can exceed its x on every row.
"""

import numpy as np

from trackviewer.formats.columns import to_xywh
from trackviewer.metrics.boxes import iou
from trackviewer.model.errors import InputError, Repair
from trackviewer.model.run import Run
from trackviewer.model.sources import BOX_FORMATS, TRUTH
from trackviewer.model.track import Boxes, State, Track

_EARLY = 8
"""No working tracker is lost this soon after its start, so these rows say the most."""
_SAMPLE = 200


def refuse_misfit(run: Run, truth: Track, tracker: str, declared: bool) -> None:
    """Raise where another box format or scale fits far better. A `declared` format is not questioned."""
    length = min(len(run.track), len(truth))
    early = slice(run.start + 1, min(run.start + 1 + _EARLY, length))
    if run.backward or (iou(run.track.boxes[early], truth.boxes[early]) > 0.7).sum() > _EARLY // 2:
        return
    usable = ~np.isnan(run.track.boxes[:length]).any(axis=1) & run.track.boxes[:length].any(axis=1)
    frames = np.flatnonzero(usable & truth.where(State.VISIBLE)[:length])
    frames = frames[frames > run.start]
    if len(frames) < 3:
        return
    frames = np.union1d(frames[:_EARLY], frames[:: max(len(frames) // _SAMPLE, 1)])
    predicted, true = run.track.boxes[frames], truth.boxes[frames]

    candidates = [(Repair(tracker, "scale", scale), boxes, true) for scale, boxes in _rescaled(predicted, true)]
    for box_format in ("xyxy", "cxcywh"):
        if not declared:
            candidates.append((Repair(tracker, "box_format", box_format), to_xywh(predicted, box_format), true))
        if truth.upright:
            candidates.append((Repair(TRUTH, "box_format", box_format), predicted, to_xywh(true, box_format)))
    as_read = np.nan_to_num(iou(predicted, true))
    fits = [(repair, np.nan_to_num(iou(boxes, target))) for repair, boxes, target in candidates]
    fits = [(repair, other) for repair, other in fits if _far_better(other, as_read)]
    if not fits:
        return
    repair, other = max(fits, key=lambda fit: fit[1].mean() - 0.05 * (fit[0].field == "scale"))
    subject = "the ground truth's rows" if repair.target == TRUTH else "its rows"
    if repair.field == "scale":
        cause, keep = f"{subject} fit far better scaled by {repair.value}", f"--scale {tracker}=1"
    else:
        name = "corners" if repair.value == "xyxy" else "centre and size"
        cause = f"{subject} fit far better as {name} ({BOX_FORMATS[str(repair.value)]}) than as x,y,w,h"
        keep = f"--box-format {tracker}=xywh"
    raise InputError(
        f"{cause}: mean IoU {other.mean():.2f} against {as_read.mean():.2f}. "
        f"Give {' '.join(repair.arguments)}, or {keep} to read it as it stands.",
        run.path,
        kind="scale" if repair.field == "scale" else "box-format",
        repair=repair,
    )


def _rescaled(predicted: Boxes, true: Boxes) -> list[tuple[str, Boxes]]:
    """The factors that bring the early boxes' far corners onto the truth's, if they are clearly not 1."""
    corners, true_corners = (boxes[:_EARLY, :2] + boxes[:_EARLY, 2:] for boxes in (predicted, true))
    if (corners <= 0).any() or (predicted[:_EARLY, 2:] <= 0).any() or (true_corners <= 0).any():
        return []
    x, y = np.median(true_corners / corners, axis=0)
    if abs(x / y - 1) < 0.04:
        x = y = (x + y) / 2
    x, y = (_round_factor(factor) for factor in (x, y))
    # A tracker that has merely jumped away is misplaced, but its size is still right.
    sizes = np.log(np.median(true[:_EARLY, 2:] / predicted[:_EARLY, 2:], axis=0))
    factors = np.log([x, y])
    if np.abs(factors).max() < 0.15 or np.abs(sizes - factors).max() > np.abs(factors).max() / 2:
        return []
    return [(f"{x:g}" if x == y else f"{x:g}x{y:g}", predicted * (x, y, x, y))]


def _round_factor(factor: float) -> float:
    """The nearest ratio between common picture sizes, if one is close."""
    usual = np.array([1, 4 / 3, 1.5, 2, 2.5, 3, 4, 6, 8])
    usual = np.concatenate([usual, 1 / usual])
    nearest = usual[np.abs(np.log(usual / factor)).argmin()]
    return float(f"{nearest:.6g}" if abs(nearest / factor - 1) < 0.025 else f"{factor:.3g}")


def _far_better(other: np.ndarray, as_read: np.ndarray) -> bool:
    telling = np.maximum(other, as_read) > 0.4
    gain = (other - as_read)[telling]
    return bool(
        np.median(other[:_EARLY]) > 0.55
        and np.median((other - as_read)[:_EARLY]) > 0.2
        and (gain > 0).mean() >= 0.85
        and gain.mean() > 0.2
    )
