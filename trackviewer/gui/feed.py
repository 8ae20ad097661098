"""From the wanted frame to the shown one."""

from PySide6.QtCore import QObject

from trackviewer.gui.jobs import Jobs
from trackviewer.gui.navigation import neighbour, onsets
from trackviewer.gui.opening import Opened
from trackviewer.gui.state import Shown, ViewState
from trackviewer.media.readahead import Request
from trackviewer.model.track import Size
from trackviewer.render.camera import blank_size
from trackviewer.render.primitives import Backdrop


def picture_of(opened: Opened, frame: int, size: Size | None = None) -> Shown | None:
    """None while it is not decoded yet. `size` is that of the placeholder, should one be needed."""
    loader = opened.loader
    if loader is None or frame >= len(loader.frames):
        message = "The footage ends before this frame." if loader else opened.problem
        return Shown(frame, Backdrop(size or blank_size(opened.comparison), message=message))
    picture = loader.get(frame)
    if picture is None:
        return None
    return Shown(frame, Backdrop.of(picture, lambda: size or blank_size(opened.comparison)), loader.frames.name(frame))


class Feed(QObject):
    def __init__(self, state: ViewState, jobs: Jobs) -> None:
        super().__init__(state)
        self._state, self._jobs = state, jobs
        self._onsets: list[int] = []
        self._called = False
        state.lanes_changed.connect(self._attach)
        state.failures_changed.connect(self._attach)
        state.request_changed.connect(self._request)
        state.upcoming_changed.connect(self._request)

    def _attach(self) -> None:
        self._onsets = onsets(self._state)
        if self._state.opened and self._state.opened.loader:
            self._state.opened.loader.on_decoded = self._on_decoded
        self._request()

    def _request(self) -> None:
        state = self._state
        if state.opened is None:
            return
        if loader := state.opened.loader:
            frame = min(state.frame, len(loader.frames) - 1)
            loader.request(Request(frame, state.direction, state.playing, self._landmarks(state.opened.name)))
        self._deliver()

    def _landmarks(self, sequence: str) -> tuple[int, ...]:
        state = self._state
        if state.playing:
            loop = state.chosen or range(state.length)
            return (loop[0 if state.direction > 0 else -1],) if state.loop else ()
        listed = state.upcoming[1] if state.upcoming and state.upcoming[0] == sequence else None
        marks = listed, neighbour(self._onsets, state.frame, 1), neighbour(self._onsets, state.frame, -1)
        return tuple(dict.fromkeys(mark for mark in marks if mark is not None))

    def _on_decoded(self) -> None:
        """On the loader's thread. The GUI is woken only if it is waiting, and only once."""
        shown = self._state.shown
        if not self._called and shown and shown.frame != self._state.frame:
            self._called = True
            self._jobs.post(self._deliver)

    def _deliver(self) -> None:
        self._called = False
        state = self._state
        if not state.opened or not state.shown or state.shown.frame == state.frame:
            return
        size, loader = state.shown.backdrop.size, state.opened.loader
        shown = picture_of(state.opened, state.frame, size)
        # In motion, a frame on the way is better than a frozen picture. It comes with its own boxes.
        in_motion = shown is None and loader and (state.playing or state.scrubbing)
        if in_motion and loader and (near := loader.nearest(state.frame, state.shown.frame)) is not None:
            shown = picture_of(state.opened, near, size)
        if shown:
            state.shown = shown
