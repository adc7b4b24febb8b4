"""Features that need no context: the index, the name, the candidate, and how the two are connected."""

import re

import numpy as np

from kbpir.engines.manifest import Manifest
from kbpir.engines.schema import Category, Evidence, Kind
from kbpir.linking.ranker.candidates import NameTotals
from kbpir.linking.ranker.lexicon import NAME_CUES, span_cues
from kbpir.linking.ranker.network import Features, saturated
from kbpir.linking.ranker.pool import NAMING, Candidates
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.reading import Reading
from kbpir.linking.ranker.rewrites import Route
from kbpir.ragged import Array
from kbpir.text.tokens import GAP_LINE, SHAPE_CAPITAL, SHAPE_DIGIT, SHAPE_LOWER

# Evidence that is rare in training is pooled with its nearest kin.
_EVIDENCE = {
    "title": Evidence.TITLE,
    "redirect or alias": Evidence.REDIRECT | Evidence.ALIAS,
    "title less qualifier": Evidence.UNQUALIFIED,
    "bold, infobox or listed": Evidence.BOLD | Evidence.INFOBOX | Evidence.DISAMBIGUATION,
    "surname": Evidence.SURNAME,
    "given name": Evidence.GIVEN_NAME,
    "acronym": Evidence.ACRONYM,
    "shortened": Evidence.SHORTENED | Evidence.REWRITTEN,
    "initials": Evidence.INITIALS,
    "part": Evidence.PART,
}
_AFTER_DATELINE = re.compile(
    r"(?:, [A-Z][a-z.]+(?: \d+)?)* (?:\(\w+\) *[-–—]|[-–—]+ +\"?[A-Z][a-z ]|\d{4}-\d\d-\d\d)"
)
_EXACT_EVIDENCE = ("title", "redirect or alias", "title less qualifier", "shortened")


def index_features(reading: Reading) -> dict[str, float]:
    """What sort of index this is: a name's absence from full Wikipedia means more than from a short list."""
    manifest = reading.batch.engine.manifest
    texts = max(manifest.text_count, 1)
    return {
        "index/foreign": not reading.lexicon.language,
        "index/size": np.log(np.clip(texts, 50, 250_000)) / np.log(250_000),
        "index/links": min(np.log1p(10 * manifest.link_count / texts) / np.log(60), 1.0),
        "index/coverage": manifest.present_link_count / max(manifest.link_count, 1),
        "index/text": min(np.log1p(manifest.average_length) / np.log(40), 1.0),
    }


def query_features(reading: Reading, queries: Queries, totals: NameTotals) -> Features:
    engine, tokens, count = reading.batch.engine, queries.tokens, len(queries)
    names, owners = engine.names(queries.keys), queries.token_queries
    lengths = np.maximum(queries.lengths, 1)

    def share(marked: Array) -> Array:
        return np.bincount(owners, marked, count) / lengths

    def at(values: Array, places: Array) -> Array:
        column = np.zeros(count, np.float32)
        column[placed] = values[places]
        return column

    placed, first, stop = queries.first_occurrences()
    # Whoever marks common nouns follows an encyclopedia's habits of linking, not those of tagging names.
    is_common = (at(reading.capital_share, first) < 0.5) & (share(tokens.shapes == SHAPE_CAPITAL) == 0)
    is_common[queries.asked_count :] = False
    concepts = saturated(np.bincount(queries.passages, is_common), 0.5)
    cased = names["lower"].astype(np.float32) + names["capitalised"]
    return {
        "name/one word": queries.lengths == 1,
        "name/two words": queries.lengths == 2,
        "name/words": saturated(queries.lengths, 4),
        "name/letters": saturated(np.bincount(owners, tokens.ends - tokens.starts, count), 6),
        "name/capitals": share(tokens.shapes == SHAPE_CAPITAL),
        "name/all capitals": share(tokens.all_capitals),
        "name/lower case": share(tokens.shapes == SHAPE_LOWER),
        "name/digits": share(tokens.shapes == SHAPE_DIGIT),
        "name/starts sentence": at(reading.starts_sentence, first),
        "name/nested": queries.nested_shares(len(reading.tokens)),
        "name/occurrences": saturated(queries.occurrence_counts, 2),
        "name/concepts asked for": concepts[queries.passages],
        "name/careless text": reading.carelessness[queries.passages],
        "name/text length": np.log1p(reading.passage_lengths[queries.passages]) / 7,
        "name/first word capitalised": at(reading.capital_share, first),
        "name/starts line": at(reading.tokens.gaps == GAP_LINE, first),
        "name/last word capitalised": at(reading.capital_share, stop - 1),
        "name/first word rarity": at(reading.rarity, first),
        "name/last word rarity": at(reading.rarity, stop - 1),
        "name/usually capitalised": (names["capitalised"] + 0.5) / (cased + 1),
        "name/texts": saturated(cased, 3),
        "name/many texts": saturated(cased, 200),
        "name/honorific": queries.honorific_lengths > 0,
        "name/senses": saturated(totals.senses, 4),
        "prior/link probability": np.minimum(totals.links / (names["linkable"] + 1.0), 1),
        "prior/any links": saturated(totals.links, 1),
        "prior/many links": saturated(totals.links, 20),
        "prior/any exact links": saturated(totals.exact_links, 1),
    }


def category_odds(reading: Reading, queries: Queries, lists: Array) -> tuple[Array, Array]:
    """For each query and Category, from -1 to 1: how well the name fits it, and its neighbours."""
    first, stop = queries.occurrences.values.T
    evidence = reading.lexicon.category_evidence(span_cues(reading.batch, first, stop))
    rows, counts = queries.occurrences.rows, np.maximum(queries.occurrences.lengths, 1)[:, None]
    by_name, by_context = np.zeros((2, len(queries), len(Category)), np.float32)
    by_name[rows] = evidence[:, :NAME_CUES].sum(axis=1)
    np.add.at(by_context, rows, evidence[:, NAME_CUES:].sum(axis=1))
    by_context /= np.sqrt(counts)
    # The words before and after a list speak of all its names.
    by_list = np.zeros((len(queries), len(Category)), np.float32)
    np.add.at(by_list, lists, by_context)
    by_context += by_list[lists] / np.sqrt(np.bincount(lists)[lists, None])
    by_context /= 2
    # An encyclopedia has no datelines to learn from.
    by_context[_datelines(reading, queries)] = np.where(np.arange(len(Category)) == Category.PLACE, 9, -9)
    return np.tanh(by_name / 6), np.tanh(by_context / 3)


def _datelines(reading: Reading, queries: Queries) -> Array:
    """The queries that first occur as the place in "LONDON (Wire) - ..."."""
    tokens, (placed, first, stop) = reading.tokens, queries.first_occurrences()
    opens = np.flatnonzero((tokens.gaps[first] == GAP_LINE) & tokens.all_capitals[first])
    ends = tokens.ends[stop[opens] - 1].tolist()
    return placed[opens[[_AFTER_DATELINE.match(tokens.text, end) is not None for end in ends]]]


def candidate_features(
    manifest: Manifest, found: Candidates, totals: NameTotals, by_name: Array, by_context: Array
) -> Features:
    facts, query, category = found.facts, found.query, found.facts["category"]

    def share(amount: Array, smoothing: float) -> Array:
        return amount / (np.bincount(query, amount, len(totals.links))[query] + smoothing)

    in_links, mentions = facts["in_links"].astype(np.float64), facts["mentions"].astype(np.float64)
    popularity = np.maximum(facts["popularity"], 0).astype(np.float64)
    # A KB's own popularity speaks through the same features as in-links, which such a KB seldom has.
    fame = np.maximum(share(in_links, 1), share(popularity, 1e-9))
    prior = found.links / np.maximum(totals.links[query], 1)
    features = {
        "prior/share of links": prior,
        "prior/log share": np.log1p(200 * prior) / np.log(201),
        "prior/share of exact links": found.exact_links / np.maximum(totals.exact_links[query], 1),
        "prior/links": saturated(found.links, 1),
        "prior/more links": saturated(found.links, 10),
        "prior/exact links": saturated(found.exact_links, 1),
        "prior/share of its in-links": np.minimum(found.links / (in_links + 1), 1),
        "prior/share of another spelling": found.other_prior,
        "route/chance of its endings": saturated(found.inflection, 0.1),
        "fame/in-links": np.log1p(in_links) / np.log(max(manifest.link_count, 100)) * 2,
        "fame/share of in-links": fame,
        "fame/mentions": np.log1p(mentions) / np.log(max(manifest.text_count, 100)),
        "fame/share of mentions": share(mentions, 1),
        "fame/text length": np.log1p(facts["length"] / max(manifest.average_length, 1)) / 4,
        "page/absent": facts["kind"] == Kind.ABSENT,
        "page/disambiguation": facts["kind"] == Kind.DISAMBIGUATION,
        "evidence/title of another spelling": found.other_evidence & NAMING > 0,
        "title/a spelling of the name": (found.routes >> Route.REWORDED & 1 > 0)
        & (found.other_evidence & NAMING > 0),
        "evidence/surname in another spelling": found.other_evidence % Evidence.FROM_KB == Evidence.SURNAME,
        "evidence/only title": share(found.evidence & (NAMING | Evidence.UNQUALIFIED.value) > 0, 1e-9),
        "evidence/only surname": share(found.evidence & Evidence.SURNAME.value > 0, 1e-9),
        "type/name fits": by_name[query, category] * (category > 0),
        "type/neighbours fit": by_context[query, category] * (category > 0),
    }
    features |= {f"evidence/{name}": found.evidence & bits.value > 0 for name, bits in _EVIDENCE.items()}
    features |= {
        f"evidence/exact {n}": found.exact_evidence & _EVIDENCE[n].value > 0 for n in _EXACT_EVIDENCE
    }
    features |= {f"route/{route_name(route)}": found.routes >> route & 1 for route in Route}
    return features | {f"type/is {c.name.lower()}": category == c for c in Category if c}


def route_name(route: Route | Evidence) -> str:
    return str(route.name).lower().replace("_", " ")
