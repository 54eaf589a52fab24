"""Tags that the user has already written: in their own columns, and in the names of their ads.

>>> written_tags("UGC_Summer sale_1080x1080_03.jpg", '{"Hook": "question; offer"}')
['Hook: question', 'Hook: offer', 'In the name: UGC', 'In the name: Summer sale', \
'In the name: 1080x1080']
>>> name_parts("Boots for the rain")
['Boots', 'rain']
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from adsee_engine.counts.ad_names import NAME

IN_THE_NAME = "In the name"
MOST_TAGS = 150  # of each source; the commonest
_NEARLY_ALL = 0.95
_LONGEST = 40  # characters; anything longer is a note or an address
_ENDING = re.compile(r"(\.(jpe?g|png|gif|webp|avif|heic|tiff?|mp4|webm|swf|zip|html?))?$", re.I)
_COPY = re.compile(r"\s[-–]\s+copy(\s+\d+)?|\s\(\d+\)", re.I)
_FIELDS = re.compile(r"[_|/\\;,\[\]()·]|\s[-–—]\s")
_WORDS = re.compile(r"[\s\-–—]+")
# Not "a", "in" or "it", which also name arms and countries.
_LITTLE_WORDS = frozenset({"an", "and", "for", "of", "on", "the", "to", "with", "your"})
_SEVERAL = re.compile(r"[;|]|,(?!\d)")
_NUMBER = re.compile(r"[\W\d_]*|[0-9a-f]{12,}")


def written_tags(name: str | None, details: str | None) -> list[str]:
    """One ad's. `details` is its own columns, as JSON."""
    found = [*_of_columns(details), *(f"{IN_THE_NAME}: {part}" for part in name_parts(name or ""))]
    return list({tag.casefold(): tag for tag in found}.values())


def name_parts(name: str) -> list[str]:
    """Spaces and hyphens part a name only when it has no firmer separators."""
    name = _ENDING.sub("", _COPY.sub("", NAME.sub("", name)).strip(), count=1)
    words = (word for word in _WORDS.split(name) if word.lower() not in _LITTLE_WORDS)
    parts = _FIELDS.split(name) if _FIELDS.search(name) else words
    tidy = (" ".join(part.split()) for part in parts)
    return [part for part in tidy if len(part) <= _LONGEST and not _NUMBER.fullmatch(part)]


def shared_tags(
    names: Sequence[str | None], details: Sequence[str | None]
) -> dict[str, np.ndarray]:
    """The rows of the ads that have each tag, the commonest first, in its commonest spelling.

    A tag that only one ad has groups nothing, nor does a word that is in nearly every name.
    """
    rows: dict[str, list[int]] = defaultdict(list)
    spellings: Counter[str] = Counter()
    for row, ad in enumerate(zip(names, details, strict=True)):
        for tag in written_tags(*ad):
            rows[tag.casefold()].append(row)
            spellings[tag] += 1
    spelt = {tag.casefold(): tag for tag, _ in reversed(spellings.most_common())}
    shared = sorted((key for key in rows if len(rows[key]) > 1), key=lambda k: (-len(rows[k]), k))
    of_columns = [key for key in shared if not is_from_a_name(spelt[key])]
    most = _NEARLY_ALL * len(names)
    of_names = [key for key in shared if is_from_a_name(spelt[key]) and len(rows[key]) <= most]
    return {spelt[k]: np.array(rows[k]) for k in of_columns[:MOST_TAGS] + of_names[:MOST_TAGS]}


def is_from_a_name(tag: str) -> bool:
    return tag.startswith(f"{IN_THE_NAME}: ")


@lru_cache(maxsize=4096)
def _of_columns(details: str | None) -> tuple[str, ...]:
    return tuple(
        f"{column}: {value}"
        for column, cell in json.loads(details or "{}").items()
        if "://" not in cell
        for value in (" ".join(part.split()) for part in _SEVERAL.split(cell))
        if 0 < len(value) <= _LONGEST
    )
