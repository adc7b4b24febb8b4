"""In "Paris, Texas" and "Cambridge, Mass." the town is asked for with its region, as it is titled."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kbpir.documents import Mention
from kbpir.engines.schema import Category, Kind, is_stated
from kbpir.linking.batch import Batch
from kbpir.text.tokens import name_keys

# With the postal code, and the abbreviations of the press.
_US_STATES = """Alabama AL Ala.|Alaska AK|Arizona AZ Ariz.|Arkansas AR Ark.|California CA Calif. Cal.
    |Colorado CO Colo.|Connecticut CT Conn.|Delaware DE Del.|Florida FL Fla.|Georgia GA Ga.|Hawaii HI|Idaho ID
    |Illinois IL Ill.|Indiana IN Ind.|Iowa IA|Kansas KS Kan.|Kentucky KY Ky.|Louisiana LA La.|Maine ME
    |Maryland MD Md.|Massachusetts MA Mass.|Michigan MI Mich.|Minnesota MN Minn.|Mississippi MS Miss.
    |Missouri MO Mo.|Montana MT Mont.|Nebraska NE Neb.|Nevada NV Nev.|New_Hampshire NH N.H.|New_Jersey NJ N.J.
    |New_Mexico NM N.M.|New_York NY N.Y.|North_Carolina NC N.C.|North_Dakota ND N.D.|Ohio OH|Oklahoma OK Okla.
    |Oregon OR Ore.|Pennsylvania PA Pa.|Rhode_Island RI R.I.|South_Carolina SC S.C.|South_Dakota SD S.D.
    |Tennessee TN Tenn.|Texas TX Tex.|Utah UT|Vermont VT Vt.|Virginia VA Va.|Washington WA Wash.
    |West_Virginia WV W.Va.|Wisconsin WI Wis.|Wyoming WY Wyo."""
_STATES = {
    short: state.replace("_", " ")
    for state, *shorts in map(str.split, _US_STATES.split("|"))
    for short in shorts
}
_STATE_NAMES = frozenset(map(str.lower, _STATES.values()))
_AFTER_A_TOWN = re.compile(r", ([A-Z]{2}\b|(?:[A-Z][a-z]*\.){1,2}|)")
_LISTED_BEFORE = re.compile(r"[A-Z]\w*, $")
_LISTED_AFTER = re.compile(r"(?:,|,? and|,? or) (?!United States|USA?\b|U\.S\.)[A-Z]")


class _Pair(NamedTuple):
    """Two names with a comma between. `town` and `region` are places in the list of mentions."""

    town: int
    whole: str
    region: int | None
    abbreviation: str


def with_regions(batch: Batch, listed: list[tuple[int, Mention]]) -> list[str]:
    """The names to ask for, for mentions with the numbers of their texts."""
    names, pairs = [mention.name for _, mention in listed], list(_pairs(batch, listed))
    if not pairs:
        return names
    senses = batch.engine.senses(name_keys([pair.whole for pair in pairs]), 1)
    facts = batch.engine.entities(senses.values["entity"])
    is_place = is_stated(senses.values) & (facts["category"] == Category.PLACE)
    kinds = dict(zip(senses.rows[is_place].tolist(), facts["kind"][is_place].tolist(), strict=True))
    for row, (town, whole, region, abbreviation) in enumerate(pairs):
        # An absent page of that title may only be a redirect to the bare name.
        if kinds.get(row) in (Kind.TARGET, Kind.OUTSIDE):
            names[town] = whole
        # "MD" is as often a doctor.
        is_state = abbreviation and (row in kinds or "." in abbreviation)
        if is_state and region is not None and names[region].rstrip(".") == abbreviation.rstrip("."):
            names[region] = _STATES[abbreviation]
    return names


def _pairs(batch: Batch, listed: list[tuple[int, Mention]]) -> Iterator[_Pair]:
    starting = {(text, mention.start): place for place, (text, mention) in reversed(list(enumerate(listed)))}
    for place, (text, mention) in enumerate(listed):
        after = mention.end and _AFTER_A_TOWN.match(batch.texts[text], mention.end)
        if not after:
            continue
        region = starting.get((text, after.start() + 2))
        if state := _STATES.get(after[1]):
            yield _Pair(place, f"{mention.name}, {state}", region, after[1])
        elif region is not None and not _may_be_listed(batch.texts[text], mention, listed[region][1]):
            yield _Pair(place, f"{mention.name}, {listed[region][1].name}", region, "")


def _may_be_listed(text: str, town: Mention, region: Mention) -> bool:
    """ "Geneva, New York" and "Indiana, Pennsylvania" are towns, but more often part of a list."""
    start = town.start or 0
    follows = _LISTED_BEFORE.search(text, max(start - 30, 0), start)
    return town.name.lower() in _STATE_NAMES or bool(follows or _LISTED_AFTER.match(text, region.end or 0))
