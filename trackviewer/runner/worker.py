"""The child process that holds a tracker.

It runs as a script in the user's own Python, from 3.7 on, and needs only NumPy: it must not import trackviewer.
Requests come as JSON lines on stdin and answers go out on the original stdout. Pixels are read from a shared file.
"""

from __future__ import annotations

import base64
import faulthandler
import hashlib
import importlib
import importlib.util
import json
import os
import queue
import signal
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import Any, BinaryIO

_BOX_KEYS = ("box", "bbox", "target_bbox")
_CONFIDENCE_KEYS = ("best_score", "object_presence_score", "score")
_LARGEST_MAP = 96


def _load(target: str) -> Any:
    place, _, name = target.rpartition(":")
    if place.endswith(".py"):
        sys.path.insert(0, str(Path(place).parent))
        spec = importlib.util.spec_from_file_location(Path(place).stem, place)
        assert spec is not None
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        # Compiled afresh: a cached .pyc hides an edit made within the same second.
        exec(compile(Path(place).read_bytes(), place, "exec"), vars(module))
    else:
        module = importlib.import_module(place)
    return getattr(module, name)


def _code_digest(factory: Any) -> str:
    """Of the tracker's module and of the user's other loaded files. Installed packages are left out."""
    installed = (sys.prefix, sys.base_prefix, __file__)
    files = {str(getattr(module, "__file__", None)) for module in list(sys.modules.values())}
    files = {name for name in files if not name.startswith(installed) and "-packages" not in name}
    files.add(str(getattr(sys.modules.get(factory.__module__), "__file__", None)))
    digests = sorted(
        hashlib.sha256(Path(n).read_bytes()).hexdigest() for n in files if n.endswith(".py") and Path(n).is_file()
    )
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]


def _numbers(value: Any) -> Any:
    import numpy as np

    return np.asarray(value.detach().cpu() if hasattr(value, "detach") else value, float)


def _box(value: Any) -> list[float]:
    numbers = _numbers(value).ravel()
    if len(numbers) != 4:
        raise ValueError(f"a box is x, y, w, h, but the tracker returned {value!r:.200}")
    return numbers.tolist()


def answer(output: Any, with_maps: bool) -> dict[str, Any]:
    """From a box, None, (box, confidence), (box, dict), or a dict that holds the box."""
    extras: dict[str, Any] = {}
    if isinstance(output, dict):
        extras = dict(output)
        if not any(key in extras for key in _BOX_KEYS):
            raise ValueError(f"the tracker returned a dict without the key 'box': {sorted(extras)}")
        output = next(extras.pop(key) for key in _BOX_KEYS if key in extras)
    elif isinstance(output, (tuple, list)) and len(output) in (2, 3):
        for extra in output[1:]:
            extras.update(extra if isinstance(extra, dict) else {"confidence": extra})
        output = output[0]
    for key in _CONFIDENCE_KEYS:
        if key in extras:
            extras.setdefault("confidence", extras.pop(key))
    search, response = extras.pop("search", None), extras.pop("response", None)
    values = {str(k): float(v) for k, v in extras.items() if hasattr(v, "__float__") and _numbers(v).size == 1}
    result: dict[str, Any] = {"box": None if output is None else _box(output), "values": values}
    if with_maps and search is not None:
        result["search"] = _box(search)
    if with_maps and response is not None:
        import numpy as np

        heat = np.nan_to_num(np.atleast_2d(_numbers(response).squeeze()))
        heat = heat[:: len(heat) // _LARGEST_MAP + 1, :: heat.shape[1] // _LARGEST_MAP + 1]
        levels = (255 * (heat - heat.min()) / (np.ptp(heat) or 1)).astype(np.uint8)
        result["heat"] = [len(levels), base64.b64encode(levels.tobytes()).decode()]
    return result


class _Adapter:
    """Speaks each toolkit's dialect of init and update."""

    def __init__(self, tracker: Any, api: str) -> None:
        self._tracker, self._api = tracker, api

    def image(self, rgb: Any) -> Any:
        if self._api == "got10k":
            return importlib.import_module("PIL.Image").fromarray(rgb)
        return rgb[..., ::-1].copy() if self._api == "pysot" else rgb

    def init(self, image: Any, box: list[float]) -> Any:
        if self._api == "pytracking":
            self._previous = self._tracker.initialize(image, {"init_bbox": box})
        else:
            self._tracker.init(image, _numbers(box))

    def update(self, image: Any) -> Any:
        if self._api == "pytracking":
            self._previous = self._tracker.track(image, {"previous_output": self._previous or {}})
            return self._previous
        return self._tracker.track(image) if self._api == "pysot" else self._tracker.update(image)


def _read(pixels: BinaryIO, offset: int, height: int, width: int) -> Any:
    import numpy as np

    image = np.empty((height, width, 3), np.uint8)
    pixels.seek(offset)
    pixels.readinto(image)  # type: ignore[attr-defined]
    return image


def _listen(source: Any, requests: queue.SimpleQueue[dict[str, Any]]) -> None:
    for line in source:
        requests.put(json.loads(line))
    if os.name == "posix":  # The parent is gone, perhaps killed. Whatever the tracker started goes too.
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def main() -> None:
    # The tracker's prints, from C too, go to the log, and it cannot read our requests.
    answers, source = os.fdopen(os.dup(1), "w"), os.fdopen(os.dup(0))
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.path[0] = str(Path.cwd())
    sys.dont_write_bytecode = True
    quiet: dict[str, Any] = {"c_stack": False} if sys.version_info[:2] >= (3, 14) else {}
    faulthandler.enable(**quiet)  # The C stack would push the tracker's own lines out of the message.
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(source, requests), daemon=True).start()
    setup = requests.get()
    pixels = Path(setup["pixels"]).open("rb", buffering=0)  # noqa: SIM115 - open for the life of the process
    armed = 0.0

    def watch() -> None:
        """The watchdog runs without the GIL, prints where the tracker is stuck, and ends the process."""
        nonlocal armed
        if time.monotonic() - armed > setup["timeout"] / 20:
            armed = time.monotonic()
            faulthandler.dump_traceback_later(setup["timeout"] * 1.05, exit=True)

    def send(message: dict[str, Any]) -> None:
        answers.write(json.dumps(message) + "\n")
        answers.flush()

    request: dict[str, Any] = {"op": "load"}
    factory = adapter = None
    while True:
        try:
            if request["op"] == "load":
                faulthandler.dump_traceback_later(max(setup["timeout"], 120), exit=True)
                factory = _load(setup["target"])
                send({"digest": _code_digest(factory)})
            elif request["op"] == "new":
                watch()
                assert factory is not None
                adapter = None  # The old tracker gives back its GPU memory first.
                adapter = _Adapter(factory(*setup["arguments"]), setup["api"])
                send({})
            for place in request.get("frames", ()):
                assert adapter is not None
                watch()
                image = adapter.image(_read(pixels, *place))
                started = time.perf_counter()
                output = adapter.init(image, request["box"]) if request["op"] == "init" else adapter.update(image)
                seconds = time.perf_counter() - started
                send({**answer(output, setup["maps"]), "seconds": seconds})
        except BaseException as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
            text = "".join(traceback.format_list(frames) + traceback.format_exception_only(type(error), error))
            traceback.print_exc()
            send({"error": text.rstrip()})
        faulthandler.cancel_dump_traceback_later()
        armed = 0.0
        request = requests.get()


if __name__ == "__main__":
    main()
