"""Features of many creatives. Each is decoded once, while the networks run on those before it."""

from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from adsee_engine.creatives import Creative
from adsee_engine.features.pictures import PictureFeatures, creative_features
from adsee_engine.features.record import PICTURE_PARTS
from adsee_engine.settings import DEFAULTS, Settings
from adsee_engine.weights.batches import batch_size

_BATCH_PIXELS = 30_000_000


def feature_batches(
    creatives: Iterable[Creative],
    settings: Settings = DEFAULTS,
    parts: Collection[str] = PICTURE_PARTS,
) -> Iterator[tuple[list[Creative], PictureFeatures]]:
    """In order. `creatives` is drawn from in another thread, and at most one batch ahead."""
    waiting, size = iter(creatives), batch_size()
    with ThreadPoolExecutor(1) as decoder:
        coming = decoder.submit(_next_batch, waiting, size)
        while batch := coming.result():
            coming = decoder.submit(_next_batch, waiting, size)
            yield batch, creative_features(batch, settings, parts)


def _next_batch(creatives: Iterator[Creative], size: int) -> list[Creative]:
    batch, pixels = [], 0
    for creative in creatives:
        batch.append(creative)
        pixels += creative.width * creative.height
        if len(batch) == size or pixels > _BATCH_PIXELS:
            break
    return batch
