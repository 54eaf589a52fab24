"""Set the demo going. The worker does the rest, so the dashboard can open at once."""

from datetime import date, timedelta

from adsee_engine.errors import InputError
from adsee_engine.workflows.background import jobs
from db.queries.features import ad_contents
from db.queries.jobs import recent_jobs
from db.queries.settings import read_settings
from db.workspace import Workspace

DEMO_ADS = 240
_ENHANCED = 48
_ENDED_DAYS_AGO = 7  # before the simulated test begins


def start_demo(workspace: Workspace, *, ads: int = DEMO_ADS) -> None:
    """A demo that was begun before carries on where it stopped."""
    with workspace.write() as connection:
        if earlier := recent_jobs(connection, ("demo",), 1):
            if earlier[0].status == "failed":
                jobs.retry(workspace, earlier[0].id)
            return
        if read_settings(connection).commercial:
            raise InputError(
                "The demo's faces and audience come from non-commercial models, which this "
                "workspace's profile rules out. Name another folder with --workspace."
            )
        if ad_contents(connection):
            raise InputError(
                f"{workspace.folder} already holds ads, and the demo's made-up ones would mix "
                "with them. Name an empty folder with --workspace."
            )
        last_day = date.today() - timedelta(days=_ENDED_DAYS_AGO)
        options = {"ads": ads, "enhanced": _ENHANCED, "last_day": last_day.isoformat()}
        jobs.enqueue(workspace, "demo", [str(number) for number in range(ads)], options)
