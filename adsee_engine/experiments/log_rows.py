"""Turn one table of a log into counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import cache

from adsee_engine import tables
from adsee_engine.counts.count import Count, summed
from adsee_engine.errors import InputError
from adsee_engine.experiments.ad_names import parse_ad_name
from adsee_engine.experiments.log_columns import LogColumns, LogOptions
from adsee_engine.tables import ChoiceNeededError, Row, Table
from adsee_engine.tables.table import list_lines

BLANK_ARM = "(blank)"
FLAGS = {"true": 1, "yes": 1, "y": 1, "t": 1, "false": 0, "no": 0, "n": 0, "f": 0}
EVENTS = {"impression": (1, 0), "click": (0, 1)}
# Platforms do report a click on a row with no impression, but only now and then.
MOST_IMPOSSIBLE_SHARE = 0.1

Period = tuple[date | None, date | None]


class LogRows:
    """`counts` holds the table's sums, and `notes` says which rows were odd or left out."""

    def __init__(self, table: Table, columns: LogColumns, options: LogOptions) -> None:
        self._table, self._columns, self._options = table, columns, options
        self._remarks: dict[str, list[int]] = defaultdict(list)
        self._impossible: list[tuple[Row, Count]] = []
        self.counts = summed(self._read())
        self._refuse_impossible_clicks()
        self.notes = [
            f"{table.name}: {remark.format(list_lines(lines))}."
            for remark, lines in self._remarks.items()
        ]

    def _read(self) -> Iterator[Count]:
        table, columns, mark = self._table, self._columns, self._options.decimal_mark
        roles = columns.roles
        arm, category = (self._text(role, tables.text_reader) for role in ("arm", "category"))
        ad = self._text("ad", tables.id_reader)
        period, split_by_time = self._period_reader()
        delivery = self._delivery_reader()
        spend, conversions = (
            tables.amount_reader(table, roles[role], decimal_mark=mark) if role in roles else None
            for role in ("spend", "conversions")
        )
        splitting = [table.columns.index(column) for column in columns.splitting.values()]
        by_ad = ["ad"] * ("ad" in roles or columns.named_ads)
        by_category = ["category"] * ("category" in roles and not by_ad)
        breakdown_by = ", ".join([*by_ad, *by_category, *split_by_time, *columns.splitting])
        parse_name = cache(parse_ad_name)
        for row in table.rows:
            if (counted := delivery(row)) is None:
                continue
            arm_name, ad_id, creative = columns.arm_name or arm(row) or BLANK_ARM, ad(row), ""
            if columns.named_ads:
                if (name := parse_name(arm_name)) is None:
                    self._remarks["left out {}, for ads that AdSEE did not name"].append(row.line)
                    continue
                ad_id, arm_name, creative = name
            if spend and counted[0] and spend(row) is None:
                self._remarks["took empty spend as zero on {}"].append(row.line)
            count = Count(
                arm_name,
                ad_id,
                creative,
                category(row),
                *period(row),
                breakdown_by,
                " | ".join([row.cells[index] for index in splitting]),
                "",
                "",
                counted[0] * row.repeats,
                counted[1] * row.repeats,
                (spend(row) or 0.0) * row.repeats if spend else None,
                (conversions(row) or 0.0) * row.repeats if conversions else None,
            )
            if count.clicks > count.impressions and "event" not in roles:
                self._impossible.append((row, count))
            yield count

    def _text(
        self, role: str, reader: Callable[[Table, str], Callable[[Row], str]]
    ) -> Callable[[Row], str]:
        column = self._columns.roles.get(role)
        return reader(self._table, column) if column else lambda _row: ""

    def _delivery_reader(self) -> Callable[[Row], tuple[int, int] | None]:
        """Impressions and clicks; None for a row that is left out."""
        table, roles, mark = self._table, self._columns.roles, self._options.decimal_mark
        if "event" in roles:
            event = tables.text_reader(table, roles["event"])

            def read_event(row: Row) -> tuple[int, int] | None:
                if event(row).lower() not in EVENTS:
                    self._remarks["left out {}, for other kinds of event"].append(row.line)
                return EVENTS.get(event(row).lower())

            return read_event
        clicks = tables.count_reader(table, roles["clicks"], decimal_mark=mark)
        if "impressions" not in roles:
            flag = tables.text_reader(table, roles["clicks"])
            return lambda row: (
                1,
                FLAGS[f] if (f := flag(row).lower()) in FLAGS else clicks(row) or 0,
            )
        impressions = tables.count_reader(table, roles["impressions"], decimal_mark=mark)

        def read_counts(row: Row) -> tuple[int, int] | None:
            shown, clicked = impressions(row), clicks(row)
            if shown is None:
                self._remarks["left out {}, with no figure for impressions"].append(row.line)
                return None
            if clicked is None and shown:
                self._remarks["took empty clicks as zero on {}"].append(row.line)
            return shown, clicked or 0

        return read_counts

    def _period_reader(self) -> tuple[Callable[[Row], Period], list[str]]:
        """Each row's first and last day, and the name of that breakdown if it is one."""
        table, roles, options = self._table, self._columns.roles, self._options

        def days(role: str) -> Callable[[Row], date]:
            read = tables.date_reader(
                table, roles[role], date_order=options.date_order, numbered=role == "date"
            )

            def required(row: Row) -> date:
                if (day := read(row)) is None:
                    raise table.cell_error(row, roles[role], "is not a date. Fill in that cell.")
                return day

            return required

        if "date" in roles:
            day = days("date")
            return lambda row: (day(row), day(row)), ["day"]
        if "period_start" in roles and "period_end" in roles:
            first, last = days("period_start"), days("period_end")
            return lambda row: (first(row), last(row)), []
        if "week" in roles:
            start = days("week")
            return lambda row: (start(row), start(row) + timedelta(days=6)), ["week"]
        window: Period = (options.first_day, options.last_day)
        if options.first_day is None:
            window = tables.title_window(table, date_order=options.date_order) or window
        return lambda _row: window, []

    def _refuse_impossible_clicks(self) -> None:
        if not self._impossible:
            return
        table, (row, count) = self._table, self._impossible[0]
        excess: Counter[str] = Counter()
        for total in self.counts:
            excess[total.arm] += total.clicks - total.impressions
        share = sum(r.repeats for r, _ in self._impossible) / sum(r.repeats for r in table.rows)
        if share <= MOST_IMPOSSIBLE_SHARE and max(excess.values()) <= 0:
            remark = "counted {} as reported, with more clicks than impressions"
            self._remarks[remark] = [odd.line for odd, _ in self._impossible]
        elif "impressions" in self._columns.roles:
            raise InputError(
                f"{table.where(row)} has more clicks ({count.clicks:,}) than impressions "
                f"({count.impressions:,}). Check that line, and that the columns are not swapped."
            )
        else:
            raise ChoiceNeededError(
                f"{table.name} has no column with a usual name for impressions, and its clicks "
                "are too many for one row per impression.",
                option="impressions",
                choices=[c for c in table.columns if c not in self._columns.roles.values()],
            )
