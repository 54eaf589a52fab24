"""Read one banner in a process of its own: a zip comes in, and a line of JSON and pixels go out."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import PurePosixPath

from PIL import Image

from adsee_engine.creatives import cover
from adsee_engine.creatives.creative import PICTURE_SUFFIXES, RichMedia
from adsee_engine.creatives.html5.bundle import BannerFiles, from_zip
from adsee_engine.creatives.html5.drawing import draw
from adsee_engine.creatives.html5.finding import BACKUP
from adsee_engine.creatives.html5.page import Page
from adsee_engine.creatives.images import UnreadableImageError, open_image
from adsee_engine.errors import InputError
from adsee_engine.limits import MAX_DRAWING_BYTES


def read_banner(data: bytes, name: str) -> tuple[Image.Image, RichMedia]:
    bundle = from_zip(data, name=name)
    page, sizes = Page(bundle, name=name), _picture_sizes(bundle, name)
    largest = max(sizes, key=lambda file: sizes[file][0] * sizes[file][1], default=None)
    backups = [file for file in sizes if BACKUP.search(PurePosixPath(file).stem)]
    if (size := page.size() or next((sizes[file] for file in backups), None)) is None:
        raise InputError(
            f"{name} does not say how large it is. Add a line such as "
            '<meta name="ad.size" content="width=300,height=250"> to its page.'
        )
    cover.check_size(size, name=name)
    made_of = page.made_of()
    for file in backups:
        if abs(sizes[file][0] * size[1] / (sizes[file][1] * size[0]) - 1) < 0.02:
            ground = Image.new("RGB", size, "white")
            return cover.laid_over(ground, _picture(bundle, file, name)), made_of
    versions, layers = page.to_draw()
    spare = _picture(bundle, largest, name) if largest else None
    _limit("RLIMIT_NOFILE", 0)  # from here on, no file or socket can be opened
    picture = max((draw(version, layers, size) for version in versions), key=cover.detail)
    if spare and cover.detail(picture) < cover.BLANK:  # its scripts draw everything
        picture = cover.laid_over(picture, spare)
    return picture, made_of


def _picture_sizes(bundle: BannerFiles, name: str) -> dict[str, tuple[int, int]]:
    sizes = {}
    for file, data in bundle.files.items():
        if file.lower().endswith(PICTURE_SUFFIXES):
            with suppress(UnreadableImageError), open_image(data, name=f"{name}: {file}") as image:
                image.load()
                sizes[file] = image.size
    return sizes


def _picture(bundle: BannerFiles, file: str, name: str) -> Image.Image:
    with open_image(bundle.files[file], name=f"{name}: {file}") as image:
        return image.convert("RGBA")


def _limit(kind: str, most: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limits
        import resource

        resource.setrlimit(getattr(resource, kind), (most, most))


def main() -> None:
    _limit("RLIMIT_CORE", 0)
    _limit("RLIMIT_DATA", MAX_DRAWING_BYTES)
    name = json.loads(sys.stdin.buffer.readline())
    try:
        picture, made_of = read_banner(sys.stdin.buffer.read(), name)
        answer, pixels = {"size": picture.size, "made_of": asdict(made_of)}, picture.tobytes()
    except InputError as error:
        answer, pixels = {"refusal": str(error)}, b""
    sys.stdout.buffer.write(b"\0" + json.dumps(answer).encode() + b"\n" + pixels)


if __name__ == "__main__":
    main()
