"""Search on past what a person has rejected."""

from collections.abc import Callable

from adsee_engine.editing.variant import Variant
from adsee_engine.search.evolving import Search

NOTHING_ELSE = "Its best variant was rejected, and no other is expected to help."


def first_not_rejected(search: Search, procedure: Callable[[Search], Variant]) -> Variant:
    """Where the best looks like a rejected one, its largest change is left out of the next try."""
    controls, editor = search.editor.controls, search.editor
    names = {control.name for control, free in zip(controls, search.free, strict=True) if free}
    variant = procedure(search)
    while (sizes := variant.sizes) and search.was_rejected(editor.applied(variant)):
        names.remove(max(names & sizes.keys(), key=lambda name: abs(sizes[name])))
        rest = Search(
            editor, search.original, search.effects, [*names], search.strength, search.rejected
        )
        if not names or not (variant := procedure(rest)).changes:
            return search.kept(NOTHING_ELSE)
    return variant
