import doctest

from hypothesis import given
from hypothesis import strategies as st

from adsee_engine.counts import ad_names
from adsee_engine.counts.ad_names import EDITED, ORIGINAL, ad_name, parse_ad_name

HASH = "0123456789abcdef" * 4


def test_the_documented_example_runs():
    assert doctest.testmod(ad_names) == (0, 3)


@given(
    st.text(min_size=1) | st.just("adsee_a_edited_0123456789ab"),
    st.sampled_from([ORIGINAL, EDITED]),
)
def test_any_id_comes_back_from_its_name(ad_id, arm):
    name = ad_name(ad_id, arm, HASH)
    assert not set(name) & set('/\\:*?"<>|,. ')
    assert parse_ad_name(f"Spring | {name}.png - Copy") == (ad_id, arm, HASH[:12])


def test_other_names_are_not_taken_for_ours():
    assert parse_ad_name("adsee_spring_edited_v2") is None
