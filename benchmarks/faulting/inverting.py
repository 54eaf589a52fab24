"""A job like `enhance` with no model. Nothing stops it saving an edit twice, so a repeat shows."""

import io
import json
import os
import signal
import time
from collections.abc import Sequence

import sqlalchemy as sa
from PIL import Image, ImageOps

from adsee_engine.workflows.background.job_kinds import JobKind, Options, Save
from adsee_engine.workflows.library.creatives import write_creative
from db.queries.creatives import add_creatives
from db.queries.features import ad_contents
from db.schema.edits import edits
from db.workspace import Workspace

NAME, KIND = "invert", JobKind(f"{__name__}:handle", "Inverting", batch_size=2)


def inverted(picture: bytes) -> bytes:
    ImageOps.invert(Image.open(io.BytesIO(picture))).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def handle(workspace: Workspace, ad_ids: Sequence[str], options: Options) -> Save:
    if options.get("announce"):  # a batch starts only once the one before it is committed
        print(json.dumps(ad_ids), flush=True)
    if options.get("crash_on") in ad_ids:
        os.kill(os.getpid(), signal.SIGKILL)
    while (hold := options.get("hold", {})).get("ad") in ad_ids and os.access(
        hold["file"], os.F_OK
    ):
        time.sleep(0.05)
    with workspace.read() as connection:
        ads = ad_contents(connection, ad_ids)
    made = {
        ad.ad_id: write_creative(
            workspace, inverted(workspace.files.read(str(ad.creative_hash))), name=ad.ad_id
        )
        for ad in ads
    }

    def save(connection: sa.Connection) -> None:
        add_creatives(connection, made.values())
        for ad in ads:
            hashes = {"source_hash": ad.creative_hash, "creative_hash": made[ad.ad_id].content_hash}
            connection.execute(
                edits.insert().values(ad_id=ad.ad_id, verdict="worth_testing", **hashes)
            )

    return save
