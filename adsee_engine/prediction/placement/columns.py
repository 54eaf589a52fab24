"""Decide what each column of a log is, by its name and its first rows."""

import re
from dataclasses import dataclass, replace
from typing import Self

from adsee_engine.counts.columns import Columns, find_columns
from adsee_engine.counts.options import PERIOD_ROLES, ReadOptions
from adsee_engine.counts.values import is_nearly_unique
from adsee_engine.errors import InputError
from adsee_engine.platforms.column_names import meaning_of, plain_name
from adsee_engine.prediction.placement.log import (
    AD,
    AD_ID,
    AD_TYPE,
    ADVERTISER,
    CAMPAIGN,
    CATEGORY,
    CREATIVE,
    NO_GROUP,
    PUBLISHER,
    USER,
)
from adsee_engine.tables import ChoiceNeededError, Table, candidate_columns, find_column

COUNTED_ROLES = (*PERIOD_ROLES, "impressions", "clicks")
ROLES = (AD, CREATIVE, CAMPAIGN, ADVERTISER, CATEGORY, *COUNTED_ROLES)
ROLE_GROUPS = {AD: AD_ID, CREATIVE: AD_ID, CAMPAIGN: AD_ID, ADVERTISER: AD_ID, CATEGORY: AD_TYPE}
MOST_FEATURE_COLUMNS = 20  # besides the roles; their conjunctions grow with the square
_ID_LIKE_ROWS = 200

# Beyond the names that every table is read by. The first that the log has is taken.
_MORE_NAMES = {
    CREATIVE: "creativeid creative creativename bannerid assetid assetname imagename asset video",
    ADVERTISER: "advertiserid accountid brandid",
    CATEGORY: "categoryid",
}
_AD_ROLES = ("ad_id", "ad_name", "asset", "image")
# For names in any language that the platforms' lists know.
_MEANING_GROUPS = {
    **dict.fromkeys(("placement", "network", "platform", "keyword"), PUBLISHER),
    **dict.fromkeys(("audience", "age", "gender", "device", "language"), USER),
    **dict.fromkeys(("country", "region", "city"), USER),
    **dict.fromkeys(("ad_group", "ad_group_id"), AD_ID),
}

OUTCOME = "may give away the outcome"
ID_LIKE = "tells single impressions or people apart"
UNKNOWN = "has no known name, so needs a group"
# The first pattern that a name's words fit decides: a group, or a reason to leave it out.
_WORDS = (
    (OUTCOME, r"click\w*|ctr|cvr|conv|conver\w+|purchases?|orders?|revenue|sales?|cost|spen[dt]"),
    (OUTCOME, r"cp[acmv]|price|bid|results?|leads?|engage\w*|interactions?|dwell|bounce\w*|reach"),
    (OUTCOME, r"landing|destination|final|after|rate|score|ranking|views?|viewab\w+|plays|label"),
    (ID_LIKE, r"(user|device|visitor|customer|member|client|impression|imp|event|row) ?(id|key)"),
    (ID_LIKE, r"ip|uu?id|guid|idfa|gaid|cookie|email|session|request|auction|transaction|^id$"),
    (AD_ID, r"ad ?(group|set)|line ?item|advertiser network|agency"),
    (AD_TYPE, r"(ad|creative|banner|offer|pop|media|campaign) ?(type|format|size)|objective"),
    (PUBLISHER, r"pub|publishers?|site|website|section|placements?|url|host|domain|page|app|slot"),
    (PUBLISHER, r"zone|position|pos|network|exchange|channel|inventory|ad ?unit|ad distribution"),
    (USER, r"user|age|gender|sex|audience|segment|interests?|income|education|language|locale"),
    (USER, r"country|region|state|city|geo|dma|location|device|os|browser|carrier|connection"),
    (PUBLISHER, r"platform|keyword"),
    (AD_TYPE, r"size|format|width|height|offer|pop"),
)


@dataclass(frozen=True)
class LogColumns:
    roles: dict[str, str]  # role → column
    groups: dict[str, str]  # column → group, for the other columns that are features
    left_out: dict[str, str]  # column → reason
    chosen: frozenset[str]  # the columns whose group the user gave

    def reasons(self) -> list[str]:
        """A sentence for each reason that columns were left out."""
        names: dict[str, list[str]] = {}
        for column, reason in self.left_out.items():
            names.setdefault(reason, []).append(f'"{column}"')
        return [f"Not used ({reason}): {', '.join(each)}." for reason, each in names.items()]

    def without(self, column: str, reason: str) -> Self:
        groups = {name: group for name, group in self.groups.items() if name != column}
        return replace(self, groups=groups, left_out={**self.left_out, column: reason})


def assign_columns(head: Table, options: ReadOptions) -> LogColumns:
    chosen = {find_column(head, name): group for name, group in options.groups.items()}
    roles = _roles(head, options, taken=set(chosen))
    spare = {c: role for role in ROLE_GROUPS if role in roles for c in _candidates(head, role)}
    groups: dict[str, str] = {}
    left_out = {}
    for column in (name for name in head.columns if name not in roles.values()):
        verdict = chosen[column] if column in chosen else _by_name(column)
        if verdict == UNKNOWN and column in spare:
            left_out[column] = f"another column gives the {spare[column]}"
        elif verdict in (NO_GROUP, OUTCOME, ID_LIKE, UNKNOWN):
            left_out[column] = verdict or "your choice"
        elif column not in chosen and is_nearly_unique(head, column, fewest_rows=_ID_LIKE_ROWS):
            left_out[column] = ID_LIKE
        elif column not in chosen and len(groups) >= MOST_FEATURE_COLUMNS:
            left_out[column] = f"{MOST_FEATURE_COLUMNS} other columns are in use"
        else:
            groups[column] = verdict
    return LogColumns(roles, groups, left_out, frozenset(chosen))


def _by_name(column: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).casefold()
    words = " ".join(re.findall(r"[^\W_\d]+", spaced))
    found = (verdict for verdict, fit in _WORDS if re.search(rf"\b(?:{fit})(?:id)?\b", words))
    return next(found, _MEANING_GROUPS.get(meaning_of(column) or "", UNKNOWN))


def counted_columns(head: Table, columns: LogColumns, options: ReadOptions) -> Columns:
    """For each of a log's files, which may spell the first one's names differently."""
    own = {
        role: find_column(head, name) for role, name in columns.roles.items() if role in ROLE_GROUPS
    }
    counted = find_columns(head, COUNTED_ROLES, options, events=True)
    return replace(counted, roles=own | dict(counted.roles))


def _roles(head: Table, options: ReadOptions, taken: set[str]) -> dict[str, str]:
    given = options.chosen
    roles = {role: find_column(head, given[role]) for role in ROLE_GROUPS if given.get(role)}
    roles |= find_columns(head, COUNTED_ROLES, options, events=True).roles
    free = replace(head, columns=tuple(c for c in head.columns if c not in taken), rows=())
    # In a log of single impressions, a bare "id" is the row's.
    unfit = set() if "impressions" in roles else {c for c in head.columns if plain_name(c) == "id"}
    for role in ROLE_GROUPS:
        found = [c for c in _candidates(free, role) if c not in {*roles.values(), *unfit}]
        if found and role not in roles and role not in given:
            roles[role] = found[0]
    if AD not in roles:
        question = f"{head.name} has no column with a usual name for the ad."
        others = [name for name in head.columns if name not in roles.values()]
        if not others:
            raise InputError(f"{question} Export it with the ad's id.")
        raise ChoiceNeededError(question, option=AD, choices=others)
    return roles


def _candidates(head: Table, role: str) -> list[str]:
    usual = {AD: _AD_ROLES, CREATIVE: ()}.get(role, (role,))
    more = _MORE_NAMES.get(role, "").split()
    return [
        *(column for each in usual for column in candidate_columns(head, each)),
        *(column for name in more for column in head.columns if plain_name(column) == name),
    ]
