"""The exports that someone might load from a made-up account, one after another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

from adsee_engine.simulation.account import AGES, FIRST_DAY, PLACEMENTS, Account, Cell, Figures
from adsee_engine.simulation.exports import UNLISTED, Layout, export_text, headers
from adsee_engine.tables import Period

EXPORTS = 4
GRAINS = ("day", "day", "week", "month", "whole")


@dataclass(frozen=True)
class Export:
    text: str
    layout: Layout
    covered: dict[Cell, Figures]  # the traffic that it speaks for, as it then stood


def plain_run(random: Random) -> Iterator[Export]:
    """One saved report, exported again and again: for the next days, or for all days so far."""
    account, layout = Account(random), _any_layout(random)
    if layout.language == UNLISTED:
        layout = replace(layout, language=("google", "de"))
    manner = random.choice(["consecutive", "cumulative", *["rolling"] * (layout.grain == "day")])
    first = last = FIRST_DAY + timedelta(days=random.randrange(10))
    for number in range(EXPORTS):
        if number and manner != "cumulative":
            first = last + timedelta(days=1 if manner == "consecutive" else -random.randrange(5))
        last += timedelta(days=random.randint(1, 20))
        # The last day is either yesterday, or today and not yet over.
        today = last + timedelta(days=manner == "consecutive" or random.random() < 0.5)
        shown = account.shown_on(today, random.uniform(0.1, 0.9))
        if covered := {cell: shown[cell] for cell in shown if first <= cell.day <= last}:
            yield Export(
                export_text(account, covered, Period(first, last), layout), layout, covered
            )


def awkward_run(random: Random) -> Iterator[Export]:
    """Any range, and between exports any change of layout, language, filter and names."""
    account, layout = Account(random), _any_layout(random)
    today = FIRST_DAY + timedelta(days=random.randint(7, 30))
    earlier: list[Period] = []
    for _ in range(EXPORTS):
        days = _any_range(random, today, earlier)
        shown = account.shown_on(today, random.uniform(0.1, 0.9))
        covered = {
            cell: shown[cell] for cell in shown if days.first_day <= cell.day <= days.last_day
        }
        written = layout
        if random.random() < 0.25:
            covered, written = _filtered(random, account, covered, layout)
        if covered:
            yield Export(export_text(account, covered, days, written), written, covered)
            earlier.append(days)
        today += timedelta(days=random.randint(1, 15))
        for _ in range(random.choice([0, 0, 1, 2])):
            account.rename_something()
        other = vars(_any_layout(random))
        layout = replace(layout, **{name: other[name] for name in other if random.random() < 0.25})


def _any_layout(random: Random) -> Layout:
    return Layout(
        language=UNLISTED if random.random() < 0.08 else random.choice(sorted(headers())),
        grain=random.choice(GRAINS),
        range_in=random.choice(["title", "columns"]),
        breakdowns=random.choice([(), (), ("placement",), ("age",), ("placement", "age")]),
        has_ids=random.random() < 0.5,
        has_money=random.random() < 0.8,
        has_total=random.random() < 0.3,
        decimal_comma=random.random() < 0.3,
    )


def _any_range(random: Random, today: date, earlier: list[Period]) -> Period:
    last = today - timedelta(days=random.choice([0, 1]))
    firsts = [FIRST_DAY, last - timedelta(days=random.choice([6, 13, 29])), last.replace(day=1)]
    if earlier and random.random() < 0.2:
        return random.choice(earlier)
    firsts += [earlier[-1].last_day + timedelta(days=gap) for gap in (0, 1) if earlier]
    return Period(min(max(random.choice(firsts), FIRST_DAY), last), last)


def _filtered(
    random: Random, account: Account, covered: dict[Cell, Figures], layout: Layout
) -> tuple[dict[Cell, Figures], Layout]:
    """To one campaign, or to some placements or ages, whose column the export then has."""
    kind = random.choice(["campaign", "placement", "age"])
    if kind == "campaign":
        campaign = random.choice(account.ads).campaign
        return {c: f for c, f in covered.items() if account.ads[c.ad].campaign == campaign}, layout
    values = PLACEMENTS if kind == "placement" else AGES
    kept = random.sample(values, random.randint(1, len(values) - 1))
    breakdowns = tuple(dict.fromkeys([*layout.breakdowns, kind]))
    return {c: f for c, f in covered.items() if getattr(c, kind) in kept}, replace(
        layout, breakdowns=breakdowns
    )
