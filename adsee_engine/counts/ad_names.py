"""Names for exported ads, from which a platform's report pairs the arms by itself.

>>> name = ad_name("spring 12", EDITED, "9f86d081884c7d659a2feaa0c55ad015")
>>> name
'adsee_spring%2012_edited_9f86d081884c'
>>> parse_ad_name(f"{name}.jpg - Copy")
AdName(ad_id='spring 12', arm='edited', creative='9f86d081884c')
"""

import re
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import unquote

ORIGINAL, EDITED = "original", "edited"
BLANK_ARM = "(blank)"  # of rows that name no arm
HASH_DIGITS = 12
NO_PICTURE = "0" * HASH_DIGITS  # the key of an original that has none
UNSAFE = re.compile(r"[^\w-]")  # so that the name also serves as a file name on any system
NAME = re.compile(rf"adsee_([\w%-]+)_({ORIGINAL}|{EDITED}\d*)_([0-9a-f]{{{HASH_DIGITS}}})")


class AdName(NamedTuple):
    ad_id: str
    arm: str
    creative: str  # a variant's key, or the first digits of the original's content hash


def ad_name(ad_id: str, arm: str, key: str) -> str:
    """`arm` is ORIGINAL or EDITED, which is numbered from an ad's second variant on."""
    escaped = UNSAFE.sub(lambda match: "".join(f"%{b:02X}" for b in match[0].encode()), ad_id)
    return f"adsee_{escaped}_{arm}_{key[:HASH_DIGITS]}"


def short_name(ad_id: str, key: str) -> str:
    """For the file of an arm whose own name is too long to be a file's."""
    return f"adsee-{sha256(ad_id.encode()).hexdigest()[:HASH_DIGITS]}-{key[:HASH_DIGITS]}"


def parse_ad_name(text: str) -> AdName | None:
    """The name within `text`, to which people and platforms add prefixes and suffixes."""
    match = NAME.search(text)
    return AdName(unquote(match[1]), match[2], match[3]) if match else None
