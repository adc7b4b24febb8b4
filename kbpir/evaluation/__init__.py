"""Scoring runs against gold labels.

`annotate` and `read_annotations` make the two sides, `align` pairs their mentions, and each measure is a
function of that alignment. `score` gathers them all.
"""

from kbpir.evaluation.alignment import Alignment, align
from kbpir.evaluation.annotations import Annotations, annotate
from kbpir.evaluation.bootstrap import Comparison, compare
from kbpir.evaluation.reading import read_annotations
from kbpir.evaluation.scores import Scores, score

__all__ = [
    "Alignment",
    "Annotations",
    "Comparison",
    "Scores",
    "align",
    "annotate",
    "compare",
    "read_annotations",
    "score",
]
