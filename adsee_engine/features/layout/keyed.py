"""Find a coloured area by its hue, as a film's green screen is found.

This reaches what is not flat: a gradient, a pattern, a bevelled button, the gaps in someone's hair.
A chroma is a complex number here, so that a product turns a hue.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from adsee_engine.features.layout.button import invites
from adsee_engine.features.layout.flat import (
    Sheet,
    Window,
    commonest,
    filled,
    flat_of,
    grown,
    hull,
    joined,
    length,
    pieces,
    spread,
    steepness,
    thick,
    widened,
)
from adsee_engine.features.layout.flood import CRISP
from adsee_engine.features.layout.record import Box, Flat, Layout

_LEAST_CHROMA = 14  # levels, of the colour itself
_OWN_HUE, _OTHER_HUE = 22, 45  # degrees from it
_LEAST_BACKDROP, _LARGEST_BUTTON = 0.1, 0.25  # of the picture
_MOST_ERRORS = 0.017  # of the backdrop
_OUTLINED = 45  # levels


@dataclass(frozen=True, eq=False)
class Key:
    flat: Flat
    chroma: np.ndarray  # the part of each pixel's that the area gives it


def chroma_of(values: np.ndarray) -> np.ndarray:
    return values[..., 1] + 1j * values[..., 2]


def keyed_backdrop(pixels: np.ndarray, layout: Layout) -> Key | None:
    """The hue that most words are written on. What stands on it keeps its own, even if alike."""
    sheet = Sheet(pixels, layout.lines)
    values, lines = sheet.values, [widened(at, 2) for _, at in sheet.lines]
    written = sheet.covered(lines)
    areas = _areas(sheet, [at for _, at in sheet.lines])
    large = (each for each in areas if each[1].mean() > _LEAST_BACKDROP)
    if not (found := max(large, key=lambda each: (each[1] & written).sum(), default=None)):
        return None
    colour, area = found
    ground = _ground(values, colour, area, written)
    if ground.mean() < _LEAST_BACKDROP / 2:
        return None
    behind = spread(values, ground)
    apart = length(values - behind)
    shows = (apart < CRISP) & grown(ground, 12)
    words = sheet.covered(at for at in lines if _is_on(shows[at]))
    front = cv2.dilate(apart, np.ones((5, 5)))
    beyond = front[grown(ground, 4) & ~grown(ground, 2) & ~words]
    if (ground | words)[area].mean() < 0.66 or _is_scenery(ground, beyond, layout):
        return None
    if _takes_in_a_thing(values, ground, written):
        return None
    things = thick(_has_hue(values, colour) & ~words & (apart > CRISP), 2)
    vivid = length(values[..., 1:]) > 1.3 * length(behind[..., 1:]) + 4
    likeness = _likeness(values, colour) * (ground | ~(grown(things & ~ground, 3) | vivid))
    showing = (1 - 1.1 * apart / front.clip(min=CRISP)).clip(0, 1) * chroma_of(behind)
    gaps = area & (apart < CRISP)
    own = likeness * chroma_of(values) + (1 - likeness) * showing
    own *= grown(ground | gaps, 3) | words
    # Errors are things that would turn with it, and patches of it that would be left behind.
    share = abs(own) / length(behind[..., 1:]).clip(min=5)
    turned = thick((share > 0.6) & ~grown(ground | words, 2), 1) | (share > 1.05) & (apart > CRISP)
    left = abs(chroma_of(values) - own) > (0.4 * length(behind[..., 1:])).clip(min=12)
    left &= grown(ground | words, 3) & (_likeness(values, colour) > 0.9)
    is_clean = (turned | left).sum() < _MOST_ERRORS * ground.sum()
    return _key(sheet, own, ground | words, ground) if is_clean else None


def _is_scenery(ground: np.ndarray, beyond: np.ndarray, layout: Layout) -> bool:
    """A sky or a thing, and no backdrop. `beyond` is how far what borders it differs from it."""
    small = layout.scaled(*ground.shape[::-1])
    inner = ground[Box(*cv2.boundingRect(ground.view(np.uint8))).grown(-2).slices]
    return bool(
        not inner.size
        or sum(side.mean() > 0.4 for side in (inner[0], inner[-1], inner.T[0], inner.T[-1])) < 2
        or (beyond < 1.5 * CRISP).sum() > np.sqrt(ground.sum())
        or any(ground[face.slices].sum() > 0.03 * face.area for face in small.faces)
        or (small.photo and ground[small.photo.slices].sum() > 0.5 * ground.sum())
    )


def _takes_in_a_thing(values: np.ndarray, ground: np.ndarray, words: np.ndarray) -> bool:
    """A product of its hue, entered where its shaded side meets it. The rest of its outline stays.

    That is a thin line with ground on both sides, and far lighter ground on one.
    """
    near, light = np.ones((7, 7), np.uint8), values[..., 0].astype(np.float32)
    thin = cv2.morphologyEx(ground.view(np.uint8), cv2.MORPH_CLOSE, near).view(bool) & ~ground
    lightest = cv2.dilate(np.where(ground, light, 0), near)
    darkest = cv2.erode(np.where(ground, light, 255), near)
    outline = thin & ~words & (lightest - darkest > _OUTLINED)
    longest = max((max(piece.shape) for _, piece in pieces(outline)), default=0)
    return longest > 0.04 * np.sqrt(ground.size)


def _is_on(shows: np.ndarray) -> bool:
    """Whether a line is written on what shows there. One on a button has it only round its box."""
    return bool(
        _rim(shows).mean() > 0.35 and shows[len(shows) // 4 : -len(shows) // 4].mean() > 0.08
    )


def _rim(part: np.ndarray) -> np.ndarray:
    return np.concatenate([part[0], part[-1], part[:, 0], part[:, -1]])


def keyed_button(pixels: np.ndarray, layout: Layout) -> Key | None:
    sheet = Sheet(pixels, layout.lines)
    for at in (at for text, at in sheet.lines if invites(text)):
        for colour, area in _areas(sheet, [at]):
            _, _, width, height = cv2.boundingRect(area.view(np.uint8))
            shape = filled(area)
            is_own = all(shape[line].mean() < 0.2 for _, line in sheet.lines if line != at)
            is_snug = height < 3.5 * (at[0].stop - at[0].start) and shape[at].mean() > 0.75
            is_solid = 0.85 * width * height < shape.sum() < _LARGEST_BUTTON * area.size
            if is_own and is_snug and is_solid:
                own = chroma_of(sheet.values) * _likeness(sheet.values, colour) * grown(shape, 2)
                return _key(sheet, own, shape, area & (length(sheet.values - colour) < 2 * CRISP))
    return None


def _areas(sheet: Sheet, lines: list[Window]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The colour behind each line, with all of that hue which is joined to it."""
    taken, calm = np.zeros(sheet.shape, bool), steepness(sheet.values) < CRISP
    for at in sorted(lines, key=lambda at: -sheet.values[at].size):
        rim, is_calm = (_rim(each[widened(at, 1)]) for each in (sheet.values, calm))
        colour = commonest(rim[is_calm] if is_calm.any() else rim)  # the next line may cross it
        if length(colour[1:]) < _LEAST_CHROMA or taken[at].mean() > 0.3:
            continue
        seeds = sheet.covered([widened(at, 1)]) & (length(sheet.values - colour) < CRISP)
        area = joined(_has_hue(sheet.values, colour), seeds)
        taken |= area
        yield colour, area


def _likeness(values: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """1 for its hue, which mixing with white or black leaves as it is, and 0 for another."""
    turn = np.angle(chroma_of(cv2.GaussianBlur(values, (3, 3), 0.8)) / chroma_of(colour), deg=True)
    return ((_OTHER_HUE - np.abs(turn)) / (_OTHER_HUE - _OWN_HUE)).clip(0, 1)


def _has_hue(values: np.ndarray, colour: np.ndarray) -> np.ndarray:
    return (_likeness(values, colour) > 0.2) & (length(values[..., 1:]) > 0.2 * length(colour[1:]))


def _ground(
    values: np.ndarray, colour: np.ndarray, area: np.ndarray, words: np.ndarray
) -> np.ndarray:
    """It runs from the words up to any edge, and goes on beyond it where the colour is the same."""
    calm = _has_hue(values, colour) & (steepness(cv2.GaussianBlur(values, (3, 3), 0.8)) < CRISP)
    seeds = area & words & (length(values - colour) < CRISP)
    ground = joined(calm, seeds & grown(calm & ~words, 2))
    if ground.any():
        apart, among = length(values - spread(values, ground)), hull(ground)
        for at, piece in pieces(calm & ~ground):
            is_joined, share = area[at][piece].all(), piece.sum() / calm.size
            is_facet = is_joined and share > 0.02
            is_gap = is_joined or among[at][piece].all() or share > 0.004
            is_gap &= words[at][piece].mean() < 0.5
            if np.median(apart[at][piece]) < CRISP * (3 if is_facet else 0.7 * is_gap):
                ground[at] |= piece
    return ground


def _key(sheet: Sheet, chroma: np.ndarray, mask: np.ndarray, bare: np.ndarray) -> Key:
    flat = flat_of(sheet.values, mask, bare).scaled(*sheet.size)
    parts = np.dstack([chroma.real, chroma.imag]).astype(np.float32)
    return Key(flat, cv2.resize(parts, flat.mask.shape[::-1]).view(np.complex64)[..., 0])
