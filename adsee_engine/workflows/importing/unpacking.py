"""Unpack what a user brought packed, and refuse what would unpack to too much."""

import shutil
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from adsee_engine.creatives import archives
from adsee_engine.errors import InputError
from adsee_engine.limits import check_unpacked
from db.files import DiskFullError, is_disk_full


def unpack(path: Path, folder: Path) -> list[str]:
    """Unpack a zip, and return what was left out. No entry yields more than its stated size."""
    with archives.open_zip(path, name=path.name) as archive:
        faults = {
            entry.filename: archives.entry_fault(entry) or _unpack_entry(archive, entry, folder)
            for entry in archive.infolist()
            if not entry.is_dir()
        }
    return [f"{path.name}: {name} {fault}" for name, fault in faults.items() if fault]


def check_inner_zips(paths: Sequence[Path], *, name: str) -> None:
    """Each is opened only as a banner, and a zip in it not at all. Together they count as one."""
    size = packed = 0
    for path in paths:
        with suppress(InputError), archives.open_zip(path, name=name) as archive:  # refused later
            size, packed = size + archives.unpacked_size(archive), packed + path.stat().st_size
    check_unpacked(size, packed, name=f"{name}, with the zips in it,")


def _unpack_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, folder: Path) -> str | None:
    target = folder / archives.entry_path(entry)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(entry) as packed, target.open("xb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    except archives.DAMAGE as error:
        target.unlink(missing_ok=True)
        return f"is damaged ({error})."
    except (NotImplementedError, OSError) as error:
        if is_disk_full(error):  # going on would import the part of a table that was written
            raise DiskFullError(target) from error
        return f"could not be unpacked ({error})."
    return None
