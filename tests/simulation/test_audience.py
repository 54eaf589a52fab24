import numpy as np

from adsee_engine.simulation.ads import portrait
from adsee_engine.simulation.audience import Audience


def test_the_audience_likes_a_smile_and_ignores_an_ad_without_a_face(ad_picture):
    audience = Audience()
    assert audience.liking(portrait(0, smile=1)) > audience.liking(portrait(0, smile=-1)) + 0.15
    assert audience.liking(ad_picture(14)) == 0


def test_clicks_follow_the_liking_and_repeat(ad_picture):
    audience = Audience(category_sd=0, campaign_sd=0, ad_sd=0, median_impressions=10**8)
    ad = {"ad_id": "a", "category": "b", "campaign": "c", "days": 3}
    impressions, clicks = audience.counts(ad_picture(1), **ad)
    assert np.allclose(clicks / impressions, 0.02 * np.exp(audience.liking(ad_picture(1))), 0.02)
    assert np.array_equal(clicks, audience.counts(ad_picture(1), **ad)[1])
