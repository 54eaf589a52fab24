"""A workspace of flat grey ads, whose multimedia features are already stored."""

import numpy as np
from PIL import Image

from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.features.record import extractor
from db.queries.features import add_vectors
from tests.prediction.placement.made_up_logs import appeal
from tests.samples import add_ad, saved


def grey(level):
    return saved(Image.new("RGB", (64, 48), (level,) * 3))


def add_grey_ads(workspace, count, **columns):
    """The brighter an ad is, the more the made-up logs' audience likes it."""
    with workspace.write() as connection:
        for number, rank in enumerate(appeal(count).argsort().argsort().tolist()):
            level, owner = 30 + rank * 200 // count, {"advertiser": f"brand {number // 4}"}
            counts = {"impressions": 5000, "clicks": level}
            digest = add_ad(
                workspace, f"ad {number:03}", data=grey(level), **counts | owner | columns
            )
            vector = np.zeros(len(NAMES))
            vector[NAMES.index("luma_mean")] = level / 255
            add_vectors(connection, {(digest, extractor("multimedia")): vector})
