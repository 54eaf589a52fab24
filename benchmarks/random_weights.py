"""Stand-ins for the large models, on a machine that cannot fetch them. They are as slow."""

import os
import zipfile
from pathlib import Path

from adsee_engine.weights.catalogue import CATALOGUE, DETR, DINO, MINILM, SIGLIP
from adsee_engine.weights.fetch import find_model, model_folder

LARGE = dict.fromkeys((SIGLIP, DINO, MINILM), "AutoModel") | {DETR: "AutoModelForObjectDetection"}


def pack_shapes(archive: zipfile.ZipFile) -> None:
    """All of each one's files but its weights."""
    for model in LARGE:
        for name in model.files.keys() - {"model.safetensors"}:
            archive.write(model_folder(model) / name, f"{model.name}/{name}")


def use_random_weights(packed: Path, folder: Path) -> None:
    """For this process and its helpers. They are written to `folder`, never to the cache."""
    import transformers

    with zipfile.ZipFile(packed) as archive:
        archive.extractall(folder)
    for model in CATALOGUE:
        if model in LARGE:
            config = transformers.AutoConfig.from_pretrained(folder / model.name)
            network = getattr(transformers, LARGE[model]).from_config(config)
            network.save_pretrained(folder / model.name)
        elif found := find_model(model):
            (folder / model.name).symlink_to(found.resolve())
    os.environ["ADSEE_MODELS"] = str(folder)
