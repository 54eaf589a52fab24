"""Which rows of a table are one ad, and which of its pictures or headlines each row counts."""

from collections.abc import Mapping, Sequence

import numpy as np

from adsee_engine.counts.labels import Labels
from adsee_engine.counts.report import NOT_A_KIND, Report
from adsee_engine.platforms.column_names import meaning_of
from adsee_engine.tables.roles import names_an_id
from adsee_engine.workflows.importing.matching import without_suffix

PLATFORM_ID_DIGITS = 7  # shorter ids are row numbers, which two advertisers may both use
_BETWEEN = "\x1f"


def picture_role(report: Report) -> str:
    return "image" if "image" in report.columns.roles else "asset"


def has_ids(report: Report) -> bool:
    """A column that was chosen as the id may hold names, and those can change."""
    column = report.columns.roles.get("ad_id")
    return column is not None and (
        names_an_id(column) or all(name.isdecimal() for name in report.label("ad_id").names if name)
    )


def own_name(name: str | None, picture: str | None, title: str | None) -> str:
    """An ad with no name goes by its picture and headline."""
    return name or " / ".join(filter(None, [without_suffix(picture or ""), title]))


def families(report: Report) -> Labels:
    """Each row's ad, to be `split`; "" where the row names none."""

    def by_id(ad_id: str, advertiser: str) -> str:
        is_long = sum(map(str.isdigit, ad_id)) >= PLATFORM_ID_DIGITS
        return ad_id and f"{ad_id}{_BETWEEN}{'' if is_long else advertiser}"

    def by_names(advertiser: str, campaign: str, group: str, *own: str) -> str:
        ad_id = " / ".join(filter(None, [campaign, group, own_name(*own)]))
        return own_name(*own) and f"{ad_id}{_BETWEEN}{advertiser}"

    if "ad_id" in report.columns.roles:
        return report.combined([report.label("ad_id"), report.label("advertiser")], by_id)
    group_ids = [each for name, each in report.labels.items() if meaning_of(name) == "ad_group_id"]
    roles = ("advertiser", "campaign", "ad_group", "ad_name", picture_role(report), "title")
    labels = [
        group_ids[0] if role == "ad_group" and group_ids else report.label(role) for role in roles
    ]
    return report.combined(labels, by_names)


def split(family: str) -> tuple[str, str]:
    """The ad's id, and its advertiser if that is needed to tell it from others."""
    ad_id, _, owner = family.rpartition(_BETWEEN)
    return ad_id, owner


def versions(report: Report, family: Labels) -> Labels:
    """A platform's ad can rotate several pictures or headlines, each with counts of its own."""
    picture = _where_several(report, [family], report.label(picture_role(report)), "")
    title = _where_several(report, [family, picture], report.label("title"), "")
    return report.combined(
        [picture, title], lambda *own: "".join(f" / {each}" for each in own if each)
    )


def own_parts(report: Report, family: Labels) -> dict[str, Labels]:
    """By kind. An ad's one ad set is not among them, so that renaming it changes no key."""
    roles = report.columns.roles
    parts = {role: report.label(role) for role in ("audience", "placement") if role in roles}
    picture = report.label(picture_role(report))
    if "image" in roles:
        parts["asset"] = _where_several(report, [family], picture, NOT_A_KIND)
    elif "asset" in roles:
        parts["asset"] = picture
    for role, keys in (("title", [family, picture]), ("ad_group", [family])):
        parts[role] = _where_several(report, keys, report.label(role), NOT_A_KIND)
    return {kind: labels for kind, labels in parts.items() if labels.present() != [NOT_A_KIND]}


def with_namesakes(
    report: Report,
    family: Labels,
    suffix: Labels,
    parts: Mapping[str, Labels],
    splitting: Sequence[str],
) -> Labels:
    """With no ids, two rows for one name and period are two ads, as a copy of an ad is.

    They are told apart by their status, or in a report of one period by their order.
    """
    if "ad_id" in report.columns.roles or "ad_name" not in report.columns.roles or not len(report):
        return suffix
    ads, _ = report.numbered([family, suffix], by_period=False)
    statuses = [report.labels[name] for name in splitting if meaning_of(name) == "status"]
    if statuses:
        twins, _ = report.numbered([family, suffix, *statuses], by_period=False)
    elif not splitting and len(report.numbered(list(parts.values()))[1]) == 1:
        twins = np.arange(len(report))
    else:
        return suffix
    rank: dict[int, dict[int, int]] = {}
    marks = []
    for ad, twin in zip(ads.tolist(), twins.tolist(), strict=True):
        number = rank.setdefault(ad, {}).setdefault(twin, len(rank[ad]) + 1)
        marks.append(f" ({number})" if number > 1 else "")
    return report.combined([suffix, Labels.of(marks)], str.__add__)


def _where_several(report: Report, keys: Sequence[Labels], values: Labels, other: str) -> Labels:
    """`values` in the rows whose key has several of them, and `other` elsewhere."""
    numbers, _ = report.numbered(keys, by_period=False)
    _, pairs = report.numbered([*keys, values], by_period=False)
    filled = pairs[~values.equals("")[pairs]]
    has_several = np.bincount(numbers[filled], minlength=len(report))[numbers] > 1
    codes = np.where(has_several, values.codes.astype(np.int64), len(values.names))
    return Labels.of([*values.names, other], codes)
