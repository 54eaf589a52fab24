"""Decode the HEIC on standard input, as a script: a line of JSON and the pixels go out.

A damaged file can crash a decoder, and its process with it. Nothing of AdSEE is imported here, so
that this starts quickly.
"""

import json
import sys
from contextlib import suppress

import pillow_heif


def main(most_pixels: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    file = pillow_heif.open_heif(sys.stdin.buffer.read())  # its main picture, upright
    width, height = file.size
    pixels = file.data if width * height <= most_pixels else b""
    codes = file.info.get("nclx_profile", {})
    answer = {
        "mode": file.mode,
        "size": file.size,
        "profile": file.info.get("icc_profile", b"").hex(),
        "codes": [codes.get("color_primaries", 0), codes.get("transfer_characteristics", 0)],
    }
    sys.stdout.buffer.write(json.dumps(answer).encode() + b"\n")
    sys.stdout.buffer.write(pixels)


if __name__ == "__main__":
    main(int(sys.argv[1]))
