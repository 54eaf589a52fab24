"""A job like `enhance` with no model. Nothing stops it saving an edit twice, so a repeat shows."""

import io
import json
import os
import signal
import time
from dataclasses import dataclass, field

import sqlalchemy as sa
from PIL import Image, ImageOps

from adsee_engine.jobs.queue import Batch, JobKind, Save, Work
from adsee_engine.workflows.creatives import write_creative
from db.queries.creatives import add_creatives
from db.queries.features import ad_contents
from db.schema.edits import edits

NAME, KIND = "invert", JobKind(f"{__name__}:Invert", "Inverting")


def inverted(picture: bytes) -> bytes:
    ImageOps.invert(Image.open(io.BytesIO(picture))).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@dataclass(frozen=True)
class Invert(Work):
    kind = NAME
    announce: bool = False
    crash_on: str | None = None
    hold: dict[str, str] = field(default_factory=dict)  # an ad, for as long as a file exists

    def batch_size(self) -> int:
        return 2

    def run(self, batch: Batch) -> Save:
        workspace, ad_ids = batch.workspace, batch.items
        if self.announce:  # a batch starts only once the one before it is committed
            print(json.dumps(ad_ids), flush=True)
        if self.crash_on in ad_ids:
            os.kill(os.getpid(), signal.SIGKILL)
        while self.hold.get("ad") in ad_ids and os.access(self.hold["file"], os.F_OK):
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
                hashes = {
                    "source_hash": ad.creative_hash,
                    "creative_hash": made[ad.ad_id].content_hash,
                }
                connection.execute(
                    edits.insert().values(
                        ad_id=ad.ad_id, changes="{}", verdict="worth_testing", **hashes
                    )
                )

        return save
