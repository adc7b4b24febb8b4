"""`ranker`: the default. Its parts are in `linking.ranker`."""

from itertools import islice

import numpy as np
from msgspec.structs import replace

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Answer, Batch, Mentions, Method
from kbpir.linking.detection.detector import detect_mentions
from kbpir.linking.ranker.decision import decide
from kbpir.linking.ranker.explanation import Explanation
from kbpir.linking.ranker.fullest_names import fullest_queries
from kbpir.linking.ranker.model import load_model
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.ranking import Ranking
from kbpir.linking.ranker.reading import Reading
from kbpir.options import LinkOptions


def make(engine: Engine, options: LinkOptions) -> Method:
    model = load_model(options.model)

    def link(batch: Batch, mentions: Mentions) -> list[list[Answer]]:
        if not any(mentions):
            return [[] for _ in mentions]
        reading = batch.shared(Reading, model.lexicon)
        queries = Queries(reading, mentions, batch.shared(detect_mentions, model))
        ranking = Ranking(reading, queries)
        features, chances = ranking.score(model)
        rows, scores = decide(chances, ranking.is_target, ranking.offsets)
        is_nil, asked = ~ranking.is_target[rows], queries.of_mentions
        nil_uses = queries.preferred_uses(is_nil)
        fullest = fullest_queries(ranking.longer, is_nil[nil_uses], ranking.by_query)[asked]
        follows = is_nil[: len(asked)] & (fullest != asked)
        winners = ranking.entities[np.where(follows, rows[nil_uses[fullest]], rows[: len(asked)])]
        answers = [
            Answer(entity, score, fullest_name=queries.names[query])
            for entity, score, query in zip(winners.tolist(), scores.tolist(), fullest.tolist(), strict=False)
        ]
        if options.explain or options.top:
            why = Explanation(reading, ranking, features, chances)
            answers = [
                replace(
                    answer,
                    candidates=why.candidates(use, int(rows[use]), options.top or None, options.explain),
                )
                for use, answer in enumerate(answers)
            ]
        remaining = iter(answers)
        return [list(islice(remaining, len(row))) for row in mentions]

    return link
