"""An export's experiment, and how an ordinary report reaches it."""

from datetime import date, timedelta

import pytest

from adsee_engine.counts.options import ReadOptions
from adsee_engine.errors import InputError
from adsee_engine.workflows import experiments
from adsee_engine.workflows.experiment_results import experiment_results
from adsee_engine.workflows.export import export_approved
from adsee_engine.workflows.importing import import_ads, undo_import
from db.queries.experiment_counts import measured_arms, measured_variants
from tests.samples import rows, write
from tests.workflows.test_exporting_to_platforms import approved_own
from tests.workflows.test_review_and_export import approved_ad

SHOWN = """SELECT experiment_id, arm, sum(impressions) FROM experiment_counts
    WHERE replaced_by IS NULL GROUP BY ALL ORDER BY ALL"""


def report(path, clicks, days, *, by="Ad name", shown=1000, group="Walkers"):
    """`clicks` has each ad's for a day. `days` count from the first of March."""
    lines = [f"Day,Campaign name,Ad set name,{by},Impressions,Link clicks"]
    for day in (date(2026, 3, 1) + timedelta(number) for number in days):
        lines += [f"{day},Autumn,{group},{ad},{shown},{each}" for ad, each in clicks.items()]
    return write(path, "\n".join(lines))


def test_a_variant_is_in_one_experiment_however_often_it_is_exported(workspace, tmp_path):
    def exported(**options):
        bundle = export_approved(workspace, **options)
        return [each.name for each in bundle.experiments], bundle.files

    approved_ad(workspace)
    [made] = export_approved(workspace).experiments
    assert (made.name, made.control, made.planned_days) == ("Bundle 1", "original", 14)
    approved_own(workspace, "a", headline="Before it ran")
    names, (control, first, second) = exported()
    assert names == exported(reuse=True)[0] == ["Bundle 1"]
    ran = {row.ad_name: 20 for row in (control, first, second)}
    import_ads(workspace, [report(tmp_path / "1.csv", ran, range(7))])

    approved_own(workspace, "a", headline="After it ran")
    names, (*_, third) = exported()
    assert names == ["Bundle 1", "Bundle 3"]
    ran = {control.ad_name: 20, third.ad_name: 30}
    import_ads(workspace, [report(tmp_path / "2.csv", ran, range(20, 23))])
    assert rows(workspace, SHOWN)[-2:] == [(2, "edited3", 3000), (2, "original", 3000)]


def test_rows_arrive_once_and_leave_with_their_import(workspace, tmp_path):
    approved_ad(workspace, title="Boots")
    bundle = export_approved(workspace)
    [test], (control, variant) = bundle.experiments, bundle.files
    ran = {"Another ad": 90, control.ad_name: 20, f"{variant.ad_name} - Copy": 40}
    first = report(tmp_path / "1.csv", ran, range(7))
    foreseen = import_ads(workspace, [first], dry_run=True).summary()
    assert rows(workspace, SHOWN) == []
    assert import_ads(workspace, [first]).summary() == foreseen
    assert '"Bundle 1" has rows for 2 of its 2 ads. Added 14,000 impressions' in foreseen
    assert import_ads(workspace, [first]).import_id is None
    week = rows(workspace, SHOWN)

    later = report(tmp_path / "2.csv", ran, range(4, 14), shown=1010)
    [reached] = import_ads(workspace, [later], simulated=True).experiments
    assert (reached.effect.new.impressions, reached.effect.after.impressions) == (14_140, 28_200)
    results = experiment_results(workspace, experiments.find_experiment(workspace, test.name))
    [comparison] = results.analysis.comparisons
    assert comparison.lift == pytest.approx(1) and comparison.verdict.direction == 1
    assert results.experiment.simulated

    assert 'with its rows in "Bundle 1"' in undo_import(workspace).summary()
    assert rows(workspace, SHOWN) == week
    assert experiments.find_experiment(workspace, test.name) == test
    assert [each.clicks for each in workspace.query(measured_variants)] == [[140, 280]]
    # Training meets these impressions once: in the library, under the pictures that were sent.
    assert workspace.query(measured_arms) == []
    sent = (
        "SELECT count(DISTINCT creative_hash) FROM ads WHERE name LIKE 'adsee%' AND title='Boots'"
    )
    assert rows(workspace, sent) == [(2,)]
    undo_import(workspace)
    assert rows(workspace, "FROM experiment_loads") == rows(workspace, SHOWN) == []


def test_ads_with_no_names_pair_by_their_files(workspace, tmp_path):
    for ad_id in ("a", "long " * 80):
        approved_ad(workspace, ad_id)
    ran = {row.file: 20 + number for number, row in enumerate(export_approved(workspace).files)}
    import_ads(workspace, [report(tmp_path / "1.csv", ran, range(2), by="Image name")])
    query = "SELECT left(ad_id, 1), arm, sum(clicks) FROM experiment_counts GROUP BY ALL ORDER BY 3"
    assert rows(workspace, query) == [
        ("a", "original", 40),
        ("a", "edited", 42),
        ("l", "original", 44),
        ("l", "edited", 46),
    ]


def test_a_log_loaded_by_hand_and_an_import_do_not_count_the_same_days_twice(workspace, tmp_path):
    def by_hand(days):
        log = [report(tmp_path / "log.csv", ran, days)]
        experiments.add_to_experiment(workspace, "Bundle 1", log, ReadOptions(), {})

    approved_ad(workspace)
    ran = {row.ad_name: 20 for row in export_approved(workspace).files}
    by_hand(range(4))
    import_ads(workspace, [report(tmp_path / "1.csv", ran, range(2, 7))])
    assert rows(workspace, SHOWN) == [(1, "edited", 7000), (1, "original", 7000)]
    by_hand(range(5, 9))
    assert rows(workspace, SHOWN) == [(1, "edited", 9000), (1, "original", 9000)]
    before = rows(workspace, "FROM delivery")
    with pytest.raises(InputError, match="Take back that load first"):
        undo_import(workspace)
    assert rows(workspace, "FROM delivery") == before
