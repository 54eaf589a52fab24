"""The first bytes by which each kind of creative is known."""

import re
from pathlib import Path

_HEAD_BYTES = 64
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftyp(?:m[is]f1(?:....){1,10})?avi[fs]",  # a general brand may come first
    "HEIC": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    "MP4": rb"....ftyp",
    "WEBM": rb"\x1a\x45\xdf\xa3",
    "SWF": rb"[FCZ]WS.{0,4}[\0-\x08\x0e-\x1f]",  # text can start with the letters alone
    "ZIP": rb"PK\x03\x04",
}


def signature_of(data: bytes) -> str | None:
    found = (name for name, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL))
    return next(found, None)


def signature_in(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return signature_of(file.read(_HEAD_BYTES))
    except OSError:  # reported when the file itself is read
        return None
