"""One video file, read through PyAV. Damaged parts are passed over, as a player does."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter

from adsee_engine import limits
from adsee_engine.creatives.creative import Creative, Pixels, RichMedia, signature_of
from adsee_engine.creatives.images import too_many_pixels
from adsee_engine.errors import InputError

SOUND_RATE = 16_000  # samples a second
COVER_SECONDS = 1.0  # many videos fade in from black
# Named, so that FFmpeg never takes a file for a playlist and opens what that points to.
_DEMUXERS = {"MP4": "mov", "WEBM": "matroska"}
_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_AS_SDR = {"dst_color_trc": ColorTrc.BT709, "dst_color_primaries": ColorPrimaries.BT709}
_MISSING_SECONDS = 1.0  # a header may overstate the length by less


class Frame(NamedTuple):
    seconds: float  # from the first frame
    coded: av.VideoFrame


class VideoFile:
    """Its length and count of frames are those of what is there, whatever its header says."""

    def __init__(self, data: bytes, *, name: str) -> None:
        self.data, self.name, self.format = data, name, str(signature_of(data))
        self.damaged = False  # whether a part that was asked for was missing or would not decode
        self._scalers: dict[tuple[int, int, bool], VideoReformatter] = {}
        with self.opened() as container:
            stream = self._pictures_of(container)
            self.codec: str = stream.cctx.codec.canonical_name
            self.has_sound = sound_of(container) is not None
            stretch = float(stream.sample_aspect_ratio or 1)
            self._measure(container, stream)
        first = next(self.frames(), None)
        if first is None or not 0.2 < stretch < 5:
            raise self._unplayable()
        matrix: Any = first.coded.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._turned = abs(b) > abs(a)
        self._steps = [-1 if each < 0 else 1 for each in ((b, c) if self._turned else (d, a))]
        size = max(round(first.coded.width * stretch), 1), first.coded.height
        self.width, self.height = size[::-1] if self._turned else size

    def opened(self) -> Any:
        try:
            file, demuxer = io.BytesIO(self.data), _DEMUXERS[self.format]
            return av.open(file, "r", format=demuxer)
        except (av.FFmpegError, ValueError, OverflowError) as error:  # the last two by a bad seek
            raise self._unplayable() from error

    def frames(self) -> Iterator[Frame]:
        """Every one, in order."""
        with self.opened() as container:
            stream = self._pictures_of(container)
            stream.cctx.thread_type = "AUTO"
            yield from self._timed(self.decoded(container, stream))

    def key_frames(self, times: list[float]) -> Iterator[Frame]:
        """The last key frame before each time, each once. No other frame is decoded."""
        places = np.unique(np.searchsorted(self._key_times, times, side="right") - 1)
        with self.opened() as container:
            stream = self._pictures_of(container)
            stream.cctx.thread_count = 1  # so that a frame comes out as soon as it has gone in
            for seconds in self._key_times[places[places >= 0]].tolist():
                with suppress(av.FFmpegError):
                    container.seek(round((self.start + seconds) / stream.time_base), stream=stream)
                    if found := next(self._timed(self.decoded(container, stream)), None):
                        yield found

    def pixels(self, frame: Frame, size: tuple[int, int] | None = None) -> Pixels:
        """Upright, at this width and height or its own. HDR is brought into the usual range."""
        width, height = (size or (self.width, self.height))[:: -1 if self._turned else 1]
        is_hdr = frame.coded.color_trc in _HDR
        scaler = self._scalers.setdefault((width, height, is_hdr), VideoReformatter())
        options: dict[str, Any] = {
            "interpolation": "AREA",
            "threads": 1,
            **(_AS_SDR if is_hdr else {}),
        }
        try:
            rgb: Any = scaler.reformat(frame.coded, width, height, "rgb24", **options).to_ndarray()
        except av.FFmpegError as error:
            raise self._unplayable() from error
        rgb = rgb.swapaxes(0, 1) if self._turned else rgb
        return np.array(rgb[:: self._steps[0], :: self._steps[1]], order="C")

    def pixels_at(self, seconds: float) -> Pixels:
        """Of the frame that shows then. It decodes all that come before."""
        shown = None
        for frame in self.frames():
            if shown and frame.seconds > seconds + 1e-3:
                break
            shown = frame
        if shown is None:
            raise self._unplayable()
        return self.pixels(shown)

    def sound(self, seconds: float) -> np.ndarray:
        """That much from the first frame on, as one channel at SOUND_RATE. Empty with no track."""
        pieces, wanted = [np.zeros(0, np.float32)], round(min(seconds, self.seconds) * SOUND_RATE)
        mixer, taken, late = av.AudioResampler("flt", "mono", SOUND_RATE), 0, None
        with self.opened() as container, suppress(av.FFmpegError, ValueError):  # its layout changed
            stream = sound_of(container)
            for frame in self.decoded(container, stream) if stream else ():
                if late is None:
                    late = round(((frame.time or 0) - self.start) * SOUND_RATE)
                for mixed in mixer.resample(frame):
                    pieces.append(mixed.to_ndarray()[0])
                    taken += mixed.samples
                if taken >= wanted:
                    break
        shift = int(np.clip(late or 0, -taken, wanted))
        samples = np.nan_to_num(np.concatenate(pieces)).clip(-2, 2)
        return np.pad(samples[max(-shift, 0) :], (max(shift, 0), 0))[:wanted]

    @property
    def cover_seconds(self) -> float:
        return min(COVER_SECONDS, self.seconds / 2)

    def as_creative(self) -> Creative:
        pixels = self.pixels_at(self.cover_seconds)
        made_of = RichMedia(seconds=self.seconds, audio=self.has_sound)
        return Creative(pixels, None, self.format, max(self.count, 2), None, pixels, False, made_of)

    def packets(self, container: Any, stream: Any) -> Iterator[av.Packet]:
        try:
            yield from container.demux(stream)
        except (av.FFmpegError, ValueError, OverflowError, IndexError):
            self.damaged = True

    def decoded(self, container: Any, stream: Any) -> Iterator[Any]:
        stream.cctx.options = {"max_pixels": str(limits.MAX_VIDEO_PIXELS)}
        for packet in self.packets(container, stream):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                self.damaged = True

    def _timed(self, frames: Iterator[av.VideoFrame]) -> Iterator[Frame]:
        return (Frame(max(f.time - self.start, 0), f) for f in frames if f.time is not None)

    def _pictures_of(self, container: Any) -> Any:
        cover_art = av.stream.Disposition.attached_pic
        moving = (each for each in container.streams.video if not each.disposition & cover_art)
        if (stream := next((each for each in moving if each.cctx), None)) is None:
            raise self._unplayable()
        if stream.cctx.width * stream.cctx.height > limits.MAX_VIDEO_PIXELS:
            raise too_many_pixels(self.name, limits.MAX_VIDEO_PIXELS)
        return stream

    def _measure(self, container: Any, stream: Any) -> None:
        """From the packets' times, with nothing decoded."""
        shown = []
        for packet in self.packets(container, stream):
            if packet.pts is not None and not packet.is_discard:
                shown.append((packet.pts, packet.duration or 0, packet.is_keyframe))
            if len(shown) > limits.MAX_VIDEO_FRAMES:
                raise InputError(
                    f"{self.name} has more than the limit of {limits.MAX_VIDEO_FRAMES:,} frames. "
                    "Save a shorter copy."
                )
        if not shown:
            raise self._unplayable()
        starts, lengths, is_key = np.array(sorted(shown), float).T
        starts, last = starts * float(stream.time_base), lengths[-1] * float(stream.time_base)
        self.count, self.start = len(shown), float(starts[0])
        self._key_times = starts[is_key > 0] - self.start
        span = float(starts[-1] - self.start)
        self.seconds = span + float(last or span / max(self.count - 1, 1) or 0.04)
        declared = float(stream.duration * stream.time_base) if stream.duration else None
        if declared is None and len(container.streams) == 1:  # or its sound may be the longer
            declared = (container.duration or 0) / av.time_base - self.start
        self.damaged |= (declared or 0) > self.seconds + _MISSING_SECONDS

    def _unplayable(self) -> InputError:
        return InputError(
            f"{self.name} is a video that cannot be played: it is damaged, has no picture, or is "
            "in a rare codec. Save it again as H.264, or import a cover image instead."
        )


def sound_of(container: Any) -> Any:
    """The first track that can be decoded, or None."""
    return next((stream for stream in container.streams.audio if stream.cctx), None)
