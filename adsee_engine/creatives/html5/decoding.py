"""A stranger's page can hang or crash any layout engine, so each gets a process of its own."""

import json
import os
import subprocess
import sys

from PIL import Image

from adsee_engine.creatives.cover import as_creative
from adsee_engine.creatives.creative import Creative, RichMedia
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_DRAWING_BYTES, MAX_DRAWING_SECONDS


def decode_html5(data: bytes, *, name: str) -> Creative:
    try:
        written = subprocess.run(
            [sys.executable, "-P", "-m", __package__],  # -P: import nothing from where we stand
            input=json.dumps(name).encode() + b"\n" + data,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            capture_output=True,
            timeout=MAX_DRAWING_SECONDS,
            check=True,
        ).stdout
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
        raise InputError(
            f"{name} could not be drawn within the limit of {MAX_DRAWING_SECONDS} seconds and "
            f"{MAX_DRAWING_BYTES // 10**9} GB. Add a picture of it, named backup.png, to its files."
        ) from error
    line, _, pixels = written.partition(b"\0")[2].partition(b"\n")  # the engine may print first
    answer = json.loads(line)
    if "refusal" in answer:
        raise InputError(answer["refusal"])
    picture = Image.frombytes("RGB", answer["size"], pixels)
    return as_creative(picture, "HTML5", 1, RichMedia(**answer["made_of"]))
