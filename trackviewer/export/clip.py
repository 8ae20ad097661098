"""Annotated clips and stills."""

import errno
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QImage

from trackviewer.export.compose import ClipOptions, Composer
from trackviewer.export.encode import VIDEO_SUFFIXES, encode
from trackviewer.export.subject import Subject, open_subject
from trackviewer.formats.output import check_target, new_file, new_files
from trackviewer.media.frames import Pixels
from trackviewer.model.errors import InputError, Progress, no_progress
from trackviewer.model.study import Study

STILL_SUFFIXES = (".png", ".jpg", ".jpeg")
_GIF_WIDTH = 800
_GIF_FPS = 50
"""GIF counts in hundredths of a second, and browsers slow down anything under two."""


def save_image(image: QImage, path: Path) -> None:
    if not image.save(str(path), quality=-1 if path.suffix.lower() == ".png" else 95):
        raise OSError(errno.EIO, "the image could not be saved; is the disk full?")


def export_clip(
    study: Study,
    output: Path,
    sequence: str | None = None,
    options: ClipOptions | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> range:
    """The suffix chooses the format; without one, `output` is a folder of numbered PNGs. Returns the frames written."""
    options, suffix = options or ClipOptions(), output.suffix.lower()
    if suffix not in (*VIDEO_SUFFIXES, *STILL_SUFFIXES, ""):
        raise InputError("a clip is .mp4, .webm or .gif, a still .png or .jpg, and a folder has no suffix.", output)
    if suffix:
        check_target(output, study, force)
    sequence = study.only_sequence(sequence)
    with open_subject(study, sequence, options.trackers, options.run, options.failure, progress) as subject:
        composer = Composer(subject, options, _GIF_WIDTH) if suffix == ".gif" else Composer(subject, options)
        frames = composer.frames
        if suffix in VIDEO_SUFFIXES:
            fps = (options.fps or subject.fps) * options.speed
            fps = min(fps, _GIF_FPS) if suffix == ".gif" else fps
            sampled = frames[:: len(frames) // 12 + 1]
            samples = (composer.compose(*pair) for pair in zip(sampled, subject.backdrops(sampled), strict=True))
            with new_file(output, study, force) as path:
                pictures = _pictures(subject, composer, round(options.pause * fps), progress)
                encode(path, pictures, composer.size, fps, samples)
        elif suffix:
            if len(frames) > 1:
                raise InputError("a still holds one frame. Give --frames N, or a folder for numbered images.", output)
            with new_file(output, study, force) as path:
                next(_pictures(subject, composer, 0, progress))
                save_image(composer.image, path)
        else:
            names = [f"{frame + 1:06d}.png" for frame in frames]
            with new_files(output, names, study, force) as folder:
                for _, name in zip(_pictures(subject, composer, 0, progress), names, strict=True):
                    save_image(composer.image, folder / name)
    return frames


def _pictures(subject: Subject, composer: Composer, hold: int, progress: Progress) -> Iterator[Pixels]:
    frames = composer.frames
    onsets = {episode.onset for lane in subject.comparison.lanes for episode in lane.episodes}
    for done, (frame, backdrop) in enumerate(zip(frames, subject.backdrops(frames), strict=True)):
        progress(done, len(frames))
        pixels = composer.compose(frame, backdrop)
        for _ in range(1 + hold * (frame in onsets)):
            yield pixels
    progress(len(frames), len(frames))


def preview(study: Study, sequence: str, options: ClipOptions, frame: int) -> QImage:
    """One frame of the clip, as it would be written."""
    with open_subject(study, sequence, options.trackers, options.run, options.failure) as subject:
        composer = Composer(subject, replace(options, frames=subject.checked(options.frames)))
        frame = min(max(frame, composer.frames[0]), composer.frames[-1])
        composer.compose(frame, next(subject.backdrops(range(frame, frame + 1))))
        return composer.image.copy()


def around(frame: int, fps: float, length: int, seconds: float = 2.0) -> range:
    """The frames that show how an event came about, and what followed."""
    reach = round(seconds * fps)
    return range(max(frame - reach, 0), min(frame + reach + 1, length))
