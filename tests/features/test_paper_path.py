import cv2
import numpy as np
import pytest
import torch
import transformers

from adsee_engine.errors import ModelUnavailableError
from adsee_engine.faces.find import find_faces
from adsee_engine.features.pictures import face_features, pooled
from adsee_engine.features.record import extractor, widths
from adsee_engine.papers.features import isolated, person_masks
from adsee_engine.settings import CHOICES, PRESETS, Settings


def test_faces_pool_by_maximum_by_average_or_side_by_side():
    codes = np.array([[1.0, -4], [3, -2]])
    assert pooled(codes, "max").tolist() == [3, -2]
    assert pooled(codes, "average").tolist() == [2, -3]
    assert pooled(codes, "concatenated").tolist() == [1, -4, 3, -2, 0, 0, 0, 0, 0, 0]
    assert len(pooled(np.ones((7, 2)), "concatenated")) == 10


def test_each_way_of_reading_faces_has_its_own_name_values_and_width(ad_picture):
    ways = [Settings(pooling=name) for name in CHOICES["pooling"]]
    ways += [Settings(person_masks="mediapipe"), Settings(face_latents="generator")]
    faces = [find_faces(ad_picture(9))]
    found = [face_features([ad_picture(9)], faces, way)["face_latents"] for way in ways]
    assert [values.shape[1] for values in found] == [widths(way)["face_latents"] for way in ways]
    assert len({values.tobytes() for values in found}) == len(ways)
    assert len({extractor("face_latents", way) for way in ways}) == len(ways)
    assert len({extractor("image", way) for way in ways}) == 1


def test_each_face_keeps_its_own_person_sharp_and_the_other_is_blurred(ad_picture):
    pixels, faces = ad_picture(9), find_faces(ad_picture(9))

    def detail(picture, face):
        left, top, width, height = face.box
        return cv2.Laplacian(picture[top : top + height, left : left + width], cv2.CV_32F).std()

    for own, (picture, _) in enumerate(isolated(pixels, faces, PRESETS["paper"])):
        kept = [detail(picture, face) / detail(pixels, face) for face in faces]
        assert kept[own] > 0.9 > 0.4 > kept[1 - own]


def test_a_transformers_instance_model_serves_from_a_folder(tmp_path):
    """A tiny DETR with a mask head, set by hand to call everything a person."""
    backbone = transformers.ResNetConfig(
        depths=[1] * 4, hidden_sizes=[256, 512, 1024, 2048], out_indices=[1, 2, 3, 4]
    )
    config = transformers.DetrConfig(
        backbone_config=backbone,
        encoder_layers=1,
        decoder_layers=1,
        num_queries=1,
        id2label={0: "person"},
    )
    model = transformers.DetrForSegmentation(config)
    with torch.no_grad():
        model.detr.class_labels_classifier.bias[0] = 50
    model.save_pretrained(tmp_path)
    transformers.DetrImageProcessor(size={"height": 64, "width": 64}).save_pretrained(tmp_path)
    (mask,) = person_masks(np.zeros((40, 50, 3), dtype=np.uint8), str(tmp_path))
    assert (mask.shape, mask.dtype) == ((40, 50), bool)
    with pytest.raises(ModelUnavailableError, match="person_masks=mediapipe"):
        person_masks(np.zeros((40, 50, 3), dtype=np.uint8), str(tmp_path / "missing"))


def test_bert_chinese_takes_the_maximum_over_real_tokens_only():
    embed = Settings(text_model="bert-chinese").part("text_model")
    alone, padded = embed(["好"]), embed(["好", "去海边的廉价航班"])
    assert padded.shape == (2, 768)
    assert alone[0] == pytest.approx(padded[0], abs=1e-3)
