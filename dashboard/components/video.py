"""An ad's video: a player beside its opening and its scenes, and what was measured and heard."""

from html import escape

import streamlit as st

from adsee_engine.features.video.names import OPENING_SECONDS
from adsee_engine.workflows.read_videos import VideoReading, reading_of
from dashboard import session
from dashboard.components import pictures, text
from dashboard.components.unread import unread_notice
from dashboard.components.watching import watching
from db.queries.library import Ad

STRIPS = {"opening": f"The first {OPENING_SECONDS:.0f} seconds", "scenes": "Its scenes"}
STRIP_HEIGHT = 78


def video(ad: Ad) -> None:
    reading = session.query(reading_of, digest := str(ad.creative_hash))
    screen, beside = st.columns([1, 1.6], gap="medium")
    with screen, st.container(gap="xsmall"):
        pictures.player(digest, alt=ad.label, height=380, cover=digest)
        if reading and (caveats := _caveats(reading)):
            text.caption(caveats)
    with beside:
        if reading is None:
            unread_notice(1)
        else:
            _figures(reading.measures)
            _strips(reading)
    watching(ad)
    if reading:
        _words(reading)


def _figures(measures: dict[str, float]) -> None:
    def when(*names: str) -> str:
        times = [measures[name] for name in names if name in measures]
        return _time(min(times)) if times else "None"

    sound = "Yes" if measures["sound_share"] > 0 else "None"
    figures = {
        "Length": _time(measures["seconds"]),
        "Cuts": f"{measures['cut_count']:,.0f}",
        "First face": when("first_face"),
        "First words": when("first_text", "first_speech"),
        "Sound": "Speech" if "first_speech" in measures else sound,
    }
    text.figures(figures, style="left")


def _strips(reading: VideoReading) -> None:
    for strip, label in STRIPS.items():
        stills = "".join(
            f'<figure><img src="{pictures.inline_url(jpeg)}" alt="At {_time(seconds)}" '
            f'height="{STRIP_HEIGHT}"><figcaption>{_time(seconds)}</figcaption></figure>'
            for name, seconds, jpeg in reading.video.stills
            if name == strip
        )
        st.html(f'<b>{escape(label)}</b><div class="strip">{stills}</div>')


def _words(reading: VideoReading) -> None:
    spoken, shown = st.columns(2, gap="large")
    with spoken:
        text.heading("What is said", "Transcribed by a model, which mishears names and songs.")
        if reading.speech:
            text.table(["At", "Words"], ((_time(at), said) for at, said in reading.speech))
        elif reading.speech is None:
            unread_notice(1)
        else:
            text.line("No speech was heard.")
    with shown:
        text.heading("Words on screen", "Read from about ten of its frames.")
        text.line(" · ".join(reading.video.lettering.splitlines()) or "None were found.")


def _caveats(reading: VideoReading) -> str:
    found = reading.video
    caveats = {
        "The file is damaged or cut short, so this is the part that plays.": found.damaged,
        f"Cuts were counted up to {_time(found.cuts_until)}.": (
            found.cuts_until < reading.measures["seconds"] - 0.01
        ),
        "It is HEVC, which some browsers cannot play.": found.codec == "hevc",
    }
    return " ".join(said for said, holds in caveats.items() if holds)


def _time(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes else f"{seconds:.1f} s"
