"""Each row's plays of a video, and the impressions that they are out of."""

from collections.abc import Mapping

import numpy as np

from adsee_engine.counts.cells import Cells
from adsee_engine.counts.count import OUT_OF, VIEWS
from adsee_engine.platforms.column_names import meaning_of

# Meta leaves a cell empty both for a picture and for a video that nobody watched. From this many
# impressions, somebody would have.
SURE_OF_A_VIEW = 100
AS_PLAYS = 'on {{}}, took "{column}" as plays, since a share cannot be over 100%'


def view_figures(
    cells: Cells,
    roles: Mapping[str, str],
    read: Mapping[str, np.ndarray],
    impressions: np.ndarray,
) -> dict[str, np.ndarray]:
    """`read` has the cells' numbers by role: 0 for an empty one, and a share for a percentage."""
    written = {role: cells.labels([roles[role]]) for role in VIEWS if role in roles}
    reported = impressions < SURE_OF_A_VIEW
    for labels in written.values():
        reported |= ~labels.equals("")
    figures = {}
    for role, labels in written.items():
        column, plays = roles[role], read[role]
        cells.remark(plays < 0, f'on {{}}, "{column}" is negative, so that cell alone is left out')
        plays = np.where(plays < 0, np.nan, plays)
        has_sign = np.array([cell.endswith("%") for cell in labels.names], bool)[labels.codes]
        if (meaning_of(column) or "").endswith("_rate"):
            plays = _of_shares(cells, column, plays, has_sign, impressions)
        elif (plays[has_sign] > 1).any():
            cells.remark(has_sign, AS_PLAYS.format(column=column))
            plays = np.where(has_sign, np.rint(100 * plays), plays)
        else:
            plays = np.where(has_sign, np.rint(plays * impressions), plays)
        figures[role] = plays
        figures[OUT_OF[role]] = np.where(np.isnan(plays), np.nan, impressions * reported)
    return figures


def _of_shares(
    cells: Cells, column: str, values: np.ndarray, has_sign: np.ndarray, impressions: np.ndarray
) -> np.ndarray:
    """A spreadsheet or a connector may write 45% as 0.45 or as 45, or give the plays instead."""
    bare = ~has_sign & cells.kept & (values > 0)
    largest = values[bare].max(initial=0)
    if largest > 100:
        cells.remark(bare, AS_PLAYS.format(column=column))
        return np.where(bare, values, np.rint(values * impressions))
    if largest > 1:
        cells.remark(bare, f'on {{}}, took "{column}" as a percentage of the impressions')
        values = np.where(bare, values / 100, values)
    return np.rint(values * impressions)
