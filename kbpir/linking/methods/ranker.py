"""`ranker`: the default. Its parts are in `linking.ranker`."""

from itertools import islice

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
        rows, scores = decide(chances, ranking.is_target, ranking.rows.offsets)
        fullest = fullest_queries(ranking.longer, ~ranking.is_target[rows], ranking.by_query)[
            : queries.asked_count
        ]
        answers = [
            Answer(entity, score, fullest_name=queries.names[query])
            for entity, score, query in zip(
                ranking.entities[rows[fullest]].tolist(), scores.tolist(), fullest.tolist(), strict=False
            )
        ]
        if options.explain or options.top:
            why = Explanation(reading, ranking, features, chances)
            answers = [
                replace(
                    answer,
                    candidates=why.candidates(query, int(rows[query]), options.top or None, options.explain),
                )
                for query, answer in enumerate(answers)
            ]
        asked = map(answers.__getitem__, queries.of_mentions.tolist())
        return [list(islice(asked, len(row))) for row in mentions]

    return link
