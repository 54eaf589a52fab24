"""Use an installed AdSEE as a newcomer would, on 30 made-up ads. `.ci/install-check` runs this."""

import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from urllib.request import urlopen

from drawing import draw_page

import adsee

COMMAND = [Path(sys.executable).with_name("adsee"), "--workspace", "workspace", "--json"]
ADS, WITH_FACES = 30, 2


def make_ads(folder: Path) -> None:
    import numpy as np
    from PIL import Image

    from adsee_engine.simulation.ads import made_up_ad

    folder.mkdir()
    random, lines = np.random.default_rng(0), ["ad_id,image,title,impressions,clicks"]
    for n in range(ADS):
        blocks = Image.fromarray(random.integers(0, 255, (4, 4, 3), np.uint8)).resize((96, 96))
        (made_up_ad(n).picture if n < WITH_FACES else blocks).save(folder / f"{n}.png")
        lines.append(f"ad-{n},{n}.png,Offer {n},5000,{random.integers(50, 150)}")
    (folder / "ads.csv").write_text("\n".join(lines), encoding="utf-8")


def run(*arguments: str) -> dict:
    return json.loads(subprocess.check_output([*COMMAND, *arguments]))


assert Path(adsee.__file__).is_relative_to(sys.prefix), adsee.__file__
if not Path("ads").exists():
    make_ads(Path("ads"))
assert run("import", "ads/ads.csv", "--simulated")["added"] == ADS
assert run("train")["ad_count"] == ADS
edit = run("enhance", "--ad", "ad-0")["edits"][0]
assert Path(edit["image"]).is_file(), edit
workspace = adsee.Workspace("workspace", reviewer="Analyst")
workspace.approve(edit["edit_id"], rights_held=True)
Path("approved.zip").unlink(missing_ok=True)
assert len(workspace.export("approved.zip")) == 2
with subprocess.Popen([*COMMAND, "dashboard", "--port", "0"], stdout=subprocess.PIPE) as server:
    try:
        url = json.loads(server.stdout.readline())["url"]
        assert b"<html" in urlopen(url).read()
        assert "Offer 1" in draw_page(url, "ad?id=ad-1")
        for page in ("", "ads", "model", "review", "export"):
            draw_page(url, page)
    finally:
        server.terminate()
print("With", ", ".join(f"{name} {version(name)}" for name in ("torch", "duckdb", "streamlit")))
