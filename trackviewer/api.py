"""The Python interface. Frames count from 0 here. Qt, PyAV and matplotlib are loaded only where needed."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trackviewer.analysis.checks import check
from trackviewer.analysis.comparison import per_frame
from trackviewer.analysis.difference import Difference, diff
from trackviewer.analysis.episodes import FailureRule
from trackviewer.analysis.evaluation import Evaluation, evaluate
from trackviewer.analysis.inbox import Failure, failures, lost_auc
from trackviewer.analysis.rule_comparison import compare_rules
from trackviewer.analysis.suggest import suggest_frames
from trackviewer.formats.load import load_study
from trackviewer.media.footage import open_footage
from trackviewer.media.frames import Frames
from trackviewer.model.errors import Cancelled, InputError, Progress, no_progress
from trackviewer.model.run import Protocol
from trackviewer.model.sequence import Footage
from trackviewer.model.sources import ALL_TRACKERS, Reading, Source, Sources, named_result
from trackviewer.model.study import Study
from trackviewer.model.track import Size
from trackviewer.review import exchange
from trackviewer.review.note import Note
from trackviewer.review.regression import regression
from trackviewer.review.store import NoteStore, add_note

if TYPE_CHECKING:
    from trackviewer.runner.job import JobReport

__all__ = [
    "Cancelled",
    "Difference",
    "Evaluation",
    "Failure",
    "FailureRule",
    "Frames",
    "InputError",
    "Note",
    "Reading",
    "Study",
    "add_note",
    "check",
    "compare_rules",
    "diff",
    "evaluate",
    "export_clip",
    "export_figure",
    "export_notes",
    "export_plots",
    "export_report",
    "failures",
    "import_notes",
    "load",
    "lost_auc",
    "notes",
    "open_frames",
    "per_frame",
    "regression",
    "run",
    "suggest_frames",
    "view",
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
    named: list[tuple[str | None, Source]]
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


def view(study: Study | None = None, frame: int = 0, *, wait: bool | None = None) -> None:
    """Open the window, in a process of its own, so that it cannot clash with a notebook's or a script's Qt.

    By default a script waits until the window is closed, and a notebook does not.
    """
    from trackviewer.gui.detached import launch_detached

    launch_detached(study and study.sources, frame, wait)


def notes(study: Study) -> list[Note]:
    """The user's notes on the study's sequences."""
    return NoteStore().notes(study)


def import_notes(path: PathLike) -> int:
    """Add the notes of an exported JSON file to the user's own. Returns how many were new or newer."""
    return NoteStore().save_identified(exchange.read_notes(Path(path)), only_newer=True)


def export_notes(study: Study, path: PathLike, *, force: bool = False) -> None:
    """As .json, .csv or .md."""
    from trackviewer.export.notes import export_notes as export

    export(study, notes(study), Path(path), force)


def export_clip(
    study: Study,
    path: PathLike,
    *,
    sequence: str | None = None,
    frames: range | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    **options: Any,
) -> None:
    """A clip, a still or a folder of images. `options` are those of `trackviewer clip`, such as `follow=True`."""
    from trackviewer.export.clip import export_clip as export
    from trackviewer.export.compose import clip_options

    if not isinstance(frames, range | None):
        raise InputError("frames is a range, such as range(99, 220) for frames 100 to 220.")
    written = export(study, Path(path), sequence, clip_options(frames=frames, **options), force, progress)
    if written.warning:
        warnings.warn(written.warning, stacklevel=2)


def export_report(
    study: Study,
    folder: PathLike,
    top: int = 10,
    *,
    differences: bool = False,
    rules: str | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    **options: Any,
) -> Path:
    """The costliest failures or differences as clips, and the page that shows them. `options` are a clip's."""
    from trackviewer.export.compose import clip_options
    from trackviewer.export.report import export_report as export

    chosen = clip_options(**{"notes": tuple(notes(study)), **options})
    return export(study, Path(folder), top, differences, chosen, rules, force, progress)


def export_figure(
    study: Study,
    path: PathLike,
    frames: Mapping[str, list[int]] | None = None,
    *,
    trackers: Iterable[str] | None = None,
    width: str = "174mm",
    crop: bool = False,
    run: int | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """The qualitative figure, with a row for each sequence of `frames`; by default, suggested ones."""
    from trackviewer.export import figure

    shown = None if trackers is None else tuple(trackers)
    options = figure.FigureOptions(frames or suggest_frames(study), shown, figure.parse_width_mm(width), crop, run)
    figure.export_figure(study, Path(path), options, force, progress)


def export_plots(
    evaluation: Evaluation,
    folder: PathLike,
    formats: Iterable[str] = ("pdf",),
    *,
    force: bool = False,
    progress: Progress = no_progress,
) -> list[Path]:
    """Every plot that the results allow, and the score table as Markdown and LaTeX."""
    from trackviewer.export.plots import export_plots as export

    return export(evaluation, Path(folder), formats, force, progress)


def run(
    data: Study | PathLike,
    tracker: str,
    output: PathLike,
    protocol: str = "ope",
    *,
    name: str | None = None,
    api: str = "plain",
    python: str | None = None,
    timeout: float = 120.0,
    jobs: int = 1,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = no_progress,
    **settings: Any,
) -> "JobReport":
    """Run a tracker, named as for `trackviewer run`. `settings` are the protocol's, such as `repeat=5`."""
    from trackviewer.runner.job import run_job
    from trackviewer.runner.spec import tracker_spec
    from trackviewer.runner.starts import PROTOCOLS, Plan

    if protocol not in PROTOCOLS:
        raise InputError(f"there is no protocol {protocol!r} to run. Choose among {', '.join(PROTOCOLS)}.")
    settings |= {key: tuple(value) for key, value in settings.items() if isinstance(value, list)}
    plan = Plan(Protocol(protocol), **settings)
    study = data if isinstance(data, Study) else load(data)
    return run_job(
        study, tracker_spec(tracker, name, api, python, timeout), Path(output), plan, jobs, scheduler, force, progress
    )


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _source(value: Any) -> Source:
    return Path(value).expanduser() if _is_path(value) else value
