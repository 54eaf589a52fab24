import numpy as np
import pytest

from adsee_engine.features.embeddings import embed_with_minilm
from adsee_engine.features.meaning import embed_phrases, embed_pictures
from adsee_engine.features.pictures import embed_words
from adsee_engine.settings import DEFAULTS


def test_phrases_in_any_language_find_their_picture(ad_picture):
    pictures = embed_pictures([ad_picture(0), np.full((9, 500, 3), (220, 0, 0), dtype=np.uint8)])
    phrases = embed_phrases(
        ["An advert with a face", "Eine rote Fläche", "有人脸的广告", "🙂" * 9999]
    )
    assert np.linalg.norm([*pictures, *phrases], axis=1) == pytest.approx(1, abs=1e-5)
    assert (phrases[:3] @ pictures.T).argmax(axis=1).tolist() == [0, 1, 0]
    assert embed_phrases([" an ADVERT  with a face"])[0] @ phrases[0] > 0.999
    assert embed_phrases([]).shape == embed_pictures([]).shape == (0, 768)


def test_a_pictures_words_are_embedded_as_a_headline_and_missing_without_any():
    none, some = embed_words(["", "Half price today"], DEFAULTS)
    assert np.isnan(none).all()
    assert some == pytest.approx(embed_with_minilm(["Half price today"])[0], abs=1e-5)
