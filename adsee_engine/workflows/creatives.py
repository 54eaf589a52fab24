"""Put creatives into a workspace, and get them out again."""

from pathlib import Path

from adsee_engine.creatives import Creative, decode, format_for, read_file, thumbnail
from adsee_engine.creatives.creative import SUFFIXES
from adsee_engine.creatives.encoding import THUMBNAIL_SIDE, difference_map, quick_png
from adsee_engine.errors import InputError
from db.files import write_atomically
from db.queries.creatives import StoredCreative, add_creatives
from db.workspace import Workspace

SCREEN_SIDE = 1600


def write_creative(workspace: Workspace, data: bytes, *, name: str) -> StoredCreative:
    """Write the file and its thumbnail. `add_creatives` records it, in the caller's transaction."""
    creative = decode(data, name=name)
    digest = workspace.files.put(data, suffix=SUFFIXES[creative.format])
    if not (path := workspace.files.thumbnail_path(digest)).exists():
        # A picture is shown large from its own file. A banner has only this to show.
        side = SCREEN_SIDE if creative.format in ("SWF", "HTML5") else THUMBNAIL_SIDE
        write_atomically(path, thumbnail(creative.pixels, side=side))
    return StoredCreative(
        digest, creative.format, creative.width, creative.height, creative.frames, len(data)
    )


def store_creative(workspace: Workspace, data: bytes, *, name: str) -> StoredCreative:
    """Write one creative and record it."""
    stored = write_creative(workspace, data, name=name)
    with workspace.write() as connection:
        add_creatives(connection, [stored])
    return stored


def stored_name(content_hash: str) -> str:
    """What an error message calls a file of the workspace."""
    return f"The stored file {content_hash[:12]}"


def load_creative(workspace: Workspace, content_hash: str) -> Creative:
    return decode(workspace.files.read(content_hash), name=stored_name(content_hash))


def open_to_edit(source: Path, output: Path) -> tuple[str, Creative]:
    """The output's format, and the source."""
    output_format, creative = format_for(output), decode(read_file(source), name=str(source))
    check_not_the_original(source, output)
    return output_format, creative


def check_not_the_original(source: Path, output: Path) -> None:
    if output.exists() and output.samefile(source):
        raise InputError(f"{output} is the original, which is never overwritten. Name a new file.")


def picture_for_browser(workspace: Workspace, content_hash: str) -> bytes:
    """In full and without loss, so that beside its edit it differs by the edit alone."""
    return quick_png(load_creative(workspace, content_hash))


def difference_picture(workspace: Workspace, before_hash: str, after_hash: str) -> bytes:
    before, after = (load_creative(workspace, each).pixels for each in (before_hash, after_hash))
    return thumbnail(difference_map(before, after), side=SCREEN_SIDE)
