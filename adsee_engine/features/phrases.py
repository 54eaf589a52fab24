"""Which pictures show a phrase.

A cosine alone does not say: every picture matches "a photo", and nonsense matches about as well as
that. So a picture must match the phrase better than it matches phrases that say nothing.
"""

import functools
from dataclasses import dataclass

import numpy as np

_NONSENSE = ("vbnmrt", "kdjfhg slkdjf", "12345678")
_VAGUE = ("a photo", "a picture", "text", "object", "a website")
_SENSIBLE = 0.87  # real phrases seldom have a higher cosine with nonsense
_SHARE_OF_BEST = 1 / 3


@dataclass(frozen=True, eq=False)
class Phrase:
    direction: np.ndarray  # its meaning, less that of saying nothing
    least: float  # what a picture needs along that direction

    def shown_by(self, *meanings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that show it, counted through all, and their likenesses: 0 to about 0.1."""
        likeness = np.concatenate([each @ self.direction for each in meanings]) - self.least
        rows = np.flatnonzero(likeness > _SHARE_OF_BEST * likeness.max(initial=0))
        return rows, likeness[rows]


def understand(text: str) -> Phrase:
    """It loads the model.

    The nearer that the text is to nonsense, the more a picture needs. A detailed phrase is far from
    it, and matches even the right picture less well than one word does.
    """
    from adsee_engine.features.meaning import embed_phrases

    meaning, (nothing, nonsense) = embed_phrases([text])[0], _references()
    nearness = float(meaning @ nonsense) - _SENSIBLE
    return Phrase(meaning - nothing, nearness * (0.5 if nearness > 0 else 0.15))


@functools.cache
def _references() -> tuple[np.ndarray, np.ndarray]:
    from adsee_engine.features.meaning import embed_phrases

    meanings = embed_phrases([*_NONSENSE, *_VAGUE])
    nonsense = meanings[: len(_NONSENSE)].mean(axis=0)
    return meanings.mean(axis=0), nonsense / np.linalg.norm(nonsense)
