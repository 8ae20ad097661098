"""Pictures to MP4, WebM and GIF."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import av.filter
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from trackviewer.media.frames import Pixels
from trackviewer.model.errors import InputError
from trackviewer.model.track import Size

H264 = {"preset": "veryfast", "crf": "22"}
_CODECS = {
    ".mp4": ("libx264", H264),
    ".webm": ("libvpx-vp9", {"crf": "28", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}),
    ".gif": ("gif", {}),
}
VIDEO_SUFFIXES = tuple(_CODECS)
_BT709 = 1


def encode(path: Path, pictures: Iterable[Pixels], size: Size, fps: float, samples: Iterable[Pixels] = ()) -> None:
    """`pictures` are BGRA. A GIF takes its palette from `samples`, so that the clip never has to be held in memory."""
    suffix = path.suffix.lower()
    codec, options = _CODECS[suffix]
    rate = Fraction(fps).limit_denominator(1001)
    try:
        with av.open(str(path), "w", options={"movflags": "+faststart"} if suffix == ".mp4" else {}) as container:
            stream = container.add_stream(codec, rate=rate, options=options)
            assert isinstance(stream, av.VideoStream)
            encoder = stream.codec_context
            encoder.width, encoder.height = size
            encoder.thread_type = "FRAME"  # The default, slices, makes x264 slower and its files larger.
            if suffix == ".gif":
                encoder.pix_fmt, frames = "pal8", _paletted(pictures, _palette(samples, size), size)
            else:
                encoder.pix_fmt, frames = "yuv420p", _yuv(pictures)
                encoder.colorspace, encoder.color_range = _BT709, ColorRange.MPEG
                encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
            for number, frame in enumerate(frames):
                frame.pts, frame.time_base = number, 1 / rate
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    except av.FFmpegError as error:
        if isinstance(error, OSError):
            raise
        raise InputError(f"the {codec} encoder failed ({error.strerror}). Try a smaller --width.") from error


def _frame(bgra: Pixels) -> av.VideoFrame:
    return av.VideoFrame.from_numpy_buffer(bgra, "bgra")


def _yuv(pictures: Iterable[Pixels]) -> Iterator[av.VideoFrame]:
    converter = VideoReformatter()
    for bgra in pictures:
        yield converter.reformat(
            _frame(bgra), format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG, threads=1
        )


def _source(graph: av.filter.Graph, size: Size) -> "av.filter.context.FilterContext":
    return graph.add("buffer", f"video_size={size[0]}x{size[1]}:pix_fmt=bgra:time_base=1/1:pixel_aspect=1/1")


def _palette(samples: Iterable[Pixels], size: Size) -> av.VideoFrame:
    graph = av.filter.Graph()
    graph.link_nodes(_source(graph, size), graph.add("palettegen"), graph.add("buffersink")).configure()
    for number, bgra in enumerate(samples):
        frame = _frame(bgra.copy())
        frame.pts = number
        graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()


def _paletted(pictures: Iterable[Pixels], palette: av.VideoFrame, size: Size) -> Iterator[av.VideoFrame]:
    graph = av.filter.Graph()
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

    for number, bgra in enumerate(pictures):
        frame = _frame(bgra.copy())
        frame.pts = number
        inputs[0].push(frame)
        yield from ready()
    inputs[0].push(None)
    yield from ready()
