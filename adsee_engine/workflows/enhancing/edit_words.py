"""What an edit changed, in words."""

from collections.abc import Sequence
from statistics import fmean

from db.queries.reviews import Edit

# direction: (its name on screen, less of it, more of it)
DIRECTIONS = {
    "smile": ("Smile", "smiles less", "smiles more"),
    "eyes": ("Eyes", "eyes narrower", "eyes wider"),
    "brow": ("Brows", "brows lower", "brows higher"),
    "pitch": ("Head tilt", "chin lower", "chin higher"),
    "yaw": ("Head turn", "head turned to the picture's left", "head turned to the picture's right"),
    "gaze": ("Gaze, up and down", "looks down", "looks up"),
    "gaze_side": ("Gaze, sideways", "looks to the picture's left", "looks to the picture's right"),
    "light": ("Light", "deeper shade on the face", "more light on the face"),
}


def mean_changes(
    directions: Sequence[str], coefficients: Sequence[Sequence[float]]
) -> dict[str, float]:
    """Each direction's coefficient, averaged over the faces."""
    return dict(zip(directions, map(fmean, zip(*coefficients, strict=True)), strict=False))


def describe_changes(edit: Edit) -> list[str]:
    """A sentence for each face that changed, with sizes in standard deviations among faces."""
    sentences = []
    for number, values in enumerate(edit.coefficients, start=1):
        moved = sorted(zip(edit.directions, values, strict=True), key=lambda pair: -abs(pair[1]))
        if words := ", ".join(_phrase(name, value) for name, value in moved if value):
            several = len(edit.coefficients) > 1
            sentences.append(f"Face {number}: {words}." if several else f"{words.capitalize()}.")
    return sentences


def _phrase(direction: str, value: float) -> str:
    size = f"{value:+.2g}".replace("-", "−")
    if direction not in DIRECTIONS:
        return f"raw direction {direction} ({size})"
    return f"{DIRECTIONS[direction][2 if value > 0 else 1]} ({size})"
