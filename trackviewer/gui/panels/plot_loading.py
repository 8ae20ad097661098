"""Loading pyqtgraph without a pause in the window."""

import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module

from PySide6.QtCore import QTimer

from trackviewer.gui.jobs import Jobs

_VIEW = "trackviewer.gui.panels.plot_view"
_SLICE_S = 0.008


def _touch_qt_types() -> Iterator[None]:
    for name in ("QtCore", "QtGui", "QtWidgets", "QtSvg", "QtOpenGL", "QtOpenGLWidgets", "QtTest"):
        module = import_module(f"PySide6.{name}")
        yield
        for attribute in dir(module) if name in ("QtCore", "QtGui", "QtWidgets") else ():
            getattr(module, attribute)
            yield


_remaining = _touch_qt_types()


def load_plots(jobs: Jobs, channel: str, on_loaded: Callable[[], None]) -> None:
    """PySide builds each class on first use, with no lock, and importing pyqtgraph uses them all.

    So they are built here on the GUI thread, a slice at a time, and only the rest of the import goes to another.
    """
    deadline = time.monotonic() + _SLICE_S
    for _ in () if _VIEW in sys.modules else _remaining:
        if time.monotonic() > deadline:
            QTimer.singleShot(0, jobs, lambda: load_plots(jobs, channel, on_loaded))
            return
    jobs.start(channel, lambda progress: import_module(_VIEW), lambda module: on_loaded())
