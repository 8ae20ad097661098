"""Ordinary controls, made the same way everywhere: each with a tooltip, and showing users' text as text."""

import html
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

W = TypeVar("W", bound=QWidget)


def plain_tip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so it is always made so."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


def tipped(widget: W, tip: str) -> W:
    widget.setToolTip(tip)
    widget.setAccessibleName(tip)
    return widget


def label(text: str = "", dim: bool = False, wrap: bool = False) -> QLabel:
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if dim:
        result.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return result


def button(text: str, tip: str, on_click: Callable[[], object]) -> QPushButton:
    result = tipped(QPushButton(text, autoDefault=False), tip)
    result.clicked.connect(lambda: on_click())
    return result


def checkbox(text: str, tip: str, checked: bool = False) -> QCheckBox:
    result = tipped(QCheckBox(text), tip)
    result.setChecked(checked)
    return result


def combo(tip: str, items: Iterable[tuple[str, object]] = (), narrow: bool = False) -> QComboBox:
    result = tipped(QComboBox(), tip)
    policy = QComboBox.SizeAdjustPolicy
    result.setSizeAdjustPolicy(policy.AdjustToMinimumContentsLengthWithIcon if narrow else policy.AdjustToContents)
    fill(result, items)
    return result


def fill(box: QComboBox, items: Iterable[tuple[str, object]], current: object = None) -> None:
    box.clear()
    for text, data in items:
        box.addItem(text, data)
    box.setCurrentIndex(max(box.findData(current), 0))


def number_field(
    tip: str, low: float, high: float, value: float, step: float = 1, suffix: str = "", unset: str = ""
) -> QDoubleSpinBox:
    """With `unset`, the lowest value shows as that word."""
    result = QDoubleSpinBox(
        decimals=0 if step >= 1 else 2, minimum=low, maximum=high, singleStep=step, keyboardTracking=False
    )
    result.setValue(value)
    result.setSuffix(suffix)
    result.setSpecialValueText(unset)
    return takes_keys(tipped(result, tip))


def text_field(tip: str, placeholder: str = "", drives: QAbstractItemView | None = None) -> QLineEdit:
    return takes_keys(
        tipped(QLineEdit(placeholderText=placeholder, clearButtonEnabled=drives is not None), tip), drives
    )


class _KeyOwner(QObject):
    def __init__(self, field: QWidget, drives: QAbstractItemView | None) -> None:
        super().__init__(field)
        self._drives = drives

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.ShortcutOverride and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.setAccepted(event.key() != Qt.Key.Key_Escape)
            return True
        if self._drives is None or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            QCoreApplication.sendEvent(self._drives, QKeyEvent(event.type(), event.key(), event.modifiers()))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._drives.model().rowCount():
            self._drives.setCurrentIndex(self._drives.model().index(max(self._drives.currentIndex().row(), 0), 0))
            self._drives.activated.emit(self._drives.currentIndex())
        else:
            return False
        return True


def takes_keys(field: W, drives: QAbstractItemView | None = None) -> W:
    """While it has the focus, keys are its own and not shortcuts. Up, Down and Enter go to the list that it drives."""
    field.installEventFilter(_KeyOwner(field, drives))
    return field


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part, 1 if isinstance(part, QAbstractItemView) else 0)
    return layout


def row(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 4) -> QBoxLayout:
    """None is a stretch."""
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 4) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def flat(view: W) -> W:
    if isinstance(view, QFrame):
        view.setFrameShape(QFrame.Shape.NoFrame)
    return view
