"""Find ads by what their pictures show, and by their words."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from adsee_engine.errors import InputError
from adsee_engine.features.phrases import Phrase, understand
from adsee_engine.features.record import extractor
from adsee_engine.jobs.queue import Progress
from adsee_engine.workflows.meanings import meanings_of, moments_of
from adsee_engine.workflows.read_ads import read_here
from db.queries.search import NO_PICTURES, FoundAd, Likenesses, best_matches, count_pictured
from db.workspace import Workspace

LONGEST_SEARCH = 1000  # characters; an ad's id can be its campaign, ad set and headline together
LIMIT = 20


@dataclass(frozen=True)
class SearchResults:
    ads: list[FoundAd]  # best first
    unread: int  # ads whose pictures could not be read, and so were not searched


def search_ads(
    workspace: Workspace, text: str, *, limit: int = LIMIT, progress: Progress | None = None
) -> SearchResults:
    """It reads the pictures that are unread first."""
    if not 0 < len(text.strip()) <= LONGEST_SEARCH:
        raise InputError(f"Search for some words, of {LONGEST_SEARCH:,} characters at most.")
    if text.encode(errors="replace").decode() != text:
        raise InputError("The search is not in UTF-8.")
    if limit < 1:
        raise InputError("The limit must be 1 or more.")
    read, unread = workspace.query(read_and_unread)
    if unread:
        read_here(workspace, progress)
        read, unread = workspace.query(read_and_unread)
    pictures = pictures_showing(workspace, understand(text)) if read else NO_PICTURES
    return SearchResults(workspace.query(best_matches, text, pictures, limit=limit), unread)


def read_and_unread(connection: sa.Connection) -> tuple[int, int]:
    """How many ads have a picture that can be searched, and how many one that cannot yet."""
    return count_pictured(connection, extractor("meaning"))


def phrase_for(_: Workspace, text: str) -> Phrase:
    """As a question for the process that has the models."""
    return understand(text)


def pictures_showing(workspace: Workspace, phrase: Phrase) -> Likenesses:
    """A video shows it as well as its best moment does."""
    whole, moments = meanings_of(workspace), moments_of(workspace)
    rows, likeness = phrase.shown_by(whole.vectors, moments.vectors)
    best = pd.Series(likeness).groupby(whole.hashes.append(moments.hashes)[rows], sort=False).max()
    hashes = pa.array(best.index.tolist(), pa.string())
    return Likenesses(pa.table({"hash": hashes, "likeness": best.to_numpy()}))
