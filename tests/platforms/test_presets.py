import pytest

from adsee_engine.platforms.formats import BANNERS, FORMATS
from adsee_engine.platforms.presets import PRESETS


@pytest.mark.parametrize(
    ("name", "size", "limit", "fate"),
    [
        ("google-display", (300, 250), 150_000, "goes"),
        ("google-display", (1200, 628), 5_120_000, "goes"),
        ("google-display", (400, 400), 5_120_000, "goes"),
        ("google-display", (600, 500), 150_000, "halved"),
        ("google-display", (800, 600), 5_120_000, "noted"),
        ("google-responsive", (600, 314), 5_120_000, "goes"),
        ("google-responsive", (598, 313), 5_120_000, "refused"),
        ("google-responsive", (1000, 1011), 5_120_000, "refused"),
        ("google-banner", (1200, 1200), 150_000, "refused"),
        ("tiktok", (540, 960), 100_000_000, "goes"),
        ("tiktok", (1080, 1350), 100_000_000, "refused"),
        ("meta", (1080, 1350), 30_000_000, "goes"),
        ("meta", (300, 250), 30_000_000, "noted"),
    ],
)
def test_a_pictures_size_decides_its_rule(name, size, limit, fate):
    fit = PRESETS[name].fit_picture(*size)
    fates = {"refused": fit.refused, "noted": fit.fault, "halved": fit.halved, "goes": True}
    assert (fit.rule.still_bytes, next(filter(fates.get, fates))) == (limit, fate)


def test_every_format_that_adsee_makes_and_every_banner_that_it_knows_has_a_taker():
    for each in FORMATS.values():
        size = each.best_width, round(each.best_width / each.ratio)
        assert not PRESETS["meta"].fit_picture(*size).fault
    assert not any(PRESETS["google-banner"].fit_picture(*size).fault for size in BANNERS)


def test_what_moves_goes_as_it_is_or_not_at_all():
    def refused(name, *facts):
        return PRESETS[name].fit_moving(*facts).refused

    assert not refused("tiktok", 1080, 1920, "MP4", 10**6)
    assert refused("tiktok", 1080, 1920, "WEBM", 10**6)
    assert not refused("google-display", 300, 250, "GIF", 150_000)
    assert refused("google-display", 300, 250, "GIF", 150_001)
    assert refused("google-display", 1200, 628, "GIF", 1000)


def test_a_headline_is_refused_only_when_no_field_holds_it():
    fit = PRESETS["google-responsive"].fit_headline
    assert fit("a" * 30) == (None, False)
    assert "long headline" in fit("夏" * 16).fault and not fit("a" * 90).refused
    assert fit("a" * 91).refused
    assert "cut off" in PRESETS["meta"].fit_headline("a" * 41).fault
