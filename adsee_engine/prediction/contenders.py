"""What `adsee compare` compares: the paper's base models and feature sets, and two references."""

from dataclasses import dataclass

BASE_MODELS = (
    *("DeepFM", "CCPM", "PNN", "WDL", "MLR", "NFM", "AFM", "DCNMix", "xDeepFM", "AutoInt"),
    *("ONN", "FiBiNET", "IFM", "DIFM", "AFN"),
)
# The multimedia features that stand in for NIMA's score, whose weights AdSEE does not have.
IMAGE_QUALITY = (
    *("sharpness", "contrast", "luma_mean", "luma_sd"),
    *("saturation_mean", "colourfulness", "naturalness", "harmony_best"),
)
# Each is a block of a design, or some of one block's columns.
FEATURES = {
    "category": "category",
    "objects": "objects",
    "face_count": "face count",
    "face_latents": "face latents",
    "image": "both image embeddings",
    "resnet": "ResNet-18",
    "dino": "DINOv2",
    "text": "text embedding",
    "measures": "face measures",
    "multimedia": "multimedia features",
    "image_quality": "image quality",
}
_SPARSE = ("category", "objects", "face_count")
_SIX = (*_SPARSE, "face_latents", "image", "text")
_EVERY = (*_SIX, "measures", "multimedia")


@dataclass(frozen=True)
class Contender:
    label: str
    features: tuple[str, ...]
    model: str = "AutoInt"  # a base model, "paper", "ridge" or "category_mean"
    needs: str | None = None  # the feature without which it would say nothing


def _adding(label: str, feature: str, to: tuple[str, ...]) -> Contender:
    return Contender(label, (*to, feature), needs=feature)


def _c5(label: str, *, without: str | None = None) -> Contender:
    features = (*_SPARSE, "face_latents", "resnet")
    return Contender(label, tuple(f for f in features if f != without), needs=without or "resnet")


CONTENDERS = {
    "category_mean": Contender("Category mean", ("category",), "category_mean"),
    "ridge": Contender("Ridge regression", _EVERY, "ridge"),
    **{kind.lower(): Contender(kind, _EVERY, kind) for kind in BASE_MODELS},
    "nima_stand_in": _adding("Image quality (stand-in for NIMA)", "image_quality", _SPARSE),
    "resnet": _adding("Image embedding: ResNet-18", "resnet", _SPARSE),
    "dino": _adding("Image embedding: DINOv2", "dino", _SPARSE),
    "face_latents": _adding("Face latents", "face_latents", _SPARSE),
    "combined": Contender("The paper's six features", _SIX),
    "c1": _c5("C1: without category", without="category"),
    "c2": _c5("C2: without face count", without="face_count"),
    "c3": _c5("C3: without image embedding", without="resnet"),
    "c4": _c5("C4: without face latents", without="face_latents"),
    "c5": _c5("C5: all five features"),
    "paper_training": Contender("Six features, the paper's training", _SIX, "paper"),
    "with_measures": _adding("Six features and face measures", "measures", _SIX),
    "with_multimedia": _adding("Six features and multimedia", "multimedia", _SIX),
}
REFERENCES = ("ridge", "category_mean")


@dataclass(frozen=True)
class Question:
    title: str
    about: str
    contenders: tuple[str, ...]


QUESTIONS = {
    "base_models": Question(
        "Base models",
        "The paper's table 4: each model sees every feature, and is trained in the same way.",
        tuple(kind.lower() for kind in BASE_MODELS),
    ),
    "one_feature": Question(
        "One feature at a time",
        "The paper's table 2: AutoInt with category, objects, face count and one more feature. "
        "NIMA itself is not used: eight of AdSEE's image-quality features stand in for it.",
        ("nima_stand_in", "resnet", "dino", "face_latents", "combined"),
    ),
    "one_left_out": Question(
        "One feature left out",
        "The paper's table 3: AutoInt with category (its product name), objects, face count, "
        "face latents and ResNet-18, less one of them.",
        ("c1", "c2", "c3", "c4", "c5"),
    ),
    "additions": Question(
        "AdSEE's additions",
        "From the paper's features and training settings to the AutoInt that AdSEE trains, "
        "which has both added features.",
        ("paper_training", "combined", "with_measures", "with_multimedia", "autoint"),
    ),
}
