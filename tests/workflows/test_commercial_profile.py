import json
import subprocess
import sys

from PIL import Image

# In a process of its own, since a model that is loaded already would not be asked for again.
LOOP = """
import csv, io, json, sys, zipfile
from pathlib import Path
from adsee_engine.editing import fitted
from adsee_engine.weights import fetch

touched, find, load = set(), fetch.model_folder, fitted.load_fitted
fetch.model_folder = lambda model: touched.add((model.name, model.commercial)) or find(model)
fitted.load_fitted = lambda folder, name: touched.add((name, False)) or load(folder, name)

from click.testing import CliRunner
from adsee_engine.cli.main import main

def adsee(line, workspace=sys.argv[1]):
    result = CliRunner().invoke(main, [*line.split(), "--json", "--workspace", workspace])
    assert result.exit_code == 0, (line, result.output, result.exception)
    return json.loads(result.stdout)

adsee("settings --preset commercial")
adsee("import new.csv")
adsee("train")
adsee("score new.png --title Hello")
(edit,) = adsee("enhance --ad new")["edits"]
adsee(f"review --approve {edit['edit_id']} --rights-held")
adsee("export -o bundle.zip")
manifest = zipfile.ZipFile("bundle.zip").read("manifest.csv").decode("utf-8-sig")
rows = list(csv.DictReader(io.StringIO(manifest)))
counts = "".join(f"{row['ad_name']},9000,{180 + 40 * n}\\n" for n, row in enumerate(rows))
Path("test.csv").write_text("Ad name,Impressions,Clicks\\n" + counts)
adsee("experiment create first")
adsee("experiment load first test.csv")
measured = adsee("effects")["measured"]
adsee("edit new.png --set gaze=-1 -o edited.png")
under_profile = sorted(touched)
adsee("edit new.png --set smile=1 -o edited.png", workspace="none")
print(json.dumps([under_profile, sorted(touched), rows[1], measured]))
"""


def test_the_whole_loop_touches_no_non_commercial_model(trained_workspace, ad_picture, tmp_path):
    Image.fromarray(ad_picture(40)).save(tmp_path / "new.png")
    (tmp_path / "new.csv").write_text("ad_id,image,title\nnew,new.png,Something new\n")
    command = [sys.executable, "-c", LOOP, str(trained_workspace.folder)]
    printed = subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout
    under_profile, afterwards, exported, measured = json.loads(printed)
    assert {"mediapipe", "resnet-18", "detr-resnet-50", "dlib-recogniser"} <= dict(
        under_profile
    ).keys()
    assert [name for name, commercial in under_profile if not commercial] == []
    assert (exported["arm"], exported["non_commercial_models"]) == ("edited", "")
    assert measured
    assert ["mobilestylegan", False] in afterwards  # so the watch does see such a model
