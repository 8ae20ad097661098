"""The Python interface. Frames count from 0 here."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from trackviewer.analysis.checks import check
from trackviewer.analysis.comparison import per_frame
from trackviewer.analysis.episodes import FailureRule
from trackviewer.analysis.evaluation import Evaluation, evaluate
from trackviewer.formats.load import load_study
from trackviewer.media.footage import open_footage
from trackviewer.media.frames import Frames
from trackviewer.model.errors import InputError
from trackviewer.model.sequence import Footage
from trackviewer.model.sources import ALL_TRACKERS, Reading, Source, Sources, named_result
from trackviewer.model.study import Study
from trackviewer.model.track import Size

__all__ = [
    "Evaluation",
    "FailureRule",
    "Frames",
    "InputError",
    "Reading",
    "Study",
    "check",
    "evaluate",
    "load",
    "open_frames",
    "per_frame",
]

PathLike = str | os.PathLike[str]


def open_frames(path: PathLike, *, rotate: bool = True) -> Frames:
    """The frames of a video or an image folder. `frames[i]` is RGB uint8 of shape (H, W, 3)."""
    return open_footage(Footage(Path(path).expanduser(), rotate=rotate))


def load(
    data: Any,
    results: Any = (),
    *,
    gt: Any = None,
    sequence: str | Iterable[str] = (),
    experiment: str | None = None,
    edition: str | None = None,
    image_size: Size | None = None,
    rotate: bool = True,
    box_format: str | None = None,
    first_frame: int | None = None,
    stride: int | None = None,
    scale: float | str | None = None,
    readings: Mapping[str, Reading] | None = None,
) -> Study:
    """Open a dataset with results. Wherever a path can stand, so can an array of shape (frames, 4).

    `results` is one result, a list of them, or a mapping from tracker names. The reading options apply to every result;
    `readings` sets them by tracker name, or for "gt". Like the files' own frame numbers, `first_frame` counts from 1.
    """
    if isinstance(results, Mapping):
        named = [(str(name), _source(source)) for name, source in results.items()]
    else:
        is_list = isinstance(results, list | tuple) and all(_is_path(r) or getattr(r, "ndim", 0) == 2 for r in results)
        named = [named_result(os.fspath(r)) if _is_path(r) else (None, r) for r in (results if is_list else [results])]
    sources = Sources(
        _source(data),
        tuple(named),
        gt=_source(gt),
        sequences=(sequence,) if isinstance(sequence, str) else tuple(sequence),
        experiment=experiment,
        edition=edition,
        readings={ALL_TRACKERS: Reading(box_format, first_frame, stride, scale), **(readings or {})},
        image_size=image_size,
        rotate=rotate,
    )
    return load_study(sources)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _source(value: Any) -> Source:
    return Path(value).expanduser() if _is_path(value) else value
