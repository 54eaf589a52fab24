"""Keep a small workspace of today's format: `python -m tests.db.stored_workspace`.

Run it after adding a migration, and leave the older zips as they are. Its pictures are smooth
colours, and its counts, vectors, one face and one video's reading are made up.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from adsee_engine.counts.ad_names import EDITED, ORIGINAL, ad_name
from adsee_engine.counts.logs import read_log
from adsee_engine.counts.options import ReadOptions
from adsee_engine.experiments.planning import Plan
from adsee_engine.features.layout.record import Layout
from adsee_engine.features.record import PICTURE_PARTS, WIDTHS, extractor
from adsee_engine.jobs import queue
from adsee_engine.prediction.placement.reading import read_click_log
from adsee_engine.workflows import review
from adsee_engine.workflows.backup import back_up, restore_backup
from adsee_engine.workflows.brand import change_brand, mark_regions
from adsee_engine.workflows.experiments import start_with_log
from adsee_engine.workflows.export import export_approved
from adsee_engine.workflows.goal import set_goal
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.read_ads import ReadAds, title_hash
from adsee_engine.workflows.settings import change_settings
from adsee_engine.workflows.train import train_here
from adsee_engine.workflows.train_placement import TrainOnLog, store_log
from db.migrations import revisions
from db.queries.effects import Trial, add_trials
from db.queries.features import (
    StoredFace,
    StoredLine,
    ad_contents,
    add_vectors,
    add_words,
    set_faces,
)
from db.queries.layouts import add_layouts
from db.queries.tags import StoredTag, put_tag, set_examples
from db.queries.variants import get_variant
from db.queries.videos import StoredVideo, add_speech, add_videos
from db.workspace import Workspace
from tests.samples import add_edit, picture, saved, write

KEPT = Path(__file__).with_name("workspaces")
ADS = 32
EDITED_AD, TITLE = "ad-00", "夏季 sale — 50% off"


def restored(folder, revision=None):
    """A copy of the kept workspace of that format, or of the newest."""
    restore_backup(KEPT / f"{revision or revisions()[-1]}.zip", folder)
    return Workspace(folder)


def fill(workspace, scratch):
    change_settings(workspace, changes={"editor": "mesh"})
    set_goal(workspace, "ctr", 0.02)
    import_ads(workspace, [_ads_table(scratch)], simulated=True)
    _add_features(workspace)
    change_brand(workspace, add=["#1F4E9C"], lock=["#E4002B"])
    mark_regions(workspace, "ad-02", [(0.25, 0.5, 0.5, 0.25)])
    model_id = train_here(workspace)["model_id"]
    edit_id = add_edit(workspace, EDITED_AD, model_id=model_id)
    review.approve(workspace, edit_id, reviewer="Analyst", rights_held=True)
    review.reject(workspace, add_edit(workspace, "ad-01"), reviewer="Analyst", reason="Too slight")
    export_approved(workspace)
    shutil.rmtree(workspace.folder / "signing")  # a private key, even a worthless one
    with workspace.write() as connection:
        add_trials(connection, [Trial(model_id, EDITED_AD, "smile", 0.5, 0.02)])
        edit = get_variant(connection, edit_id)
    names = [
        ad_name(EDITED_AD, ORIGINAL, edit.source_hash),
        ad_name(EDITED_AD, EDITED, edit.key),
    ]
    counts = "ad_name,impressions,clicks\n{},10000,200\n{},10000,250".format(*names)
    log = read_log([write(scratch / "test.csv", counts)], ReadOptions())
    start_with_log(workspace, "Spring", Plan(random_split=True), log, simulated=True)
    shown = read_click_log([scratch / "ads.csv"], ReadOptions())
    queue.run_here(workspace, TrainOnLog(store_log(workspace, shown, simulated=True)))
    queue.enqueue(workspace, ReadAds(), [EDITED_AD, "ad-01"])  # left for whoever opens it


def _ads_table(folder):
    random, lines = np.random.default_rng(0), ["ad_id,image,title,category,date,impressions,clicks"]
    for n in range(ADS):
        write(folder / f"{n}.png", saved(picture(n, (32, 24))))
        ad = f"ad-{n:02},{n}.png,{'' if n else TITLE},kind {n % 2}"
        for day in range(13, 17):
            lines.append(f"{ad},2026-01-{day},2000,{random.binomial(2000, 0.02 + 0.04 * (n % 2))}")
    return write(folder / "ads.csv", "\n".join(lines))


def _add_features(workspace):
    """Most parts are missing, as for an ad with no picture, which keeps the model's file small."""
    random = np.random.default_rng(0)
    with workspace.write() as connection:
        ads = ad_contents(connection)
        vectors = {(title_hash(TITLE), extractor("text")): random.normal(size=WIDTHS["text"])}
        for ad in ads:
            parts = {part: np.full(WIDTHS[part], np.nan) for part in PICTURE_PARTS}
            parts |= {
                p: random.integers(-9, 9, WIDTHS[p]) / 8 for p in ("fingerprint", "multimedia")
            }
            parts |= {"face_count": np.zeros(1)}
            parts["fingerprint"] /= np.linalg.norm(parts["fingerprint"])
            vectors |= {(ad.creative_hash, extractor(p)): values for p, values in parts.items()}
        add_vectors(connection, vectors)
        face = StoredFace(ads[0].creative_hash, 0, 8, 8, 16, 16, *[0.25] * 5, True, None)
        set_faces(connection, {face.creative_hash: [face]})
        add_words(connection, [StoredLine(face.creative_hash, 0, "Shop now", 2, 2, 20, 6)])
        add_layouts(connection, {face.creative_hash: Layout(32, 24).to_bytes()})
        stills, moments = [("opening", 0.0, saved(picture(), "JPEG"))], bytes(2 * WIDTHS["meaning"])
        video = StoredVideo("h264", [1.5], 3.0, False, "Shop now", moments, stills)
        add_videos(connection, {face.creative_hash: video})
        add_speech(connection, {face.creative_hash: [(0.5, "Half price today")]})
        meaning = random.normal(size=WIDTHS["meaning"]).astype(np.float32).tobytes()
        put_tag(connection, StoredTag("Unboxing", "hands opening a parcel", meaning))
        set_examples(connection, "Unboxing", [ads[0].creative_hash, ads[1].creative_hash], True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        made = Workspace(Path(folder, "workspace"), create=True)
        fill(made, Path(folder))
        print(back_up(made, KEPT / f"{revisions()[-1]}.zip"))
