"""The options that say how to link."""

from collections.abc import Callable
from typing import Annotated

from typer import Option

from kbpir.cli.option_groups import Command, option_group
from kbpir.options import Chunker, Flavour, LinkOptions, MethodName, TfidfContext, TitleSearch

_OPTIONS = {
    "method": Annotated[MethodName, Option("--method", "-m", help="How to choose among candidates.")],
    "detect": Annotated[
        bool, Option("--detect", help="Find mentions even in documents that bring their own.")
    ],
    "min_score": Annotated[
        float, Option("--min-score", min=0, max=1, metavar="P", help="A link that scores less becomes NIL.")
    ],
    "top": Annotated[
        int, Option("--top", min=0, metavar="N", help="List the best N candidates of each name.")
    ],
    "explain": Annotated[bool, Option("--explain", help="List candidates with their evidence.")],
    "fields": Annotated[
        list[str] | None,
        Option("--field", metavar="COLUMN", help="Copy this KB column into links; repeatable."),
    ],
    "model": Annotated[
        str | None, Option("--model", metavar="FILE", help="ranker: a file from `kbpir train`.")
    ],
    "search": Annotated[
        TitleSearch, Option("--search", help="ir, naive-bayes, maxent: how to search titles.")
    ],
    "noise": Annotated[
        int,
        Option("--noise", min=0, metavar="N", help="ir, naive-bayes, maxent: extra tokens a title may have."),
    ],
    "flavour": Annotated[Flavour, Option("--flavour", help="Which view of the dictionary to start from.")],
    "chunker": Annotated[Chunker, Option("--chunker", help="heuristic: what finds name chunks.")],
    "tfidf_context": Annotated[
        TfidfContext, Option("--tfidf-context", help="tfidf: how much of the document is the query.")
    ],
    "min_article_tokens": Annotated[
        int, Option("--min-article-tokens", min=0, metavar="N", help="tfidf: leave out shorter articles.")
    ],
    "web_endpoint": Annotated[
        str | None,
        Option("--web-endpoint", metavar="URL", help="web: the MediaWiki API. Default: the wiki's own."),
    ],
}


def with_link_options(*without: str) -> Callable[[Command], Command]:
    """Decorates a command that has the parameter `options: LinkOptions`, leaving out the fields named."""
    return option_group("options", LinkOptions, _OPTIONS, without)
