"""The HTML report: one file with no scripts, showing the scores, the plot and the errors in context."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files

from kbpir.evaluation.annotations import Annotation
from kbpir.evaluation.error_analysis import ERRORS, error_of
from kbpir.evaluation.precision_plot import precision_plot
from kbpir.evaluation.summary import Run, sections

MAX_LISTED_ERRORS = 500
"""Of each kind, in each run."""

_CONTEXT = 110
_SHOWN_CANDIDATES = 5


def html_report(gold: str, texts: Mapping[str, str], runs: Sequence[Run]) -> str:
    curves = {run.name: run.scores.candidates.precision_at for run in runs if run.scores.candidates}
    plot = (
        "<p>Of the mentions that are in the KB, the share whose entry is among the first N candidates.</p>"
        + precision_plot(curves)
        if curves
        else "<p>No run lists its candidates. Make one with <code>kbpir link --top 10</code>.</p>"
    )
    errors = "\n".join(line for run in runs for line in _errors(run, texts))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Evaluation on {escape(gold)}</title>
<style>{files(__package__).joinpath("report.css").read_text("utf-8")}</style>
<h1>Evaluation on {escape(gold)}</h1>
<p>Mentions: {len(runs[0].alignment.pairs):,}. Documents: {len(texts):,}.
Intervals come from a bootstrap over documents.</p>
<nav><a href="#plot">Precision at top N</a><a href="#scores">Scores</a><a href="#errors">Errors</a></nav>
<h2 id="plot">Precision at top N</h2>
{plot}
<h2 id="scores">Scores</h2>
<div class="wide"><table class="scores">{"".join(_score_rows(runs))}</table></div>
<h2 id="errors">Errors</h2>
{errors}
</html>
"""


def _cells(tag: str, cells: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)


def _score_rows(runs: Sequence[Run]) -> Iterator[str]:
    yield f"<thead><tr>{_cells('th', ['', *(run.name for run in runs)])}</tr></thead>\n"
    for title, rows in sections(runs).items():
        yield f'<tbody><tr><th scope="rowgroup" colspan="{len(runs) + 1}">{escape(title)}</th></tr>\n'
        for label, cells in rows:
            yield f'<tr><th scope="row">{escape(label)}</th>{_cells("td", cells)}</tr>\n'
        yield "</tbody>"


def _errors(run: Run, texts: Mapping[str, str]) -> Iterator[str]:
    by_kind: dict[str | None, list[tuple[Annotation, str, Annotation | None]]] = defaultdict(list)
    for pair in run.alignment.pairs:
        by_kind[error_of(pair)].append((pair.gold, pair.gold.entity or "NIL", pair.answer))
    by_kind["spurious"] = [
        (one, "no mention", one) for one in run.alignment.spurious if one.entity is not None
    ]
    meanings = ERRORS | {"spurious": "a link where the gold labels have no mention"}
    yield f"<h3>{escape(run.name)}</h3>"
    if not any(by_kind[error] for error in meanings):
        yield "<p>None.</p>"
    for error, meaning in meanings.items():
        if found := by_kind[error]:
            yield f"<details><summary><b>{error}: {len(found):,}</b> <span>({meaning})</span></summary>"
            if len(found) > MAX_LISTED_ERRORS:
                yield f"<p>The first {MAX_LISTED_ERRORS} are shown.</p>"
            yield f"<table><tr>{_cells('th', ['Mention', 'Gold', 'Answer', 'Candidates'])}</tr>"
            yield from (_row(*one, texts) for one in found[:MAX_LISTED_ERRORS])
            yield "</table></details>"


def _row(mention: Annotation, gold: str, answer: Annotation | None, texts: Mapping[str, str]) -> str:
    text = texts.get(mention.document, "")
    before = after = ""
    name = mention.name or (answer.name if answer else "")
    if text and mention.start is not None and mention.end is not None:
        start, end = max(mention.start - _CONTEXT, 0), mention.end + _CONTEXT
        before = "…" * (start > 0) + text[start : mention.start]
        after = text[mention.end : end] + "…" * (end < len(text))
    place = " ".join(dict.fromkeys(filter(None, [mention.query, mention.document])))
    cells = [gold, _answer(answer), _candidates(answer)] if answer else [gold, "none", ""]
    return (
        f'<tr><td dir="auto">{escape(before)}<mark>{escape(name)}</mark>{escape(after)}'
        f"<small>{escape(place)}</small></td>{_cells('td', cells)}</tr>"
    )


def _answer(answer: Annotation) -> str:
    named = " ".join(dict.fromkeys(filter(None, [answer.entity or "NIL", answer.title])))
    return named if answer.score is None else f"{named}, {answer.score:.2f}"


def _candidates(answer: Annotation) -> str:
    listed = [
        f"{title} [NIL]" if entity is None else title or entity
        for entity, title in zip(answer.candidates or (), answer.candidate_titles, strict=True)
    ]
    return "; ".join(listed[:_SHOWN_CANDIDATES] + ["…"] * (len(listed) > _SHOWN_CANDIDATES))
