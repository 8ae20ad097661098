"""Regions as horizontal spans of pixels, and their overlap, for many frames at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trackviewer.metrics.boxes import divide
from trackviewer.model.track import Floats, Ints, mask_spans, ragged_ranges

_BITS = 20
_MARGIN = 1 << (_BITS - 1)
_NO_CROSSING = np.float64(2**40)


@dataclass(frozen=True)
class Spans:
    """Parallel arrays. A span covers the columns from `left` up to, but without, `right`. Spans may overlap."""

    frame: Ints
    row: Ints
    left: Ints
    right: Ints

    @classmethod
    def joined(cls, parts: list["Spans"]) -> "Spans":
        empty = np.empty(0, np.int64)
        return cls(*(np.concatenate([empty, *(getattr(p, name) for p in parts)]) for name in cls.__annotations__))

    def within(self, windows: Ints) -> "Spans":
        """Cut to each frame's window: shape (N, 4), left, top, right and bottom, all inclusive."""
        left = np.maximum(self.left, windows[:, 0][self.frame])
        right = np.minimum(self.right, windows[:, 2][self.frame] + 1)
        kept = (right > left) & (self.row >= windows[:, 1][self.frame]) & (self.row <= windows[:, 3][self.frame])
        return Spans(self.frame[kept], self.row[kept], left[kept], right[kept])


def of_masks(masks: NDArray[np.object_], frames: Ints) -> Spans:
    owner, *places = mask_spans(masks[frames])
    return Spans(frames[owner], *places)


def of_rectangles(extents: Ints, frames: Ints) -> Spans:
    """`extents` has a row for each of `frames`: left, top, right and bottom, all inclusive."""
    owner, step = ragged_ranges(np.maximum(extents[:, 3] - extents[:, 1] + 1, 0))
    return Spans(frames[owner], extents[:, 1][owner] + step, extents[:, 0][owner], extents[:, 2][owner] + 1)


def of_polygons(corners: Floats, windows: Ints, frames: Ints, flat_edges: bool) -> Spans:
    """The toolkits' scan fill. `corners`, shape (M, K, 2), are whole numbers relative to each window's top left.

    With `flat_edges`, as in vot-toolkit, a horizontal edge is a crossing, and two equal last crossings are a pixel.
    """
    count = (~np.isnan(corners[:, :, 0])).sum(axis=1)
    top = np.maximum(np.nanmin(corners[:, :, 1], axis=1), 0)
    bottom = np.minimum(np.nanmax(corners[:, :, 1], axis=1), windows[:, 3] - windows[:, 1])
    heights = np.maximum(bottom - top + 1, 0).astype(np.int64)
    owner, step = ragged_ranges(heights)
    row_of_y = np.cumsum(heights) - heights - top

    crossings = np.full((len(owner), corners.shape[1]), _NO_CROSSING)
    for corner in range(corners.shape[1]):
        x, y = corners[:, corner].T
        dx, dy = (corners[np.arange(len(count)), (corner - 1) % count] - corners[:, corner]).T
        first, last = np.maximum(np.minimum(y, y + dy), top), np.minimum(np.maximum(y, y + dy), bottom)
        rows = np.where((corner < count) & (flat_edges | (dy != 0)), np.maximum(last - first + 1, 0), 0)
        shape, down = ragged_ranges(rows.astype(np.int64))
        at = first[shape] + down
        crossing = x[shape] + (at - y[shape]) / np.where(dy == 0, 1, dy)[shape] * dx[shape]
        crossings[(row_of_y[shape] + at).astype(np.int64), corner] = np.trunc(crossing)
    crossings.sort(axis=1)

    parts = []
    waiting = np.ones(len(owner), bool)  # Whether the walk along the sorted crossings stands at this one.
    for place in range(corners.shape[1] - 1):
        left, right = crossings[:, place], crossings[:, place + 1]
        passed = left == right
        if flat_edges:
            passed &= crossings[:, place + 2] < _NO_CROSSING if place + 2 < corners.shape[1] else False
        fills = waiting & ~passed & (right < _NO_CROSSING)
        waiting = ~fills
        shape = owner[fills]
        x0, y0 = windows[:, 0][shape], (windows[:, 1] + top.astype(np.int64))[shape]
        ends = left[fills].astype(np.int64), right[fills].astype(np.int64) + 1
        parts.append(Spans(frames[shape], y0 + step[fills], x0 + ends[0], x0 + ends[1]))
    return Spans.joined(parts)


def overlap(first: Spans, second: Spans, length: int, ignored: Spans | None = None) -> Floats:
    """Shared pixels over covered pixels in each of `length` frames; 0 where none is covered.

    All spans are laid end to end on one line, and a running sum over their ends tells which sets cover each piece.
    """
    places, changes = [], []
    for weight, spans in zip((1, 1 << _BITS, 1 << 2 * _BITS), (first, second, ignored), strict=True):
        if spans is not None:
            line = (spans.frame << 2 * _BITS) + ((spans.row + _MARGIN) << _BITS) + _MARGIN
            places += [line + spans.left, line + spans.right]
            changes += [np.full(len(line), weight), np.full(len(line), -weight)]
    place = np.concatenate(places)
    order = place.argsort(kind="stable")
    place, cover = place[order], np.concatenate(changes)[order].cumsum()[:-1]
    pixels = np.diff(place) * ((cover > 0) & (cover < 1 << 2 * _BITS))
    in_both = (cover >= 1 << _BITS) & (cover & ((1 << _BITS) - 1) > 0)
    frame = place[:-1] >> 2 * _BITS
    shared, covered = np.bincount(frame, pixels * in_both, length), np.bincount(frame, pixels, length)
    return np.nan_to_num(divide(1.0 * shared, 1.0 * covered))
