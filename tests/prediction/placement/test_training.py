from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from adsee_engine.errors import InputError, ModelUnavailableError
from adsee_engine.features.multimedia.names import NAMES
from adsee_engine.prediction.placement.evaluation import new_ads_by_day
from adsee_engine.prediction.placement.holding_out import split_by_time, thinned
from adsee_engine.prediction.placement.library import KnownAd
from adsee_engine.prediction.placement.model import Bid, from_bytes, to_bytes
from adsee_engine.prediction.placement.pictures import PictureTerms, select_features
from adsee_engine.prediction.placement.training import evaluate, train
from tests.prediction.placement.made_up_logs import TRAFFIC, appeal, as_log, counts, vectors

ADS = 200


@pytest.fixture(scope="module")
def table():
    return counts(ADS)


@pytest.fixture(scope="module")
def log(table):
    return as_log(table)


@pytest.fixture(scope="module")
def trained(log):
    return train(log)


def test_pictures_that_matter_help_on_new_advertisers(trained, table):
    report = trained[1]
    new = report.slices["new_advertiser"]
    earlier = table.advertiser[table.date.astype(str) < "2026-06-29"]
    assert new.impressions == table.impressions[~table.advertiser.isin(set(earlier))].sum()
    assert new.results["selected"].low > 0.05
    assert new.results["selected"].gain > report.slices["all"].results["selected"].gain
    assert report.served in ("selected", "all")
    assert new.ads <= report.slices["new_campaign"].ads <= report.slices["new_creative"].ads


def test_the_test_days_have_no_say_in_tuning_or_selection(log, trained):
    late = log.day >= date(2026, 6, 29).toordinal()
    other = evaluate(replace(log, clicks=np.where(late, log.impressions // 9, log.clicks)), seed=0)
    assert other.selected == trained[1].selected
    assert other.tuned[trained[1].served].penalties._asdict() == trained[1].penalties


def test_selection_keeps_one_of_each_set_of_twins_and_little_noise(log):
    made = vectors(ADS)
    made[:, 2] = made[:, 0]
    log = replace(log, multimedia=made)
    selected = select_features(log, PictureTerms.fit(log, seed=0), seed=0)
    assert selected[0] in NAMES[:3]
    assert len(set(selected) & set(NAMES[:3])) == 1
    assert len(selected) < 10


def test_a_new_creative_is_scored_by_its_picture_and_its_context(trained, table):
    model = from_bytes(to_bytes(trained[0], "multimedia@1"), "multimedia@1")
    new = np.zeros((3, len(NAMES)), np.float32)
    new[:, :2] = [[-1], [1], [np.nan]]
    ads = [KnownAd(picture=name) for name in ("dull", "fine", "")]
    dull, fine, unknown = model.click_rates(ads, new, {})
    assert 1.3 * dull < unknown < fine / 1.3
    assert not model.has_seen(ads[0]) and model.has_seen(KnownAd("ad 007"))

    sums = table.groupby("placement")[["clicks", "impressions"]].sum()
    rates = [model.click_rates(ads[:1], new[:1], {"placement": name})[0] for name in sums.index]
    assert np.corrcoef(rates, sums.clicks / sums.impressions)[0, 1] > 0.98
    assert np.average(rates, weights=sums.impressions) == pytest.approx(dull, rel=0.001)


def test_ads_that_have_run_get_their_own_rates(trained, table):
    sums = table.groupby("ad_id")[["clicks", "impressions"]].sum()
    rates = trained[0].click_rates(list(map(KnownAd, sums.index)), vectors(ADS), {})
    assert rates @ sums.impressions == pytest.approx(sums.clicks.sum(), rel=0.01)
    assert np.corrcoef(rates, sums.clicks / sums.impressions)[0, 1] > 0.97
    assert np.corrcoef(np.log(rates), appeal(ADS))[0, 1] > 0.8


def test_a_setting_is_found_by_its_value_or_its_column(trained):
    model = trained[0]
    assert model.setting("publisher", "feed") == ("placement", "Feed")
    assert model.setting("user", "AGE=55+") == ("age", "55+")
    with pytest.raises(InputError, match=r'never seen "Fed". It knows placement: Article end'):
        model.setting("publisher", "Fed")
    with pytest.raises(InputError, match="no ad type columns"):
        model.setting("ad_type", "300x250")


def test_a_damaged_or_outdated_model_file_is_refused(trained):
    data = to_bytes(trained[0], "multimedia@1")
    with pytest.raises(ModelUnavailableError, match="damaged"):
        from_bytes(data[:-50], "multimedia@1")
    with pytest.raises(ModelUnavailableError, match="other features"):
        from_bytes(data, "multimedia@2")


def test_totals_by_ad_alone_are_tested_on_withheld_ads(table):
    totals = table.groupby("ad_id", as_index=False)[["impressions", "clicks"]].sum()
    report = train(as_log(totals, groups={}))[1]
    assert "no run of days" in report.split and report.new_ads is None
    assert list(report.slices) == ["new_creative", "all"]
    assert report.slices["new_creative"].ads == ADS // 5
    assert report.slices["new_creative"].results["selected"].gain > 0.1


def test_where_no_ad_arrives_late_some_are_withheld():
    log = as_log(counts(80, replace(TRAFFIC, new_ads=0, new_campaigns=0, new_advertisers=0)))
    split = split_by_time(log, seed=0)
    assert log.day[split.learned].max() < log.day[split.tested].min()
    assert log.fields["advertiser"][split.learned].count == 16
    assert log.fields["advertiser"][split.tested].count == 20


@pytest.mark.parametrize("ads", [1, 3])
def test_a_few_ads_with_no_pictures_get_the_baseline(ads):
    model, report = train(as_log(counts(ads), pictures=False))
    assert (report.served, model.terms) == ("baseline", None)
    assert "need 20 different pictures" in report.notes[-1]
    assert list(report.slices["all"].results) == ["baseline"]


def test_too_few_clicks_are_refused(log):
    with pytest.raises(InputError, match="have 0 clicks"):
        train(replace(log, clicks=0 * log.clicks))


def test_the_daily_share_of_new_ads_by_hand():
    running = {"2026-01-01": "ab", "2026-01-02": "abc", "2026-01-03": "acde"}
    table = pd.DataFrame([(d, ad) for d in running for ad in running[d]], columns=["date", "ad_id"])
    table = table.assign(advertiser=table.ad_id.replace(list("abcde"), ["x", "x", "x", "y", ""]))
    log = as_log(table.assign(impressions=9, clicks=1), groups={"advertiser": "ad"})
    found = new_ads_by_day(log, date(2026, 1, 2).toordinal())
    assert found.days == ["2026-01-02", "2026-01-03"]
    assert found.shares == {"advertiser": [0, 1 / 2], "creative": [1 / 3, 3 / 4]}


def test_thinning_keeps_every_click(log):
    single = log.with_counts(np.ones(len(log), int), (np.arange(len(log)) % 100 == 0).astype(int))
    thin = thinned(single, 1000, seed=0)
    assert thin.clicks.sum() == single.clicks.sum()
    assert len(thin) == pytest.approx(11 * single.clicks.sum(), rel=0.05)
    assert thinned(log, 1000, seed=0) is log


def test_bids_of_each_kind_are_put_in_one_currency():
    worth = [Bid.parse(bid).ecpm(0.02) for bid in ("cpm:2.50", "CPC:.4", "cpa:20@0.05")]
    assert worth == pytest.approx([2.5, 8, 20])
    for bid in ("2.50", "cpc:-1", "cpc:nan", "cpa:20", "cpa:20@5", "cpm:1@0.5"):
        with pytest.raises(InputError, match="bid"):
            Bid.parse(bid)
