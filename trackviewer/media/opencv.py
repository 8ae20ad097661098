"""OpenCV, imported without its side effect on Qt.

On Linux, opencv-python points these variables at the Qt 5 inside its wheel, and Qt 6 then fails to start.
"""

import os

_saved = {name: os.environ.get(name) for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR")}

import cv2  # noqa: E402

for _name, _value in _saved.items():
    if _value is None:
        os.environ.pop(_name, None)
    else:
        os.environ[_name] = _value

__all__ = ["cv2"]
