"""What a column's name means, from the lists in columns/: one file for each platform."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).with_name("columns")
# A currency, a time zone, or the number that a repeated name was given.
UNIT = re.compile(r"\s*[(\[](?:(?!all|tüm)[a-z]{3}|[$€£¥]|\d+|[^()]*\butc\b[^()]*)[)\]]$")
COUNT_OF = re.compile(r"^(?:#|(?:no|number|num|sum) of|total|num|n)\W+(?:of\W+)?| count$")
NOT_LETTERS = re.compile(r"\W+")
# The meanings that count plays of a video: those of some seconds, and those of a share of it.
TIMED_VIEWS = ("video_2s", "video_3s", "video_6s", "video_15s")
QUARTILES = ("video_25", "video_50", "video_75", "video_95", "video_100")


class Listing(NamedTuple):
    platform: str
    language: str
    meaning: str
    name: str


def listings() -> Iterator[Listing]:
    for path in sorted(FOLDER.glob("*.toml")):
        for language, meanings in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for meaning, names in meanings.items():
                yield from (Listing(path.stem, language, meaning, name) for name in names)


def plain_name(column: str) -> str:
    """A name without case, accents, spacing or units.

    >>> plain_name("# of Impressões (USD)")
    'impressoes'
    """
    return _letters(COUNT_OF.sub("", _without_unit(column)))


@lru_cache(maxsize=10_000)
def meaning_of(column: str) -> str | None:
    """Such as "link_clicks". The whole name comes first: "Total impressions" is a listed one."""
    meanings = _meanings()
    return meanings.get(_letters(_without_unit(column))) or meanings.get(plain_name(column))


@cache
def _meanings() -> dict[str, str]:
    return {_letters(_without_unit(each.name)): each.meaning for each in listings()}


def _without_unit(column: str) -> str:
    name = unicodedata.normalize("NFKC", column).casefold().replace("_", " ").strip()
    return UNIT.sub("", name)


def _letters(name: str) -> str:
    return NOT_LETTERS.sub("", unicodedata.normalize("NFKD", name)).replace("ı", "i")
