"""Creatives: any supported file as one record of pixels, and edited pixels as a file again."""

from adsee_engine.creatives.creative import Creative
from adsee_engine.creatives.decoding import decode, read_file
from adsee_engine.creatives.encoding import encode, format_for, thumbnail

__all__ = ["Creative", "decode", "encode", "format_for", "read_file", "thumbnail"]
