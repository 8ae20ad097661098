"""Exact overlap of the true shapes: rectangles, polygons (also concave ones) and masks, with no rounding."""

import numpy as np

from trackviewer.metrics import spans
from trackviewer.metrics.boxes import divide, iou
from trackviewer.model.track import FRAMES_AT_ONCE, Floats, Mask, Track, is_box, mask_spans

_EDGE_PAIRS_AT_ONCE = 2**16


def shape_iou(predicted: Track, truth: Track) -> Floats:
    """NaN where either row is no region."""
    result = iou(predicted.boxes, truth.boxes)
    real = is_box(predicted.boxes) & is_box(truth.boxes)
    result[~real] = np.nan
    if predicted.upright and truth.upright:
        return result
    touching = result > 0
    masked = predicted.is_mask(), truth.is_mask()

    frames = np.flatnonzero(touching & (predicted.is_polygon() | truth.is_polygon()) & ~masked[0] & ~masked[1])
    if len(frames):
        first, second = _edges(predicted[frames].outlines()), _edges(truth[frames].outlines())
        step = max(_EDGE_PAIRS_AT_ONCE // (first.shape[1] * second.shape[1]), 1)
        for start in range(0, len(frames), step):
            part = slice(start, start + step)
            result[frames[part]] = _iou_of_edges(first[part], second[part])

    if predicted.masks is not None and truth.masks is not None:
        frames = np.flatnonzero(touching & masked[0] & masked[1])
        for part_frames in np.array_split(frames, len(frames) // FRAMES_AT_ONCE + 1):
            filled = spans.of_masks(predicted.masks, part_frames), spans.of_masks(truth.masks, part_frames)
            result[part_frames] = spans.overlap(*filled, len(result))[part_frames]
    for frame in np.flatnonzero(touching & (masked[0] != masked[1])):
        mask, other = (predicted, truth) if masked[0][frame] else (truth, predicted)
        assert mask.masks is not None
        result[frame] = _iou_of_edges(_mask_edges(mask.masks[frame]), _edges(other[frame : frame + 1].outlines()))[0]
    return result


def _edges(outlines: Floats) -> Floats:
    """Shape (N, K, 4): x and y of each edge's start and end. Padding becomes edges of no length."""
    corners = np.where(np.isnan(outlines), outlines[:, :1], outlines)
    return np.concatenate([corners, np.roll(corners, -1, axis=1)], axis=2)


def _mask_edges(mask: Mask) -> Floats:
    """The top and bottom of each span. Upright edges have no area under them, so none is needed."""
    _, row, left, right = mask_spans([mask])
    return np.hstack([np.stack([left, row, right, row]), np.stack([right, row + 1, left, row + 1])]).T[None] * 1.0


def _iou_of_edges(first: Floats, second: Floats) -> Floats:
    """A shape is the signed sum of the trapezoids under its edges, so two shapes share what their trapezoids share."""
    origin = np.tile(first[:, :1, :2], 2)  # Small numbers keep the cancellation in that sum exact enough.
    first, second = first - origin, second - origin
    ax0, ay0, ax1, ay1 = np.moveaxis(first, 2, 0)[..., None]
    bx0, by0, bx1, by1 = np.moveaxis(second, 2, 0)[:, :, None]
    left = np.maximum(np.minimum(ax0, ax1), np.minimum(bx0, bx1))
    right = np.maximum(np.minimum(np.maximum(ax0, ax1), np.maximum(bx0, bx1)), left)

    def heights(x0: Floats, y0: Floats, x1: Floats, y1: Floats) -> tuple[Floats, Floats]:
        run = np.where(x1 == x0, 1, x1 - x0)
        return y0 + ((left - x0) / run).clip(0, 1) * (y1 - y0), y0 + ((right - x0) / run).clip(0, 1) * (y1 - y0)

    (a_left, a_right), (b_left, b_right) = heights(ax0, ay0, ax1, ay1), heights(bx0, by0, bx1, by1)
    # The lower of two lines is their mean less half their distance, and the means cancel around a closed outline.
    gap_left, gap_right = a_left - b_left, a_right - b_right
    spread = np.abs(gap_left) + np.abs(gap_right)
    crossing = gap_left * gap_right < 0
    distance = np.where(crossing, (gap_left**2 + gap_right**2) / np.where(crossing, spread, 1), spread) / 2
    shared = np.abs((np.sign(ax1 - ax0) * np.sign(bx1 - bx0) * (right - left) * distance).sum(axis=(1, 2))) / 2
    areas = [np.abs(((e[..., 2] - e[..., 0]) * (e[..., 1] + e[..., 3])).sum(axis=1)) / 2 for e in (first, second)]
    return np.nan_to_num(divide(shared, areas[0] + areas[1] - shared)).clip(0, 1).round(12)
