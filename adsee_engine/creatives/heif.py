"""AVIF and HEIC, which share one container and its way of stating a colour space."""

import io
import json
import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

from adsee_engine.creatives import spaces
from adsee_engine.creatives.spaces import SRGB, StatedSpace
from adsee_engine.limits import MAX_PIXELS

SPACE = "stated_space"  # its key in an image's info
_SCRIPT = Path(__file__).with_name("heic_script.py")
_MOST_SECONDS = 120
_CODES = re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL)


def open_avif(data: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(data), formats=["AVIF"])
    # Pillow does not report these. Encoders write the main picture's ahead of any other's.
    if codes := _CODES.search(data):
        image.info[SPACE] = _stated_space(*map(ord, codes.groups()))
    return image


def open_heic(data: bytes) -> Image.Image:
    command = [sys.executable, "-P", str(_SCRIPT), str(MAX_PIXELS)]
    try:
        written = subprocess.run(
            command, input=data, capture_output=True, timeout=_MOST_SECONDS, check=True
        ).stdout
    except subprocess.SubprocessError as error:
        raise ValueError("the HEIC decoder could not read it") from error
    line, _, pixels = written.partition(b"\n")
    if not pixels:
        raise Image.DecompressionBombError
    answer = json.loads(line)
    image = Image.frombytes(answer["mode"], answer["size"], pixels)
    image.format = "HEIC"
    image.info["icc_profile"] = bytes.fromhex(answer["profile"])
    image.info[SPACE] = _stated_space(*answer["codes"])
    return image


def _stated_space(primaries: int, curve: int) -> StatedSpace | None:
    # Here, though not in a PNG, Chromium shows a video's curve as sRGB's.
    if curve not in spaces.CURVES or curve in spaces.VIDEO_CURVES:
        curve = spaces.SRGB_CURVE
    space = StatedSpace(spaces.PRIMARIES.get(primaries, SRGB.primaries), spaces.CURVES[curve])
    return None if space == SRGB else space
