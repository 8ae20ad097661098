"""What the plot docks share: a plot that is built on first sight, with a legend under it."""

from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSize, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from trackviewer.gui.controls import column, plain_tip
from trackviewer.gui.jobs import Jobs
from trackviewer.gui.panels.dock import Panel
from trackviewer.gui.state import ViewState
from trackviewer.gui.theme import theme
from trackviewer.render.palette import colour
from trackviewer.render.primitives import draw_text
from trackviewer.render.qt import font

if TYPE_CHECKING:
    from trackviewer.gui.panels.plot_view import PlotView

_LINE = 14
_MOST_LINES = 4


def tracker_colour(state: ViewState, name: str) -> str:
    lanes, trackers = state.all_lanes.lanes if state.all_lanes else (), state.study.trackers if state.study else ()
    return colour(
        trackers.index(name) if name in trackers else next((lane.slot for lane in lanes if lane.name == name), 0)
    )


class _Legend(QWidget):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self._state = state
        self.caption = ""
        self.entries: list[tuple[str, str]] = []

    def set(self, caption: str, entries: list[tuple[str, str]]) -> None:
        """Each entry is a tracker and its score."""
        self.caption, self.entries = caption, entries
        self.setToolTip(plain_tip("\n".join([caption, *(f"{score}  {name}" for name, score in entries)])))
        self.resizeEvent(None)
        self.update()

    def _columns(self) -> int:
        longest = max((len(name) + len(score) for name, score in self.entries), default=0)
        return max((self.width() - 8) // min(24 + round(5.6 * longest), 142), 1)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.setFixedHeight(_LINE * (1 + min(-(-len(self.entries) // self._columns()), _MOST_LINES)) + 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        look, columns = theme(self._state.dark), self._columns()
        room, width = columns * _MOST_LINES, (self.width() - 8) / columns
        shown = self.entries if len(self.entries) <= room else self.entries[: room - 1]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(look.panel))
            painter.setFont(font(10, tabular=False))
            draw_text(painter, QRectF(8, 0, self.width() - 12, _LINE), self.caption, look.dim)
            for at in range(min(len(self.entries), room)):
                cell = QRectF(8 + at % columns * width, _LINE * (1 + at // columns), width - 3, _LINE)
                if at == len(shown):
                    draw_text(painter, cell, f"and {len(self.entries) - at} more", look.dim)
                    continue
                name, score = shown[at]
                painter.fillRect(QRectF(cell.left(), cell.top() + 4, 6, 6), QColor(tracker_colour(self._state, name)))
                draw_text(painter, cell.adjusted(9, 0, 0, 0), f"{score} {name}", look.text)


class PlotPanel(Panel):
    def __init__(self, state: ViewState, jobs: Jobs, x_label: str, y_label: str) -> None:
        super().__init__()
        self.state, self._jobs, self._labels = state, jobs, (x_label, y_label)
        self.view: PlotView | None = None
        self.legend = _Legend(state)
        self._layout = column(None, self.legend, spacing=0)
        self._stale = True
        self._due = QTimer(self, singleShot=True, timeout=self._refresh)
        self.setLayout(self._layout)
        self.setMinimumHeight(150)
        state.plotted_changed.connect(self.invalidate)
        state.theme_changed.connect(self.invalidate)

    def sizeHint(self) -> QSize:
        return QSize(300, 240)

    @property
    def on_screen(self) -> bool:
        """A dock behind another's tab counts as visible to Qt, but has no region on the screen."""
        return not self.visibleRegion().isEmpty()

    def invalidate(self) -> None:
        self._stale = True
        self._due.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._stale:
            self._due.start()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme(self.state.dark).panel))

    def _refresh(self) -> None:
        if not (self._stale and self.on_screen):
            return
        if self.view is not None:
            self._stale = False
            self.draw(self.view)
        elif (channel := f"plot {id(self)}") not in self._jobs.running:
            self._jobs.start(channel, lambda progress: import_module("trackviewer.gui.panels.plot_view"), self._build)

    def _build(self, module: object) -> None:
        from trackviewer.gui.panels.plot_view import PlotView

        self.view = PlotView(*self._labels, self.clicked)
        self._layout.takeAt(0)
        self._layout.insertWidget(0, self.view, 1)
        self.prepare(self.view)
        self._due.start()

    def prepare(self, view: "PlotView") -> None:
        """Once, when the plot has been built."""

    def draw(self, view: "PlotView") -> None:
        raise NotImplementedError

    def clicked(self, x: float, y: float) -> None:
        raise NotImplementedError
