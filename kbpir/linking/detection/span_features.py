"""What tells a name from the rest: its case, its neighbours, and what the index knows of it."""

import numpy as np

from kbpir.engines.schema import ENTITY, Category, Evidence, Kind, is_stated
from kbpir.linking.detection.spans import Spans
from kbpir.linking.detection.stray_capitals import DATES
from kbpir.linking.ranker.lexicon import NAME_CUES, span_cues
from kbpir.linking.ranker.name_features import index_features
from kbpir.linking.ranker.network import Features, saturated
from kbpir.linking.ranker.reading import Reading
from kbpir.ragged import Array, ranges
from kbpir.text.folding import form_code
from kbpir.text.names import HONORIFICS
from kbpir.text.stopwords import is_among
from kbpir.text.tokens import GAP_LINE, GAP_PUNCTUATION, GAP_SPACE, SHAPE_DIGIT

_SENSES = 6
_MOSTLY_LINKED = 0.75
_DEMONYM_ENDINGS = ("an", "ans", "ese", "ish", "ch", "ic", "i", "is", "ist", "ek", "iss", "lim", "lims")
_ADDRESS_MARKS = np.array([ord(character) for character in "/_=\\"])
_EVIDENCE = {
    "title": Evidence.TITLE | Evidence.REDIRECT | Evidence.ALIAS,
    "short title": Evidence.UNQUALIFIED | Evidence.SHORTENED | Evidence.REWRITTEN | Evidence.INITIALS,
    "surname": Evidence.SURNAME,
    "first word": Evidence.GIVEN_NAME | Evidence.PART,
}


def span_features(reading: Reading, spans: Spans) -> Features:
    index = index_features(reading)
    features = {name: np.full(len(spans.first), value) for name, value in index.items()}
    return (
        features | _word_features(reading, spans) | _index_features(reading, spans) | _rival_features(spans)
    )


def _word_features(reading: Reading, spans: Spans) -> Features:
    batch, tokens, first, stop = reading.batch, reading.tokens, spans.first, spans.stop
    size, slots = stop - first, reading.passage_terms.slots

    def mean(values: Array, start: Array = first) -> Array:
        sums = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
        return (sums[stop] - sums[start]) / size

    of_word = {
        "capital": reading.is_capital,
        "all capitals": tokens.all_capitals,
        "capital share": reading.capital_share,
        "rarity": reading.rarity,
        "stop word": batch.is_stop,
        "digit": tokens.shapes == SHAPE_DIGIT,
        "letters": saturated(tokens.ends - tokens.starts, 3),
        "date": is_among(tokens.terms, DATES),
        "honorific": is_among(tokens.terms, HONORIFICS),
        "starts sentence": reading.starts_sentence,
        "capitalised elsewhere": reading.seen_capitalised[slots]
        > (reading.is_capital & ~reading.starts_sentence),
        "lower case elsewhere": reading.seen_lower[slots] > ~reading.is_capital,
    }
    table = np.array(list(of_word.values()), np.float32)
    features: Features = {}
    sides: dict[str, tuple[Array, Array | int]] = {"first": (first, 1), "last": (stop - 1, 1)}
    sides |= {"before": (first - 1, spans.joined[first]), "after": (stop, spans.joined[stop])}
    for side, (places, present) in sides.items():
        values = table.take(places, axis=1, mode="clip") * present
        features |= {f"{side}/{name}": row for name, row in zip(of_word, values, strict=True)}

    sentences = np.cumsum(reading.starts_sentence) - 1
    ordinary = ~batch.is_stop & (reading.capital_share < 0.5) & (tokens.shapes != SHAPE_DIGIT)
    ordinary &= tokens.ends - tokens.starts > 1
    shouted = np.bincount(sentences, ordinary & reading.is_capital) / (np.bincount(sentences, ordinary) + 1)
    gaps, code = np.append(tokens.gaps, GAP_LINE), tokens.codes
    before, after = (
        code.take(place, mode="clip") for place in (tokens.starts[first] - 1, tokens.ends[stop - 1])
    )
    bridged_left = spans.joined[first] & spans.is_connector[first - 1] & spans.joined[first - 1]
    beyond = np.minimum(stop + 1, len(tokens))
    bridged_right = spans.joined[stop] & spans.is_connector.take(stop, mode="clip") & spans.joined[beyond]
    evidence = reading.lexicon.category_evidence(span_cues(batch, first, stop))
    by_name, by_context = (
        np.tanh(evidence[:, :NAME_CUES].sum(axis=1) / 6),
        np.tanh(evidence[:, NAME_CUES:].sum(axis=1) / 3),
    )
    for category in Category:
        features[f"type/name of {category.name.lower()}"] = by_name[:, category]
        features[f"type/neighbours of {category.name.lower()}"] = by_context[:, category]
    return features | {
        "span/one word": size == 1,
        "span/two words": size == 2,
        "span/words": saturated(size, 4),
        "span/initials": mean(tokens.ends - tokens.starts == 1) == 1,
        "span/run": spans.is_run,
        "span/capitals": mean(reading.is_capital),
        "span/capital share": mean(reading.capital_share),
        "span/connectors": mean(spans.is_connector),
        "span/parted": mean(~spans.joined[:-1], first + 1) > 0,
        "span/punctuated": mean(tokens.gaps != GAP_SPACE, first + 1),
        "span/headline": shouted[sentences[first]],
        "span/careless text": reading.carelessness[reading.passages[first]],
        "span/short text": 1 - saturated(reading.passage_lengths[reading.passages[first]], 30),
        "before/joined": spans.joined[first],
        "before/punctuation": gaps[first] == GAP_PUNCTUATION,
        "before/line": gaps[first] == GAP_LINE,
        "before/hyphen": before == ord("-"),
        "before/address": np.isin(before, _ADDRESS_MARKS)
        | ((before == ord(".")) & (gaps[first] != GAP_LINE)),
        "before/name": bridged_left & spans.namelike.take(first - 2, mode="clip"),
        "after/joined": spans.joined[stop],
        "after/punctuation": gaps[stop] == GAP_PUNCTUATION,
        "after/line": gaps[stop] == GAP_LINE,
        "after/hyphen": after == ord("-"),
        "after/apostrophe": (after == ord("'")) | (after == ord("’")),
        "after/address": np.isin(after, _ADDRESS_MARKS),
        "after/name": bridged_right & spans.namelike.take(stop + 1, mode="clip"),
    }


def _index_features(reading: Reading, spans: Spans) -> Features:
    engine, tokens, names, count = reading.batch.engine, reading.tokens, spans.names, len(spans.first)
    known = np.flatnonzero(names["senses"])
    keys, places = np.unique(spans.keys[known], return_inverse=True)
    senses = engine.senses(keys, _SENSES).take(places)
    rows, found = known[senses.rows], senses.values
    starts, ends = tokens.starts[spans.first[known]].tolist(), tokens.ends[spans.stop[known] - 1].tolist()
    written = [tokens.text[start:end] for start, end in zip(starts, ends, strict=True)]
    # A key ignores spaces, so "I ran" has the key of "Iran": the spelling tells them apart.
    exact, titled = (
        np.fromiter(map(form_code, spellings), np.uint32, len(known))[senses.rows] == found["form"]
        for spellings in (written, map(str.title, written))
    )
    in_kb, lowered, headed = found["evidence"] >= Evidence.FROM_KB, *np.zeros((2, len(rows)), bool)
    for is_same, change in ((lowered, str.lower), (headed, str.capitalize)):
        is_same[in_kb] = found["form"][in_kb] == [form_code(change(written[it])) for it in senses.rows[in_kb]]

    def any_sense(marked: Array) -> Array:
        return np.bincount(rows, marked, count) > 0

    leading = senses.offsets[:-1][senses.lengths > 0]
    top = np.zeros(count, ENTITY)
    top[rows[leading]] = engine.entities(found["entity"][leading])
    links, cased = names["links"].astype(np.float32), names["lower"].astype(np.float32) + names["capitalised"]
    # Every so often "American" is linked to a country, but it is the title of none.
    is_demonym = np.zeros(count, bool)
    is_demonym[known] = [word.lower().endswith(_DEMONYM_ENDINGS) for word in written]
    is_titled = any_sense(
        found["evidence"] & (Evidence.TITLE | Evidence.UNQUALIFIED).value & (titled * 0xFFFF)
    )
    is_named = is_titled & ~np.isin(top["category"], (Category.UNKNOWN, Category.CONCEPT))
    # "Miami" may lack a category, but unlike an adjective it is nearly always linked, and to its own page.
    link_probability = np.sqrt(np.minimum(links / (names["linkable"] + 1.0), 1))
    is_led_by_title = (
        np.bincount(rows[leading], found["evidence"][leading] & _EVIDENCE["title"].value, count) > 0
    )
    has_page = any_sense(np.ones(len(rows))) & (top["kind"] <= Kind.OUTSIDE)
    is_named |= is_led_by_title & has_page & (link_probability > _MOSTLY_LINKED)
    is_demonym &= (spans.stop - spans.first == 1) & (names["links"] > 2) & ~is_named
    is_whole_name = found["evidence"] & (_EVIDENCE["title"] | _EVIDENCE["short title"]).value > 0
    stated_by_kb = is_stated(found) & in_kb
    features = {
        "known/demonym": is_demonym,
        "known/stated": any_sense(is_stated(found)),
        "known/guessed": any_sense(~is_stated(found)),
        "known/spelled so": any_sense(exact),
        "known/spelled so but for case": any_sense(exact | titled),
        "known/spelled so in the KB": any_sense(exact & (stated_by_kb | is_whole_name & in_kb)),
        "known/whole name in the KB": any_sense((exact | titled) & is_whole_name & in_kb),
        "known/in lower case in the KB": any_sense(lowered & stated_by_kb),
        "known/term of the KB": any_sense((exact | titled | lowered | headed) & stated_by_kb)
        & (top["category"] == Category.CONCEPT),
        "known/links": saturated(links, 2),
        "known/many links": saturated(links, 50),
        "known/link probability": link_probability,
        "known/capital share": (names["capitalised"] + 0.5) / (cased + 1),
        "known/texts": saturated(cased, 10),
        "known/has a page": has_page,
        "known/led by its title": is_led_by_title,
    }
    features |= {
        f"known/{name}": any_sense(found["evidence"] & bits.value) for name, bits in _EVIDENCE.items()
    }
    return features | {f"known/{c.name.lower()}": top["category"] == c for c in Category if c}


def _rival_features(spans: Spans) -> Features:
    """Known phrases that go beyond the span, and whether its own words are known in smaller pieces."""
    first, stop, names = spans.first, spans.stop, spans.names
    size = len(spans.joined)
    # "John's" and "de France" are often known too, yet no reason to doubt the name in them.
    known = (names["senses"] > 0) & ~spans.is_possessive[stop - 1] & ~spans.has_late_capital[first]
    strength = known * (0.5 + 0.5 * np.minimum(names["links"] / (names["linkable"] + 1.0), 1))
    # For each boundary between tokens, the strongest known phrase that crosses it.
    crossing, inner = np.zeros(size), stop - first - 1
    np.maximum.at(crossing, ranges(first + 1, inner), np.repeat(strength, inner))
    # And the longest known phrase that starts or ends at each.
    from_here, to_here = np.zeros((2, size), np.int64)
    np.maximum.at(from_here, first[known], (stop - first)[known])
    np.maximum.at(to_here, stop[known], (stop - first)[known])
    return {
        "rivals/across the start": crossing[first],
        "rivals/across the end": crossing[stop],
        "rivals/known start": np.minimum(from_here[first] / (stop - first), 1),
        "rivals/known end": np.minimum(to_here[stop] / (stop - first), 1),
        "rivals/phrase before": (to_here[first] > 1) & spans.joined[first],
        "rivals/phrase after": (from_here[stop] > 1) & spans.joined[stop],
    }
