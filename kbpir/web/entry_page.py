"""An address for each entry: what Spotlight's URIs and OpenRefine's links and previews lead to."""

from html import escape
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import HTMLResponse

from kbpir.results import KbEntry
from kbpir.web.messages import base_url
from kbpir.web.service import service_of

router = APIRouter(include_in_schema=False)


def entry_url(request: Request, entry_id: str = "") -> str:
    return f"{base_url(request)}/entity/{quote(entry_id, safe='')}"


@router.get("/entity/{entry_id:path}")
async def entry_page(request: Request, entry_id: str) -> HTMLResponse:
    (entry,) = await service_of(request).read(lambda linker: linker.entries([entry_id]))
    if entry is None:
        raise HTTPException(404, "no entry has this id")
    return HTMLResponse(_page(entry, escape(base_url(request))))


def _page(entry: KbEntry, base: str) -> str:
    facts = {"id": entry.id, "type": entry.type, "also": ", ".join(entry.aliases)}
    rows = "".join(
        f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>"
        for name, value in (*facts.items(), *entry.facts.items())
        if value
    )
    title = escape(entry.title)
    is_on_web = entry.url and entry.url.startswith(("http://", "https://"))
    heading = f'<a href="{escape(entry.url or "")}" target="_blank">{title}</a>' if is_on_web else title
    return (
        f'<!doctype html><meta charset="utf-8"><title>{title}</title><link rel="icon" href="data:,">'
        f'<link rel="stylesheet" href="{base}/view/view.css">'
        f'<body class="entry"><h3>{heading}</h3>'
        f'<p>{escape(entry.description)}</p><dl class="facts">{rows}</dl>'
    )
