"""OpenCV, imported without its side effect on Qt.

On Linux, opencv-python points these variables at the Qt 5 inside its wheel, and Qt 6 then fails to start.
"""

import os

from trackviewer.model.limits import MAX_PIXELS

_NAMES = ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR", "OPENCV_IO_MAX_IMAGE_PIXELS")
_saved = {name: os.environ.get(name) for name in _NAMES}
os.environ.setdefault(_NAMES[-1], str(MAX_PIXELS))  # It is read once, on import, and checked before any decoding.

import cv2  # noqa: E402

for _name, _value in _saved.items():
    if _value is None:
        os.environ.pop(_name, None)
    else:
        os.environ[_name] = _value

__all__ = ["cv2"]
