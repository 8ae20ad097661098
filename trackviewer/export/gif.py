"""A clip's frames in a palette of 256 colours."""

from collections.abc import Iterable, Iterator

import av
import av.filter

from trackviewer.media.frames import Pixels
from trackviewer.model.track import Size


def _source(graph: av.filter.Graph, size: Size) -> "av.filter.context.FilterContext":
    return graph.add("buffer", f"video_size={size[0]}x{size[1]}:pix_fmt=bgra:time_base=1/1:pixel_aspect=1/1")


def _numbered(pictures: Iterable[Pixels]) -> Iterator[av.VideoFrame]:
    for number, bgra in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(bgra.copy(), "bgra")
        frame.pts = number
        yield frame


def _palette(samples: Iterable[Pixels], size: Size) -> av.VideoFrame:
    graph = av.filter.Graph()
    graph.link_nodes(_source(graph, size), graph.add("palettegen"), graph.add("buffersink")).configure()
    for frame in _numbered(samples):
        graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()


def paletted_frames(pictures: Iterable[Pixels], samples: Iterable[Pixels], size: Size) -> Iterator[av.VideoFrame]:
    """From BGRA. The palette comes from `samples`, so that the clip never has to be held in memory."""
    palette, graph = _palette(samples, size), av.filter.Graph()
    inputs = _source(graph, size), _source(graph, (16, 16))
    mapper = graph.add("paletteuse", "dither=bayer:bayer_scale=4")  # An ordered dither does not crawl between frames.
    for index, source in enumerate(inputs):
        source.link_to(mapper, 0, index)
    mapper.link_to(graph.add("buffersink"))
    graph.configure()
    palette.pts = 0
    inputs[1].push(palette)
    inputs[1].push(None)

    def ready() -> Iterator[av.VideoFrame]:
        while True:
            try:
                yield graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                return

    for frame in _numbered(pictures):
        inputs[0].push(frame)
        yield from ready()
    inputs[0].push(None)
    yield from ready()
