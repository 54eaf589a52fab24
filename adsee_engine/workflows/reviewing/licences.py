"""Which non-commercial models had a part in some edits."""

from collections.abc import Iterable

import sqlalchemy as sa

from adsee_engine.features.record import face_encoder
from adsee_engine.weights.catalogue import MOBILESTYLEGAN, STYLEGAN2_E4E, PretrainedModel
from db.queries.reviews import Edit, approved_edits
from db.queries.settings import settings_by_model

_GENERATORS = {"mobilestylegan": MOBILESTYLEGAN, "stylegan2": STYLEGAN2_E4E}


def non_commercial_models(
    connection: sa.Connection, edits: Iterable[Edit]
) -> dict[int, list[PretrainedModel]]:
    """By edit id: the generator that made the edit, and the one whose latents chose it."""
    trained_with, found = settings_by_model(connection), {}
    for edit in edits:
        names = {(edit.editor or "").partition("-")[0]}
        if edit.origin == "search" and edit.model_id in trained_with:
            names.add(face_encoder(trained_with[edit.model_id]))
        found[edit.id] = [model for name, model in _GENERATORS.items() if name in names]
    return found


def licence_lines(used: Iterable[list[PretrainedModel]]) -> list[str]:
    models = dict.fromkeys(model for each in used for model in each)
    return [f"Non-commercial model used: {model.name}. {model.licence}." for model in models]


def approved_licence_lines(connection: sa.Connection) -> list[str]:
    return licence_lines(non_commercial_models(connection, approved_edits(connection)).values())
