"""Timers."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


def delay(parent: QObject, milliseconds: int, call: Callable[[], object]) -> QTimer:
    """Calls once after each `start`. Starting it again before then puts the call off, which merges a burst into one."""
    timer = ticker(parent, milliseconds, call)
    timer.setSingleShot(True)
    return timer


def ticker(parent: QObject, milliseconds: int, call: Callable[[], object]) -> QTimer:
    timer = QTimer(parent, interval=milliseconds)
    timer.timeout.connect(call)
    return timer
