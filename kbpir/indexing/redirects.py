"""Redirect clusters, as in section 2.1 of the dictionary paper: chains and loops collapse to one page."""

import numpy as np

from kbpir.indexing.database import Database
from kbpir.ragged import Array


def components(successors: Array) -> Array:
    """A node that stands for each node's component, where every node has one successor (itself at an end).

    Each component ends in one cycle, so its smallest node on that cycle will do. Doubling the stride finds
    it in logarithmic time, however long the chain.
    """
    reached, smallest = successors, np.arange(len(successors))
    for _ in range(len(successors).bit_length() + 1):
        smallest, reached = np.minimum(smallest, smallest[reached]), reached[reached]
    return smallest[reached]


def cluster_titles(database: Database) -> None:
    """Makes `remapped`: each title that redirects or is redirected to, and the page that stands for it.

    That is the cluster's real page or, failing that, its first redirect in alphabetical order.
    """
    database.run("""
        CREATE TABLE nodes AS
        SELECT title, any_value(redirect) AS redirect, (row_number() OVER () - 1)::INTEGER AS node
        FROM (
            SELECT title, redirect FROM pages WHERE redirect IS NOT NULL
            UNION ALL SELECT redirect, NULL FROM pages WHERE redirect IS NOT NULL
        ) GROUP BY title
    """)
    successors = database.array("""
        SELECT coalesce(next.node, nodes.node)
        FROM nodes LEFT JOIN nodes next ON nodes.redirect = next.title ORDER BY nodes.node
    """)
    database.run("CREATE TABLE components (node INTEGER, component INTEGER)")
    database.insert("components", {"node": np.arange(len(successors)), "component": components(successors)})
    database.run("""
        CREATE TABLE remapped AS
        WITH chosen AS (
            SELECT component, coalesce(min(title) FILTER (pages.redirect IS NULL), min(title)) AS page
            FROM nodes JOIN components USING (node) JOIN pages USING (title) GROUP BY component
        )
        SELECT title, page FROM nodes JOIN components USING (node) JOIN chosen USING (component);
        DROP TABLE nodes;
        DROP TABLE components;
    """)
