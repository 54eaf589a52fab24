"""Stored pictures and videos, sent straight from the workspace so that browsers cache them."""

import base64
import secrets
from html import escape

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from adsee_engine.creatives.creative import IMAGE_SUFFIXES, VIDEO_SUFFIXES, WEB_SUFFIXES
from adsee_engine.errors import AdseeError
from adsee_engine.workflows.creatives import picture_for_browser
from dashboard import session

# Only pages learn this, so on a shared dashboard no picture can be had without signing in.
_KEY = secrets.token_urlsafe(16)
# Few browsers show HEIC or TIFF, and each decodes an AVIF a little differently from its edit.
_CONVERTED_SUFFIXES = set(IMAGE_SUFFIXES.values()) - set(WEB_SUFFIXES.values())
_HEADERS = {
    "Cache-Control": "private, max-age=86400, immutable",
    "X-Content-Type-Options": "nosniff",
}


def url(content_hash: str, *, small: bool = True) -> str:
    return f"/pictures/{_KEY}/{'small' if small else 'full'}/{content_hash}"


def inline_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def frame_html(source: str | None, *, alt: str, height: int) -> str:
    inside = (
        f'<img src="{escape(source)}" alt="{escape(alt)}">'
        if source
        else '<span class="muted">No picture</span>'
    )
    return f'<div class="picture" style="height:{height}px">{inside}</div>'


def picture(content_hash: str | None, *, alt: str, height: int = 180) -> None:
    source = url(content_hash, small=height <= 240) if content_hash else None
    st.html(frame_html(source, alt=alt, height=height))


def player(content_hash: str, *, alt: str, height: int, cover: str | None = None) -> None:
    """Until it plays, it shows `cover`, or else its first frame."""
    poster = f' poster="{url(cover, small=False)}"' if cover else ""
    st.html(
        f'<div class="picture" style="height:{height}px"><video controls preload="metadata" '
        f'src="/pictures/{_KEY}/video/{content_hash}" aria-label="{escape(alt)}"{poster}>'
        "</video></div>"
    )


def _send(request: Request) -> Response:
    files, asked = session.workspace().files, request.path_params
    if not secrets.compare_digest(asked["key"].encode(), _KEY.encode()):
        return Response(status_code=404)
    try:
        path = files.thumbnail_path(asked["hash"])
        full = files.find(asked["hash"]) if asked["size"] != "small" else None
        if full and full.suffix in _CONVERTED_SUFFIXES:
            converted = picture_for_browser(session.workspace(), asked["hash"])
            return Response(converted, media_type="image/png", headers=_HEADERS)
    except AdseeError:
        return Response(status_code=404)
    # A banner shows only its cover, so that nothing in it can run in the analyst's browser.
    sent_whole = VIDEO_SUFFIXES if asked["size"] == "video" else WEB_SUFFIXES
    if full and full.suffix in sent_whole.values():
        path = full
    if not path.exists():
        return Response(status_code=404)
    return FileResponse(path, headers=_HEADERS)


ROUTE = Route("/pictures/{key}/{size}/{hash}", _send)
