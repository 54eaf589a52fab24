"""Small made-up videos."""

import io
from pathlib import Path

import av
import cv2
import numpy as np

from tests.samples import picture

SIZE, RATE, SOUND_RATE = (160, 96), 10, 48_000
SPOKEN = Path(__file__).with_name("files") / "spoken.opus"  # eSpeak NG: "Fresh coffee, delivered…"
_QUICK = {
    "libx264": {"preset": "ultrafast", "crf": "18"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
    "libsvtav1": {"preset": "12"},
}


def shot(seed, seconds=1.0, *, size=SIZE, rate=RATE, speed=1, words=""):
    """A picture that slides by so many pixels a frame, under words that stand still."""
    still = np.clip((np.array(picture(seed, size), int) - 120) * 2 + 120, 0, 255).astype(np.uint8)
    wide = np.hstack([still, still[:, ::-1]])
    for number in range(round(seconds * rate)):
        frame = np.roll(wide, -speed * number, axis=1)[:, : size[0]].copy()
        for colour, weight in ((0, 0, 0), 9), ((255, 255, 255), 3):
            place = (size[0] // 3, size[1] // 2)
            cv2.putText(
                frame, words, place, cv2.FONT_HERSHEY_SIMPLEX, size[0] / 500, colour, weight
            )
        yield frame


def shots(*seeds, **options):
    return [frame for seed in seeds for frame in shot(seed, **options)]


def tone(seconds, level=0.3):
    return level * np.sin(np.arange(round(seconds * SOUND_RATE)) * 2 * np.pi * 440 / SOUND_RATE)


def spoken(after):
    with av.open(SPOKEN) as file:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    return np.pad(samples, (round(after * SOUND_RATE), 0))


def video(
    frames,
    *,
    codec="libx264",
    container="mp4",
    rate=RATE,
    sound=None,
    turn=0,
    flip=False,
    **of_codec,
):
    """`turn` is how far a player must turn it anticlockwise, in degrees."""
    file, frames = io.BytesIO(), iter(frames)
    first = next(frames)
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=rate, options=_QUICK[codec])
        stream.cctx.height, stream.cctx.width = first.shape[:2]
        for name, value in of_codec.items():
            setattr(stream.cctx, name, value)
        if turn or flip:
            stream.set_display_rotation(turn, hflip=flip)
        if sound is not None:
            name = "libopus" if container == "webm" else "aac"
            track = output.add_stream(name, rate=SOUND_RATE, layout="mono")
            samples = av.AudioFrame.from_ndarray(np.float32([sound]), "flt", "mono")
            samples.sample_rate, samples.pts = SOUND_RATE, 0
            output.mux([*track.encode(samples), *track.encode()])
        output.mux(stream.encode(av.VideoFrame.from_ndarray(first)))
        for pixels in frames:
            output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        output.mux(stream.encode())
    return file.getvalue()
