"""What the one reader makes of a report, seen through an import's counts."""

import pytest

from adsee_engine.counts.effect import Totals
from adsee_engine.counts.options import ReadOptions
from adsee_engine.tables import ChoiceNeededError, Period, read_table
from adsee_engine.workflows.importing.ad_table import read_ads
from tests.samples import write


@pytest.fixture
def read(tmp_path):
    def load(text, **options):
        table = read_table(write(tmp_path / "log.csv", text))
        return read_ads(table, ReadOptions(**options)).load

    return load


def periods(load):
    return sorted({str(Period(count.first_day, count.last_day)) for count in load.counts})


def delivered(load):
    totals = Totals.of(load.counts)
    return totals.impressions, totals.clicks


@pytest.mark.parametrize(
    ("title", "columns", "cells", "expected"),
    [
        (
            "3. März 2026 - 10. März 2026",
            "Woche",
            ["2026-03-02", "2026-03-09"],
            ["2026-03-03 to 2026-03-08", "2026-03-09 to 2026-03-10"],
        ),
        ("2026年3月1日～2026年3月10日", "Month", ["2026-03"], ["2026-03-01 to 2026-03-10"]),
        ("Report Aggregation: Weekly", "TimePeriod", ["2026-03-01"], ["2026-03-01 to 2026-03-07"]),
        (
            "Report Aggregation: Daily",
            "TimePeriod",
            ["2026-03-01", "2026-03-08"],
            ["2026-03-01", "2026-03-08"],
        ),
        (
            "",
            "TimePeriod",
            ["2026-02-01", "2026-03-01"],
            ["2026-02-01 to 2026-02-28", "2026-03-01 to 2026-03-31"],
        ),
        ("", "Start Time,End Time", ["2026-03-01 00:00,2026-03-02 00:00"], ["2026-03-01"]),
        (
            "",
            "Week,Reporting starts,Reporting ends",
            ["2026-03-02,2026-03-04,2026-03-20"],
            ["2026-03-04 to 2026-03-08"],
        ),
        (
            '"Report Start: April 1, 2026"\n"Report End: April 9, 2026"',
            "Start Date (in UTC)",
            ["4/2/2026", "4/3/2026"],
            ["2026-04-02", "2026-04-03"],
        ),
        ("", "Week", ["2026-10"], ["2026-03-02 to 2026-03-08"]),
        (
            "",
            "Start Time,End Time",
            ["2026-03-01 00:00,2026-03-07 23:59:59"],
            ["2026-03-01 to 2026-03-07"],
        ),
        (
            "",
            "Date",
            ["2026-01-01", "2026-02-01", "2026-03-01"],
            ["2026-01-01 to 2026-01-31", "2026-02-01 to 2026-02-28", "2026-03-01 to 2026-03-31"],
        ),
        ("2026-01-01 - 2026-01-31", "Week", ["2026-03-02"], ["2026-03-02 to 2026-03-08"]),
    ],
)
def test_a_period_is_clipped_to_the_reports_own_range(read, title, columns, cells, expected):
    rows = "".join(f"7,{cell},100,1\n" for cell in cells)
    assert periods(read(f"{title}\nAd ID,{columns},Impressions,Clicks\n{rows}")) == expected


@pytest.mark.parametrize(
    ("columns", "cells", "spend"),
    [
        ("Amount spent (BRL)", ["1.5", "2"], {"BRL": 3.5}),
        ("Cost,Currency code", ["1.5,eur", "2,USD"], {"EUR": 1.5, "USD": 2}),
        ("Cost", ["€1.50", "$2.00"], {"EUR": 1.5, "$": 2}),
        ("Spend (USD)", ["$1.50", ""], {"USD": 1.5}),
        ("Amount spent (USD),Amount spent (EUR)", ["1.5,", ",2"], {"USD": 1.5, "EUR": 2}),
        ("Cost,Valuutta", ["10,EUR", "1500,JPY"], {"EUR": 10, "JPY": 1500}),
        ("metrics.cost_micros", ["1500000", "2000000"], {"": 3.5}),
    ],
)
def test_spend_keeps_its_currency_and_two_are_never_added(read, columns, cells, spend):
    rows = "".join(f"{ad},100,1,{cell}\n" for ad, cell in enumerate(cells))
    assert Totals.of(read(f"Ad ID,Impressions,Clicks,{columns}\n{rows}").counts).spend == spend


@pytest.mark.parametrize("spend", ["12", "12000000", "12000000.0"])
def test_snapchats_spend_is_in_millionths_only_where_it_must_be(read, spend):
    assert read(f"ad_id,impressions,swipes,spend\n1,1000,10,{spend}\n").counts[0].spend == 12


def test_a_bad_optional_cell_costs_that_cell_alone(read):
    load = read(
        "Ad ID,Impressions,Clicks,Spend,Purchases,Reach\n1,100,1,#REF!,2,80\n2,200,2,5,,90\n"
    )
    assert [(c.impressions, c.spend, c.conversions, c.reach) for c in load.counts] == [
        (100, None, 2, 80),
        (200, 5, 0, 90),
    ]
    assert 'line 2, "Spend" is not a number' in load.notes[1]


def test_video_quartiles_are_plays_even_where_they_are_given_as_shares(read):
    header = "Ad ID,Impr.,Clicks,3-second video plays,Video plays at 25%,Video played to 50%"
    [count] = read(f"{header}\n1,2000,1,700,500,12.5%\n").counts
    assert (count.video_plays, count.video_25, count.video_50) == (700, 500, 250)


def test_every_column_is_accounted_for(read):
    header = "Ad ID,Age,Lohko,Theme,Impressions,Clicks,CTR"
    account = read(f"{header}\n1,18-24,x,Sea,100,1,1%\n1,18-24,y,Sea,100,2,2%\n").notes[0]
    assert account.endswith('Summed over "Age", "Lohko". Kept as details "Theme". Ignored "CTR".')


SEGMENTED = "{},Ad ID,Impr.,Clicks\nHeadline,1,500,10\nSitelink,1,400,6\nHeadline,2,300,5\n"


def test_a_segment_that_repeats_impressions_is_known_by_its_name_or_by_the_total(read):
    assert delivered(read(SEGMENTED.format("Click type"))) == (800, 21)
    assert delivered(read(SEGMENTED.format("Tyyppi") + "Total: Account,,800,21\n")) == (800, 21)


def test_rows_that_add_up_to_more_than_their_total_are_a_question(read):
    text = SEGMENTED.format("Tyyppi") + "Total: Account,,{},21\n"
    with pytest.raises(ChoiceNeededError, match=r"1,200 impressions.*total says 1,000"):
        read(text.format(1000))
    assert delivered(read(text.format(1000), repeats="add")) == (1200, 21)
    assert delivered(read(text.format(9000))) == (1200, 21)


@pytest.mark.parametrize("total", [",Useita,Useita", "Yhteensä,Useita,Useita"])
def test_the_sum_of_the_other_rows_is_a_total_whatever_it_is_called(read, total):
    rows = "".join(f"Ad {n},Sales,7 days,{100 * n},{n}\n" for n in range(1, 5))
    assert delivered(read(f"Ad name,Goal,Window,Impressions,Clicks\n{total},1000,10\n{rows}")) == (
        1000,
        10,
    )


@pytest.mark.parametrize(
    ("rows", "latest", "added"),
    [
        ("x,2026-03-01,1,100,1\nx,2026-03-01,1,100,1\n", (100, 1), (200, 2)),
        (
            "2026-03-02 02:00,2026-03-01,1,100,1\n2026-03-02 14:00,2026-03-01,1,90,2\n",
            (90, 2),
            (190, 3),
        ),
        (
            "3/10/2026,2026-03-01,1,120,3\n3/9/2026,2026-03-01,1,100,1\n3/20/2026,2026-03-02,1,5,0\n",
            (125, 3),
            (225, 4),
        ),
    ],
)
def test_identical_rows_and_later_syncs_are_a_question(read, rows, latest, added):
    text = f"haettu,Day,Ad ID,Impressions,Clicks\n{rows}"
    with pytest.raises(ChoiceNeededError, match="--repeats"):
        read(text)
    assert delivered(read(text, repeats="latest")) == latest
    assert delivered(read(text, repeats="add")) == added


@pytest.mark.parametrize(
    ("header", "rows", "latest"),
    [
        ("Day", ["2026-03-01,1000", "2026-03-02,400", "2026-03-02,900"], 1900),
        ("Day", ["2026-03-02,1010", "2026-03-02,1015"], 1015),
        ("date_start,date_stop", ["2026-03-01,2026-03-14,1400", "2026-03-01,2026-03-07,700"], 1400),
        ("Source.Name,Day", ["a.csv,2026-03-02,1100", "b.csv,2026-03-02,1100"], 1100),
        (",Day", ["0,2026-03-02,1100", "1,2026-03-02,1100"], 1100),
        (
            "Day,run_id,Ad name,_synced",
            ["2026-03-01,r1,Red,2026-03-01 10:00,400", "2026-03-01,r2,Red 2,2026-03-01 22:00,900"],
            900,
        ),
        ("action_type,Day", ["like,2026-03-02,1000", "save,2026-03-02,1000"], 1000),
    ],
)
def test_exports_that_were_stacked_in_one_file_are_a_question(read, header, rows, latest):
    text = f"{header},Impressions,Clicks,Ad ID\n" + "".join(f"{row},10,7\n" for row in rows)
    with pytest.raises(ChoiceNeededError, match="--repeats"):
        read(text)
    assert delivered(read(text, repeats="latest"))[0] == latest


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Campaign ID", ["1712345678", "1798765432"]),
        ("Date created", ["2026-01-05", "2026-02-01"]),
        ("Lohko", ["x", "y"]),
    ],
)
def test_rows_that_are_told_apart_by_something_else_all_count(read, header, rows):
    lines = "".join(f"{row},Spring,Red,2026-03-05,1000,{n}\n" for n, row in enumerate(rows))
    text = f"{header},Campaign name,Ad name,Day,Impressions,Clicks\n{lines}"
    assert delivered(read(text)) == (2000, 1)


@pytest.mark.parametrize(
    "total",
    ["Total général,,1000,10", "Total geral,,1000,10", "Red,Alle,1000,10", "Red Ergebnis,,1000,10"],
)
def test_totals_and_subtotals_are_known_in_other_languages(read, total):
    text = f"Ad name,Age,Impressions,Clicks\nRed,18-24,600,6\nRed,25-34,400,4\n{total}\n"
    assert delivered(read(text)) == (1000, 10)


def test_the_hours_of_a_day_are_not_taken_for_syncs(read):
    rows = "".join(f"2026-03-01,2026-03-01 {hour}:00,1,100,1\n" for hour in (10, 11))
    assert delivered(read(f"Day,Hetki,Ad ID,Impressions,Clicks\n{rows}")) == (200, 2)


def test_an_ad_without_clicks_that_equals_the_others_together_is_no_total(read):
    rows = "".join(f"Ad {n},{n},0\n" for n in (100, 40, 30, 20, 10))
    assert delivered(read(f"Ad name,Impressions,Clicks\n{rows}")) == (200, 0)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["26/03/14", "26/03/15"], ["2026-03-14", "2026-03-15"]),
        (["26/03/01"], ["2026-03-01"]),
        (["25/03/26", "26/03/26"], ["2026-03-25", "2026-03-26"]),
        (["Feb-26", "Mar-26"], ["2026-02-01 to 2026-02-28", "2026-03-01 to 2026-03-31"]),
    ],
)
def test_a_short_year_is_the_number_that_changes_least(read, cells, expected):
    rows = "".join(f"{cell},1,100,1\n" for cell in cells)
    assert periods(read(f"Date,Ad ID,Impressions,Clicks\n{rows}")) == expected


def test_numbers_that_change_within_a_month_are_days_not_years(read):
    load = read("Date,Ad ID,Impressions,Clicks\nMar-25,1,100,1\nMar-26,1,100,1\n")
    assert [period[4:] for period in periods(load)] == ["-03-25", "-03-26"]


FINNISH = {"ad_id": "Tunnus", "date": "Päivä", "impressions": "Näytöt", "clicks": "Napsautukset"}


@pytest.mark.parametrize("shown", [3, 3000])
def test_a_total_under_one_row_is_left_out_in_a_language_that_is_in_no_list(tmp_path, shown):
    text = f"Päivä,Nimi,Tunnus,Näytöt,Napsautukset\n2026-03-01,Red,2384,{shown},1\n,,,{shown},1\n"
    assert len(read_table(write(tmp_path / "log.csv", text)).rows) == 1


def test_money_in_a_language_that_is_in_no_list_is_asked_about(read):
    text = "Päivä,Tunnus,Näytöt,Napsautukset,Summa (EUR)\n2026-03-01,7,100,1,2.50\n"
    with pytest.raises(ChoiceNeededError, match=r'--spend: "Summa \(EUR\)"'):
        read(text, columns=FINNISH)
    assert read(text, columns=FINNISH | {"spend": "Summa (EUR)"}).counts[0].spend == 2.5
