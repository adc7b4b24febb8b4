"""`ranker`: the default. Its parts are in `linking.ranker`."""

from itertools import islice

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Answer, Batch, Mentions, Method
from kbpir.linking.detection.detector import detect_mentions
from kbpir.linking.ranker.decision import decide
from kbpir.linking.ranker.explanation import Explanation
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
        rows, scores = (
            column[: queries.asked_count].tolist()
            for column in decide(chances, ranking.is_target, ranking.rows.offsets)
        )
        answers = list(map(Answer, ranking.entities[rows].tolist(), scores))
        if options.explain or options.top:
            why = Explanation(reading, ranking, features, chances)
            answers = [
                Answer(
                    answer.entity,
                    answer.score,
                    why.candidates(query, row, options.top or None, options.explain),
                )
                for query, (answer, row) in enumerate(zip(answers, rows, strict=True))
            ]
        asked = map(answers.__getitem__, queries.of_mentions.tolist())
        return [list(islice(asked, len(row))) for row in mentions]

    return link
