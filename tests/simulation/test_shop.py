from datetime import date

import numpy as np
import pandas as pd

from adsee_engine.simulation.shop.account import write_account
from adsee_engine.workflows.importing import import_ads
from adsee_engine.workflows.performance import performance
from adsee_engine.workflows.performance_view import View
from tests.samples import rows


def test_the_demos_export_imports_whole_and_performance_finds_what_was_put_in_it(
    workspace, tmp_path
):
    numbers = [n for n in range(36) if n % 10 not in (0, 3, 7)]  # portraits are slow to make
    export = write_account(numbers, tmp_path, last_day=date(2026, 6, 30))
    assert not import_ads(workspace, [export], simulated=True).left_out
    written = pd.read_csv(export)
    assert (written.date.max(), written.date.nunique()) == ("2026-06-30", 56)
    [totals] = rows(workspace, "SELECT sum(impressions), sum(revenue), sum(video_3s) FROM delivery")
    due = written[["impressions", "revenue", "3-second video plays"]].sum()
    np.testing.assert_allclose(totals, due)
    table = performance(workspace, View()).table()
    action = dict(zip(table.ad_ids.str[0], table.action, strict=True))
    assert [action[f"demo-{n:03}"] for n in (5, 9, 27)] == ["refresh", "pause", "refresh"]
    assert table.hook_rate.notna().sum() == 2
