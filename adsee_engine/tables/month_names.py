"""The number of a month, from its name in the languages that platforms write reports in."""

from functools import cache
from typing import Literal

ENGLISH = "january february march april may june july august september october november december"
# Where two languages share a name, the earlier decides.
LANGUAGES = ("es", "pt", "de", "fr", "it", "nl", "sv", "da", "nb", "fi", "pl", "tr", "ru", "id")
CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")


def month_number(name: str) -> int | None:
    """
    >>> month_number("Sept"), month_number("julio"), month_number("März"), month_number("Sale")
    (9, 7, 3, None)
    """
    name = name.casefold().rstrip(".")
    for number, english in enumerate(ENGLISH.split(), start=1):
        if len(name) >= 3 and english.startswith(name):
            return number
    return _other_names().get(name)


@cache
def _other_names() -> dict[str, int]:
    from babel.dates import get_month_names  # slow, and needed only beyond English

    return {
        name.casefold().rstrip("."): number
        for language in reversed(LANGUAGES)
        for context in CONTEXTS
        for names in (
            get_month_names("wide", context, language),
            get_month_names("abbreviated", context, language),
        )
        for number, name in names.items()
    }
