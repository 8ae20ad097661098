"""Plain functions on threads, with their answers brought back to the GUI thread."""

import gc
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from trackviewer.gui.timers import ticker
from trackviewer.model.errors import Cancelled, InputError, Progress


@dataclass(eq=False)
class Job:
    title: str
    """Shown with a progress bar; a job without one works unseen."""
    done: int = 0
    total: int = 0
    started: float = field(default_factory=time.monotonic)
    cancelled: bool = False

    def progress(self, done: int, total: int) -> None:
        if self.cancelled:
            raise Cancelled
        self.done, self.total = done, total


class Jobs(QObject):
    """A new job cancels the one before it on the same channel, and that one's late answer is dropped."""

    failed = Signal(str)
    changed = Signal()
    _arrived = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[str, Job] = {}
        self._threads: list[threading.Thread] = []
        self._closed = False
        self._arrived.connect(self._call, Qt.ConnectionType.QueuedConnection)
        # A collection that starts on a worker thread would destroy Qt objects there, so they all happen here.
        gc.disable()
        self._collector = ticker(self, 300, self._collect)
        self._collector.start()

    def give_way(self) -> None:
        """For long work in Python, between its steps: let the GUI thread finish what it is doing first.

        It needs the interpreter's lock hundreds of times for one repaint, and would wait for it each time.
        """
        free = threading.Event()
        self.post(free.set)
        free.wait(0.1)

    def start(
        self,
        channel: str,
        work: Callable[[Progress], Any],
        on_done: Callable[[Any], None] = lambda result: None,
        on_error: Callable[[InputError], None] | None = None,
        title: str = "",
        on_dropped: Callable[[Any], None] = lambda result: None,
    ) -> Job:
        """`on_dropped` releases a result that nobody wants any more."""
        self.cancel(channel)
        job = Job(title)
        if self._closed:
            return job
        self.running[channel] = job

        def finish(result: Any, error: Exception | None) -> None:
            if self.running.get(channel) is job:
                del self.running[channel]
                self.changed.emit()
            if job.cancelled or isinstance(error, Cancelled):
                if error is None:
                    on_dropped(result)
            elif error is None:
                on_done(result)
            elif not isinstance(error, InputError):
                raise error
            elif on_error:
                on_error(error)
            else:
                self.failed.emit(str(error))

        def perform() -> None:
            try:
                self.post(partial(finish, work(job.progress), None))
            except Exception as error:  # Kept in a variable, its traceback would hold the job's data in a cycle.
                self.post(partial(finish, None, error))

        thread = threading.Thread(target=perform, name=f"job {channel}", daemon=True)
        self._threads = [*(known for known in self._threads if known.is_alive()), thread]
        thread.start()
        self.changed.emit()
        return job

    def post(self, call: Callable[[], None]) -> None:
        """From any thread: have the GUI thread make this call."""
        self._arrived.emit(call)

    def cancel(self, channel: str) -> None:
        if job := self.running.pop(channel, None):
            job.cancelled = True
            self.changed.emit()

    def close(self) -> None:
        """Waits, so that a cancelled export has removed its partial file and a note being saved is saved."""
        self._closed = True
        for channel in list(self.running):
            self.cancel(channel)
        for thread in self._threads:
            thread.join()
        self._collector.stop()
        gc.enable()

    def _call(self, call: Callable[[], None]) -> None:
        call()

    def _collect(self) -> None:
        """Often, so that each look is short. Only the rare one at everything takes as long as the study is large."""
        young, _, looks = gc.get_count()
        if young > 700:
            gc.collect(2 if looks > 100 and not self.running else 1)
