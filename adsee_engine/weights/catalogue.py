"""Every pretrained model that AdSEE uses, with its source, checksums and licence."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Wheel:
    """The maker's own wheel, fetched through the user's package index and never installed."""

    requirement: str
    platform: str


@dataclass(frozen=True)
class Hub:
    repository: str
    revision: str


@dataclass(frozen=True)
class DlibModels:
    """dlib's own model repository, which serves each file compressed with bzip2."""

    url: str = "https://github.com/davisking/dlib-models/raw/master"


@dataclass(frozen=True, eq=False)
class PretrainedModel:
    name: str
    role: str
    source: Wheel | Hub | DlibModels
    files: dict[str, str]  # path at the source -> SHA-256; a hub revision pins its own files
    licence: str
    commercial: bool


_MEDIAPIPE = Wheel("mediapipe==0.10.21", "manylinux_2_28_x86_64")
_NETWORK_FILES = dict.fromkeys(["config.json", "model.safetensors"], "")

MOBILESTYLEGAN = PretrainedModel(
    "mobilestylegan",
    "face generator",
    Wheel("random-face==2021.7.21.1", "any"),
    {
        "random_face/data/MappingNetwork.bin": (
            "212dd716bdb556e18db603ea97300d4fa3c872b878c726b2402fea80820e7305"
        ),
        "random_face/data/MappingNetwork.xml": (
            "73e2096cad6e696e4af47df2477e048ab4c42c0e0dec83c7c66604822689e55b"
        ),
        "random_face/data/SynthesisNetwork.bin": (
            "c7da15fa22d508c82e1c30dd6b4cdf67fe3ccdddaf85b310ee764dbf0c289645"
        ),
        "random_face/data/SynthesisNetwork.xml": (
            "7918fce515243954d3e06628cb39a23902d6b1d5d02932cc0c2faee7a2aeeedd"
        ),
    },
    "Apache-2.0 package; the weights derive from FFHQ and StyleGAN2, which are non-commercial",
    commercial=False,
)
MEDIAPIPE = PretrainedModel(
    "mediapipe",
    "face mesh, eye contours, second face detector, hands",
    _MEDIAPIPE,
    {
        "mediapipe/modules/face_landmark/face_landmark.tflite": (
            "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814"
        ),
        "mediapipe/modules/iris_landmark/iris_landmark.tflite": (
            "d1744d2a09c25f501d39eba4faff47e53ecca8852c5ce19bce8eeac39357521f"
        ),
        "mediapipe/modules/face_detection/face_detection_short_range.tflite": (
            "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8"
        ),
        "mediapipe/modules/palm_detection/palm_detection_lite.tflite": (
            "e9a4aaddf90dda56a87235303cf00e4c2d3fb28725f68fd88772997dac905c18"
        ),
        "mediapipe/modules/hand_landmark/hand_landmark_lite.tflite": (
            "048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6"
        ),
    },
    "Apache-2.0",
    commercial=True,
)
PERSON_SEGMENTER = PretrainedModel(
    "mediapipe-segmenter",
    "person masks",
    _MEDIAPIPE,
    {
        "mediapipe/modules/selfie_segmentation/selfie_segmentation.tflite": (
            "9ee168ec7c8f2a16c56fe8e1cfbc514974cbbb7e434051b455635f1bd1462f5c"
        )
    },
    "Apache-2.0",
    commercial=True,
)
STYLEGAN2_E4E = PretrainedModel(
    "stylegan2-e4e",
    "the paper's face generator and encoder",
    Hub("AIRI-Institute/HairFastGAN", "main"),  # not pinned, so it is loaded as tensors alone
    {"pretrained_models/encoder4editing/e4e_ffhq_encode.pt": ""},
    "Non-commercial: NVIDIA's StyleGAN2 licence, and FFHQ",
    commercial=False,
)
DLIB_RECOGNISER = PretrainedModel(
    "dlib-recogniser",
    "identity check",
    DlibModels(),
    {
        "shape_predictor_5_face_landmarks.dat": (
            "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888"
        ),
        "dlib_face_recognition_resnet_model_v1.dat": (
            "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30"
        ),
    },
    "Public domain",
    commercial=True,
)
DLIB_68_POINTS = PretrainedModel(
    "dlib-68-points",
    "alignment for e4e; independent measures for benchmarks and the simulated audience",
    DlibModels(),
    {
        "shape_predictor_68_face_landmarks.dat": (
            "fbdc2cb80eb9aa7a758672cbfdda32ba6300efe9b6e6c7a299ff7e736b11b92f"
        )
    },
    "Non-commercial, because of its training data",
    commercial=False,
)
DETR = PretrainedModel(
    "detr-resnet-50",
    "the paper's objects; person masks",
    Hub("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"),
    _NETWORK_FILES,
    "Apache-2.0",
    commercial=True,
)
RESNET = PretrainedModel(
    "resnet-18",
    "face encoder; the paper's image embedding",
    Hub("microsoft/resnet-18", "65a5785d9156231087c481e0c7dd33a5ff6f7e3e"),
    _NETWORK_FILES,
    "Apache-2.0",
    commercial=True,
)
DINO = PretrainedModel(
    "dinov2-small",
    "the paper's image embedding",
    Hub("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"),
    _NETWORK_FILES,
    "Apache-2.0",
    commercial=True,
)
SIGLIP = PretrainedModel(
    "siglip2-base",
    "what a picture shows: prediction, tags and search",
    Hub("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"),
    _NETWORK_FILES | {"tokenizer.json": ""},
    "Apache-2.0",
    commercial=True,
)
MINILM = PretrainedModel(
    "multilingual-minilm",
    "text embedding",
    Hub(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ),
    _NETWORK_FILES | dict.fromkeys(["tokenizer.json", "tokenizer_config.json"], ""),
    "Apache-2.0",
    commercial=True,
)
BERT_CHINESE = PretrainedModel(
    "bert-base-chinese",
    "the paper's text embedding",
    Hub("google-bert/bert-base-chinese", "8f23c25b06e129b6c986331a13d8d025a92cf0ea"),
    MINILM.files,
    "Apache-2.0",
    commercial=True,
)
WHISPER = PretrainedModel(
    "whisper-base",
    "speech in videos",
    Hub("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb"),
    MINILM.files | dict.fromkeys(["generation_config.json", "preprocessor_config.json"], ""),
    "Apache-2.0",
    commercial=True,
)

CATALOGUE = tuple(value for value in list(globals().values()) if isinstance(value, PretrainedModel))
# Those that only one choice of the settings needs.
BY_CHOICE = {
    "mobilestylegan": (MOBILESTYLEGAN,),
    "stylegan2": (STYLEGAN2_E4E, DLIB_68_POINTS),
    "minilm": (MINILM,),
    "bert-chinese": (BERT_CHINESE,),
}
