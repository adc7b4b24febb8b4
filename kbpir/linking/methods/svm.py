"""The dictionary paper's supervised run: a classifier per name, learnt from Wikipedia's links (4)."""

from collections import defaultdict

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Batch, Method, Scored
from kbpir.linking.papers.decision import softmax
from kbpir.linking.papers.dictionary import look_up
from kbpir.linking.papers.link_spans import Span, span_at
from kbpir.linking.papers.name_classifiers import Classifier, NameClassifiers
from kbpir.linking.papers.queries import Query, answering
from kbpir.linking.papers.span_features import LEMMA_IN_SPAN, span_features
from kbpir.linking.papers.term_vectors import strongest
from kbpir.options import LinkOptions


def make(engine: Engine, options: LinkOptions) -> Method:
    classifiers = NameClassifiers(engine)

    def score(batch: Batch, queries: list[Query]) -> list[list[Scored]]:
        by_name = defaultdict(list)
        for query in queries:
            by_name[query.name].append(query)
        linked = {
            name: [one for one in found if one.x] for name, found in look_up(engine, by_name, "exct").items()
        }
        # The dictionary answers where there is nothing to learn.
        priors = linked | look_up(engine, (name for name in linked if not linked[name]), options.flavour)
        scored = {query: [one.scored(options.explain) for one in priors[query.name]] for query in queries}
        ambiguous = {
            name: {one.entity: one.x for one in found} for name, found in linked.items() if len(found) > 1
        }
        for name, classifier in classifiers.of(ambiguous):
            for query in by_name[name] if len(classifier.entities) else ():
                span = span_at(batch.texts[query.text], *query.span) if query.span else Span([], name, [])
                scored[query] = _classify(classifier, sorted(span_features()(span)), options.explain)
        return list(scored.values())

    return answering(engine, options, score, by_span=True)


def _classify(classifier: Classifier, features: list[str], explain: bool) -> list[Scored]:
    parts = classifier.weigh(features)
    margins = parts.sum(axis=1) + classifier.biases
    lemmas = np.flatnonzero([feature.startswith(LEMMA_IN_SPAN) for feature in features])
    scored = []
    for row, (entity, share) in enumerate(
        zip(classifier.entities.tolist(), softmax(margins).tolist(), strict=True)
    ):
        figures, words = None, tuple[str, ...]()
        if explain:
            figures = {"margin": float(margins[row])}
            words = tuple(
                features[at].removeprefix(LEMMA_IN_SPAN) for at in lemmas[strongest(parts[row, lemmas])]
            )
        scored.append(Scored(entity, share, ("classifier",), figures, words))
    return scored
