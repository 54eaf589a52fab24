"""What a banner's page says of itself: its size, what it is made of, and its layers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import chardet
from selectolax.lexbor import LexborHTMLParser, LexborNode

from adsee_engine.creatives.creative import PICTURE_SUFFIXES, RichMedia
from adsee_engine.creatives.html5.assets import Assets
from adsee_engine.creatives.html5.bundle import BannerFiles
from adsee_engine.creatives.html5.finding import MANIFEST, SIZE, stage_size

NEVER_DRAWN = "script, noscript, template, link, base, meta, iframe, object, embed, audio, source"
INLINE = frozenset(
    {"a", "b", "br", "em", "font", "i", "small", "span", "strong", "sub", "sup", "u"}
)
SHAPES = re.compile(r"<(?:path|rect|circle|ellipse|line|polyline|polygon)\b")
TWEENS = re.compile(r"\.(?:to|from|fromTo|animate)\(")
LIBRARIES = re.compile(r"gsap|tween|timeline|jquery|createjs|easel|anime|velocity|scroll|edge\.")
SOUND_SUFFIXES = (".mp3", ".wav", ".ogg", ".m4a", ".aac")
HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d])|transform\s*:\s*scale\(0\)"
)


class Page:
    def __init__(self, bundle: BannerFiles, *, name: str) -> None:
        self._bundle, self._assets = bundle, Assets(bundle, name=name)
        data = bundle.files[bundle.page]
        self._source = data.decode(chardet.detect(data)["encoding"] or "utf-8", "replace")
        self._tree = tree = LexborHTMLParser(self._source)
        self._scripts = [node.text() for node in tree.css("script")]
        self._sheets = [
            self._assets.css(node.text())
            if node.tag == "style"
            else self._assets.stylesheet(_get(node, "href"))
            for node in tree.css("style, link[rel~=stylesheet i]")
        ]
        self._css = "}".join([*self._sheets, *(_get(n, "style") for n in tree.css("[style]"))])

    def size(self) -> tuple[int, int] | None:
        """The first that is stated, from the most formal statement to the least."""
        for width, height in self._stated_sizes():
            with suppress(ValueError):
                if min(size := (int(str(width)), int(str(height)))) > 1:  # less means "any size"
                    return size
        return stage_size(self._css)

    def made_of(self) -> RichMedia:
        tree, css = LexborHTMLParser(self._source), self._css
        scripts = [*self._scripts, *self._texts(".js", unless=LIBRARIES)]
        names = [name.lower() for name in self._bundle.files]
        families = re.findall(r"font-family\s*:\s*[\"']?([\w -]+)", css)
        sounding = tree.css("audio, video:not([muted])")
        pictures = sum(name.endswith((*PICTURE_SUFFIXES, ".svg")) for name in names)
        clips = set(re.findall(r"keyframes\s+([\w-]+)", css))
        tree.strip_tags(["script", "style", "noscript", "template", "title"])
        tree.unwrap_tags(sorted(INLINE - {"a", "br", "span"}))
        tree.merge_text_nodes()
        lines = (" ".join(line.split()) for line in tree.text(separator="\0").split("\0"))
        return RichMedia(
            clips=len(clips)
            + len(tree.css("video, canvas"))
            + len(TWEENS.findall("".join(scripts))),
            shapes=len(SHAPES.findall("".join([tree.html or "", *self._texts(".svg")]))),
            fonts=len({family.strip().casefold() for family in families} - {"inherit"}),
            buttons=len(
                {node.mem_id for node in tree.css("a[href], button, [onclick], gwd-taparea")}
            ),
            images=pictures + self._source.count("data:image/"),
            seconds=_longest_animation(css),
            audio=bool(sounding) or any(name.endswith(SOUND_SUFFIXES) for name in names),
            text="\n".join(dict.fromkeys(filter(None, lines))),
        )

    def to_draw(self) -> tuple[list[str], list[str]]:
        """The page with no script or address left, as it opens and with its hidden parts shown.

        With them, the ids of its layers: its pictures and blocks of text, in the page's order.
        """
        tree = self._tree
        for node in reversed(tree.css(f"style, {NEVER_DRAWN}")):
            node.decompose()
        for node in tree.css("*"):
            self._clean(node)
        layers = []
        for number, node in enumerate(_layers(tree.body)):
            node.attrs["id"] = _get(node, "id") or f"layer-{number}"
            layers.append(_get(node, "id"))
        styles = "".join(f"<style>{sheet}</style>" for sheet in self._sheets)
        page = f"{tree.html}{styles}"
        return list(dict.fromkeys([page, HIDING.sub("", page)])), list(dict.fromkeys(layers))

    def _clean(self, node: LexborNode) -> None:
        # Google Web Designer and lazy loaders name a picture where only their scripts look.
        address = _get(node, "source") or _get(node, "data-src") or _get(node, "src")
        for key, value in node.attributes.items():
            if key == "style":
                node.attrs[key] = self._assets.css(value or "")
            elif key.endswith("href") and node.tag != "a":
                node.attrs[key] = self._assets.inlined(value or "")
            elif key in ("src", "srcset", "source", "poster", "background", "data", "href"):
                del node.attrs[key]
        if address and node.tag == "img":
            node.attrs["src"] = self._assets.inlined(address)
        elif address and node.tag == "gwd-image":
            picture = f'url("{self._assets.inlined(address)}") center/contain no-repeat'
            node.attrs["style"] = f"display:block;background:{picture};{_get(node, 'style')}"

    def _stated_sizes(self) -> Iterator[tuple[object, object]]:
        for node in self._tree.css("meta[name='ad.size' i]"):
            stated = dict(re.findall(r"(width|height)\s*=\s*(\d+)", _get(node, "content").lower()))
            yield stated.get("width"), stated.get("height")
        with suppress(ValueError, AttributeError):
            manifest = json.loads(self._bundle.files.get(MANIFEST, b"{}"))
            yield manifest.get("width"), manifest.get("height")
        for node in self._tree.css("canvas"):
            yield _get(node, "width"), _get(node, "height")
        titles = [node.text() for node in self._tree.css("title")]
        yield from SIZE.findall(" ".join([self._bundle.page, *titles]))

    def _texts(self, suffix: str, *, unless: re.Pattern[str] | None = None) -> Iterator[str]:
        for name, data in self._bundle.files.items():
            if name.lower().endswith(suffix) and not (unless and unless.search(name.lower())):
                yield data.decode(errors="replace")


def _get(node: LexborNode, attribute: str) -> str:
    return node.attributes.get(attribute) or ""


def _layers(parent: LexborNode | None) -> Iterator[LexborNode]:
    for node in parent.iter() if parent else ():
        inside = [each for each in node.traverse() if each.is_element_node][1:]
        if node.tag in ("img", "svg") or all(each.tag in INLINE for each in inside):
            yield from [node] if node.is_element_node and node.tag != "br" else []
        else:
            yield from _layers(node)


def _longest_animation(css: str) -> float:
    """One pass of the CSS animation that ends last. Scripts keep their timing to themselves."""
    ends = [0.0]
    for block in re.sub(r"-\w+-animation", "", css).split("}"):
        values = re.findall(r"animation(?:-duration|-delay)?\s*:([^;]*)", block)
        for each in zip(*(re.sub(r"\([^()]*\)", "", v).split(",") for v in values), strict=False):
            times = re.findall(r"(?<![\w.-])(\d{0,6}\.?\d{1,6})(m?s)\b", " ".join(each))
            ends.append(sum(float(time) / (1000 if unit == "ms" else 1) for time, unit in times))
    return max(ends)
