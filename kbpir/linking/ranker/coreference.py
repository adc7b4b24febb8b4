"""Features from what the longer and shorter forms of a name in its document probably mean."""

import numpy as np

from kbpir.engines.schema import Category
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.longer_forms import ABBREVIATES, BEGINS, ENDS, LongerForms
from kbpir.linking.ranker.network import Features, saturated
from kbpir.linking.ranker.pool import Candidates
from kbpir.linking.ranker.queries import Queries
from kbpir.ragged import Array, Ragged, offsets_of


class Coreference:
    def __init__(self, queries: Queries, found: Candidates, longer: LongerForms, local: Features) -> None:
        self._query, self._entity, self._longer = found.query, found.entity, longer
        self._is_person = found.facts["category"] == Category.PERSON
        self._is_organisation = found.facts["category"] == Category.ORGANISATION
        self._offsets = offsets_of(np.bincount(found.query, minlength=len(queries)))
        self._first_word, self._two_words = local["name/first word capitalised"], local["name/two words"]
        self._namelike = np.minimum(self._first_word, local["name/last word capitalised"])
        self._personal = np.maximum(local["type/name of person"], 0)
        # "Warhol" is far likelier to stand for "Andy Warhol" than for "Warhol Museum" or "Young Warhol".
        short, long, relation, introduces = longer
        fit = np.select(
            [relation == ENDS, relation == BEGINS],
            [self._first_word[long] ** 2, 0.5 * self._namelike[long] ** 2],
            1,
        )
        added = np.where(relation == ABBREVIATES, 1, queries.lengths[long] - queries.lengths[short])
        self._fit = (fit + 0.1) * np.sqrt(queries.occurrence_counts[long] + 1) / np.maximum(added, 1)
        self._fit *= np.where(introduces, 1, 0.3)
        # "Zorvex" after "Zorvex Mining" is that company, but "Leeds" after "Leeds United" may be the city.
        self._is_head = (relation == BEGINS) * introduces * local["name/first word rarity"][short] ** 2

    def _highest(self, values: Array) -> Array:
        found = np.zeros(len(self._offsets) - 1)
        np.maximum.at(found, self._longer.short, values)
        return found

    def _total(self, values: Array) -> Array:
        return np.bincount(self._longer.short, values, len(self._offsets) - 1)

    def form_features(self) -> Features:
        """These need no probabilities, so the first round has them too."""
        _, long, relation, _ = self._longer
        ends = relation == ENDS
        return {
            "longer form/ends with the name": self._highest(ends),
            "longer form/has these initials": self._highest(relation == ABBREVIATES),
            "longer form/two words": self._highest(ends * self._two_words[long]),
            "longer form/fit": saturated(self._highest(ends * self._fit), 1),
            "longer form/ends of several": saturated(self._total(ends), 2),
        }

    def features(self, chances: Array, nil_chances: Array) -> tuple[Features, Features]:
        """By query, and by candidate."""
        short, long, relation, introduces = self._longer
        unknown = nil_chances[long]
        # A form that the index knows is the likelier one to be referred to again.
        weights = self._fit * (1.3 - unknown)
        shares = weights / self._total(weights)[short]
        person = np.bincount(self._query, chances * self._is_person, len(nil_chances))
        person = ((person + nil_chances * self._personal) * self._first_word)[long]
        by_query = {
            "longer form/begins with the name": saturated(
                self._highest(self._fit * (relation == BEGINS)), 0.3
            ),
            "longer form/comes first": self._total(shares * introduces),
            "longer form/known": self._highest(1 - unknown),
            "longer form/unknown": self._total(shares * unknown),
            "longer form/unknown, of rare words": self._total(shares * unknown * self._namelike[long]),
            "longer form/a person": self._total(shares * person),
            "longer form/an unknown person": self._total(shares * person * unknown * (relation == ENDS)),
            "longer form/spelled out but unknown": self._total(shares * unknown * (relation == ABBREVIATES)),
        }
        by_beginning = self._meant(short, long, shares * self._is_head, chances)
        return by_query, {
            "longer form/means it": self._meant(short, long, np.ones(len(long)), chances),
            "longer form/likeliest means it": self._meant(short, long, shares, chances),
            "longer form/ending so means it": self._meant(short, long, relation != BEGINS, chances),
            "longer form/beginning so means it": by_beginning,
            # Such examples are too few for the network to find that the category decides them.
            "longer form/beginning so means this body": by_beginning * self._is_organisation,
            "longer form/its end means it": self._meant(long, short, relation == ENDS, chances),
        }

    def _meant(self, asking: Array, telling: Array, weights: Array, chances: Array) -> Array:
        """For each candidate of the asking queries, its weighted chance with the telling ones, up to 1."""
        told = Ragged.ranges(self._offsets, telling)
        meant = Bags(asking[told.rows], self._entity[told.values])
        totals = meant.total(chances[told.values] * weights[told.rows])
        return np.minimum(meant.get(totals, self._query, self._entity), 1)
