"""Finding the sequences at a path, whatever their layout."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from trackviewer.formats.boxes import BOX_SUFFIXES
from trackviewer.formats.datasets import (
    custom,
    got10k,
    lasot,
    mot,
    nfs,
    otb,
    pysot,
    tc128,
    tnl2k,
    trackingnet,
    uav123,
    vot,
)
from trackviewer.formats.datasets.entry import IMAGE_FOLDERS, Entry
from trackviewer.formats.folder import Folder
from trackviewer.formats.rows import Rows
from trackviewer.formats.text import read_text
from trackviewer.media.listing import is_image, is_video, natural_order
from trackviewer.model.errors import InputError, listing
from trackviewer.model.limits import MAX_FOLDER_DEPTH
from trackviewer.model.sequence import Sequence

LAYOUTS: tuple[Callable[[Folder], list[Entry]], ...] = (
    otb.find,
    lasot.find,
    got10k.find,  # Before VOT, whose tags its label files resemble.
    tnl2k.find,
    tc128.find,
    vot.find,
    nfs.find,
    mot.find,
    tnl2k.find_kit,
    lasot.find_kit,
    nfs.find_repack,
    uav123.find,
    otb.find_kit,
    trackingnet.find,
)
"""The first layout that finds sequences in a folder claims it."""

_NOT_DATA = {"results", "tracking_results", "cache", "analysis", "logs", "node_modules", "__pycache__", "venv"}
_FOUR_NUMBERS = re.compile(r'\b(?:(?:\d[\d.e+-]*|nan)(?:[,;"]\s*|[ \t])[ \t,"-]*){3}(?:\d|nan)', re.I)


def find_entries(path: Path) -> list[Entry]:
    if not path.exists():
        raise InputError("there is no such file or folder.", path)
    entries = _in_folder(path) if path.is_dir() else _in_file(path)
    counts = Counter((entry.edition, entry.name) for entry in entries)
    return [entry if counts[entry.edition, entry.name] == 1 else _qualified(entry, path) for entry in entries]


def _qualified(entry: Entry, root: Path) -> Entry:
    """Named by its path, because another sequence has the same name."""
    place = entry.sequence.footage.path if entry.sequence.footage else entry.truth or root
    name = place.relative_to(root).as_posix() if place.is_relative_to(root) else place.as_posix()
    return replace(entry, sequence=replace(entry.sequence, name=name if entry.name in name else f"{name}/{entry.name}"))


def _recognised(folder: Folder) -> list[Entry]:
    try:
        return next(filter(None, (layout(folder) for layout in LAYOUTS)), [])
    except InputError as error:
        return [_broken(folder.name, error)]


def _broken(name: str, error: InputError) -> Entry:
    def fail() -> Rows:
        raise error

    return Entry("", Sequence(name), Path(name), read_rows=fail)


def _in_file(path: Path) -> list[Entry]:
    folder = Folder(path.parent)
    if is_image(path.name):
        return _in_folder(path.parent)
    if is_video(path.name) or path.suffix.lower() not in (*BOX_SUFFIXES, "", ".dat"):
        return [custom.video_entry(folder, path.name)]
    if path.suffix.lower() == ".json" and (entries := pysot.read_index(path)):
        return entries
    for owner in (folder, Folder(path.parent.parent)):
        if entries := [entry for entry in _recognised(owner) if entry.truth == path]:
            return entries
    owners = [e for e in custom.find_videos(folder) + custom.find_images(folder, folder) if e.truth == path]
    entry = owners[0] if owners else custom.boxes_entry(path)
    if path.suffix.lower() == ".txt" and nfs.is_annotation(path):
        return [replace(entry, benchmark="nfs", read_rows=partial(nfs.read_annotation, path))]
    return owners[:1] or [replace(entry, annotate=otb.with_official_facts)]  # Even alone, Tiger1 must be aligned.


def _in_folder(path: Path) -> list[Entry]:
    root, parent = Folder(path), Folder(path.parent)
    if root.name in IMAGE_FOLDERS and root.has_images:
        entries = _recognised(parent) or custom.find_images(parent, Folder(parent.path.parent))
        if entries := [e for e in entries if e.truth and e.sequence.footage and e.sequence.footage.path == path]:
            return entries
    entries = _walk(root, parent, MAX_FOLDER_DEPTH)
    if not any(entry.truth for entry in entries):
        for name in root.stems(".json")[:20]:
            if '"gt_rect"' in read_text(index := path / f"{name}.json") and (indexed := pysot.read_index(index)):
                return indexed
    entries = entries or [custom.boxes_entry(path / name) for name in root.documents if _holds_boxes(path / name)]
    if not entries:
        seen = sorted(f"{name}/" for name in root.folders) + sorted(root.files)
        raise InputError(
            f"no sequence here or up to {MAX_FOLDER_DEPTH} folders down. Looked for videos, image folders, and the "
            "ground truth of OTB, LaSOT, GOT-10k, TrackingNet, UAV123, NfS, TC128, TNL2K, VOT, MOTChallenge and "
            f"pysot; saw {listing(seen, 8) or 'an empty folder'}. Give a dataset, a sequence's folder or a video.",
            path,
        )
    if any(
        entry.benchmark != "custom" for entry in entries
    ):  # Previews and plots beside a benchmark are not part of it.
        entries = [entry for entry in entries if entry.truth]
    return entries


def _holds_boxes(path: Path) -> bool:
    if path.suffix.lower() not in (".txt", ".csv", ".tsv", ".json"):
        return path.suffix.lower() in (".npy", ".bin")
    start = read_text(path)[:1000]
    if path.stem.lower() == "readme" or (path.suffix.lower() == ".json" and not start.lstrip().startswith("[")):
        return False
    return bool(_FOUR_NUMBERS.search(start)) or sum(map(str.isdigit, start)) > 0.4 * len(start)


def _walk(folder: Folder, parent: Folder, depth: int) -> list[Entry]:
    if depth < MAX_FOLDER_DEPTH and folder.leads_back():
        return []
    if entries := _recognised(folder):
        return _in_order(entries)
    names = [name for name in folder.folders if name.lower() not in _NOT_DATA] if depth else []
    # Where annotations stand apart they name every sequence, and the far larger tree of images need not be walked.
    for name in sorted(name for name in names if name.lower() in ("anno", "annos")):
        entries = [entry for entry in _walk(folder / name, folder, depth - 1) if entry.benchmark != "custom"]
        if entries and entries[0].benchmark not in ("lasot", "tnl2k", "otb"):
            return entries
    lines = read_text(folder.path / "list.txt").splitlines() if "list.txt" in folder.files else []
    listed = list(dict.fromkeys(name for line in lines if (name := line.strip().rstrip("/"))))
    if set(listed) & set(names):
        found = [e for name in listed for e in _walk(folder / name, folder, depth - 1) or [_unlisted(folder, name)]]
    else:
        holds_one = any(name in IMAGE_FOLDERS and (folder / name).has_images for name in names)
        inner = [] if holds_one else natural_order(names)
        found = [entry for name in inner for entry in _walk(folder / name, folder, depth - 1)]
    found, videos = (custom.with_truth_apart(entries, folder) for entries in (found, custom.find_videos(folder)))
    own = [] if any(entry.truth for entry in found) else custom.find_images(folder, parent)
    if own and own[0].sequence.footage and (own[0].truth or not (found or videos)):
        return (
            own
            if len(videos) < 2 and not any(video.truth and video.truth != own[0].truth for video in videos)
            else videos
        )
    return _without_repeats(found) + _in_order(videos) or own


def _unlisted(folder: Folder, name: str) -> Entry:
    problem = f"it names {name}, but no such sequence is there. Restore the folder, or take the name out."
    return _broken(name, InputError(problem, folder.path / "list.txt", kind="missing"))


def _without_repeats(entries: list[Entry]) -> list[Entry]:
    """One entry where a benchmark has a sequence twice: in a kit's annotations, or in a folder copied per target."""
    kept: dict[object, Entry] = {}
    for entry in entries:
        key = (entry.benchmark, entry.name) if entry.benchmark in ("otb", "lasot", "tnl2k") else entry
        if key not in kept or (entry.sequence.footage and not kept[key].sequence.footage):
            kept[key] = entry
    return list(kept.values())


def _in_order(entries: list[Entry]) -> list[Entry]:
    if len(entries) < 2:
        return entries
    rank = {name: at for at, name in enumerate(natural_order([entry.name for entry in entries]))}
    return sorted(entries, key=lambda entry: rank[entry.name])
