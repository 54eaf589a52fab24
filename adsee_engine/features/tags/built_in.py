"""The tags that every workspace has, each from the best evidence for it.

After changing a phrase, run `python -m adsee_engine.features.tags.built_in`.
"""

import re
from collections.abc import Callable

import numpy as np

from adsee_engine.features.tags.matching import keep_meanings, kept_meaning, match
from adsee_engine.features.tags.tag import AutomaticTag, Seen

Rule = Callable[[Seen], np.ndarray]
PHRASES: list[str] = []
# Styles that any advertiser could try, in the order in which a brief suggests them.
IDEAS = ("Person", "Product shot", "Offer or price", "Call to action", "Lifestyle", "Testimonial")
_SURE = 0.1  # the margin of a plain yes or no

_MONEY = r"[$€£¥₩₹₺₽]|\b(?:usd|eur|gbp|chf|rm|kr|zł)"
_OFFER = (
    rf"(?:{_MONEY}) ?\d|\d ?(?:[€£₽円元원折]|(?:usd|eur|kr|zł)\b)|[-−]\d+ ?%"
    r"|\d ?% ?(?:off|apr|cash)|(?:up ?to|save|extra|bis zu|hasta|jusqu'à|até) ?\d+ ?%"
    r"|\bbuy (?:one|two|\d),? get|\b2 for 1\b"
    r"|(?<!-)(?<!for )\b(?:sale|free|deals?|discounts?|coupons?|promo|clearance|half price|bogo"
    r"|gratis|grátis|gratuite?|kostenlos|rabatt|angebot|ofertas?|descuentos?|rebajas|soldes"
    r"|réduction|desconto|sconto|saldi|korting)\b|优惠|優惠|免费|免費|促销|特价|セール|無料|割引"
)
_VERBS = (
    "shop|buy|order|book|apply|join|start|try|get|download|subscribe|register|call|watch|play|read"
    "|donate|install|claim|discover|explore|visit|see|view|find|request|browse|reserve|compare"
)
_URGED = "open|learn|enrol+|save|stream|listen|vote|go|search"  # these need a "now" after them
_CALL = (
    rf"\b(?:{_VERBS}|{_URGED}) ?(?:it |yours )?(?:now|more|today|here|online)\b"
    rf"|^\W*(?:{_VERBS}|open)\b[\w ']{{0,18}}\W*$"
    r"|\b(?:sign ?up|click here|get ?started|find ?out|learn ?how|contact us|swipe up|add to cart"
    r"|jetzt \w+en|mehr erfahren|comprar?(?: ahora| ya| agora)|más información|saiba mais"
    r"|en savoir plus|achetez|découvr(?:ez|ir)|scopri|acquista)\b"
    r"|立即|马上|了解更多|今すぐ|詳しく"
)
_PRAISE = r"[★⭐]{3}|\bverified (?:buyer|customer|purchase)|\b(?:5|five)[ -]star review"


def _shows(bar: float, *kinds: str) -> Rule:
    """Any of the kinds. One kind may be put in several ways, parted by semicolons."""
    ways = [kind.split("; ") for kind in kinds]
    PHRASES.extend(phrase for each in ways for phrase in each)
    return lambda seen: np.max([match(seen.meaning, kept_meaning(w)) for w in ways], axis=0) - bar


def _says(pattern: str) -> Rule:
    search = re.compile(pattern, re.MULTILINE).search
    return lambda seen: _sure(np.array([bool(search(text.lower())) for text in seen.words]))


def _sure(holds: np.ndarray) -> np.ndarray:
    return np.where(holds, _SURE, -_SURE)


def _has_a_face(seen: Seen) -> np.ndarray:
    return _sure(seen.faces > 0)


def _has_no_text(seen: Seen) -> np.ndarray:
    in_video, is_video = seen.of_video("first_text") >= 0, seen.of_video("seconds") > 0
    return 0.5 - np.where(is_video, in_video, seen.feature("ocr_characters"))


def _of_videos(name: str, about: str, measure: str, least: float, most: float) -> AutomaticTag:
    def rule(seen: Seen) -> np.ndarray:
        return _sure((least <= seen.of_video(measure)) & (seen.of_video(measure) <= most))

    return AutomaticTag(name, about, rule, learns=False, of_videos=True)


def _either(first: Rule, second: Rule) -> Rule:
    return lambda seen: np.maximum(first(seen), second(seen))


def _both(first: Rule, second: Rule) -> Rule:
    return lambda seen: np.minimum(first(seen), second(seen))


def _looks(name: str, about: str, bar: float, *kinds: str) -> AutomaticTag:
    return AutomaticTag(name, about, _shows(bar, *kinds))


def _measured(name: str, about: str, rule: Rule) -> AutomaticTag:
    return AutomaticTag(name, about, rule, learns=False)


BUILT_IN = (
    _looks(
        "Product shot",
        "The product is the picture",
        0.025,
        "a product shot; a studio photo of a product; a product on a white background; "
        "a packshot of a product",
    ),
    _looks(
        "Lifestyle",
        "People in everyday life",
        0.095,
        "a lifestyle photo; a candid photo of people in everyday life; "
        "people enjoying an activity; a person using a product at home",
    ),
    AutomaticTag(
        "Person",
        "A face was found, or the picture shows someone",
        _either(
            lambda seen: _sure((seen.faces > 0) | (seen.of_video("first_face") >= 0)),
            _shows(0.13, "a person; a photo of a person; people"),
        ),
    ),
    _measured("Several people", "Two faces or more", lambda seen: seen.faces - 1.5),
    _measured("Smiling", "By the width and curve of the mouth", lambda s: s.measure("smile") - 0.3),
    _measured(
        "Face close-up",
        "A face fills a tenth of the picture",
        lambda seen: seen.measure("face_size"),
    ),
    AutomaticTag(
        "Selfie style",
        "A face, as a phone's front camera takes it",
        _both(_has_a_face, _shows(0.125, "a selfie; a selfie taken with a phone's front camera")),
    ),
    _looks(
        "Illustration",
        "Drawn rather than photographed",
        0.015,
        "an illustration; a cartoon; a flat vector illustration; a hand-drawn picture",
    ),
    _looks("Meme", "A joke with a caption", 0.16, "a meme; a funny internet meme with a caption"),
    AutomaticTag(
        "Testimonial",
        "A customer's words or stars",
        _either(
            _says(_PRAISE),
            _shows(
                0.135,
                "a testimonial; a customer's review in quotation marks; "
                "a five-star customer review",
            ),
        ),
    ),
    _looks(
        "Screenshot",
        "An app or a site on show",
        0.12,
        "a screenshot of an app; a software user interface on a screen",
    ),
    _looks(
        "Before and after",
        "Two states, side by side",
        0.13,
        "before and after; a before and after comparison",
    ),
    _looks("Collage", "Several photos in one", 0.08, "a collage; a grid of several photos"),
    _measured("Offer or price", "Its words give a price or a deal", _says(_OFFER)),
    _measured("Call to action", 'Its words ask for a step, such as "Shop now"', _says(_CALL)),
    _measured("Text-heavy", "Words cover over a quarter of it", lambda s: s.lettered - 0.25),
    _measured("No text", "No words were read in it", _has_no_text),
    _measured(
        "Plain background",
        "One even area covers about half of it, or more",
        lambda seen: seen.feature("largest_segment_share") - 0.45,
    ),
    _measured("Moving", "A video or an animation", lambda seen: seen.feature("frames") - 1.5),
    _of_videos("Fast cuts", "A video with 30 cuts a minute or more", "pace", 30, np.inf),
    _of_videos("Opens on a face", "A face in a video's first second", "first_face", 0, 1.1),
    _of_videos(
        "Opens on words", "Shown or spoken in a video's first second", "first_words", 0, 1.1
    ),
    _of_videos("Speech", "Someone speaks or sings in a video", "first_speech", 0, np.inf),
    _of_videos("Silent", "A video with nothing to hear", "sound_share", 0, 0),
    _of_videos("Upright video", "A video that is taller than it is wide", "aspect", 0, 0.95),
    _looks(
        "Food or drink", "It shows either", 0.115, "food; a dish of food", "a drink", "a dessert"
    ),
    _looks("Animal", "A pet or any other", 0.16, "an animal", "a dog", "a cat", "a bird"),
    _looks("Vehicle", "A car or the like", 0.1, "a vehicle; a car"),
    _looks("Clothing", "Clothes or shoes", 0.13, "clothing; clothes and shoes; a fashion photo"),
    _looks(
        "Device",
        "A phone, a computer or a gadget",
        0.145,
        "an electronic device; a phone or a laptop",
        "a phone",
        "a computer",
    ),
    _looks("Outdoors", "Scenery", 0.125, "outdoors; a landscape; outdoor scenery"),
    _looks("Interior", "A room", 0.11, "a home interior; a living room; a room with furniture"),
)

if __name__ == "__main__":
    keep_meanings(PHRASES)
