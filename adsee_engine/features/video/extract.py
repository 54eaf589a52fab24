"""Everything that the predictor, tags and search see of a video, beyond its cover."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from adsee_engine.creatives import thumbnail
from adsee_engine.creatives.video.file import VideoFile
from adsee_engine.features.meaning import embed_pictures
from adsee_engine.features.multimedia.extract import count_words
from adsee_engine.features.pictures import embed_words, fingerprints
from adsee_engine.features.video.measures import measure
from adsee_engine.features.video.names import OPENING_SECONDS, SEEN
from adsee_engine.features.video.scan import Scan, scan
from adsee_engine.features.video.speech import HEARD_SECONDS, Said, transcribe
from adsee_engine.settings import Settings

_IN_OPENING, _IN_WHOLE = 2, 5  # stills that are embedded
_SCENES_SHOWN, _SHOWN_SIDE = 12, 240
_COARSEST = np.argsort(np.add.outer(np.arange(8), np.arange(8)).ravel(), kind="stable")[1:33]


@dataclass(frozen=True, eq=False)
class SeenVideo:
    vectors: dict[str, np.ndarray]  # by part
    cuts: list[float]
    cuts_until: float
    lettering: list[str]
    moments: np.ndarray  # the meaning of each still that was embedded
    strips: list[tuple[str, float, bytes]]  # opening or scenes, a time and a JPEG


def see(video: VideoFile, settings: Settings) -> SeenVideo:
    scanned = scan(video)
    opening, whole = scanned.spread(_IN_OPENING, OPENING_SECONDS), scanned.spread(_IN_WHOLE)
    places = sorted({*opening, *whole})
    with ThreadPoolExecutor(1) as beside:  # that needs no torch, so it runs meanwhile
        measuring = beside.submit(measure, video, scanned)
        moments = embed_pictures([scanned.stills[place].pixels for place in places])
        values, lettering = measuring.result()
    vectors = {
        "video": np.array([values[name] for name in SEEN]),
        "opening": _unit(moments[np.searchsorted(places, opening)].mean(axis=0)),
        "meaning": _unit(moments[np.searchsorted(places, whole)].mean(axis=0)),
        "fingerprint": _fingerprint(scanned),
        "words": embed_words([" ".join(lettering)], settings)[0],
    }
    scenes = [scanned.stills[place] for place in scanned.scenes(_SCENES_SHOWN)]
    strips = [
        (strip, still.seconds, thumbnail(still.pixels, side=_SHOWN_SIDE))
        for strip, stills in (("opening", scanned.opening), ("scenes", scenes))
        for still in stills
    ]
    return SeenVideo(vectors, scanned.cuts, scanned.cuts_until, lettering, moments, strips)


def hear(video: VideoFile, settings: Settings) -> tuple[dict[str, np.ndarray], list[Said]]:
    """The parts that rest on speech, and the speech."""
    said = transcribe(video.sound(HEARD_SECONDS))
    text = " ".join(each.text for each in said)
    rate = 60 * count_words(text) / min(video.seconds, HEARD_SECONDS)
    talk = np.array([said[0].seconds if said else np.nan, rate])
    return {"talk": talk, "speech": embed_words([text], settings)[0]}, said


def _fingerprint(scanned: Scan) -> np.ndarray:
    """Half from the opening and half from the rest, so that a near-copy must share both."""
    waves = fingerprints([still.pixels for still in scanned.stills])[:, _COARSEST]
    count = len(scanned.opening)
    halves = waves[:count], waves[min(count, len(waves) - 1) :]
    return np.concatenate([_unit(half.mean(axis=0)) for half in halves]) / np.sqrt(2)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-3)
