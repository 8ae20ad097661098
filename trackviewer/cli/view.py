"""`trackviewer view`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from trackviewer.cli.options import takes_sources

if TYPE_CHECKING:
    from trackviewer.model.sources import Sources


@click.command("view")
@takes_sources("results", data_required=False)
@click.option("--frame", type=click.IntRange(1), default=1, help="Start on this frame.")
def command(sources: "Sources | None", frame: int) -> None:
    """Open the window."""
    from trackviewer.gui.launch import launch

    launch(sources and replace(sources, browse=True), frame - 1)
