"""Which packet of a video is which frame.

Packets are numbered in file order. Each goes to the decoder with its number in place of its timestamp, so a decoded
frame always says which packet it came from, whatever the container's clock does.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.codeccontext import VideoCodecContext

from trackviewer.model.errors import InputError, Progress, os_errors
from trackviewer.model.limits import MAX_PIXELS, MAX_ROWS
from trackviewer.model.track import Floats, Ints

# Before version 19, which needs Python 3.12, PyAV refuses a file whose title is not UTF-8 unless told otherwise.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
_TIMED_CONTAINERS = {"mov", "matroska", "mpegts", "flv"}
_ONE_FRAME_PER_PACKET = {"h264", "hevc", "vp9", "av1", "mpeg2video", "mpeg4"}
_PROGRESSIVE = (0, 1)  # FFmpeg's field orders "unknown" and "progressive". A field can have a packet of its own.


def open_container(path: Path) -> InputContainer:
    with os_errors(path), path.open("rb"):
        pass
    try:
        # A playlist inside a file must not lead to the network.
        container = av.open(str(path.resolve()), options={"protocol_whitelist": "file"}, **_LENIENT_TAGS)
    except av.FFmpegError as error:
        raise InputError(f"not a readable video ({error.strerror}). Is it complete?", path) from error
    if not container.streams.video or container.streams.video[0].codec_context is None:
        container.close()
        raise InputError("this file has no video stream that can be decoded.", path)
    decoder = container.streams.video[0].codec_context
    if decoder.width * decoder.height > MAX_PIXELS:
        container.close()
        raise InputError(f"its frames have more than {MAX_PIXELS:,} pixels. Scale it down.", path)
    return container


def packets(container: InputContainer) -> Iterator["av.Packet[Any]"]:
    """The video packets from the current position to the end of the file, or to where it breaks off."""
    try:
        yield from (packet for packet in container.demux(container.streams.video[0]) if packet.size)
    except av.FFmpegError:
        return


def decode(decoder: VideoCodecContext, packet: "av.Packet[Any] | None", number: int) -> list[av.VideoFrame]:
    """Feed one packet, or None to drain. A damaged packet gives nothing."""
    if packet is not None:
        packet.pts = packet.dts = number
    try:
        return decoder.decode(packet)
    except av.FFmpegError:
        return []


@dataclass(frozen=True)
class Keyframe:
    packet: int
    frame: int
    """The first frame that decoding from here gives for certain. An open GOP has earlier ones that it does not."""
    position: int | None
    size: int
    timestamp: int | None


@dataclass(frozen=True)
class VideoIndex:
    frame_of_packet: Ints
    """-1 for a packet that gives no frame."""
    keyframes: tuple[Keyframe, ...]
    seconds: Floats | None
    """When each frame is shown, where the container says so."""
    length: int


def build_index(container: InputContainer, path: Path, progress: Progress) -> VideoIndex:
    """Read every packet once. Where timestamps cannot be trusted to give the order of frames, decode to find it."""
    stream = container.streams.video[0]
    rows, keys, corrupt = [], [], False
    for number, packet in enumerate(packets(container)):
        if number % 512 == 0:
            progress(number, stream.frames)
            if number > MAX_ROWS:
                raise InputError(f"more than {MAX_ROWS:,} frames. Cut the video into parts.", path)
        rows.append((np.nan if packet.pts is None else packet.pts, packet.is_discard))
        corrupt |= packet.is_corrupt
        if packet.is_keyframe:
            keys.append((number, packet.pos, packet.size, packet.pts if packet.dts is None else packet.dts))
    pts, discarded = np.array(rows, float).reshape(-1, 2).T
    kept = np.flatnonzero(discarded == 0)
    seconds = None
    if not corrupt and _timestamps_give_order(container, pts, [key[0] for key in keys]):
        order = kept[np.argsort(pts[kept])]
        seconds = (pts[order] - pts[order[:1]]) * float(stream.time_base or 0)
    elif not corrupt and stream.codec_context.codec.intra_only:
        order = kept
    else:
        order = _order_by_decoding(path, len(pts), progress)
    if not len(order):
        raise InputError("no frame of this video can be decoded. Is it complete?", path)

    frame_of_packet = np.full(len(pts), -1)
    frame_of_packet[order] = np.arange(len(order))
    keyframes = [Keyframe(0, 0, None, 0, None)]  # Decoding from the very start needs no seek and is always right.
    for number, position, size, timestamp in keys:
        if (frame := int(frame_of_packet[number])) > keyframes[-1].frame:
            keyframes.append(Keyframe(number, frame, position, size, timestamp))
    return VideoIndex(frame_of_packet, tuple(keyframes), seconds, len(order))


def _timestamps_give_order(container: InputContainer, pts: Floats, keys: list[int]) -> bool:
    decoder = container.streams.video[0].codec_context
    if container.format.name.split(",")[0] not in _TIMED_CONTAINERS or keys[:1] != [0] or np.isnan(pts).any():
        return False
    if decoder.codec.canonical_name not in _ONE_FRAME_PER_PACKET and not decoder.codec.intra_only:
        return False
    if decoder.field_order not in _PROGRESSIVE or len(np.unique(pts)) < len(pts):
        return False
    if pts[0] > pts.min():  # It starts in an open GOP, whose first frames lack their reference.
        return False
    if (pts[keys] < np.maximum.accumulate(pts)[keys]).any():  # The clock jumps back, as in joined recordings.
        return False
    # A raw stream copied into a container gets timestamps in file order, although its B-frames are reordered.
    return not (decoder.has_b_frames and len(pts) > 2 and (np.diff(pts) > 0).all())


def _order_by_decoding(path: Path, total: int, progress: Progress) -> Ints:
    with open_container(path) as container:
        decoder = container.streams.video[0].codec_context
        decoder.thread_type = "AUTO"
        decoder.options = {"skip_loop_filter": "all"}  # Only the order matters here, not the pixels.
        order: list[int | None] = []
        for number, packet in enumerate(packets(container)):
            if number % 16 == 0:
                progress(number, total)
            order += (frame.pts for frame in decode(decoder, packet, number))
        order += (frame.pts for frame in decode(decoder, None, 0))
    return np.array([number for number in dict.fromkeys(order) if number is not None], np.int64)
