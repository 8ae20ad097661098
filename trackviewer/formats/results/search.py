"""Finding result files under a path, and telling whose they are. No file is opened."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from trackviewer.formats.boxes import BOX_SUFFIXES
from trackviewer.formats.folder import Folder
from trackviewer.formats.names import Names
from trackviewer.media.listing import natural_order
from trackviewer.model.limits import MAX_FOLDER_DEPTH

EXPERIMENTS = ("baseline", "longterm", "rgbd-unsupervised", "unsupervised", "realtime", "redetection")
"""VOT's, in the order in which one is chosen when the user names none."""
_SUFFIXES = (*BOX_SUFFIXES, ".mat")
_SIDE_FILES = {"_time": "time", "_object_presence_scores": "confidence", "_all_scores": "score", "_all_boxes": ""}
_RUN_NUMBER = re.compile(r"(.+)_(\d{3}|\d{8})")
_NOT_A_RESULT = re.compile(
    r"(gt|ground_?truth|att|attrs|frames|nlp|language|full_occlusion|out_of_view)(_|\.|$)"
    r"|(readme|license|notes|log|config|args|params|meta|metadata|metrics|summary|times?|fps)(\.|$)",
    re.I,
)
_NO_RESULTS_INSIDE = {"times", "logs", "plots", "figures", "result_plots"}
_NO_TRACKER = re.compile(
    r"(results?_)?(ope|tre|sre)(_.*)?|otb\W?\d*|lasot\w*|got\W?10k|trackingnet|uav\w*|nfs\w*|tnl2k|tc128|vots?\d{4}|30|240",
    re.I,
)


@dataclass(frozen=True)
class ResultFile:
    path: Path
    sequences: tuple[str, ...]
    owner: tuple[str, ...]
    """The folders, and the part of the file's name, that say which tracker wrote it."""
    experiment: str = ""
    repeat: int = 1
    anchor: int | None = None
    values: dict[str, Path] = field(default_factory=dict)
    """Files with a number per frame."""


def find_files(path: Path, names: Names) -> list[ResultFile]:
    if path.is_dir():
        return list(_walk(Folder(path), names, MAX_FOLDER_DEPTH))
    folder = Folder(path.parent)
    found = _identify(folder, path.name, names) or _identify_prefixed(folder, path.name, names)
    # A file that is named after no sequence is named after its tracker.
    loose = ResultFile(path, (), (*path.parent.parts, path.stem))
    if len(sequences := names.match(folder.name)) == 1:
        loose = ResultFile(path, tuple(sequences), (*folder.path.parent.parts, "", path.stem))
    return _with_values(folder, [found or _unknown_vot_run(folder, path) or loose])


def _unknown_vot_run(folder: Folder, path: Path) -> ResultFile | None:
    found = _identify(folder, path.name, Names([(folder.name, folder.name)]))
    return replace(found, sequences=()) if found and found.experiment else None


def _walk(folder: Folder, names: Names, depth: int) -> Iterator[ResultFile]:
    if depth < MAX_FOLDER_DEPTH and folder.leads_back():
        return
    candidates = [n for n in folder.documents if n.lower().endswith(_SUFFIXES)]
    candidates = [n for n in candidates if not n[:-4].endswith(tuple(_SIDE_FILES)) or names.match(n[:-4])]
    candidates = [n for n in candidates if not (n.endswith(".bin") and n[:-4] + ".txt" in folder.files)]
    found = [file for name in candidates if (file := _identify(folder, name, names))]
    if not found or any(name.endswith(".mat") for name in candidates):
        taken = {file.path.name for file in found}
        found += filter(None, (_identify_prefixed(folder, name, names) for name in candidates if name not in taken))
    if not found and (sequences := names.match(folder.name)) and not folder.has_images:  # <sequence>/<tracker>.txt
        own = [folder.path / name for name in candidates if not _NOT_A_RESULT.match(name)]
        found = [ResultFile(path, tuple(sequences), (*folder.path.parent.parts, "", path.stem)) for path in own]
    yield from _with_values(folder, found)
    for name in natural_order(list(folder.folders - _NO_RESULTS_INSIDE)) if depth else ():
        yield from _walk(folder / name, names, depth - 1)


def _identify(folder: Folder, name: str, names: Names) -> ResultFile | None:
    stem, number = name.rpartition(".")[0] or name, ""
    if not (sequences := names.match(stem)) and (numbered := _RUN_NUMBER.fullmatch(stem)):
        stem, number = numbered.groups()
        sequences = names.match(stem)
    if not sequences:
        return None
    owner, experiment = folder.path.parts, ""
    in_own_folder = stem == folder.name or (bool(number) and stem.startswith(folder.name + "_"))
    if len(number) == 3 and number[0] != "0" and not in_own_folder:  # An epoch or a size, not a repeat.
        return None
    if in_own_folder:
        owner = owner[:-1]
    # GOT-10k's layout is VOT's without the experiment, so there "baseline" is a tracker.
    if in_own_folder and number and owner[-1] in EXPERIMENTS and not stem.startswith("GOT-10k_"):
        owner, experiment = owner[:-1], owner[-1]
    repeat = int(number) if len(number) == 3 else 1
    if not number and (run := _numbered_repeat(folder.parent if in_own_folder else folder)):
        owner, repeat = (*owner[:-1], run[0]), run[1]
    anchor = int(number) if len(number) == 8 else None
    return ResultFile(folder.path / name, tuple(sequences), owner, experiment, repeat, anchor)


def _numbered_repeat(folder: Folder) -> tuple[str, int] | None:
    """pytracking numbers a folder per repeat, one by one. Numbers with gaps are settings: epoch_010, epoch_020."""
    if not (found := re.fullmatch(r"(.+)_(0\d\d)", folder.name)):
        return None
    name, number = found[1], int(found[2])
    endings = [other.removeprefix(f"{name}_") for other in folder.parent.folders if other.startswith(f"{name}_")]
    numbers = [int(ending) for ending in endings if len(ending) == 3 and ending.isdecimal()] or [number]
    return (name, number) if max(numbers) - min(numbers) < len(numbers) else None


def _identify_prefixed(folder: Folder, name: str, names: Names) -> ResultFile | None:
    sequences, tracker = names.split(name.rpartition(".")[0])
    if not sequences or _NOT_A_RESULT.match(tracker):
        return None
    return ResultFile(folder.path / name, tuple(sequences), (*folder.path.parts, "", tracker))


def _with_values(folder: Folder, files: list[ResultFile]) -> list[ResultFile]:
    times = folder / "times" if "times" in folder.folders else None
    value_files = folder.stems(".value")
    results = {file.path.name for file in files}  # A sequence can be called night_time.
    for file in files:
        stem = file.path.stem
        numbered = _RUN_NUMBER.fullmatch(stem)
        for end, name in _SIDE_FILES.items():
            sides = [f"{stem}{end}.txt", *([f"{numbered[1]}{end}.txt"] if numbered and file.anchor is None else [])]
            found = (place.file(side) for place in (folder, times) if place for side in sides if side not in results)
            if name and (path := next(filter(None, found), None)):
                file.values[name] = path
        for value in value_files:
            if value.startswith(stem + "_"):
                file.values[value[len(stem) + 1 :]] = folder.path / f"{value}.value"
    return files


def tracker_names(owners: list[tuple[str, ...]], root: Path) -> dict[tuple[str, ...], str]:
    """The shortest name that tells each tracker under `root` from the others."""
    depth = len(root.parts)
    choices: dict[tuple[str, ...], list[str]] = {}
    for owner in owners:
        parts = [part.removesuffix("_tracking_result") for part in owner if part]
        telling = [part for part in parts[depth:] if not _NO_TRACKER.fullmatch(part) and "result" not in part.lower()]
        above = [part for part in parts if not _NO_TRACKER.fullmatch(part)] or parts
        if "" in owner:  # The file's own name says it.
            telling = [parts[-1]]
        short = "/".join(telling or above[-2 if above[-1] == "default" else -1 :]).removesuffix("/default")
        choices[owner] = [short, "/".join(parts[depth:]) or short]
    claims = defaultdict(list)
    for owner, (short, _) in choices.items():
        claims[short].append(owner)
    return {owner: short if len(claims[short]) == 1 else long for owner, (short, long) in choices.items()}
