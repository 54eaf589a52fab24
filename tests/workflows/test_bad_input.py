"""Files that would use up the machine, and names that lead where they should not."""

import io
import json
import os
import socket
import stat
import struct
import subprocess
import sys
import zipfile
import zlib
from types import SimpleNamespace

import pytest

from adsee_engine.errors import InputError
from adsee_engine.workflows.importing import import_ads
from dashboard.components.uploads import as_paths
from db.files import content_hash
from tests.creatives.banners import BLUE, RED, flat, html5, page, zipped
from tests.samples import picture, rows, saved, write

MEMORY_BYTES, BOMB_BYTES = 1_000_000_000, 2_000_000_000
GOOD, PRIVATE = flat(RED), flat(BLUE)


def deflated_zeros():
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(bytes(10**6)) + packer.flush(zlib.Z_FULL_FLUSH)
    return block * (BOMB_BYTES // 10**6) + packer.flush()


def zip_bomb(name, stated=BOMB_BYTES):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(name, deflated_zeros())
        archive.filelist[0].compress_type = zipfile.ZIP_DEFLATED
        archive.filelist[0].file_size = stated
    return packed.getvalue()


def huge_png(side):
    header = b"IHDR" + struct.pack(">II", side, side) + GOOD[24:29]
    return GOOD[:12] + header + struct.pack(">I", zlib.crc32(header)) + GOOD[33:]


def gif(side, frames):
    """Each frame paints one pixel of a canvas this large."""
    frame = b"," + struct.pack("<4H", 0, 0, 1, 1) + b"\0\x02\x02\x44\x01\0"
    return (
        b"GIF89a" + struct.pack("<HH", side, side) + b"\x80\0\0" + bytes(6) + frame * frames + b";"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_each_bad_file_is_refused_by_name_under_a_memory_cap(tmp_path):
    jpeg, zeros = saved(picture(), "JPEG"), deflated_zeros()
    files = {
        "cut.jpg": (jpeg[:-200], "damaged or cut short"),
        "empty.png": (b"", "is not a JPEG"),
        "page.jpg": (page(), "is not a JPEG"),
        "drawing.png": (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "is not a JPEG"),
        "cut.mp4": (b"\0\0\0\x18ftypmp42" + bytes(99), "cannot be played"),
        "wide.png": (huge_png(10_000), "80 million pixels"),
        "wider.png": (huge_png(2**31 - 1), "80 million pixels"),
        "long.gif": (gif(1, 10_001), "10,000 frames"),
        "deep.gif": (gif(8000, 100), "2 billion pixels"),
        "bomb.swf": (b"CWS\x08" + struct.pack("<I", BOMB_BYTES) + b"x\x9c" + zeros, "100 MB"),
        "bomb.zip": (zip_bomb("index.html"), "200 times its own size"),
        "liar.zip": (zip_bomb("index.html", stated=99), "not a whole zip"),
        "nested.zip": (zipped({"inner.zip": zip_bomb("a.png")}), "holds no HTML page"),
        "bzip.zip": (zipped(html5(), zipfile.ZIP_BZIP2), "unusual method"),
        "asset.zip": (zipped(html5() | {"a.png": huge_png(20_000)}), "80 million pixels"),
        "bomb.xlsx": (zip_bomb("xl/sharedStrings.xml"), "200 times its own size"),
        "bomb.csv.gz": (b"\x1f\x8b\x08" + bytes(7) + zeros, "200 times its own size"),
    }
    for name, (data, _) in files.items():
        write(tmp_path / "in" / name, data)
    write(tmp_path / "in/really-a-jpeg.png", jpeg)
    capped = (
        f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_BYTES},) * 2); "
        "from adsee_engine.cli.main import main; main()"
    )
    command = ["import", tmp_path / "in", "--workspace", tmp_path / "w", "--json"]
    done = subprocess.run(
        [sys.executable, "-c", capped, *command],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["added"] == 1
    for name, (_, expected) in files.items():
        [reason] = [reason for reason in report["left_out"] if reason.startswith(name)]
        assert expected in reason


@pytest.mark.parametrize("name", ["ads.zip", "ads.xlsx"])
def test_a_bomb_that_is_named_stops_the_import(workspace, tmp_path, name):
    with pytest.raises(InputError, match=f"{name} unpacks to more than the limit"):
        import_ads(workspace, [write(tmp_path / name, zip_bomb("a.png"))])


def test_many_small_bombs_in_a_zip_count_together(workspace, tmp_path):
    small = zipped({"index.html": bytes(10**7)})
    path = write(tmp_path / "all.zip", zipped({f"{n}.zip": small for n in range(9)}))
    with pytest.raises(InputError, match=r"all\.zip, with the zips in it, unpacks to more"):
        import_ads(workspace, [path])


def test_no_zip_entry_or_link_leads_out(workspace, tmp_path):
    private, link = write(tmp_path / "private/a.png", PRIVATE), zipfile.ZipInfo("link.png")
    link.external_attr = stat.S_IFLNK << 16
    entries = {link: str(private), "..\\up.png": GOOD, "C:/c.png": GOOD, "a/C:d.png": GOOD}
    write(tmp_path / "in/ok.png", GOOD)
    (tmp_path / "in/file.png").symlink_to(private)
    (tmp_path / "in/folder").symlink_to(private.parent)
    report = import_ads(workspace, [write(tmp_path / "a.zip", zipped(entries)), tmp_path / "in"])
    assert ["link" in reason or "leads out" in reason for reason in report.left_out] == [True] * 6
    assert rows(workspace, "SELECT content_hash FROM creatives") == [(content_hash(GOOD),)]


def test_a_banner_does_not_take_in_what_its_links_lead_to(workspace, tmp_path):
    write(tmp_path / "ad/index.html", page('<img src="link.png"><img src="../private.png">'))
    (tmp_path / "ad/link.png").symlink_to(write(tmp_path / "private.png", PRIVATE))
    import_ads(workspace, [tmp_path / "ad"])
    [(stored,)] = rows(workspace, "SELECT content_hash FROM creatives")
    assert zipfile.ZipFile(workspace.files.path(stored)).namelist() == ["index.html"]


def test_an_uploaded_table_reads_no_other_file_and_fetches_nothing(workspace, tmp_path):
    private = write(tmp_path / "private/a.png", PRIVATE)
    banner = write(tmp_path / "private/index.html", page())
    with socket.create_server(("127.0.0.1", 0)) as server:
        host = f"127.0.0.1:{server.getsockname()[1]}"
        cells = [private, "../" * 30 + str(private), f"file://{private}", banner, banner.parent]
        cells += ["..", ".", f"http://{host}/a.png", f"//{host}/a.png", f"\\\\{host}\\a.png"]
        table = "ad_id,image\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))
        upload = SimpleNamespace(name=str(private.with_name("ads.csv")), getbuffer=table.encode)
        with as_paths([upload]) as paths:
            report = import_ads(workspace, paths)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert len(report.left_out) == len(cells)
    assert rows(workspace, "SELECT * FROM creatives") == []
