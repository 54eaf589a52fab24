from collections import defaultdict

import pytest

from adsee_engine.counts.columns import find_columns
from adsee_engine.counts.options import ReadOptions
from adsee_engine.platforms.column_names import listings, meaning_of
from adsee_engine.tables import ChoiceNeededError, read_table
from adsee_engine.workflows.importing import ROLES
from tests.samples import write

PLATFORMS = ("google", "meta", "tiktok", "microsoft", "linkedin", "snapchat", "pinterest")


@pytest.fixture
def roles(tmp_path):
    def found(text, *, events=False, **columns):
        table = read_table(write(tmp_path / "log.csv", text))
        return find_columns(table, ROLES, ReadOptions(columns), events=events).roles

    return found


@pytest.fixture
def asked(roles):
    def question(text, **options):
        with pytest.raises(ChoiceNeededError) as raised:
            roles(text, **options)
        return raised.value.option, raised.value.choices

    return question


def test_every_listed_name_has_one_meaning():
    assert [each for each in listings() if meaning_of(each.name) != each.meaning] == []


@pytest.mark.parametrize("platform", PLATFORMS)
def test_each_platform_has_its_counts_and_dates_in_six_languages_and_its_api(platform):
    meanings = defaultdict(set)
    for each in (each for each in listings() if each.platform == platform):
        meanings[each.language].add(each.meaning)
    for language in ("en", "es", "pt", "de", "fr", "ja", "api"):
        for needed in (
            "impressions",
            "clicks link_clicks",
            "spend spend_micros",
            "day time start period_start",
        ):
            assert meanings[language] & set(needed.split()), (language, needed)


@pytest.mark.parametrize(
    "header",
    [
        "Day,Impr.,Clicks,Cost,Conversions",
        "Day,Impressions,Link clicks,Amount spent (USD),Purchases",
        "By Day,Impression,Clicks (destination),Total Cost,Conversions",
        "TimePeriod,Impressions,Clicks,Spend,Conv.",
        "event_date,# of Impressions,click_count,Spend [EUR],# of Purchase",
        "segments.date,metrics.impressions,metrics.clicks,metrics.cost_micros,metrics.conversions",
        "DIA,IMPRESSOES,Cliques no link,Valor usado (BRL),Compras",
        "日,表示回数,クリック数,費用（JPY）,コンバージョン",
    ],
)
def test_the_platforms_column_names_are_known(roles, header):
    found = roles(f"{header},CTR,Avg. CPC,Cost / conv.\n2026-03-04,9,1,2,0,1,1,1\n")
    wanted = ["date", "impressions", "clicks", "spend", "conversions"]
    assert found == dict(zip(wanted, header.split(","), strict=True))


@pytest.mark.parametrize(
    "names",
    [
        ("Link clicks", "Clicks (all)"),
        ("Link-Klicks", "Klicks (alle)"),
        ("Clicks", "Klikk (alle)"),
        ("Interactions", "Likes"),
        ("Clicks", "Clicks (2)"),
    ],
)
def test_a_question_about_clicks_offers_every_column_of_counts(roles, asked, names):
    text = f"Ad,Impressions,Saves,CTR,{','.join(names).replace(' (2)', '')}\nA,90,3,1.5,4,7\n"
    option, choices = asked(text)
    assert (option, choices[0], set(choices)) == ("clicks", names[0], {*names, "Saves"})
    assert roles(text, clicks=names[1].upper())["clicks"] == names[1]


def test_names_in_no_list_are_asked_about_one_by_one(roles, asked):
    text = "Ad,Alkaa,Päättyy,Näytöt,Napsautukset\nA,2026-03-01,2026-03-07,900,4\n"
    answers = {}
    for answer in ("Napsautukset", "Näytöt", "Alkaa", "Päättyy"):
        option, choices = asked(text, **answers)
        assert answer in choices
        answers[option] = answer
    assert list(answers) == ["clicks", "impressions", "date", "period_end"]
    assert roles(text, **answers) == {"ad_name": "Ad"} | answers


@pytest.mark.parametrize("cell", ["2026-03", "3. maaliskuuta 2026", "20260303", "2026-W10"])
def test_an_unknown_column_of_dates_is_asked_about(roles, asked, cell):
    text = f"Ad,Aika,Impressions,Clicks\nA,{cell},900,4\n"
    assert asked(text) == ("date", ("Aika", ""))
    assert "date" not in roles(text, date="")


@pytest.mark.parametrize(
    "text",
    [
        "ad_id,image,rating,raters,price\n1,a.png,4,12,19.99\n",
        "ad_id,image,width,height\n1,a.png,1080,720\n",
        "Ad,Date created,Impressions,Clicks\nA,2026-03-01,900,4\n",
        "Ad,Tag,Impressions,Clicks,Invalid clicks,Cost per click\nA,summer,900,4,3,250\n",
        "Ad,Impressions,Clicks,Link clicks\nA,900,4,4\n",
        "Ad,Name,Impressions,Clicks\nA,Sale 2026,900,4\n",
    ],
)
def test_clean_tables_get_no_question(roles, text):
    assert "date" not in roles(text)


def test_the_day_an_ad_began_is_not_taken_for_the_day_of_its_counts(roles, asked):
    text = "Ad,Start date,Impressions,Clicks\nA,2026-01-05,900,4\nB,2026-02-01,800,3\n"
    assert asked(text) == ("date", ("Start date", ""))
    assert "period_start" not in roles(f'"March 2, 2026 - March 15, 2026"\n{text}')
    assert roles(text.replace("B,", "A,"))["period_start"] == "Start date"


def test_counts_with_an_unknown_name_are_not_taken_for_single_events(asked, roles):
    counts = "arm,date,Näytöt,clicks\nA,2026-03-01,100,1\nB,2026-03-01,400,0\n"
    assert asked(counts, events=True)[0] == "impressions"
    assert "impressions" not in roles("arm,weight,click\n" + "A,70,0\nA,85,1\n" * 9, events=True)
