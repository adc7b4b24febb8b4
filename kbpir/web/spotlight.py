"""DBpedia Spotlight's `/rest/annotate`."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import quote

import numpy as np
from fastapi import APIRouter, HTTPException, Request, Response
from lxml import etree
from msgspec import Meta, Struct
from msgspec.structs import replace

from kbpir.documents import Document
from kbpir.engines.schema import Category
from kbpir.errors import InputError
from kbpir.linking.linker import Linker
from kbpir.results import Link
from kbpir.web.entry_page import entry_url
from kbpir.web.link_api import Text
from kbpir.web.messages import FORM, form_fields, json_response
from kbpir.web.openapi import described
from kbpir.web.service import service_of

router = APIRouter(tags=["DBpedia Spotlight"])

_CLASSES = {
    Category.PERSON: ("DBpedia:Person", "Schema:Person"),
    Category.ORGANISATION: ("DBpedia:Organisation", "Schema:Organization"),
    Category.TEAM: ("DBpedia:Organisation", "DBpedia:SportsTeam", "Schema:Organization", "Schema:SportsTeam"),
    Category.PLACE: ("DBpedia:Place", "Schema:Place"),
    Category.WORK: ("DBpedia:Work", "Schema:CreativeWork"),
    Category.EVENT: ("DBpedia:Event", "Schema:Event"),
}
_WIKIPEDIA = re.compile(r"https?://([\w-]+)\.wikipedia\.org/wiki/")
_ESCAPED_IN_IRI = re.compile(r'["%?\\^`#<>{|}\[\]]')
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_REFUSED = Meta(description="Not supported.", extra_json_schema={"maxLength": 0})


class Annotate(Struct):
    text: Text = ""
    confidence: Annotated[float, Meta(ge=0, le=1, description="The least score of a link.")] = 0.5
    support: Annotated[
        int, Meta(description="The fewest in-links of an entity, where the index has links.")
    ] = 0
    types: Annotated[str, Meta(description="Comma-separated: the KB's types, DBpedia:Person and so on.")] = ""
    policy: Literal["whitelist", "blacklist"] = "whitelist"
    url: Annotated[str, _REFUSED] = ""
    sparql: Annotated[str, _REFUSED] = ""
    spotter: Annotated[str, Meta(description="SpotXmlParser is refused; others have no effect.")] = ""


class _Resource(NamedTuple):
    uri: str
    support: int
    types: tuple[str, ...]


@router.get("/rest/annotate", operation_id="annotate_query", **described(dict[str, Any], query=Annotate))
@router.post("/rest/annotate", **described(dict[str, Any], body={FORM: Annotate}))
async def annotate(request: Request) -> Response:
    """Answers in JSON, or in XML if `Accept` prefers that."""
    asked, service = await form_fields(request, Annotate), service_of(request)
    _check(asked)
    as_xml = _wants_xml(request.headers.get("accept", "*/*"))
    options = replace(service.options, min_score=asked.confidence, top=2, explain=False, fields=())
    (linked,) = await service.link([Document(1, asked.text)], options)
    ids = list({link.entity for link in linked if link.entity is not None})
    known = await service.read(lambda linker: _resources(linker, ids, asked, request))
    resources = [_attributes(link, known[link.entity]) for link in linked if link.entity in known]
    names = ("text", "confidence", "support", "types", "sparql", "policy")
    heading = {name: str(getattr(asked, name)) for name in names}
    return _xml(heading, resources) if as_xml else _json(heading, resources)


def _check(asked: Annotate) -> None:
    if asked.url:
        raise InputError("url: this server fetches nothing; send the page's text as `text`")
    if asked.sparql:
        raise InputError("sparql: this server has no SPARQL filter; use `types`")
    if asked.spotter == "SpotXmlParser":
        raise InputError("spotter: to link mentions of your own, send them to /api/link")
    if not asked.text:
        raise InputError("text: there is none to annotate")


def _wants_xml(accept: str) -> bool:
    accepted = {part.partition(";")[0].strip().lower() for part in accept.split(",")}
    if "application/json" not in accepted and accepted & {"text/xml", "application/xml"}:
        return True
    if not accepted & {"application/json", "application/*", "*/*", ""}:
        raise HTTPException(406, "annotations come as application/json or text/xml")
    return False


def _resources(linker: Linker, ids: Sequence[str], asked: Annotate, request: Request) -> dict[str, _Resource]:
    """Those that pass the request's filters, by id."""
    engine = linker.engine
    numbers = np.array([number for number in engine.numbers(ids) if number is not None], np.int64)
    wikipedia = _WIKIPEDIA.fullmatch(engine.manifest.article_url)
    least_support = asked.support if engine.manifest.link_count else 0
    listed = {_class_name(name) for name in asked.types.split(",")} - {""}
    resources = {}
    for label, entity in zip(engine.labels(numbers), engine.entities(numbers), strict=True):
        types = (*([label.type] if label.type else ()), *_CLASSES.get(Category(entity["category"]), ()))
        is_listed = not listed.isdisjoint(map(_class_name, types))
        if entity["in_links"] < least_support or (listed and is_listed != (asked.policy == "whitelist")):
            continue
        is_article = wikipedia and label.id == label.article
        uri = (
            _dbpedia_uri(wikipedia[1], label.id) if wikipedia and is_article else entry_url(request, label.id)
        )
        resources[label.id] = _Resource(uri, int(entity["in_links"]), types)
    return resources


def _class_name(name: str) -> str:
    return name.strip().casefold().removeprefix("dbpedia:")


def _dbpedia_uri(language: str, title: str) -> str:
    site = "dbpedia.org" if language == "en" else f"{language}.dbpedia.org"
    return f"http://{site}/resource/" + _ESCAPED_IN_IRI.sub(
        lambda mark: quote(mark[0]), title.replace(" ", "_")
    )


def _attributes(link: Link, resource: _Resource) -> dict[str, str]:
    rivals = [candidate.score for candidate in link.candidates or () if candidate.entity != link.entity]
    return {
        "URI": resource.uri,
        "support": str(resource.support),
        "types": ",".join(resource.types),
        "surfaceForm": link.name,
        "offset": str(link.start),
        "similarityScore": str(link.score),
        "percentageOfSecondRank": str(round(rivals[0] / link.score, 4) if rivals and link.score else 0.0),
    }


def _json(heading: dict[str, str], resources: list[dict[str, str]]) -> Response:
    """Spotlight's JSON is its XML converted: attributes start with @, and no resources means no key."""

    def marked(attributes: dict[str, str]) -> dict[str, Any]:
        return {f"@{name}": value for name, value in attributes.items()}

    return json_response(marked(heading) | ({"Resources": list(map(marked, resources))} if resources else {}))


def _xml(heading: dict[str, str], resources: list[dict[str, str]]) -> Response:
    def legal(attributes: dict[str, str]) -> dict[str, str]:
        return {name: _NOT_IN_XML.sub(" ", value) for name, value in attributes.items()}

    root = etree.Element("Annotation", legal(heading))
    if resources:
        etree.SubElement(root, "Resources").extend(
            etree.Element("Resource", legal(each)) for each in resources
        )
    return Response(etree.tostring(root, encoding="utf-8", xml_declaration=True), media_type="text/xml")
