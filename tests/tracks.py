"""Small tracks and datasets whose right answers are known."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numbered import write_images


def truth(length=60, phase=0):
    """Whole-pixel boxes that wander inside a numbered picture."""
    time = np.arange(length) + phase
    return np.stack(
        [60 + 40 * np.sin(time / 5), 56 + 6 * np.cos(time / 3), 0 * time + 24, 0 * time + 20], axis=1
    ).round()


def lost(boxes, *spans):
    """With the box in a far corner during each (first, last), counted from 1."""
    boxes = boxes.copy()
    for first, last in spans:
        boxes[first - 1 : last] = (130, 2, 20, 16)
    return boxes


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray):
        np.savetxt(path, content, "%.10g", ",")
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def make_benchmark(folder):
    """Three sequences of 60 frames. Good fails once and recovers; Poor fails in each."""
    failures = {"Good": {"ant": [(31, 36)]}, "Poor": {"ant": [(11, 15), (41, 60)], "bee": [(21, 60)], "cat": [(6, 8)]}}
    for number, name in enumerate(("ant", "bee", "cat")):
        write_images(folder / "data" / name / "img", range(100 * number + 1, 100 * number + 61))
        write(folder / "data" / name / "groundtruth.txt", boxes := truth(60, 7 * number))
        for shift, tracker in enumerate(failures, 1):
            own = boxes + np.outer(np.arange(60) > 0, (shift, 0, 0, 0))
            write(folder / "results" / tracker / f"{name}.txt", lost(own, *failures[tracker].get(name, ())))
    return SimpleNamespace(root=folder, data=folder / "data", results=folder / "results")
