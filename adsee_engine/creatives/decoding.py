"""Read a creative's bytes. The content decides the format, whatever the file is called."""

import json
import os
import subprocess
import sys
from pathlib import Path

from PIL import Image

from adsee_engine import limits
from adsee_engine.creatives.cover import as_creative
from adsee_engine.creatives.creative import (
    PAGE_SUFFIXES,
    VIDEO_SUFFIXES,
    Creative,
    RichMedia,
    signature_in,
    signature_of,
)
from adsee_engine.creatives.html5 import bundle
from adsee_engine.creatives.images import decode_image
from adsee_engine.errors import InputError

_DRAWING = "adsee_engine.creatives.html5.drawing"


def read_file(path: Path, *, name: str | None = None) -> bytes:
    """A creative's bytes, unless there are too many of them.

    An HTML5 banner is given as its folder, its page or its zip, and comes back as the same zip.
    """
    name = name or str(path)
    try:
        if path.is_dir() or is_page(path):
            return bundle.from_path(path, name=name).packed()
        if path.stat().st_size > limits.MAX_CREATIVE_BYTES:
            raise InputError(
                f"{name} is larger than the limit of {limits.MAX_CREATIVE_BYTES // 10**6} MB. "
                "Save a smaller copy."
            )
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error
    is_zip = signature_of(data) == "ZIP"
    return bundle.from_zip(data, name=name).packed() if is_zip else data


def is_page(path: Path) -> bool:
    """HTML has no signature, so a page goes by its suffix unless it proves to be something else."""
    return path.suffix.lower() in PAGE_SUFFIXES and not signature_in(path)


def decode(data: bytes, *, name: str) -> Creative:
    """Decode an image, or the cover of an animation, video or banner. `name` is for messages."""
    signature = signature_of(data)
    if signature in VIDEO_SUFFIXES:
        from adsee_engine.creatives.video.file import VideoFile  # it loads FFmpeg

        return VideoFile(data, name=name).as_creative()
    if signature == "ZIP":
        return _decode_html5(data, name)
    if signature == "SWF":
        from adsee_engine.creatives.flash.decoding import decode_flash  # it loads OpenCV

        return decode_flash(data, name=name)
    return decode_image(data, name=name)


def _decode_html5(data: bytes, name: str) -> Creative:
    """A stranger's page can hang or crash any layout engine, so each gets a process of its own."""
    try:
        written = subprocess.run(
            [sys.executable, "-P", "-m", _DRAWING],  # -P: import nothing from where we stand
            input=json.dumps(name).encode() + b"\n" + data,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            capture_output=True,
            timeout=limits.MAX_DRAWING_SECONDS,
            check=True,
        ).stdout
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
        raise InputError(
            f"{name} could not be drawn within the limit of {limits.MAX_DRAWING_SECONDS} seconds "
            f"and {limits.MAX_DRAWING_BYTES // 10**9} GB. Add a picture of it, named backup.png, "
            "to its files."
        ) from error
    line, _, pixels = written.partition(b"\0")[2].partition(b"\n")  # the engine may print first
    answer = json.loads(line)
    if "refusal" in answer:
        raise InputError(answer["refusal"])
    picture = Image.frombytes("RGB", answer["size"], pixels)
    return as_creative(picture, "HTML5", 1, RichMedia(**answer["made_of"]))
