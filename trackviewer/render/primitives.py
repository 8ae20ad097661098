"""Small pieces of drawing that the overlay, the timeline and the clip's strip share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shiboken6
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen, QPolygonF

from trackviewer.analysis.comparison import Lane
from trackviewer.media.frames import Picture, Pixels, Unreadable
from trackviewer.model.track import Bools, Floats, Ints, Size, stretches
from trackviewer.render.palette import colour

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTER = Qt.AlignmentFlag.AlignCenter
_ONE_LINE = int(Qt.TextFlag.TextSingleLine) | int(Qt.TextFlag.TextDontClip)


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What stands behind the boxes: a picture, or a blank canvas with the reason."""

    size: Size
    image: QImage | None = None
    """A null image leaves the picture's place as it is."""
    message: str = ""
    pixels: Pixels | None = field(default=None, repr=False)
    """`image` borrows this buffer."""

    @classmethod
    def of(cls, picture: Picture | Unreadable, blank: Callable[[], Size]) -> "Backdrop":
        if isinstance(picture, Unreadable):
            return cls(blank(), message=picture.reason)
        pixels = picture.bgra()
        return cls((pixels.shape[1], pixels.shape[0]), image_over(pixels), pixels=pixels)


def image_over(bgra: Pixels, layout: QImage.Format = QImage.Format.Format_RGB32) -> QImage:
    """An image on the array's own memory, padded rows included. The array must outlive it."""
    height, width, _ = bgra.shape
    memory = np.lib.stride_tricks.as_strided(bgra, (bgra.strides[0] * (height - 1) + width * 4,), (1,))
    return QImage(memory.data, width, height, bgra.strides[0], layout)


def tinted(ink: str | QColor, alpha: float) -> QColor:
    result = QColor(ink)
    result.setAlphaF(alpha)
    return result


def ramp(stops: list[tuple[int, int, int, int]]) -> NDArray[np.uint32]:
    """256 ARGB values that run through evenly spaced RGBA stops."""
    places = np.linspace(0, 255, len(stops))
    red, green, blue, alpha = (
        np.interp(np.arange(256), places, part).astype(np.uint32) for part in zip(*stops, strict=True)
    )
    return alpha << 24 | red << 16 | green << 8 | blue


def pen(ink: str | QColor, width: float = 1.0, dashes: tuple[float, ...] = ()) -> QPen:
    result = QPen(QColor(ink), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.MiterJoin)
    if dashes:
        result.setDashPattern(list(dashes))
    return result


def polygon(points: Floats) -> QPolygonF:
    """From shape (N, 2), by one copy and not by an object per point."""
    result = QPolygonF()
    result.resize(len(points))
    if len(points):
        memory = shiboken6.VoidPtr(result.data(), 16 * len(points), True)  # type: ignore[call-arg,arg-type]
        np.frombuffer(memory, np.float64).reshape(-1, 2)[:] = points  # type: ignore[call-overload]
    return result


def draw_text(painter: QPainter, rect: QRectF, text: str, ink: str | QColor, align: Qt.AlignmentFlag = LEFT) -> None:
    """On one line, shortened in the middle where it does not fit: run names differ at their ends."""
    painter.setPen(QColor(ink))
    if len(text) > 6:
        text = painter.fontMetrics().elidedText(
            " ".join(text.splitlines()), Qt.TextElideMode.ElideMiddle, int(rect.width()) + 1
        )
    painter.drawText(rect, int(align) | _ONE_LINE, text)


def draw_mark(painter: QPainter, mark: str, center: QPointF, radius: float, ink: str | QColor) -> None:
    """A cross for a failure, a triangle for a restart, a ring for a recovery, a square for anything else."""
    x, y = center.x(), center.y()
    painter.setPen(pen(ink, radius / 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if mark == "failed":
        painter.drawLine(QPointF(x - radius, y - radius), QPointF(x + radius, y + radius))
        painter.drawLine(QPointF(x - radius, y + radius), QPointF(x + radius, y - radius))
    elif mark == "recovered":
        painter.drawEllipse(center, 0.85 * radius, 0.85 * radius)
    elif mark == "re-init":
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(ink))
        painter.drawPolygon(polygon(np.array([[0, -1.1], [1.15, 1], [-1.15, 1]]) * radius + (x, y)))
    else:
        painter.fillRect(QRectF(x - 0.8 * radius, y - 0.8 * radius, 1.6 * radius, 1.6 * radius), QColor(ink))


@dataclass(frozen=True)
class TimeAxis:
    """Frame k takes up the stretch from k to k + 1."""

    start: float
    stop: float
    left: float
    width: float

    def x(self, frame: float) -> float:
        return self.left + (frame - self.start) * self.width / (self.stop - self.start)

    def frame(self, x: float) -> float:
        return self.start + (x - self.left) * (self.stop - self.start) / self.width

    def span(self, first: int, last: int, top: float, height: float) -> QRectF:
        """At least one unit wide, so that a single frame never vanishes."""
        left, right = max(self.x(first), self.left - 2), min(self.x(last + 1), self.left + self.width + 2)
        return QRectF(left, top, max(right - left, 1), height)

    def columns(self, values: Floats | Bools) -> tuple[int, NDArray[Any], Ints]:
        """The first frame in view, the values in view, and where in those each column of the screen begins."""
        first = max(int(self.start) - 1, 0)
        part = values[first : int(self.stop) + 2]
        return first, part, np.unique(np.linspace(0, len(part), max(int(self.width), 1), endpoint=False).astype(int))


def draw_flags(
    painter: QPainter, axis: TimeAxis, flags: Bools, top: float, height: float, ink: QColor, hatched: bool = False
) -> None:
    brush = QBrush(ink, Qt.BrushStyle.BDiagPattern if hatched else Qt.BrushStyle.SolidPattern)
    first, part, edges = axis.columns(flags)
    if not len(part):
        return
    bounds = np.append(edges, len(part)) + first
    for start, stop in zip(*stretches(np.logical_or.reduceat(part, edges)), strict=True):
        painter.fillRect(axis.span(bounds[start], bounds[stop] - 1, top, height), brush)


def draw_series(
    painter: QPainter,
    axis: TimeAxis,
    values: Floats,
    row: QRectF,
    low: float,
    high: float,
    ink: str,
    width: float = 1.0,
) -> None:
    """Each column of the screen shows the lowest and highest of its frames, so a one-frame dip stays visible."""
    first, part, edges = axis.columns(values)
    if not len(part):
        return
    frames: Floats
    if len(edges) < len(part):
        frames = np.repeat(edges + np.diff(edges, append=len(part)) / 2, 2)
        part = np.stack([np.fmax.reduceat(part, edges), np.fmin.reduceat(part, edges)], axis=1).ravel()
    else:
        frames = np.arange(len(part)) + 0.5
    heights = row.bottom() - (np.clip(part, low, high) - low) / (high - low) * row.height()
    points = np.stack(
        [axis.left + (frames + first - axis.start) * axis.width / (axis.stop - axis.start), heights], axis=1
    )
    # Qt strokes a hairline a hundred times faster than a wider line, so a wide one is several hairlines.
    painter.setPen(QPen(QColor(ink), 0))
    ratio = painter.device().devicePixelRatioF()
    shifts = np.arange(max(round(width * ratio), 1)) / ratio
    for start, stop in zip(*stretches(~np.isnan(heights)), strict=True):
        line = points[start:stop]
        if np.ptp(line, axis=0).max() < 1:
            painter.fillRect(QRectF(line[0, 0] - width, line[0, 1] - width, 2 * width, 2 * width), QColor(ink))
            continue
        for shift in shifts - shifts.mean():
            painter.drawPolyline(polygon(line + np.array([shift / 2, shift])))


def draw_events(painter: QPainter, axis: TimeAxis, lane: Lane, y: float, radius: float, ink: str | None = None) -> None:
    """The lane's failures, restarts and recoveries. Where they crowd, failures come first and the rest give way."""
    events = {
        "recovered": [episode.recovery for episode in lane.episodes if episode.recovery is not None],
        "re-init": [frame for frame in lane.inits if frame or lane.run.start],
        "failed": [episode.onset for episode in lane.episodes],
    }
    failures = {round(axis.x(frame + 0.5) / radius) for frame in events["failed"]}
    for mark, frames in events.items():
        places = {
            round(x / radius): x
            for frame in frames
            if axis.left <= (x := axis.x(frame + 0.5)) <= axis.left + axis.width
        }
        for place, x in places.items():
            if mark == "failed" or place not in failures:
                draw_mark(painter, mark, QPointF(x, y), radius, ink or colour(lane.slot))
