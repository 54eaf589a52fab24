"""Browse the ads. A search joins only the tables that it needs, so it stays quick when large."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import sqlalchemy as sa

from db.bulk import staged_texts
from db.queries import variants
from db.queries.models import is_in_use
from db.queries.reviews import never_edit
from db.queries.search import NO_PICTURES, Likenesses, scores
from db.queries.videos import VIDEO_FORMATS
from db.schema.ads import ads, creatives, delivery
from db.schema.edits import edits
from db.schema.learning import models, predictions

SORTS = ("impressions", "click_rate", "predicted_rate", "predicted_lift", "newest")
FACE_RANGES = {"none": (0, 0), "any": (1, 10**6), "one": (1, 1), "several": (2, 10**6)}
BY_SCORE = "score"  # a sort, for a search
NOT_ENHANCED = "not_enhanced"
MOVING_FORMATS = dict.fromkeys(VIDEO_FORMATS, "Video") | {"SWF": "Flash", "HTML5": "HTML5"}
ANIMATIONS = {
    "GIF": "Animated GIF",
    "WEBP": "Animated WebP",
    "PNG": "Animated PNG",
    "AVIF": "Animated AVIF",
}


@dataclass(frozen=True)
class AdFilter:
    search: str = ""
    category: str | None = None
    campaign: str | None = None
    faces: str | None = None  # a key of FACE_RANGES
    verdict: str | None = None  # of the newest edit, or NOT_ENHANCED
    review: str | None = None  # pending, approved, rejected or never_edit
    pictures: tuple[str, ...] | None = None  # only these creatives, and in this order
    sort: str = SORTS[0]  # or clicks, label, face_count, category, campaign or ad_id
    ascending: bool = False  # ads with no value come last either way
    showing: Likenesses = NO_PICTURES  # the pictures that match the search without its words
    among: tuple[str, ...] | None = None  # only the ads with these ids


@dataclass(frozen=True)
class Ad:
    ad_id: str
    creative_hash: str | None
    name: str | None
    title: str | None
    category: str | None
    advertiser: str | None
    campaign: str | None
    simulated: bool
    never_edit: bool
    format: str | None
    width: int | None
    height: int | None
    frames: int | None
    face_count: int | None
    impressions: int | None
    clicks: int | None
    predicted_rate: float | None
    simulated_model: bool  # the model in use learnt from simulated clicks
    verdict: str | None
    basis: str | None
    predicted_lift: float | None
    review: str | None

    @property
    def label(self) -> str:
        return self.title or self.name or self.ad_id

    @property
    def is_video(self) -> bool:
        return self.format in VIDEO_FORMATS

    @property
    def rich_format(self) -> str | None:
        """What its creative is, unless that is a still picture."""
        kinds = ANIMATIONS if (self.frames or 1) > 1 else {}
        return (MOVING_FORMATS | kinds).get(self.format or "")

    @property
    def click_rate(self) -> float | None:
        return (self.clicks or 0) / self.impressions if self.impressions else None


def find_ads(
    connection: sa.Connection, wanted: AdFilter, *, limit: int | None = None, offset: int = 0
) -> list[str]:
    """The ids of the matching ads, in order."""
    with _matching(connection, wanted) as query:
        if wanted.pictures:
            places = {content_hash: place for place, content_hash in enumerate(wanted.pictures)}
            query = query.order_by(sa.case(places, value=ads.c.creative_hash))
        else:
            query, value = _with_value(query, wanted.sort)
            query = query.order_by((value.asc() if wanted.ascending else value.desc()).nulls_last())
        return list(connection.scalars(query.order_by(ads.c.ad_id).limit(limit).offset(offset)))


def count_ads(connection: sa.Connection, wanted: AdFilter) -> int:
    with _matching(connection, wanted) as query:
        counted = sa.select(sa.func.count()).select_from(query.subquery())
        return connection.execute(counted).scalar_one()


def get_ads(connection: sa.Connection, ad_ids: Sequence[str]) -> list[Ad]:
    """In the order asked for; an unknown id is passed over."""
    totals, predicted, edit, state = (
        part.where(part.selected_columns.ad_id.in_(ad_ids)).subquery()
        for part in (_totals(), _predicted(), _newest_edit(), _review_states())
    )
    query = sa.select(
        *(c for c in {**ads.c, "never_edit": never_edit}.values() if c.name in Ad.__annotations__),
        *creatives.c["format", "width", "height", "frames", "face_count"],
        *totals.c["impressions", "clicks"],
        predicted.c.predicted_rate,
        sa.exists().where(is_in_use, models.c.simulated).label("simulated_model"),
        *edit.c["verdict", "basis", "predicted_lift"],
        state.c.review,
    ).outerjoin_from(ads, creatives, creatives.c.content_hash == ads.c.creative_hash)
    for part in (totals, predicted, edit, state):
        query = query.outerjoin(part, part.c.ad_id == ads.c.ad_id)
    rows = connection.execute(query.where(ads.c.ad_id.in_(ad_ids))).mappings()
    found = {row["ad_id"]: Ad(**row) for row in rows}
    return [found[ad_id] for ad_id in ad_ids if ad_id in found]


def still_stored(connection: sa.Connection, ad_ids: Collection[str]) -> set[str]:
    with staged_texts(connection, ad_ids) as asked:
        return set(connection.scalars(sa.select(ads.c.ad_id).where(ads.c.ad_id.in_(asked))))


def values_of(connection: sa.Connection, column: str, *, limit: int) -> list[str]:
    """The commonest categories or campaigns, in alphabetical order."""
    value = ads.c[column]
    query = sa.select(value).where(value.is_not(None)).group_by(value)
    found = connection.scalars(query.order_by(sa.func.count().desc(), value).limit(limit))
    return sorted(found, key=str.casefold)


def _with_value(query: sa.Select, sort: str) -> tuple[sa.Select, sa.ColumnElement]:
    """The value to sort by, and the query joined to wherever that is kept."""
    if sort == BY_SCORE:
        return query, query.selected_columns.score
    if sort == "newest":
        return query, ads.c.created_at
    if sort == "label":
        return query, sa.func.lower(sa.func.coalesce(*ads.c["title", "name", "ad_id"]))
    if sort in ads.c:
        return query, sa.func.lower(ads.c[sort])
    if sort == "face_count":
        of_ad = creatives.c.content_hash == ads.c.creative_hash
        return query.outerjoin(creatives, of_ad), creatives.c.face_count
    source = {"predicted_rate": _predicted, "predicted_lift": _newest_edit}
    values = source.get(sort, _totals)().subquery()
    return query.outerjoin(values, values.c.ad_id == ads.c.ad_id), values.c[sort]


@contextmanager
def _matching(connection: sa.Connection, wanted: AdFilter) -> Iterator[sa.Select]:
    query: sa.Select = sa.select(ads.c.ad_id)
    with ExitStack() as stack:
        if wanted.search.split():
            found = stack.enter_context(scores(connection, wanted.search, wanted.showing))
            query = query.add_columns(found.c.score).join(found, found.c.ad_id == ads.c.ad_id)
        if wanted.among is not None:
            among = stack.enter_context(staged_texts(connection, wanted.among))
            query = query.where(ads.c.ad_id.in_(among))
        yield _filtered(query, wanted)


def _filtered(query: sa.Select, wanted: AdFilter) -> sa.Select:
    for column, value in ((ads.c.category, wanted.category), (ads.c.campaign, wanted.campaign)):
        if value is not None:
            query = query.where(column == value)
    if wanted.pictures is not None:
        query = query.where(ads.c.creative_hash.in_(wanted.pictures))
    if wanted.faces:
        fits = creatives.c.face_count.between(*FACE_RANGES[wanted.faces])
        hashes = sa.select(creatives.c.content_hash).where(fits)
        query = query.where(ads.c.creative_hash.in_(hashes))
    if wanted.verdict:
        edit = _newest_edit().subquery()
        query = query.outerjoin(edit, edit.c.ad_id == ads.c.ad_id)
        query = query.where(sa.func.coalesce(edit.c.verdict, NOT_ENHANCED) == wanted.verdict)
    if wanted.review == "never_edit":
        query = query.where(never_edit)
    elif wanted.review:
        state = _review_states().subquery()
        query = query.join(state, state.c.ad_id == ads.c.ad_id)
        query = query.where(state.c.review == wanted.review)
    return query


def _totals() -> sa.Select:
    impressions, clicks = sa.func.sum(delivery.c.impressions), sa.func.sum(delivery.c.clicks)
    return sa.select(
        delivery.c.ad_id,
        impressions.label("impressions"),
        clicks.label("clicks"),
        (sa.cast(clicks, sa.Double) / sa.func.nullif(impressions, 0)).label("click_rate"),
    ).group_by(delivery.c.ad_id)


def _predicted() -> sa.Select:
    active = predictions.c.model_id.in_(sa.select(models.c.id).where(is_in_use))
    rate = predictions.c.click_rate.label("predicted_rate")
    return sa.select(predictions.c.ad_id, rate).where(active)


def _newest_edit() -> sa.Select:
    """The foremost variant of each ad's picture, in whichever ad it was proposed."""
    verdict, *others = (variants.claims[name] for name in ("verdict", "basis", "predicted_lift"))
    picture = sa.func.coalesce(*edits.c["source_hash", "ad_id"])
    order = (edits.c.key.is_(None), verdict != "recommended", edits.c.place, edits.c.id.desc())
    rank = sa.func.row_number().over(partition_by=picture, order_by=order)
    ranked = (
        sa.select(picture.label("picture"), verdict, *others, rank.label("rank"))
        .join_from(edits, ads, variants.of_this_picture)
        .where(variants.is_current, ~variants.is_own)
        .subquery()
    )
    of_ad = ranked.c.picture == sa.func.coalesce(*ads.c["creative_hash", "ad_id"])
    query = sa.select(ads.c.ad_id, *ranked.c["verdict", "basis", "predicted_lift"])
    return query.join_from(ads, ranked, of_ad).where(ranked.c.rank == 1)


def _review_states() -> sa.Select:
    states = {
        "pending": variants.is_pending,
        "approved": variants.is_approved,
        "rejected": variants.standing.c.decision == "rejected",
    }
    state = sa.case(*((sa.func.bool_or(holds), name) for name, holds in states.items()))
    query = sa.select(edits.c.ad_id, state.label("review")).select_from(variants.reviewed_edits)
    return query.group_by(edits.c.ad_id)
