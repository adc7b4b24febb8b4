"""B-cubed+, which scores links and NIL clusters together."""

from collections import Counter

from kbpir.evaluation.alignment import Alignment
from kbpir.evaluation.end_to_end import F1


def b_cubed_plus(alignment: Alignment) -> F1:
    """Two mentions agree if they share a cluster in both run and gold, and both are linked rightly.

    A mention's precision is the share of its run cluster that agrees with it, and its recall that of its gold
    cluster. Each is averaged over that side's mentions.
    """
    answers = [pair.answer for pair in alignment.pairs if pair.answer is not None] + alignment.spurious
    in_run = Counter(answer.group for answer in answers)
    in_gold = Counter(pair.gold.group for pair in alignment.pairs)
    in_both = Counter(
        (pair.gold.group, pair.answer.group) for pair in alignment.pairs if pair.answer and pair.is_right
    )
    precise = sum(size**2 / in_run[group] for (_, group), size in in_both.items())
    recalled = sum(size**2 / in_gold[group] for (group, _), size in in_both.items())
    return F1.of(precise, len(answers), recalled, len(alignment.pairs))
