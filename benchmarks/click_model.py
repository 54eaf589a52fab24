"""From a simulated impression log to a click model, beside FeatureHasher and LogisticRegression.

Both fit the same features under the same penalty. The rival is spared the empty buckets, with
which its L-BFGS would be many times slower. Then `adsee clicks train` runs on ten million rows.
"""

import tempfile
import time
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from adsee_engine.counts.options import ReadOptions
from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.features.record import extractor
from adsee_engine.prediction.placement.design import HashedMatrix
from adsee_engine.prediction.placement.fitting import Penalties, loss_and_rates
from adsee_engine.prediction.placement.library import with_library
from adsee_engine.prediction.placement.log import BUCKETS
from adsee_engine.prediction.placement.reading import read_click_log
from adsee_engine.prediction.placement.training import fitted
from benchmarks.exchange_log import CREATIVES, creative_appeal, write_log
from benchmarks.lift import ADSEE, timed
from db.bulk import insert_rows
from db.queries.features import add_vectors
from db.schema.ads import ads
from db.workspace import Workspace

ROWS, MOST_ROWS = 1_000_000, 10_000_000
PENALTY = 64.0
# Eight of the paper's columns: with all fourteen, the rival alone takes several minutes.
GROUPS = (
    ("publisher_id", "section_id"),
    ("age", "gender"),
    ("advertiser_id", "campaign_id", "creative_id"),
    ("ad_size",),
)
COLUMNS = [name for group in GROUPS for name in group]


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        compared = side_by_side(Path(scratch))
        return {"simulated": True, **compared, "at_ten_million_rows": whole_command(Path(scratch))}


def side_by_side(folder: Path) -> dict[str, Any]:
    write_log(log := folder / "log.csv", ROWS, COLUMNS)
    (seconds, loss), (their_seconds, their_loss) = _ours(log), _theirs(log)
    return {
        "rows": ROWS,
        "speedup": round(their_seconds / seconds, 1),
        "adsee_seconds": round(seconds, 1),
        "scikit_learn_seconds": round(their_seconds, 1),
        "adsee_penalised_loss": round(loss, 1),
        "scikit_learn_penalised_loss": round(their_loss, 1),
    }


def _ours(path: Path) -> tuple[float, float]:
    start = time.perf_counter()
    log = with_library(read_click_log([path], ReadOptions()).log, []).summed()
    weights = fitted(log, None, Penalties(PENALTY, PENALTY))
    seconds, design = time.perf_counter() - start, HashedMatrix.of(log)
    values = weights.of(design)
    return seconds, loss_and_rates(design, values)[0] + _penalty(values[1:])


def _theirs(path: Path) -> tuple[float, float]:
    start = time.perf_counter()
    table = pd.read_csv(path, engine="pyarrow", usecols=[*COLUMNS, "clicked"])
    single = {name: f"{name}=" + table[name] for name in COLUMNS}
    pairs = [pair for groups in combinations(GROUPS, 2) for pair in product(*groups)]
    features = [*single.values(), *(single[one] + "&" + single[other] for one, other in pairs)]
    hasher = FeatureHasher(BUCKETS, input_type="string", alternate_sign=False)
    matrix = hasher.transform(zip(*(each.tolist() for each in features), strict=True))
    columns = np.cumsum(np.bincount(matrix.indices) > 0, dtype=np.int32)[matrix.indices] - 1
    matrix = sparse.csr_array((matrix.data, columns, matrix.indptr))
    model = LogisticRegression(C=1 / PENALTY, max_iter=1000).fit(matrix, table.clicked)
    seconds = time.perf_counter() - start
    loss = log_loss(table.clicked, model.predict_proba(matrix), normalize=False)
    return seconds, loss + _penalty(model.coef_)


def _penalty(weights: np.ndarray) -> float:
    return PENALTY * float(np.square(weights).sum(dtype=float)) / 2


def whole_command(folder: Path) -> dict[str, Any]:
    """Reading, tuning, the four trial models, the tests and the last fit, with made-up pictures."""
    write_log(log := folder / "log.csv", MOST_ROWS)
    workspace = Workspace(folder / "workspace", create=True)
    vectors = np.random.default_rng(0).normal(size=(CREATIVES, len(NAMES)))
    vectors[:, :4] += creative_appeal()[:, None] / creative_appeal().std()
    rows = [{"ad_id": f"cre-{n}", "creative_hash": f"{n:064x}"} for n in range(CREATIVES)]
    with workspace.write() as connection:
        insert_rows(connection, ads, rows)
        keys = [(row["creative_hash"], extractor("multimedia")) for row in rows]
        add_vectors(connection, dict(zip(keys, vectors, strict=True)))
    command = ("clicks", "train", log, "--simulated", "--json", "--workspace", workspace.folder)
    trained = timed(ADSEE, *command)
    if trained.output["impressions"] != MOST_ROWS:
        raise RuntimeError("Some rows of the largest log were not counted.")
    return {
        "seconds": round(trained.seconds),
        "peak_megabytes": round(trained.megabytes),
        "occupied_buckets": trained.output["buckets"],
        "served": trained.output["served"],
    }
