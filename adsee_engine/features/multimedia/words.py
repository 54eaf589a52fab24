"""Count characters, words and calls to action."""

import re

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese: a character counts as a word
_KEYWORDS = re.compile(
    r"\b(?:apply|book|buy|call|click|deals?|discounts?|download|free|get|join|learn more|new|now"
    r"|offers?|order|play|register|sale|save|shop|sign up|start|subscribe|today|try|watch|win)\b",
    re.IGNORECASE,
)


def count_characters(text: str) -> int:
    return len("".join(text.split()))


def count_words(text: str) -> int:
    pieces = re.sub(f"([{_UNSPACED}])", r" \1 ", text).split()
    return sum(any(map(str.isalnum, piece)) for piece in pieces)


def count_keywords(text: str) -> int:
    return len(_KEYWORDS.findall(" ".join(text.split())))
