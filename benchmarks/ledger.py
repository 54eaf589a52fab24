"""Random runs of a simulated account's exports, against its true totals; and a large re-import."""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import Any

from adsee_engine.workflows.importing import import_ads
from db.workspace import Workspace
from tests.counts.playing import Played, play

RUNS, FIRST_SEED = 2000, 2_000_000  # the rules were developed on lower seeds
RUNS_AT_ONCE = 100
ADS, DAYS, PLACEMENTS = 20, 500, 20


def run() -> dict[str, Any]:
    starts = range(FIRST_SEED, FIRST_SEED + RUNS, RUNS_AT_ONCE)
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        runs = [played for batch in pool.map(_play_from, starts) for played in batch]
    plain, awkward = ([each for each in runs if each.is_plain == kind] for kind in (True, False))
    return {
        "simulated": True,
        "runs": len(runs),
        "loads": sum(each.loads for each in runs),
        "silent_errors": sum(bool(each.errors) for each in runs),
        "needless_questions": sum(len(r.questions) for r in plain) / sum(r.loads for r in plain),
        "plain_loads": sum(each.loads for each in plain),
        "awkward_loads_asked_about": round(
            sum(r.refused for r in awkward) / sum(r.loads for r in awkward), 3
        ),
        "errors": [error for each in runs for error in each.errors][:10],
        "reimport": _reimport(),
    }


def _play_from(seed: int) -> list[Played]:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(Path(scratch, "workspace"), create=True)
        return [play(workspace, Path(scratch), seed + n) for n in range(RUNS_AT_ONCE)]


def _reimport() -> dict[str, float]:
    """The time of each later import, over that of the first."""
    restated_days = {
        "first": 0,
        "same_file": 0,
        "last_days_restated": 3,
        "every_row_restated": DAYS,
    }
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        workspace, path = Workspace(Path(scratch, "workspace"), create=True), Path(scratch, "a.csv")
        for name, days in restated_days.items():
            _write_report(path, days)
            start = time.perf_counter()
            import_ads(workspace, [path], simulated=True)
            seconds[name] = time.perf_counter() - start
    first = seconds.pop("first")
    ratios = {name: round(taken / first, 2) for name, taken in seconds.items()}
    return {"rows": ADS * DAYS * PLACEMENTS, "first_seconds": round(first, 1)} | ratios


def _write_report(path: Path, restated_days: int) -> None:
    random, lines = Random(0), ["Ad ID,Day,Placement,Impressions,Link clicks,Amount spent (USD)"]
    for ad, day, placement in product(range(ADS), range(DAYS), range(PLACEMENTS)):
        shown = random.randint(100, 5000) - (day >= DAYS - restated_days)
        when = date(2025, 1, 1) + timedelta(days=day)
        figures = f"{shown},{random.randint(0, 60)},{random.uniform(0, 20):.2f}"
        lines.append(f"{238_400_000 + ad},{when},Placement {placement},{figures}")
    path.write_text("\n".join(lines), encoding="utf-8")
