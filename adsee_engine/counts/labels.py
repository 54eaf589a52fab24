"""A column of text, as a small number for each row."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


def any_case(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


@dataclass(frozen=True)
class Labels:
    names: tuple[str, ...]  # distinct and sorted
    codes: np.ndarray  # each row's place in `names`

    @classmethod
    def of(cls, texts: Sequence[str], codes: np.ndarray | None = None) -> "Labels":
        """`texts` holds each row's text, or with `codes` the texts that those point to."""
        names = tuple(sorted(set(texts)))
        position = {name: code for code, name in enumerate(names)}
        recoded = np.array([position[text] for text in texts], dtype=np.int64)
        if codes is not None:  # as narrow as may be, since there can be millions
            recoded = recoded.astype(np.min_scalar_type(len(names)))[codes]
        return cls(names, recoded)

    def __getitem__(self, rows: np.ndarray) -> "Labels":
        return Labels(self.names, self.codes[rows])

    def equals(self, name: str) -> NDArray[np.bool_]:
        if name not in self.names:
            return np.zeros(len(self.codes), bool)
        return self.codes == self.names.index(name)

    def spelt_alike(self, weights: np.ndarray) -> "Labels":
        """FEED and Feed are one name, spelt as it is in the rows with the most weight."""
        plain = list(map(any_case, self.names))
        if len(set(plain)) == len(plain):
            return self
        order = np.argsort(np.bincount(self.codes, weights, len(plain)), kind="stable")
        usual = {plain[at]: self.names[at] for at in order.tolist()}
        return Labels.of([usual[each] for each in plain], self.codes)

    def present(self) -> list[str]:
        return [self.names[code] for code in np.unique(self.codes)]

    def texts(self) -> list[str]:
        """Each row's."""
        return np.array(self.names, dtype=object)[self.codes].tolist()
