"""Small made-up pictures and rows for the storage, import, review and dashboard tests."""

import io
from dataclasses import replace

import numpy as np
import sqlalchemy as sa
from PIL import Image

from adsee_engine.creatives import encode
from adsee_engine.editing.variant import Variant
from adsee_engine.workflows.creatives import load_creative, store_creative
from db.queries.variants import add_variant
from db.schema.ads import ads, delivery

AWKWARD_TEXTS = [
    "**Big** _sale_ [now](http://localhost/x) ![i](x) :red[hot] :smile: a -> b $x^2$ `c`",
    '<img src=x onerror="document.title=1"><b>bold</b> &amp; <script>1</script>',
    "'); DROP TABLE ads; -- 100% :name ?",
    "=cmd|' /C calc'!A0",
    "夏季大促销 全场五折",
    "تخفيضات الصيف الكبرى",
    "Go 🚀 👩‍👩‍👧 now",
]
PATCH = np.s_[8:24, 8:24]  # where a sample edit differs from its original


def picture(seed=0, size=(64, 48)):
    """Smooth colours that differ with the seed."""
    coarse = np.random.default_rng(seed).integers(40, 200, (4, 4, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows(workspace, query):
    with workspace.read() as connection:
        return [tuple(row) for row in connection.execute(sa.text(query))]


def add_ad(workspace, ad_id, *, data=None, impressions=1000, clicks=20, **columns):
    data = data or saved(picture(list(ad_id.encode())), "JPEG")
    creative_hash = store_creative(workspace, data, name=ad_id).content_hash
    with workspace.write() as connection:
        connection.execute(ads.insert().values(ad_id=ad_id, creative_hash=creative_hash, **columns))
        counts = {"impressions": impressions, "clicks": clicks}
        connection.execute(delivery.insert().values(ad_id=ad_id, **counts))
    return creative_hash


def add_edit(workspace, ad_id, *, lighter=30, changes=None, **fields):
    """Stores an edit that lightens one patch of the ad's picture, and returns its id."""
    changes = {"smile": 0.8, "eyes": -0.3} if changes is None else changes
    with workspace.write() as connection:
        source = connection.scalar(sa.select(ads.c.creative_hash).where(ads.c.ad_id == ad_id))
        original = load_creative(workspace, source)
        pixels = original.pixels.copy()
        pixels[PATCH] = np.minimum(pixels[PATCH].astype(int) + lighter, 255)
        variant = Variant(
            ad_id=ad_id,
            source_hash=source,
            creative_hash=store_creative(workspace, encode(original, pixels), name="").content_hash,
            predicted_lift=0.04,
            low=-0.01,
            high=0.09,
            editor="mobilestylegan-transfer",
            changes=changes,
            directions=list(changes),
            coefficients=[list(changes.values())],
            identity_distance=0.12,
        )
        return add_variant(connection, replace(variant, **fields))
