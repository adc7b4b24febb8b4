from urllib.parse import quote

import pytest
import spotlight
from lxml import etree

from tests.web.samples import ODD_ID, SENTENCE

WIKI_TEXT = "At dawn Ada Finch left Port Elm."


def names(url, text, **options):
    return [
        resource["surfaceForm"] for resource in spotlight.annotate(f"{url}/rest/annotate", text, **options)
    ]


def test_pyspotlight_gets_dbpedia_resources_from_wikipedia(wiki_server):
    finch, elm = spotlight.annotate(f"{wiki_server}/rest/annotate", WIKI_TEXT, confidence=0.4)
    assert finch.pop("similarityScore") > 0.5 > finch.pop("percentageOfSecondRank")
    assert finch == {
        "URI": "http://dbpedia.org/resource/Ada_Finch",
        "support": 1,
        "types": "DBpedia:Person,Schema:Person",
        "surfaceForm": "Ada Finch",
        "offset": 8,
    }
    assert (elm["URI"], elm["support"]) == ("http://dbpedia.org/resource/Port_Elm", 3)
    (shop,) = spotlight.annotate(f"{wiki_server}/rest/annotate", "We ate at Wrenhouse.")
    assert shop["URI"] == "http://dbpedia.org/resource/Café_Wren_&_Sons"


def test_an_own_entrys_uri_leads_to_it(server, client):
    text = "😀 a boat took Mara Quill to Gull Rock, and Idris Vane nowhere."
    quill, rock = spotlight.annotate(f"{server}/rest/annotate", text, support=20)
    assert (quill["URI"], quill["offset"]) == (f"{server}/entity/P1", text.index("Mara"))
    assert rock["URI"] == f"{server}/entity/{quote(ODD_ID, safe='')}"
    assert "An islet." in client.get(rock["URI"]).text


def test_filters(server, wiki_server):
    assert names(wiki_server, WIKI_TEXT, support=2) == ["Port Elm"]
    assert names(wiki_server, WIKI_TEXT, filters={"types": "DBpedia:Person"}) == ["Ada Finch"]
    assert names(wiki_server, WIKI_TEXT, filters={"types": "Person", "policy": "blacklist"}) == ["Port Elm"]
    assert names(server, SENTENCE, filters={"types": "pier, town"}) == ["Thornby"]


def test_confidence_drops_the_name_that_has_a_namesake(server):
    text = "a note from Anna Reed to Zürich Quay"
    reed, quay = (found["similarityScore"] for found in spotlight.annotate(f"{server}/rest/annotate", text))
    assert names(server, text, confidence=(reed + quay) / 2) == ["Zürich Quay"]


def test_no_links_is_what_the_client_expects(server):
    with pytest.raises(spotlight.SpotlightException, match="No Resources found"):
        names(server, "nothing to see")


def test_xml(client):
    text = f'{SENTENCE} <&"\x0c>\n'
    response = client.get("/rest/annotate", params={"text": text}, headers={"accept": "text/xml"})
    root = etree.fromstring(response.content)
    assert root.get("text") == text.replace("\x0c", " ")
    assert root.xpath("/Annotation/Resources/Resource/@surfaceForm") == ["Mara Quill", "Thornby"]


def test_a_form_as_curl_sends_it(client):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    answer = client.post(
        "/rest/annotate", content="text=a boat left Zürich Quay".encode(), headers=headers
    ).json()
    assert answer["Resources"][0]["@surfaceForm"] == "Zürich Quay"


def test_what_is_not_supported_is_refused_not_ignored(client):
    for field in ({"sparql": "SELECT"}, {"spotter": "SpotXmlParser"}, {"text": ""}):
        response = client.post("/rest/annotate", data={"text": SENTENCE} | field)
        assert response.status_code == 400
        assert response.json()["detail"].startswith(*field)
    assert client.post("/rest/annotate", json={"text": SENTENCE}).status_code == 415
    assert client.get("/rest/annotate?text=a", headers={"accept": "text/turtle"}).status_code == 406
