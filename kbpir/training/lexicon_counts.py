"""Counts a language's lexicon from a large index."""

from collections.abc import Sequence

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category, Kind
from kbpir.linking.batch import Batch
from kbpir.linking.ranker.lexicon import CUE_STEPS, TOPIC_SLOTS, TOPICS, Lexicon, span_cues
from kbpir.linking.ranker.topics import unit
from kbpir.ragged import Array, Ragged, find_sorted, run_starts
from kbpir.text.postings import idf, posting_terms
from kbpir.training.pages import LinkingPage

_LEAST_TEXTS_WITH_WORD = 12
_LEAST_PAGES_WITH_CUE = 6
_TOPIC_WORDS, _TOPIC_TERMS_PER_TEXT, _MOST_WEIGHT = 30_000, 100, 6
_SMOOTHING = 6
_PAGES_PER_BATCH = 50


def count_lexicon(engine: Engine, terms: Array, pages: Sequence[LinkingPage]) -> Lexicon:
    """`terms` are all those of the index, in order."""
    manifest, words = engine.manifest, engine.words(terms)
    common = words["texts"] >= _LEAST_TEXTS_WITH_WORD
    steps = range(0, len(pages), _PAGES_PER_BATCH)
    seen = np.sort(
        np.concatenate([_cue_sightings(engine, pages[first : first + _PAGES_PER_BATCH]) for first in steps])
    )
    starts = run_starts(seen >> 3)
    counts = np.add.reduceat(seen[:, None] & 7 == np.arange(len(Category)), starts, dtype=np.int32)
    overall, totals = counts.sum(axis=0) / counts.sum(), counts.sum(axis=1, keepdims=True)
    weights = np.log((counts + _SMOOTHING * overall) / (totals + _SMOOTHING) / overall)
    frequent = totals[:, 0] >= _LEAST_PAGES_WITH_CUE
    return Lexicon(
        manifest.language,
        manifest.text_count * manifest.average_length,
        terms[common],
        words[common],
        (seen[starts] >> 3).astype(np.uint32)[frequent],
        np.clip(np.rint(CUE_STEPS * weights[frequent]), -127, 127).astype(np.int8),
        *_topics(engine, terms, words["texts"]),
    )


def _topics(engine: Engine, terms: Array, texts: Array) -> tuple[Array, Array]:
    """Latent semantic analysis of the articles' openings. A vector's length is the word's weight."""
    from scipy.sparse import csr_array
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    manifest = engine.manifest
    commonest = np.argsort(-texts.astype(np.int64), kind="stable")[:_TOPIC_WORDS]
    chosen = np.sort(commonest[np.unique(terms[commonest] % TOPIC_SLOTS, return_index=True)[1]])
    weights = idf(texts[chosen], manifest.text_count).astype(np.float32)
    vectors = engine.vectors(np.arange(manifest.entity_count), _TOPIC_TERMS_PER_TEXT)
    columns, known = find_sorted(terms[chosen], posting_terms(vectors.values))
    used = Ragged(columns, vectors.offsets).where(known)
    matrix = csr_array((weights[used.values], used.values, np.unique(used.offsets)), dtype=np.float32)
    _, strengths, directions = randomized_svd(normalize(matrix), TOPICS + 1, n_iter=4, random_state=0)
    # The first direction is what all texts share.
    topics = (
        unit((directions[1:] * np.sqrt(strengths[1:, None])).T) * np.minimum(weights, _MOST_WEIGHT)[:, None]
    )
    return terms[chosen], np.rint(topics * 31 / np.abs(topics).max()).astype(np.int8)


def _cue_sightings(engine: Engine, pages: Sequence[LinkingPage]) -> Array:
    """A cue above a category, once for each page where it stands by a link to an article of that category."""
    batch = Batch(engine, [page.prose.text for page in pages])
    texts = np.repeat(np.arange(len(pages)), [len(page.prose.mentions) for page in pages])
    spans = np.array([span for page in pages for span in page.prose.spans()], np.int64).reshape(-1, 2)
    first, stop = batch.tokens.covering(*(spans + batch.offsets[texts, None]).T)
    facts = engine.entities(np.array([entity for page in pages for entity in page.prose.entities], np.int64))
    usable = (stop > first) & (facts["kind"] <= Kind.OUTSIDE)
    cues = span_cues(batch, first[usable], stop[usable]).astype(np.int64)
    return (
        np.unique((texts[usable, None] << 32 | cues) << 3 | facts["category"][usable, None]) & (1 << 35) - 1
    )
