"""Write a video again with other pictures, as the H.264 and AAC that every platform takes."""

import heapq
import io
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import av
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from adsee_engine.creatives.creative import Pixels
from adsee_engine.creatives.video.file import Frame, VideoFile, sound_of

_TICK = Fraction(1, 90_000)  # seconds
# A fixed count of threads gives the same file on any machine, and so the same variant.
_H264 = {"preset": "veryfast", "crf": "18", "threads": "4"}
_SOUND_RATE, _SOUND_BITS = 48_000, 192_000


def rewritten(video: VideoFile, size: tuple[int, int], draw: Callable[[Frame], Pixels]) -> bytes:
    """An MP4 with each frame drawn anew at its own time, and no metadata. Both sides are even."""
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as output, video.opened() as source:
        rate = Fraction(video.count / video.seconds).limit_denominator(1001)
        stream = output.add_stream("libx264", rate=rate, options=_H264)
        codec = stream.cctx
        (codec.width, codec.height), codec.pix_fmt, codec.time_base = size, "yuv420p", _TICK
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_trc, codec.color_primaries = ColorTrc.BT709, ColorPrimaries.BT709
        tracks = [_pictures(video, stream, draw)]
        if heard := sound_of(source):
            tracks.append(_sound(video, source, heard, output))
        for packet in heapq.merge(
            *tracks, key=lambda each: (each.dts or 0) * float(each.time_base)
        ):
            output.mux(packet)
    return file.getvalue()


def _pictures(video: VideoFile, stream: Any, draw: Callable[[Frame], Pixels]) -> Iterator[Any]:
    scaler, last = VideoReformatter(), -1
    for frame in video.frames():
        if (tick := round(frame.seconds / _TICK)) > last:
            drawn = scaler.reformat(
                av.VideoFrame.from_ndarray(draw(frame)),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
            drawn.pts, drawn.time_base, last = tick, _TICK, tick
            yield from stream.encode(drawn)
    yield from stream.encode()


def _sound(video: VideoFile, source: Any, heard: Any, output: Any) -> Iterator[Any]:
    """AAC is copied as it is. The track is added now, and its packets are made when asked for."""
    start = round(video.start / heard.time_base)
    if heard.cctx.name == "aac":
        track = output.add_stream_from_template(heard)
    else:
        track = output.add_stream("aac", rate=_SOUND_RATE, layout="stereo")
        track.cctx.bit_rate = _SOUND_BITS

    def copied() -> Iterator[Any]:
        for packet in video.packets(source, heard):
            if packet.dts is not None:
                packet.pts, packet.dts, packet.stream = (
                    packet.pts - start,
                    packet.dts - start,
                    track,
                )
                yield packet

    def encoded() -> Iterator[Any]:
        for frame in video.decoded(source, heard):
            frame.pts = None if frame.pts is None else frame.pts - start
            yield from track.encode(frame)
        yield from track.encode()

    return copied() if heard.cctx.name == "aac" else encoded()
