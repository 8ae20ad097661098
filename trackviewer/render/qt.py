"""Starting Qt, with or without a display."""

import csv
import ctypes
import os
import sys
from functools import cache
from importlib.resources import files
from pathlib import Path

from trackviewer.model.errors import InputError


def _missing_library(error: Exception) -> InputError:
    table = (files("trackviewer_resources") / "tables" / "system_libraries.csv").read_text("utf-8")
    rows = list(csv.DictReader(table.splitlines()))
    missing = [row for row in rows if row["library"] in str(error)] or rows
    apt, dnf = (" ".join(dict.fromkeys(row[key] for row in missing)) for key in ("apt", "dnf"))
    return InputError(
        f"Qt cannot start: {error}\nOn Debian or Ubuntu: sudo apt-get install {apt}\nOn Fedora: sudo dnf install {dnf}"
    )


try:
    from PySide6.QtCore import QLibraryInfo
    from PySide6.QtGui import QFont, QFontDatabase, QGuiApplication
except ImportError as _error:
    raise _missing_library(_error) from _error


def has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return True
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def check_display() -> None:
    """Qt aborts the process where it cannot open a window, so the usual causes are looked for first."""
    if not has_display():
        raise InputError("there is no display to open a window on. `trackviewer clip` and `eval` need none.")
    uses_x11 = (os.environ.get("QT_QPA_PLATFORM") or ("wayland" if "WAYLAND_DISPLAY" in os.environ else "xcb")) == "xcb"
    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")
    if sys.platform == "linux" and uses_x11 and plugin.exists():
        try:
            ctypes.CDLL(str(plugin))
        except OSError as error:
            raise _missing_library(error) from error


def ensure_application() -> None:
    """Text cannot be painted without an application object. One that is made here needs no display."""
    if QGuiApplication.instance() is None:
        QGuiApplication(["trackviewer", "-platform", "offscreen"])
    font_family()


@cache
def font_family() -> str:
    """The bundled font, because a server often has none. Other scripts fall back to the system's fonts."""
    for file in (files("trackviewer_resources") / "fonts").iterdir():
        if file.name.endswith(".otf"):
            QFontDatabase.addApplicationFontFromData(file.read_bytes())
    return "Inter"


def font(pixels: float, bold: bool = False, tabular: bool = True) -> QFont:
    result = QFont(font_family())
    result.setStyleHint(QFont.StyleHint.SansSerif)
    result.setPixelSize(max(round(pixels), 1))
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    if tabular:  # Digits of one width keep a live number from jittering.
        result.setFeature(QFont.Tag("tnum"), 1)
    return result
