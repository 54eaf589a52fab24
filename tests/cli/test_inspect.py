import json
import subprocess
import sys

from click.testing import CliRunner
from PIL import Image

from adsee_engine.cli.main import main
from adsee_engine.features.multimedia.names import NAMES
from tests.samples import picture, saved, write


def test_inspect_prints_every_feature_without_torch(tmp_path):
    path = write(tmp_path / "red.png", saved(Image.new("RGB", (30, 20), "red")))
    script = (
        "import sys; from adsee_engine.cli.main import main; main(standalone_mode=False);"
        "sys.exit('torch' in sys.modules)"
    )
    command = [sys.executable, "-c", script, "inspect", path, "--json"]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    features = found.pop("features")
    assert found == {"format": "PNG", "width": 30, "height": 20, "frames": 1}
    assert (tuple(features), features["lightness_mean"]) == (NAMES, 0.5)


def test_inspect_tabulates_an_animation_and_refuses_what_is_no_creative(tmp_path):
    gif = saved(picture(), "GIF", save_all=True, append_images=[picture(1)], duration=500)
    result = CliRunner().invoke(main, ["inspect", str(write(tmp_path / "a.gif", gif))])
    assert "GIF, 64×48, 2 frames" in result.stdout and "Colourfulness" in result.stdout
    result = CliRunner().invoke(main, ["inspect", str(write(tmp_path / "b.png", "words"))])
    assert (result.exit_code, result.stdout) == (1, "") and "b.png" in result.stderr
