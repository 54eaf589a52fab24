"""What needs no workspace."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from adsee.frames import Source, as_paths, existing, lift_frame, take_read_options
from adsee_engine.experiments.planning import Plan
from adsee_engine.settings import DEFAULTS, Settings
from adsee_engine.workflows.lift import measure_lift

if TYPE_CHECKING:
    from adsee_engine.workflows.edit import EditedFile, Look


def edit(
    image: str | Path,
    output: str | Path,
    *,
    face: int | None = None,
    look: "Look" = None,
    settings: Settings = DEFAULTS,
    **changes: float,
) -> "EditedFile":
    """Edit a picture's faces by hand, as in `smile=1`, in standard deviations among faces.

    `face` counts from 1 at the left. `look` is "camera", or a pixel's (x, y).
    """
    from adsee_engine.workflows.edit import edit_file

    target = Path(output).expanduser()
    return edit_file(existing(image), target, changes, settings, face=face, look=look)


def lift(*logs: Source, **options: Any) -> pd.DataFrame:
    """Measure each arm's lift over the control, as fractions, from an A/B test's logs.

    The options are the command's. `columns` names any that are not recognised, as in
    {"clicks": "Link clicks"}, and a question's option answers it, as in `repeats="latest"`.
    The plan has `control`, `planned_days`, `smallest_lift`, `random_split`, `control_share` and
    `finished`.
    """
    reading = take_read_options(options)
    with as_paths(logs) as paths:
        measured = measure_lift(paths, reading, Plan(**options))
    return lift_frame(measured.analysis, measured.notes)
