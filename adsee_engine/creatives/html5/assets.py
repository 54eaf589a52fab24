"""Put a banner's own pictures, fonts and styles into its page, and drop every other address."""

import base64
import posixpath
import re
from contextlib import suppress
from functools import cache
from urllib.parse import unquote, unquote_to_bytes
from xml.etree import ElementTree

import tinycss2
from tinycss2.ast import Node

from adsee_engine.creatives.html5.bundle import BannerFiles
from adsee_engine.creatives.images import UnreadableImageError, open_image

FONT_SIGNATURES = (b"wOFF", b"wOF2", b"OTTO", b"true", b"\0\1\0\0")
NOTHING = "about:blank"
DEEPEST = 3  # of pictures within SVGs, and of styles within styles


class Assets:
    def __init__(self, bundle: BannerFiles, *, name: str) -> None:
        self._name = name
        self._files = {path.casefold(): data for path, data in bundle.files.items()}
        self._paths = {posixpath.basename(path): path for path in self._files}
        self.inlined = cache(self._inlined)

    def find(self, address: str, folder: str = "") -> str | None:
        """By its path, or else by its name alone, as loose uploads have lost their folders."""
        path = unquote(re.split("[?#]", address.strip())[0]).replace("\\", "/").casefold()
        if ":" in path or path.startswith("//"):
            return None
        path = posixpath.normpath(posixpath.join(folder, path))
        return path if path in self._files else self._paths.get(posixpath.basename(path))

    def stylesheet(self, address: str, folder: str = "", depth: int = 0) -> str:
        if (path := self.find(address, folder)) is None or depth > DEEPEST:
            return ""
        text = self._files[path].decode("utf-8-sig", "replace")
        return self.css(text, posixpath.dirname(path), depth)

    def css(self, text: str, folder: str = "", depth: int = 0) -> str:
        tokens = tinycss2.parse_component_value_list(text, skip_comments=True)
        return self._written(tokens, folder, depth).replace("<", r"\3c ")

    def _written(self, tokens: list[Node], folder: str, depth: int) -> str:
        parts, importing = [], False
        for token in tokens:
            address = _address(token, importing)
            if token.type == "at-keyword" and token.lower_value == "import":
                importing = True
            elif importing:
                parts.append(self.stylesheet(address, folder, depth + 1) if address else "")
                importing = token != ";"
            elif address is not None:
                parts.append(f'url("{self.inlined(address, folder)}")')
            elif token.type == "function":
                inside = self._written(token.arguments, folder, depth)
                # The drawing library knows a font's format only as a bare word.
                inside = re.sub(r"\W", "", inside) if token.lower_name == "format" else inside
                parts.append(f"{tinycss2.serialize_identifier(token.name)}({inside})")
            elif token.type.endswith("block"):
                parts.append(
                    token.type[0] + self._written(token.content, folder, depth) + token.type[1]
                )
            elif token.type != "error":
                parts.append(token.serialize())
        return "".join(parts)

    def _inlined(self, address: str, folder: str = "", depth: int = 0) -> str:
        """An address that holds a checked picture or font, or that leads nowhere."""
        if re.fullmatch(r"#[\w.:-]+", address):
            return address
        data = self._content(address, folder)
        if data.startswith(FONT_SIGNATURES):
            return _as_address("font/ttf", data)
        name = f"A picture in {self._name}"
        with suppress(UnreadableImageError), open_image(data, name=name) as image:
            return _as_address(f"image/{str(image.format).lower()}", data)
        with suppress(ElementTree.ParseError, ValueError, LookupError):
            if depth < DEEPEST:
                return _as_address("image/svg+xml", self._svg(data, folder, depth + 1))
        return NOTHING

    def _content(self, address: str, folder: str) -> bytes:
        head, _, body = address.strip().partition(",")
        if not head.lower().startswith("data:"):
            return self._files.get(self.find(address, folder) or "", b"")
        with suppress(ValueError):
            data = unquote_to_bytes(body)
            return base64.b64decode(data + b"==") if head.lower().endswith("base64") else data
        return b""

    def _svg(self, data: bytes, folder: str, depth: int) -> bytes:
        """Left as it is, an SVG could show any picture on this machine by naming its path."""
        root = ElementTree.fromstring(data.strip())
        for element in root.iter():
            for key, value in element.items():
                if key.endswith("href"):
                    element.set(key, self.inlined(value, folder, depth))
        return ElementTree.tostring(root)


def _address(token: Node, importing: bool) -> str | None:
    if token.type == "function" and token.lower_name == "url":
        return "".join(each.value for each in token.arguments if each.type == "string")
    if token.type == "string":  # image-set() takes addresses as plain strings
        is_data = re.sub(r"[\0- ]", "", token.value).lower().startswith("data:")
        return token.value if importing or is_data else None
    return token.value if token.type == "url" else None


def _as_address(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
