"""The record of what made a folder of results, so that runs of different trackers or settings are never mixed."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from trackviewer.formats.output import write_text
from trackviewer.formats.text import read_json
from trackviewer.model.errors import InputError, os_errors
from trackviewer.runner.spec import TrackerSpec
from trackviewer.runner.starts import Plan

NAME = ".trackviewer-run.json"
FORMAT_VERSION = 1


class FolderTaken(InputError):
    """The folder holds something other than runs of this job."""


def claim(
    folder: Path, spec: TrackerSpec, code_digest: str, plan: Plan, sequences: dict[str, str], force: bool
) -> None:
    """Make sure that whatever `folder` holds came from the same job. `sequences` has a digest for each file stem."""
    settings = {key: str(value) for key, value in asdict(plan).items()} | {"repeat": str(plan.repeat > 1)}
    identity = {
        "tracker": " ".join([spec.target.rpartition(":")[2], *spec.arguments]),
        "code": code_digest,
        "api": spec.api,
    }
    record: dict[str, Any] = {"version": FORMAT_VERSION, "job": identity | settings, "sequences": sequences}
    path = folder / NAME
    if path.exists():
        known = read_json(path)
        if not isinstance(known, dict) or known.get("version") != FORMAT_VERSION:
            raise FolderTaken("it was written by another version of trackviewer. Choose another folder.", path)
        changed = [key for key, value in record["job"].items() if known["job"].get(key) != value]
        changed += [
            f"data ({stem})" for stem, digest in sequences.items() if known["sequences"].get(stem, digest) != digest
        ]
        if changed and not force:
            raise FolderTaken(
                f"it holds results made with a different {', '.join(changed[:4])}. Give another -o or --name, "
                "or --force to replace them.",
                folder,
            )
        if force:
            _remove_runs(folder, tuple(known["sequences"] if changed else sequences))
        if not changed:
            record["sequences"] = known["sequences"] | sequences
    elif folder.is_dir() and any(folder.iterdir()):
        raise FolderTaken("it holds files that trackviewer did not write. Give another -o or --name.", folder)
    write_text(path, json.dumps(record, indent=1), None, force=True)


def _remove_runs(folder: Path, stems: tuple[str, ...]) -> None:
    with os_errors(folder, "clear"):
        for stem in stems:
            own = [folder / f"{stem}.txt", folder / f"{stem}.json", folder / "times" / f"{stem}_time.txt"]
            own += [path for path in folder.glob("*.value") if path.name.rpartition("_")[0] == stem]
            for place in (folder / stem, folder / "baseline" / stem, folder / ".runs" / stem):
                own += [
                    p
                    for p in place.glob("*")
                    if p.name.startswith(f"{stem}_") and p.suffix in (".txt", ".value", ".json")
                ]
            for path in own:
                path.unlink(missing_ok=True)
