"""How to link."""

from typing import Literal

from msgspec import Struct

MethodName = Literal[
    "ranker", "dictionary", "heuristic", "ir", "naive-bayes", "maxent", "svm", "tfidf", "caps", "web", "nil"
]
TitleSearch = Literal["token", "phrase"]
Flavour = Literal["cascade", "exct", "lnrm", "fuzz"]
TfidfContext = Literal["mention", "last", "all", "wide"]
Chunker = Literal["builtin", "spacy"]


class LinkOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    method: MethodName = "ranker"
    detect: bool = False
    """Find mentions even in documents that bring their own."""
    min_score: float = 0.0
    """A link that scores less becomes NIL."""
    top: int = 0
    """How many candidates each result lists."""
    explain: bool = False
    """List every candidate (or `top` of them) with its evidence and context words."""
    fields: tuple[str, ...] = ()
    """KB columns to copy into each link."""
    model: str | None = None
    """`ranker`: a file written by `kbpir train`."""
    search: TitleSearch = "token"
    """`ir`, `naive-bayes`, `maxent`: how titles are searched."""
    noise: int = 1
    """`ir`, `naive-bayes`, `maxent`: how many more tokens than the name a title may have."""
    flavour: Flavour = "cascade"
    """The methods that start from the dictionary: which view of it."""
    chunker: Chunker = "builtin"
    """`heuristic`: what finds the document's name chunks."""
    tfidf_context: TfidfContext = "all"
    """`tfidf`: how much of the document is the query."""
    min_article_tokens: int = 100
    """`tfidf`: shorter articles are left out."""
    web_endpoint: str | None = None
    """`web`: the MediaWiki API to ask; by default that of the indexed wiki."""
