"""Each measure of a video, in the order of its vector. docs/reference/video.md defines them."""

import numpy as np

from adsee_engine.features.multimedia.names import Feature

OPENING_SECONDS = 3.0
SEEN = {
    "seconds": "Length in seconds",
    "aspect": "Width over height",
    "cut_count": "Cuts",
    "pace": "Cuts a minute",
    "opening_cuts": "Cuts in the first three seconds",
    "motion": "Motion",
    "opening_motion": "Motion in the first three seconds",
    "loudness": "Loudness",
    "opening_loudness": "Loudness in the first three seconds",
    "sound_share": "Share of the time with sound",
    "first_face": "Seconds to the first face",
    "first_text": "Seconds to the first words on screen",
}
HEARD = {
    "first_speech": "Seconds to the first spoken words",
    "speech_rate": "Spoken words a minute",
}
VIDEO_FEATURES = tuple(Feature(name, label, "Video") for name, label in (SEEN | HEARD).items())
VIDEO_NAMES = tuple(feature.name for feature in VIDEO_FEATURES)


def video_measure(rows: np.ndarray, name: str) -> np.ndarray:
    """NaN for what is no video, and for a time that never comes. `first_words` is either kind."""
    if name == "first_words":
        return np.fmin(video_measure(rows, "first_text"), video_measure(rows, "first_speech"))
    return rows[..., VIDEO_NAMES.index(name)]
