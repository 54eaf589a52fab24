"""The matrix of hashed features, held as a product of small ones and never written out.

The paper's columns give a row 85 features, and a picture's bins with their conjunctions some 600
more. But each depends on an ad, a context, or an ad and one context column. So they are summed once
for each distinct *cell* of that kind, and a row only adds up its few cells:

    logits = rows @ (cells @ [0, pictures @ weights[picture_slots], weights])

Weights exist only for the buckets that are occupied. A weight's place among those is its *slot*.
"""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy import sparse

from adsee_engine.errors import InputError
from adsee_engine.prediction.placement.log import (
    AD_ID,
    AD_TYPE,
    BUCKETS,
    CONTEXT,
    PICTURE,
    PUBLISHER,
    USER,
    ClickLog,
    buckets_of,
)
from adsee_engine.prediction.placement.pictures import PictureTerms, bin_keys
from adsee_engine.tables.coded import number_rows

INTERCEPT, SINGLE, PAIR, BIN, BIN_PAIR = range(5)  # the kinds of feature, each with its penalty
INTERCEPT_BUCKET = BUCKETS  # one past the rest, and always in slot 0
MOST_ENTRIES = 700_000_000  # eight bytes each


@dataclass(frozen=True)
class HashedMatrix:
    rows: sparse.csr_array  # (rows, cells)
    cells: sparse.csr_array  # (cells, 1 + pictures × contexts + slots)
    pictures: sparse.csr_array  # (pictures, bins)
    picture_slots: np.ndarray  # (bins, contexts); the first context is "any"
    buckets: np.ndarray  # (slots,)
    kinds: np.ndarray
    impressions: np.ndarray  # (rows,), float32
    clicks: np.ndarray

    @classmethod
    def of(cls, log: ClickLog, terms: PictureTerms | None = None) -> Self:
        rows, blocks = _blocks(log, terms)
        pictures, keys = _picture_keys(log, terms)
        sizes = [len(block.examples) * block.width for block in blocks]
        if sum(sizes) + rows.size > MOST_ENTRIES:
            raise InputError(
                "This log has too many different contexts to fit in memory. "
                "Use fewer days, or leave out the columns with the most values."
            )
        entries = np.empty(sum(sizes), np.int32)
        parts = np.split(entries, np.cumsum(sizes)[:-1])
        tables = [part.reshape(-1, block.width) for part, block in zip(parts, blocks, strict=True)]
        first_slot = 1 + pictures.shape[0] * keys.shape[1]
        slots = _Slots()

        def fill(kind: int, length: int) -> None:
            for block, table in zip(blocks, tables, strict=True):
                for column, names in enumerate(block.terms):
                    if len(names) == length:
                        table[:, column] = first_slot + slots.claim(block.keys(log, names), kind)

        # Where features collide, the first to claim the bucket gives it its penalty.
        tables[0][:, 0] = first_slot
        fill(SINGLE, 1)
        picture_slots = np.empty(keys.shape, np.int32)
        picture_slots[:, :1] = slots.claim(keys[:, :1], BIN)
        picture_slots[:, 1:] = slots.claim(keys[:, 1:], BIN_PAIR)
        fill(PAIR, 2)
        for block, table in zip(blocks, tables, strict=True):
            if block.contexts is not None:
                picture = log.fields[PICTURE].codes[block.examples].astype(np.int32)
                places = 1 + picture * keys.shape[1] + block.contexts
                table[:, -1] = np.where(block.contexts < 0, 0, places)
        widths = np.repeat(
            np.array([b.width for b in blocks], np.int32), [len(b.examples) for b in blocks]
        )
        ones = np.ones(max(rows.size, entries.size), np.float32)
        return cls(
            _sums(rows.ravel(), np.full(len(log), len(blocks), np.int32), len(widths), ones),
            _sums(entries, widths, first_slot + slots.count, ones),
            pictures,
            picture_slots,
            np.concatenate(slots.buckets),
            np.concatenate(slots.kinds),
            log.impressions.astype(np.float32),
            log.clicks.astype(np.float32),
        )

    def logits(self, weights: np.ndarray) -> np.ndarray:
        """The matrix times `weights`."""
        by_picture = self.pictures @ weights[self.picture_slots]
        return self.rows @ (self.cells @ np.concatenate([_ZERO, by_picture.ravel(), weights]))

    def totals(self, by_row: np.ndarray) -> np.ndarray:
        """Its transpose times `by_row`."""
        sums = self.cells.T @ (self.rows.T @ by_row)
        by_picture, totals = np.split(sums[1:], [len(sums) - 1 - len(self.buckets)])
        by_picture = by_picture.reshape(self.pictures.shape[0], self.picture_slots.shape[1])
        np.add.at(totals, self.picture_slots.ravel(), (self.pictures.T @ by_picture).ravel())
        return totals


_ZERO = np.zeros(1, np.float32)


@dataclass(frozen=True)
class _Cells:
    """The cells of one kind."""

    examples: np.ndarray  # one row of the log for each cell
    terms: list[tuple[str, ...]]  # the fields of each feature; none for the intercept
    contexts: np.ndarray | None = None  # each cell's column of `picture_slots`, or -1

    @property
    def width(self) -> int:
        return len(self.terms) + (self.contexts is not None)

    def keys(self, log: ClickLog, names: tuple[str, ...]) -> np.ndarray:
        keys = [log.fields[name].keys[log.fields[name].codes[self.examples]] for name in names]
        return sum(keys[1:], start=keys[0])


def _blocks(log: ClickLog, terms: PictureTerms | None) -> tuple[np.ndarray, list[_Cells]]:
    """Each row's cell in each block, and the blocks."""
    of_ad, of_context = log.names_in(AD_ID, AD_TYPE), log.names_in(*CONTEXT)
    rows = np.empty((len(log), 1 + bool(of_context) + len(of_context)), np.int32)
    blocks: list[_Cells] = []

    def add(numbers: np.ndarray, block: _Cells) -> None:
        if block.width:
            rows[:, len(blocks)] = numbers + sum(len(other.examples) for other in blocks)
            blocks.append(block)

    def within(one: str, other: str) -> list[tuple[str, ...]]:
        return [
            *product(log.names_in(one, other)),
            *product(log.names_in(one), log.names_in(other)),
        ]

    ads, examples = log.numbered([*of_ad, *[PICTURE] * bool(terms)])
    anywhere = np.zeros(len(examples), np.int32) if terms else None
    add(ads, _Cells(examples, [(), *within(AD_ID, AD_TYPE)], anywhere))
    numbers, examples = log.numbered(of_context)
    add(numbers, _Cells(examples, within(PUBLISHER, USER)))
    start = 1
    for name in of_context:
        field, contexts = log.fields[name], None
        numbers, examples = number_rows([ads, field.codes], len(log))
        if terms:
            places = {key: start + at for at, key in enumerate(terms.conjoined[name].tolist())}
            contexts = np.array([places.get(key, -1) for key in field.keys.tolist()], np.int32)
            contexts, start = contexts[field.codes[examples]], start + len(places)
        add(numbers, _Cells(examples, list(product([name], of_ad)), contexts))
    return rows[:, : len(blocks)], blocks


def _picture_keys(log: ClickLog, terms: PictureTerms | None) -> tuple[sparse.csr_array, np.ndarray]:
    if terms is None or log.multimedia is None:
        return sparse.csr_array((0, 0), dtype=np.float32), np.zeros((0, 1), np.uint64)
    pictures, owners = terms.indicators(log.multimedia)
    contexts = [np.zeros(1, np.uint64), *(terms.conjoined[n] for n in log.names_in(*CONTEXT))]
    return pictures, bin_keys(owners)[:, None] + np.concatenate(contexts)


class _Slots:
    """Numbers buckets as they are met, so that the weights of neighbouring cells lie together."""

    def __init__(self) -> None:
        self._slot_of = np.zeros(BUCKETS, np.int32)
        self.buckets = [np.full(1, INTERCEPT_BUCKET, np.int32)]
        self.kinds = [np.full(1, INTERCEPT, np.uint8)]
        self.count = 1

    def claim(self, keys: np.ndarray, kind: int) -> np.ndarray:
        buckets = buckets_of(keys)
        new = buckets[self._slot_of[buckets] == 0]
        # Of the repeats of a bucket, only one reads back the place that it wrote.
        self._slot_of[new] = places = np.arange(len(new), dtype=np.int32)
        new = new[self._slot_of[new] == places]
        self._slot_of[new] = self.count + places[: len(new)]
        self.buckets.append(new)
        self.kinds.append(np.full(len(new), kind, np.uint8))
        self.count += len(new)
        return self._slot_of[buckets]


def _sums(entries: np.ndarray, widths: np.ndarray, size: int, ones: np.ndarray) -> sparse.csr_array:
    """A matrix of ones, whose rows add up the next `widths` of the `entries`."""
    matrix = sparse.csr_array((len(widths), size), dtype=np.float32)
    matrix.indptr = np.zeros(len(widths) + 1, np.int32)
    np.cumsum(widths, out=matrix.indptr[1:])
    matrix.indices, matrix.data = entries, ones[: len(entries)]
    return matrix
