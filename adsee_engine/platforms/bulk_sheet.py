"""A platform's bulk export, whose columns are known by the patterns in bulk_sheets.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from adsee_engine.errors import InputError

Cells = Sequence[str]
LONG_ID = re.compile(r"\d{7,}")
ID_PREFIX = re.compile(r"^[a-z]{1,2}:")  # Meta's, such as "a:" for an ad


@dataclass(frozen=True)
class SheetFormat:
    platform: str
    label: str
    paused: str
    required: Sequence[str]
    confidence: str
    source: str
    advice: str
    columns: Mapping[str, str]  # a pattern for each role
    added: Mapping[str, str]
    time_format: str | None = None
    most_bytes: int | None = None


class SourceAd(NamedTuple):
    """What is known of the ad to be copied."""

    id: str
    name: str | None = None
    asset: str | None = None
    headline: str | None = None
    group: str | None = None
    campaign: str | None = None


@dataclass(frozen=True)
class BulkSheet:
    """Its header ends with the columns that a copy may need and the export lacks."""

    format: SheetFormat
    name: str
    header: Cells
    own_columns: int  # how many the export has
    rows: Sequence[Cells]

    @classmethod
    def of(
        cls, format: SheetFormat, name: str, header: Cells, rows: Iterable[Cells]
    ) -> "BulkSheet":
        names = list(map(folded, header))
        lacking = [column for column in format.required if folded(column) not in names]
        if lacking or ("impressions" in names and not _places(format.columns["status"], header)):
            fault = f'It has no column "{lacking[0]}"' if lacking else "It is a report of counts"
            raise InputError(
                f"{name} is not a bulk export from {format.label}. {fault}. Export the ads "
                "themselves there, with their settings and with English headers."
            )
        added = [c for role, c in format.added.items() if not _places(format.columns[role], header)]
        padded = [(*row, *[""] * len(added)) for row in rows]
        return cls(format, name, (*header, *added), len(header), padded)

    @cached_property
    def places(self) -> dict[str, list[int]]:
        return {role: _places(each, self.header) for role, each in self.format.columns.items()}

    def values(self, row: Cells, *roles: str) -> list[str]:
        """The filled cells of these roles."""
        cells = (row[at].strip() for role in roles for at in self.places.get(role, ()))
        return list(filter(None, cells))

    def has_ad(self, name: str) -> bool:
        return bool(self._found_by("name", name))

    def row_of(self, ad: SourceAd) -> Cells:
        """By its id. With none to go by, by its name, file or headline within its ad set."""
        found = self._found_by("id", ad.id)
        if not found and not (LONG_ID.search(ad.id) and self._index["id"]):
            clues = [("name", ad.name or ad.id)]
            clues += [] if ad.name else [("file", ad.asset or ""), ("headline", ad.headline or "")]
            near = ([row for row in self._found_by(*c) if self._is_in(row, ad)] for c in clues)
            found = next(filter(None, near), [])
        found = list(dict.fromkeys(found))
        if not found:
            raise InputError(f"{self.name} has no ad with its id, or with its name in its ad set.")
        if len(found) > 1:
            raise InputError(
                f"{len(found)} ads in {self.name} could be it. Import a report with the ads' ids, "
                "or export only the one that is meant."
            )
        if not self.values(found[0], "parent"):
            raise InputError(
                f"Its row in {self.name} does not say which ad set it is in, so a copy would "
                "make a new one. Export it again, with the ids."
            )
        return found[0]

    def copy(self, row: Cells, written: Mapping[str, str]) -> list[str]:
        """A new, paused ad. Each role in `written` is emptied, and its first column then set."""
        cells = list(row)
        for role, text in {**written, "of_the_live_ad": "", "status": self.format.paused}.items():
            for at in self.places[role]:
                cells[at] = text if at == self.places[role][0] or role == "status" else ""
        return cells

    def table(self, rows: Sequence[Cells]) -> list[Cells]:
        """With its header, and without the added columns that no row needed."""
        places = range(len(self.header))
        kept = [at for at in places if at < self.own_columns or any(row[at] for row in rows)]
        return [[row[at] for at in kept] for row in (self.header, *rows)]

    @cached_property
    def _index(self) -> dict[str, dict[str, list[Cells]]]:
        clues = {role: [role] for role in ("id", "name", "headline")}
        clues["file"] = ["picture", "square", "video"]
        index: dict[str, dict[str, list[Cells]]] = {clue: {} for clue in clues}
        for row in self.rows:
            for clue, roles in clues.items():
                for value in self.values(row, *roles):
                    index[clue].setdefault(_key(clue, value), []).append(row)
        return index

    def _found_by(self, clue: str, value: str) -> list[Cells]:
        return self._index[clue].get(_key(clue, value), [])

    def _is_in(self, row: Cells, ad: SourceAd) -> bool:
        known = {"group": ad.group, "campaign": ad.campaign}
        return all(
            _key(role, cell) == _key(role, name)
            for role, name in known.items()
            if name
            for cell in self.values(row, role)
        )


def folded(column: str) -> str:
    return re.sub(r"[\s_\ufeff]", "", column).casefold()


def _places(pattern: str, header: Cells) -> list[int]:
    return [at for at, name in enumerate(header) if re.fullmatch(pattern, folded(name))]


def _key(clue: str, value: str) -> str:
    value = " ".join(unicodedata.normalize("NFC", value).casefold().split())
    if clue == "file":
        return value.replace("\\", "/").rpartition("/")[2]
    return ID_PREFIX.sub("", value) if clue == "id" else value


_LISTED = tomllib.loads(Path(__file__).with_name("bulk_sheets.toml").read_text(encoding="utf-8"))
SHEET_FORMATS = {name: SheetFormat(name, **each) for name, each in _LISTED.items()}
