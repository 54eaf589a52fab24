"""Extract each ad's features once, and read them back from the workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from adsee_engine.creatives.creative import is_video
from adsee_engine.errors import AdseeError
from adsee_engine.features.record import (
    PAPER_PARTS,
    PICTURE_PARTS,
    VIDEO_WIDTHS,
    AdFeatures,
    extractor,
    trains_as_paper,
    widths,
)
from adsee_engine.jobs import queue, spread
from adsee_engine.jobs.queue import Batch, Progress, Save, Work
from adsee_engine.jobs.spread import TaskFile
from adsee_engine.workflows.creatives import stored_name
from adsee_engine.workflows.extracting import Extracted, Unread, extract
from adsee_engine.workflows.models import predictor_in_use
from db.files import content_hash
from db.queries import features as stored
from db.queries.features import (
    AdContent,
    ad_contents,
    category_key,
    extractors_lacking,
)
from db.queries.models import active_model, add_predictions, unscored_ads
from db.queries.settings import read_settings
from db.queries.videos import add_speech, add_videos, videos_among
from db.workspace import Workspace

AT_ONCE = 16


@dataclass(frozen=True)
class ReadAds(Work):
    """It also scores the ads, if a model is in use."""

    kind = "features"
    is_mapped = True
    paper: bool = False  # whether to read the paper's parts, even if nothing in use needs them

    def batch_size(self) -> int:
        return spread.batch_size(AT_ONCE)

    def run(self, batch: Batch) -> Save:
        with batch.workspace.read() as connection:
            ads = ad_contents(connection, batch.items)
            unread = _unread(batch.workspace, ads, paper=self.paper)
        found = spread.map_over(extract, unread, chunk=2 * AT_ONCE)  # a picture and a title each
        by_digest = {each.file.digest: got for each, got in zip(unread, found, strict=True)}
        for ad in ads:
            for digest in filter(None, (ad.creative_hash, title_hash(ad.title))):
                if isinstance(error := by_digest.get(digest), AdseeError):
                    batch.failures[ad.ad_id] = error
        ads = [ad for ad in ads if ad.ad_id not in batch.failures]
        try:
            model, predictor = predictor_in_use(batch.workspace)
        except AdseeError:  # a model that no longer loads must not hold up training the next one
            ads = []

        def save(connection: sa.Connection) -> dict[str, str]:
            _store(connection, [each for each in found if isinstance(each, Extracted)])
            if ads:
                rates = predictor.click_rates(read_features(connection, ads))
                add_predictions(connection, model.id, [ad.ad_id for ad in ads], rates.tolist())
            return {"device": device}

        device = spread.where()
        return save


def start_reading(workspace: Workspace, *, paper: bool = False) -> int | None:
    """Queue features, and scores if there is a model, for the ads that lack them."""
    with workspace.write() as connection:
        ad_ids = unread_ads(connection, paper=paper)
        return queue.enqueue(workspace, ReadAds(paper), ad_ids) if ad_ids else None


def read_here(
    workspace: Workspace, progress: Progress | None = None, *, paper: bool = False
) -> None:
    """As `start_reading`, in this process, ahead of work that needs the features."""
    ad_ids = workspace.query(unread_ads, paper=paper)
    if ad_ids:
        spread.workers()  # raises if there are none, or that work would quietly read every ad
        try:
            queue.run_here(workspace, ReadAds(paper), ad_ids, progress=progress)
        except queue.JobCancelledError:
            raise
        except AdseeError:
            pass  # that work meets the same fault again, if it matters there


def features_of(
    workspace: Workspace,
    ads: Sequence[AdContent],
    files: Mapping[str, tuple[str, bytes]] | None = None,
    *,
    paper: bool = False,
) -> AdFeatures:
    """These ads' features. Any that are missing are extracted and stored.

    With `files`, each a name and content by its hash, the ads are made up for a question, and only
    the features of the workspace's own pictures are stored.
    """
    fresh = extract(_unread(workspace, ads, files or {}, paper=paper))
    kept = [each for each in fresh if files is None or workspace.files.find(each.digest)]
    with workspace.write() if kept else workspace.read() as connection:
        _store(connection, kept)
        return read_features(connection, ads, fresh, paper=paper)


def read_features(
    connection: sa.Connection,
    ads: Sequence[AdContent],
    fresh: Sequence[Extracted] = (),
    *,
    paper: bool = False,
) -> AdFeatures:
    pictures, titles = [ad.creative_hash for ad in ads], [title_hash(ad.title) for ad in ads]
    settings, known, parts = read_settings(connection), {e.digest: e.vectors for e in fresh}, {}
    has_videos = any(each.video for each in fresh) or videos_among(connection, pictures)
    of_videos = VIDEO_WIDTHS if has_videos else ()
    for part in ("text", *_picture_parts(connection, paper=paper), *of_videos):
        hashes, name = titles if part == "text" else pictures, extractor(part, settings)
        parts[part] = stored.read_vectors(connection, hashes, name, widths(settings)[part])
        for row, digest in enumerate(hashes if fresh else ()):
            parts[part][row] = known.get(digest or "", {}).get(name, parts[part][row])
    return AdFeatures.of([category_key(ad.category) for ad in ads], settings, **parts)


def _picture_parts(connection: sa.Connection, *, paper: bool) -> tuple[str, ...]:
    """The paper's too, while the next model or the one in use is trained on them."""
    model = active_model(connection)
    in_use = model is not None and model.report.get("paper_features", True)
    needed = paper or in_use or trains_as_paper(read_settings(connection))
    return (*PICTURE_PARTS, *PAPER_PARTS) if needed else PICTURE_PARTS


def title_hash(title: str | None) -> str | None:
    return content_hash(title.encode()) if title else None


def lacking_features(
    connection: sa.Connection, ads: Sequence[AdContent], *, paper: bool = False
) -> dict[str, set[str]]:
    """The parts that have not been read yet, by the hash of these ads' pictures and titles."""
    pictures = {ad.creative_hash for ad in ads if ad.creative_hash}
    titles = {digest for ad in ads if (digest := title_hash(ad.title))}
    settings = read_settings(connection)
    lacking: dict[str, set[str]] = {}
    videos, of_any = videos_among(connection, pictures), _picture_parts(connection, paper=paper)
    wanted = ((pictures - videos, of_any), (videos, (*of_any, *VIDEO_WIDTHS)), (titles, ("text",)))
    for hashes, parts in wanted:
        by_extractor = {extractor(part, settings): part for part in parts}
        found = extractors_lacking(connection, hashes, list(by_extractor)) if hashes else {}
        lacking |= {digest: {by_extractor[n] for n in names} for digest, names in found.items()}
    return lacking


def unread_ads(connection: sa.Connection, *, paper: bool = False) -> list[str]:
    """The ads that lack features, or a prediction from the model in use."""
    ads = ad_contents(connection)
    lacking = lacking_features(connection, ads, paper=paper)
    model = active_model(connection)
    unscored = unscored_ads(connection, model.id) if model else set()
    return [
        ad.ad_id
        for ad in ads
        if ad.ad_id in unscored or ad.creative_hash in lacking or title_hash(ad.title) in lacking
    ]


def _unread(
    workspace: Workspace,
    ads: Sequence[AdContent],
    given: Mapping[str, tuple[str, bytes]] = {},
    *,
    paper: bool,
) -> list[Unread]:
    """These ads' pictures and titles that lack features, each once."""
    with workspace.read() as connection:
        lacking = lacking_features(connection, ads, paper=paper)
        settings, videos = read_settings(connection), videos_among(connection, lacking)
    for new in (given.keys() & lacking.keys()) - videos:
        if is_video(given[new][1]):
            videos.add(new)
            lacking[new] |= VIDEO_WIDTHS.keys()
    files = {title_hash(ad.title): ("", ad.title.encode()) for ad in ads if ad.title and lacking}
    unread = []
    for digest in dict.fromkeys(d for ad in ads for d in (ad.creative_hash, title_hash(ad.title))):
        if digest and digest in lacking:
            in_store = stored_name(digest), workspace.files
            name, source = given.get(digest) or files.get(digest) or in_store
            file, parts = TaskFile(digest, source), frozenset(lacking[digest])
            unread.append(Unread(file, name, parts, settings, digest in videos))
    return unread


def _store(connection: sa.Connection, extracted: Sequence[Extracted]) -> None:
    vectors = {(e.digest, name): vector for e in extracted for name, vector in e.vectors.items()}
    stored.add_vectors(connection, vectors)
    stored.set_faces(connection, {e.digest: e.faces for e in extracted if e.faces is not None})
    stored.add_words(connection, [line for each in extracted for line in each.lines])
    add_videos(connection, {each.digest: each.video for each in extracted if each.video})
    add_speech(connection, {each.digest: each.speech for each in extracted})
