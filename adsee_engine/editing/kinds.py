"""The kinds of variant that a search makes. No editor is loaded until it is asked for."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from adsee_engine.editing.variant import COVER

if TYPE_CHECKING:
    from adsee_engine.creatives import Creative
    from adsee_engine.editing.picture.base import PictureEditor
    from adsee_engine.editing.picture.brand import Brand
    from adsee_engine.features.layout.record import Layout
    from adsee_engine.settings import Settings

FACE = "face"  # the settings choose its editor


class Kind(NamedTuple):
    label: str
    editors: tuple[str, ...] = ()  # each "module:Class", the better first
    sizes: tuple[str, ...] = ()  # a picture editor's, which a person sets by number


_IN = "adsee_engine.editing.picture"
KINDS = {  # in the order in which several are applied to one picture
    FACE: Kind("Face"),
    "tone": Kind("Tone", (f"{_IN}.tone:ToneEditor",), ("exposure", "contrast", "vividness")),
    "focus": Kind("Focus", (f"{_IN}.focus:FocusEditor",), ("blur", "shade")),
    "button": Kind(
        "Button",
        (f"{_IN}.button:ButtonEditor", f"{_IN}.hue:ButtonHueEditor", f"{_IN}.button:LinkEditor"),
    ),
    "backdrop": Kind(
        "Backdrop", (f"{_IN}.backdrop:BackdropEditor", f"{_IN}.hue:BackdropHueEditor")
    ),
    "closer": Kind("Closer", (f"{_IN}.closer:CloserEditor",), ("closer",)),
}
# Of all that a search can be asked for. A cover is the one kind for a video.
LABELS = {name: kind.label for name, kind in KINDS.items()} | {COVER: "Video cover"}


def picture_editor(
    kind: str,
    creative: "Creative",
    settings: "Settings",
    layout: "Layout",
    brand: "Brand | None" = None,
) -> "PictureEditor":
    """The first of that kind that can change this ad, or else the first, which says why not."""
    refusing: list[PictureEditor] = []
    for name in KINDS[kind].editors:
        editor: PictureEditor = resolve_name(name)(creative, settings, layout, brand)
        if editor.allowed.any():
            return editor
        refusing.append(editor)
    return refusing[0]
