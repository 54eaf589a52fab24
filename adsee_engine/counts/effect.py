"""What a load would do to the stored counts, worked out before anything is stored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from adsee_engine.counts.count import VIEWS, Count, summed


@dataclass(frozen=True)
class Totals:
    impressions: int = 0
    clicks: int = 0
    spend: Mapping[str, float] = field(default_factory=dict)  # by currency, "" where not stated
    conversions: float | None = None
    revenue: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, counts: Iterable[Count], *, less: Iterable[Count] = ()) -> "Totals":
        impressions = clicks = 0
        spend, revenue = defaultdict[str, float](float), defaultdict[str, float](float)
        conversions = None
        for sign, side in ((1, counts), (-1, less)):
            for count in side:
                impressions += sign * count.impressions
                clicks += sign * count.clicks
                if count.spend is not None:
                    spend[count.currency] += sign * count.spend
                if count.revenue is not None:
                    revenue[count.currency] += sign * count.revenue
                if count.conversions is not None:
                    conversions = (conversions or 0) + sign * count.conversions
        conversions = conversions and round(conversions, 4)
        return cls(impressions, clicks, _rounded(spend), conversions, _rounded(revenue))

    def __bool__(self) -> bool:
        return bool(
            self.impressions or self.clicks or self.spend or self.conversions or self.revenue
        )

    def __str__(self) -> str:
        shown, clicked = self.impressions, self.clicks
        return (
            f"{shown:,} impression{'s' * (shown != 1)} and {clicked:,} click{'s' * (clicked != 1)}"
        )

    def cells(self) -> dict[str, str]:
        """By heading; "" for a figure that it does not have."""
        conversions = (
            "" if self.conversions is None else f"{self.conversions:,.2f}".removesuffix(".00")
        )
        return {
            "Impressions": f"{self.impressions:,}",
            "Clicks": f"{self.clicks:,}",
            "Spend": _money(self.spend),
            "Conversions": conversions,
            "Revenue": _money(self.revenue),
        }


@dataclass(frozen=True)
class Effect:
    """`after` is `before`, plus `new`, plus the change from `restated_from` to `restated_to`."""

    before: Totals = Totals()
    new: Totals = Totals()  # on days, or for ads, that had no counts
    restated_from: Totals = Totals()  # the stored counts that go
    restated_to: Totals = Totals()  # and those that take their place
    left_out: Totals = Totals()  # new counts that give way to stored ones
    after: Totals = Totals()
    simulated: bool = False  # whether any of these counts are made up
    has_views: bool = False  # whether any row that it stores has views of a video

    def summary(self) -> str:
        old, new = self.restated_from, self.restated_to
        parts = [f"Added {self.new}."] * bool(self.new.impressions or self.new.clicks)
        if (old.impressions, old.clicks) != (new.impressions, new.clicks):
            parts.append(
                f"It restates earlier counts: impressions go from {old.impressions:,} to "
                f"{new.impressions:,}, and clicks from {old.clicks:,} to {new.clicks:,}."
            )
        elif old.impressions:
            parts.append(f"It restates other figures or details of {old}.")
        elif not parts and (self.before != self.after or self.has_views):
            parts.append("It changes other figures than impressions and clicks.")
        parts += [f"Left out {self.left_out}, where the stored counts stay."] * bool(self.left_out)
        return " ".join([*(parts or ["No count changed."]), self.now_stored()])

    def now_stored(self) -> str:
        return f"Now stored: {self.after}{', simulated counts among them' * self.simulated}."

    def table(self) -> tuple[list[str], list[list[str]]]:
        """A header and rows, for the terminal and the page."""
        steps = {
            "New": self.new,
            "Restated, from": self.restated_from,
            "Restated, to": self.restated_to,
            "Left out": self.left_out,
        }
        steps = {name: totals for name, totals in steps.items() if totals}
        corner = "With simulated counts" * self.simulated
        return totals_table(corner, {"Before": self.before, **steps, "After": self.after})


@dataclass(frozen=True)
class CountChange:
    """The rows behind an effect."""

    removed: Sequence[Count] = ()
    added: Sequence[Count] = ()
    new: Sequence[Count] = ()  # the part of what is added that restates nothing
    left_out: Sequence[Count] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)  # new ad or arm → the stored one
    notes: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.removed or self.added or self.renamed)

    def applied_to(self, stored: Sequence[Count]) -> list[Count]:
        gone = set(self.removed)
        return [*(count for count in summed(stored) if count not in gone), *self.added]

    def effect(self, stored: Sequence[Count], *, simulated: bool) -> Effect:
        """`stored` holds everything that is stored, summed or not."""
        restated_to = Totals.of(self.added, less=self.new) if self.removed else Totals()
        return Effect(
            before=Totals.of(stored),
            new=Totals.of(self.new if self.removed else self.added),
            restated_from=Totals.of(self.removed),
            restated_to=restated_to,
            left_out=Totals.of(self.left_out),
            after=Totals.of([*stored, *self.added], less=self.removed),
            simulated=simulated,
            has_views=any(map(any, map(attrgetter(*VIEWS), self.added))),
        )


def totals_table(corner: str, rows: Mapping[str, Totals]) -> tuple[list[str], list[list[str]]]:
    """A header and rows, without the figures that no row has."""
    cells = {name: totals.cells() for name, totals in rows.items()}
    header = [name for name in Totals().cells() if any(row[name] for row in cells.values())]
    return [corner, *header], [[name, *(row[h] for h in header)] for name, row in cells.items()]


def _rounded(amounts: Mapping[str, float]) -> dict[str, float]:
    return {
        currency: round(amounts[currency], 4)
        for currency in sorted(amounts)
        if abs(amounts[currency]) > 1e-4
    }


def _money(amounts: Mapping[str, float]) -> str:
    return " and ".join(f"{currency} {amount:,.2f}".strip() for currency, amount in amounts.items())
