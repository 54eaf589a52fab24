"""Each fast path beside the plain one."""

import threading

import numpy as np
import pytest
import torch
from PIL import Image

from adsee_engine.creatives import decode
from adsee_engine.errors import InputError
from adsee_engine.features import objects
from adsee_engine.features import pictures as streaming
from adsee_engine.features.embeddings import embed_with_minilm
from adsee_engine.features.multimedia.extract import multimedia_features
from adsee_engine.features.pictures import feature_batches, picture_features
from adsee_engine.weights.catalogue import DETR
from adsee_engine.weights.networks import load_network, resized_input
from tests.samples import picture, saved


def creative(number, size=(64, 48)):
    return decode(saved(picture(number, size)), name="sample")


@torch.inference_mode()
def test_the_streamlined_detector_finds_what_the_plain_one_does(ad_picture):
    pictures = [ad_picture(1), ad_picture(1)[::-1, ::-1] // 4]
    plain = load_network(DETR, auto_class="AutoModelForObjectDetection")
    inputs = resized_input(pictures, objects.input_size(pictures[0]))
    wanted = plain(inputs[:1]).logits.softmax(-1).amax(dim=1)[0].cpu().numpy()
    assert wanted[1] > objects.SURE  # a person
    assert objects.detections(pictures).chances[0].max(axis=0) == pytest.approx(wanted, abs=0.05)
    assert (objects.detect_objects(pictures)[0] == (wanted[objects.CLASSES] > objects.SURE)).all()


def test_streamed_batches_give_what_one_ad_at_a_time_does(ad_picture, monkeypatch):
    monkeypatch.setattr(streaming, "batch_size", lambda: 2)
    ads = [decode(saved(Image.fromarray(ad_picture(n))), name="ad") for n in (9, 14, 1)]
    parts = {"image", "face_latents", "fingerprint", "multimedia"}
    batches = [found.parts for _, found in feature_batches(ads, parts=parts)]
    assert [len(each["image"]) for each in batches] == [2, 1]
    for row, ad in enumerate(ads):
        alone = picture_features([ad.pixels], parts=parts).parts
        for name, values in (alone | {"multimedia": multimedia_features(ad)[None]}).items():
            np.testing.assert_allclose(batches[row // 2][name][row % 2], values[0], atol=2e-3)


def test_titles_keep_their_order_whatever_their_lengths():
    titles = ["A much longer headline about tents", "Sale", "夏季大促销"]
    alone = np.vstack([embed_with_minilm([title]) for title in titles])
    np.testing.assert_allclose(embed_with_minilm(titles), alone, atol=2e-3)


def test_the_next_batch_is_decoded_during_this_one_and_no_more(monkeypatch):
    drawn, second_batch = [], threading.Event()

    def creatives():
        for number in range(40):
            drawn.append(number)
            if number == 3:
                second_batch.set()
            yield creative(number)

    monkeypatch.setattr(streaming, "batch_size", lambda: 2)
    monkeypatch.setattr(streaming, "creative_features", lambda *_: second_batch.wait(10))
    batches = feature_batches(creatives())
    assert next(batches)[1]
    batches.close()
    assert drawn == [0, 1, 2, 3]


def test_large_pictures_make_small_batches(monkeypatch):
    monkeypatch.setattr(streaming, "_BATCH_PIXELS", 2 * 64 * 48)
    batches = feature_batches(map(creative, range(7)), parts={"fingerprint"})
    assert [len(batch) for batch, _ in batches] == [3, 3, 1]


def test_a_bad_file_is_reported_by_name():
    files = {"good.png": saved(picture()), "bad.png": b"not a picture"}
    with pytest.raises(InputError, match=r"bad\.png"):
        list(feature_batches((decode(d, name=n) for n, d in files.items()), parts={"fingerprint"}))
