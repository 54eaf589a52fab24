"""Find the call to action: a few inviting words, alone on a small shape of one colour."""

import re
import unicodedata
from collections.abc import Sequence

import cv2
import numpy as np

from adsee_engine.features.layout.flat import (
    Sheet,
    Window,
    commonest,
    filled,
    flat_of,
    grown,
    hull,
    inset,
    length,
    pieces,
    widened,
)
from adsee_engine.features.layout.flood import CRISP, NOISE
from adsee_engine.features.layout.record import Box, Flat, Words

# How such words begin, without accents. A badge such as "NEW" has the same shape, and is none.
_INVITATIONS = """
    access add apply ask book browse build buy calculate call chat check choose claim click compare
    contact continue create customi design details discover donate download enrol enter explore
    find get give go help install invest join learn let listen look make meet more open order play
    pre-order preorder read redeem register request reserve resolve save schedule search see select
    send shop show sign start stream submit subscribe switch take talk try upgrade view visit vote
    watch
    achet acquista aanmeld bestel compr decouvr descarg descubr ensavoir entdeck jetzt koop mehr
    masinfo reserv saiba scopri telecharg ver voir
    купить подробнее узнать заказать 立即 了解 马上 查看 点击
    今すぐ 詳し 詳細 購入 구매 자세히 지금 바로
"""
_INVITING = re.compile("|".join(unicodedata.normalize("NFKD", _INVITATIONS).split()))
_URGING = re.compile(r"(now|more|here|today|trial|demo|quote|report|guide|하기|보기|가기|こちら)$")
# With no shape round them, only these are surely a call to action and not a line of the copy.
_LINK = re.compile(
    r"(apply|book|buy|click|discover|donate|download|explore|findout|install|join|learn|order"
    r"|read|register|see|shop|signup|subscribe|try|watch)(now|more|here|today)"
    r"|download|subscribe|signup|getstarted|visitsite|ensavoirplus|mehrerfahren|masinformacion"
)
_PADDINGS = (1.3, 0.9), (1.0, 0.7), (0.75, 0.5)  # across and down, in heights of the letters
_MOST_LETTERS = 28
_LARGEST_SHARE = 0.2


def find_button(pixels: np.ndarray, lines: Sequence[Words]) -> Flat | None:
    """Where a row of products each has the same one, it is all of them."""
    sheet = Sheet(pixels, lines)
    found = [shape for text, at in sheet.lines if invites(text) and (shape := _shape(sheet, at))]
    if not found:
        return None
    usual = [np.median(sheet.values[bare], axis=0) for _, bare in found]
    largest = usual[int(np.argmax([mask.sum() for mask, _ in found]))]
    alike = [each for each, own in zip(found, usual, strict=True) if length(own - largest) < 12]
    mask, bare = np.any(alike, axis=0)
    return flat_of(sheet.values, mask, bare).scaled(*sheet.size)


def find_link(pixels: np.ndarray, lines: Sequence[Words]) -> Flat | None:
    """The place for a button, behind a call to action that stands alone on a plain backdrop."""
    sheet = Sheet(pixels, lines)
    tallest = max((at[0].stop - at[0].start for _, at in sheet.lines), default=0)
    for text, at in reversed(sheet.lines):
        is_headline = at[0].stop - at[0].start == tallest
        if _LINK.fullmatch(_letters(text)) and not is_headline and (found := _room(sheet, at)):
            return found.scaled(*sheet.size)
    return None


def invites(text: str) -> bool:
    letters = _letters(text)
    urges = _URGING.search(unicodedata.normalize("NFC", letters))
    return len(letters) <= _MOST_LETTERS and bool(_INVITING.match(letters) or urges)


def _letters(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in plain if c.isalpha() or c in "\u3099\u309a")


def _room(sheet: Sheet, line: Window) -> Flat | None:
    """A rectangle round the words and any arrow beside them, with nothing else in or near it."""
    height = line[0].stop - line[0].start
    apart = length(sheet.values - commonest(sheet.values[line].reshape(-1, 3)))
    ink = (apart > 2 * CRISP) & sheet.covered([(line[0], widened(line, height)[1])])
    words = Box(*cv2.boundingRect(ink.view(np.uint8)))
    if words.width <= 2 * words.height:
        return None
    whole, written = Box(0, 0, *sheet.shape[::-1]), sheet.covered([words.grown(2).slices])
    for across, down in np.multiply(_PADDINGS, words.height):
        button = Box.between(*np.add(words.sides, [-across, -down, across, down]))
        room = button.grown(2 + 0.1 * words.height)
        margin = apart[room.slices][~written[room.slices]]
        if room.share_in(whole) == 1 and margin.max() <= CRISP and (margin > NOISE).mean() < 0.03:
            mask = sheet.covered([button.slices])
            return flat_of(sheet.values, mask, mask & (apart < CRISP / 2))
    return None


def _shape(sheet: Sheet, line: Window) -> tuple[np.ndarray, np.ndarray] | None:
    """The whole button, and its bare fill."""
    height = line[0].stop - line[0].start
    around = widened(line, 8 * height)
    values = sheet.values[around]
    text = np.zeros(sheet.shape, bool)
    text[line] = True
    text = text[around]
    fill = commonest(values[text])
    apart = length(values - fill)
    for tolerance in (40, 24, 12):  # a wide one takes in shading, and a narrow one a pale button
        near = apart < tolerance
        for window, piece in pieces(near, least=int(0.2 * text.sum())):
            body = np.zeros_like(near)
            body[window] = piece
            shape = hull(body)
            if shape[text].mean() > 0.75 and _is_button(shape, filled(body) | text, text):
                mask, bare = np.zeros((2, *sheet.shape), bool)
                mask[around] = shape
                bare[around] = inset(shape, 1) & (apart < tolerance / 2)
                is_plain = bare.sum() > 0.25 * mask.sum() and mask.mean() < _LARGEST_SHARE
                margin = inset(shape, 1) & ~inset(shape, 3) & ~text  # nothing may cross it
                is_plain &= near[margin].sum() >= 0.96 * margin.sum()
                if is_plain and (
                    _is_outlined(apart, shape) or _stands_alone(values, fill, shape, tolerance)
                ):
                    return mask, bare
    return None


def _is_outlined(apart: np.ndarray, shape: np.ndarray) -> bool:
    """Drawn only as a strong line on the backdrop, so that it can be filled."""
    edge, beyond = shape & ~inset(shape, 1), grown(shape, 8) & ~grown(shape, 5)
    line = cv2.dilate(apart, np.ones((7, 7)))[edge] > 2 * CRISP
    return bool(beyond.any() and line.mean() > 0.98 and (apart[beyond] < CRISP).mean() > 0.85)


def _stands_alone(values: np.ndarray, fill: np.ndarray, shape: np.ndarray, tolerance: int) -> bool:
    """Not if a bevel, a border or a part of it would be left in the old hue."""
    ring = values[grown(shape, 5) & ~grown(shape, 1)]
    if (length(ring - fill) > tolerance).mean() < 0.85:
        return False
    if (vividness := length(fill[1:])) < 15:
        return True
    along = ring[:, 1:] @ fill[1:] / vividness
    is_its_hue = (along > 0.4 * vividness) & (along > 0.94 * length(ring[:, 1:]))
    return not 0.03 < is_its_hue.mean() < 0.8


def _is_button(shape: np.ndarray, body: np.ndarray, text: np.ndarray) -> bool:
    left, top, width, height = cv2.boundingRect(shape.view(np.uint8))
    text_left, text_top, text_width, text_height = cv2.boundingRect(text.view(np.uint8))
    is_centred = abs(top + height / 2 - text_top - text_height / 2) < 0.2 * height
    is_centred &= abs(left + width / 2 - text_left - text_width / 2) < 0.13 * width
    own = shape[top : top + height, left : left + width]
    return bool(
        is_centred
        and (own == own[::-1, ::-1]).mean() > 0.955
        and height < 4 * text_height
        and 1.2 * height < width < text_width + 12 * text_height
        and own.mean() > 0.8
        and body[shape].mean() > 0.95
        and (grown(shape, 3) & ~grown(shape, 1)).any()
    )
