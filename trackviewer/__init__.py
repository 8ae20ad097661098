"""See, score and debug single-object visual trackers. docs/python.md describes this interface."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trackviewer.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """The interface is loaded on first use, so that `--help` and a bare import cost nothing."""
    if name.startswith("__") and name != "__all__":
        raise AttributeError(name)
    from importlib import import_module

    return getattr(import_module("trackviewer.api"), name)


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
