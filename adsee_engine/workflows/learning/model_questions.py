"""Short questions to the model in use: how would new creatives do, and what drives a score?"""

from collections.abc import Sequence

from adsee_engine.errors import InputError
from adsee_engine.workflows.background.job_kinds import Options, Save
from adsee_engine.workflows.learning.features import features_of, read_features
from adsee_engine.workflows.learning.predictors import predictor_in_use
from db.queries.features import AdContent, ad_contents
from db.queries.model_history import scored_sample
from db.workspace import Workspace

COMPARED_ADS = 200


def click_rates(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    """Answers with a rate for each stored creative in `hashes`."""
    _, predictor = predictor_in_use(workspace)
    hashes = options["hashes"]
    ads = [AdContent(each, each, options["title"] or None, options["category"]) for each in hashes]
    rates = predictor.click_rates(features_of(workspace, ads)).tolist()
    return lambda _connection: dict(zip(hashes, rates, strict=True))


def drivers(workspace: Workspace, _items: Sequence[str], options: Options) -> Save:
    """Answers with each feature's effect on one ad's predicted click rate, as a fraction."""
    model, predictor = predictor_in_use(workspace)
    with workspace.read() as connection:
        ad = ad_contents(connection, [options["ad_id"]])
        others = ad_contents(connection, scored_sample(connection, model.id, limit=COMPARED_ADS))
        if not ad or not others:
            raise InputError("This ad cannot be compared until the model has scored the library.")
        library = read_features(connection, others)
    effects = predictor.contributions(features_of(workspace, ad), library)
    return lambda _connection: effects
