"""MOTChallenge: `gt/gt.txt` with rows of frame, id and box. Each id is a target."""

from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from trackviewer.formats.datasets.entry import Entry, images_of
from trackviewer.formats.folder import Folder
from trackviewer.formats.regions import finite
from trackviewer.formats.rows import Rows
from trackviewer.formats.text import read_settings, read_text
from trackviewer.model.errors import InputError, os_errors
from trackviewer.model.limits import MAX_ROWS
from trackviewer.model.sequence import Sequence
from trackviewer.model.track import Floats, State, Track


def read_table(path: Path) -> Floats:
    """Frame, id, x, y, w, h and flag or confidence. Every target of a scene asks for the same file."""
    with os_errors(path):
        return _parse(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _parse(path: Path, changed_at: int) -> Floats:
    lines = [(number, line) for number, line in enumerate(read_text(path).splitlines(), 1) if line.strip(", \t")]
    lines = [(number, line) for number, line in lines if not line.startswith("# ")]
    if not lines:
        return np.empty((0, 7))
    try:
        table = finite(np.loadtxt([line for _, line in lines], delimiter=",", comments=None, usecols=range(7), ndmin=2))
    except ValueError:
        table = finite(np.array([_row(line, path, number) for number, line in lines]))
    repeated = np.ones(len(table), bool)
    repeated[np.unique(table[:, 0] + 1j * table[:, 1], return_index=True)[1]] = False
    for bad, problem in (
        (~((table[:, 0] >= 1) & (table[:, 0] <= MAX_ROWS)), f"frame numbers must run from 1 to at most {MAX_ROWS:,}."),
        (repeated, "this id has a second row in this frame. Give each target an id of its own."),
    ):
        if bad.any():
            raise InputError(problem, path, lines[bad.argmax()][0])
    return table


def _row(line: str, path: Path, number: int) -> list[float]:
    try:
        frame, target, x, y, w, h, flag = map(float, line.split("," if "," in line else None)[:7])
    except ValueError:
        problem = (
            f"expected frame,id,x,y,w,h,flag as numbers with commas, not {line[:60]!r}. Correct or delete the row."
        )
        raise InputError(problem, path, number) from None
    return [frame, target, x, y, w, h, flag]


def track_of(rows: Floats, length: int) -> Track:
    return Track.of_boxes(rows[:, 2:6]).placed(rows[:, 0].astype(np.int64) - 1, length, State.NO_OUTPUT)


def find(folder: Folder) -> list[Entry]:
    path = (folder / "gt").file("gt.txt") if "gt" in folder.folders else None
    if path is None:
        return []
    table = read_table(path)
    info = read_settings(folder.path / "seqinfo.ini") if "seqinfo.ini" in folder.files else {}
    length, width, height, fps = (
        int(value) if (value := info.get(key, "")).isdigit() else 0
        for key in ("seqlength", "imwidth", "imheight", "framerate")
    )
    length = min(length, MAX_ROWS) or int(table[:, 0].max(initial=1))

    def rows(target: float) -> Rows:
        own = table[table[:, 1] == target]
        track = track_of(own, length)
        ignored = own[own[:, 6] == 0, 0].astype(np.int64) - 1
        track.state[ignored[ignored < length]] = State.SKIPPED
        return Rows(track, declared=True)

    footage, size = images_of(folder, first_image=1), (width, height) if width and height else None
    return [
        Entry(
            "mot",
            Sequence(f"{folder.name}-{target:g}", footage=footage, image_size=size, fps=fps or None, origin=1),
            path,
            read_rows=partial(rows, target),
            aliases=(folder.name,),
        )
        for target in np.unique(table[table[:, 6] != 0, 1])
    ]
