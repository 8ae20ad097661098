"""Which frames to have ready, most urgent first."""

from dataclasses import dataclass

from trackviewer.media.frames import Frames

NEAR = 16
"""Frames on each side of a landing place that are decoded with it."""
_MOST = 240
_STEP = 32


@dataclass(frozen=True)
class Request:
    frame: int
    direction: int = 1
    playing: bool = False
    alone: bool = False
    """No read-ahead yet: the window needs the processor to show this frame."""
    landmarks: tuple[int, ...] = ()
    """Frames that the user may jump to: the next failure, the start of a loop."""


def plan(request: Request, frames: Frames, capacity: int) -> list[int]:
    """The frames to hold, in the order to decode them; at most nine tenths of `capacity`."""
    here = request.frame
    if request.alone:
        return [here]
    near = min(NEAR, capacity // 16)
    quarter = min(max(capacity // 4, 1), _MOST // 2)
    landings = [i for mark in request.landmarks for i in (*range(mark, mark + near + 1), *range(mark - near, mark))]
    if request.playing and request.direction < 0:
        wanted = _behind(frames, here, 2 * quarter - near, quarter) + landings
    elif request.playing:
        wanted = [*range(here, here + 2 * quarter), *landings]
    else:
        # The far end moves in steps, so that stepping frame by frame does not keep calling the decoder back.
        step = min(_STEP, quarter)
        ahead = list(range(here + 1, (here + quarter) // step * step + 1))
        behind = _behind(frames, here - 1, quarter, quarter)
        if request.direction < 0:
            wanted = [here, *behind, *landings, *ahead]
        else:
            wanted = [here, *ahead, *landings[: 2 * near + 1], *behind, *landings]
    length = len(frames)
    return [i for i in dict.fromkeys(wanted) if 0 <= i < length][: max(capacity * 9 // 10, 1)]


def _behind(frames: Frames, last: int, count: int, longest_block: int) -> list[int]:
    """At least `count` frames up to `last`: the nearest block first, each in the order that it decodes."""
    wanted: list[int] = []
    last = min(last, len(frames) - 1)
    while last >= 0 and len(wanted) < count:
        start = frames.block_start(last, longest_block)
        wanted += range(start, last + 1)
        last = start - 1
    return wanted
