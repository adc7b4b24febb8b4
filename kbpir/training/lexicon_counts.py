"""Counts a language's lexicon from a large index."""

from collections.abc import Sequence

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Category, Kind
from kbpir.linking.ranker.lexicon import CUE_STEPS, Lexicon, span_cues
from kbpir.ragged import Array, run_starts
from kbpir.training.labelled import Labelled, link_spans
from kbpir.training.usage_vectors import fit_usage

_LEAST_TEXTS_WITH_WORD = 12
_LEAST_PAGES_WITH_CUE = 6
_SMOOTHING = 6
_PAGES_PER_BATCH = 50


def count_lexicon(engine: Engine, terms: Array, pages: Sequence[Labelled]) -> Lexicon:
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
        fit_usage(engine, pages),
    )


def _cue_sightings(engine: Engine, pages: Sequence[Labelled]) -> Array:
    """A cue above a category, once for each page where it stands by a link to an article of that category."""
    batch, first, stop, entities = link_spans(engine, pages)
    facts, texts = engine.entities(entities), batch.token_texts[first]
    usable = (facts["kind"] <= Kind.OUTSIDE) | (facts["category"] != Category.UNKNOWN)
    cues = span_cues(batch, first[usable], stop[usable]).astype(np.int64)
    return (
        np.unique((texts[usable, None] << 32 | cues) << 3 | facts["category"][usable, None]) & (1 << 35) - 1
    )
