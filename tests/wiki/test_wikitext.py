import pytest


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("One\nline.\n\n\nTwo   words.", "One line.\nTwo words."),
        ("A<ref name=a/> b<REF group='n'>[[x]] {{cite|y}}</ref >.<!-- {{ -->", "A b."),
        ("A\n<!-- note -->\nb <!-- never closed\n\nc", "A b"),
        ("A {{x|{{y|z}}|{w} }} b <math>\\frac{{a}}{b}</math>.", "A b ."),
        ("A\n{| class=x\n|-\n| cell\n{|\n| inner\n|}\nmore\n|}\nB<table><tr><td>c</td></tr></table>", "A\nB"),
        ("== Heading ==\nA\n* item\n# item\n: indent\n----\nB", "A\nB"),
        ("[[File:a.jpg|thumb|A [[cat|pet]] at [http://x.org home]]]B [[Category:C|k]][[de:D]]", "B"),
        ("[[File:a.jpg|never closed [[cat]]\n\nB", "B"),
        ("[[File:a.jpg|Two\n\nparagraphs]]B", "B"),
        ("'''''A''''' ''Titanic'''s <small>b</small><br/>c __NOTOC__", "A Titanic's b c"),
        ("See [https://x.org/a?b the site][http://y.org] [sic].", "See the site [sic]."),
        ("a&nbsp;b &amp; &#91;&#91;c&#93;&#93; &copy=1, 1 < 2 > 0", "a b & [[c]] &copy=1, 1 < 2 > 0"),
        ("<nowiki>[[a]] {{b}} ''c''</nowiki>", "[[a]] {{b}} ''c''"),
        (
            "Paris ({{IPA|pa.ʁi}}; {{respell|x}}) and Rome ({{IPA|r}}; 753 BC) f()",
            "Paris and Rome (753 BC) f()",
        ),
        ("{{lang|fr|Île de la Cité|italic=no}}, {{Lang-de|Köln}}", "Île de la Cité, Köln"),
        ("{{nihongo|Tokyo Tower|東京タワー|Tōkyō tawā}}", "Tokyo Tower (東京タワー, Tōkyō tawā)"),
        ("{{nowrap|{{lang|la|2=a=b}}}} {{convert|5|to|7|km|mi}}{{snd}}c", "a=b 5 to 7 km – c"),
        ("[[wikt:word|words]] and [[:Category:Cats]] [[#Below|below]]", "words and Category:Cats below"),
        ("}}{{Infobox x\n| a = b\n\nUnclosed [[link and <ref>text", "Infobox x\nUnclosed link and text"),
        ("!Kung is a language.", "!Kung is a language."),
    ],
)
def test_prose(read, wikitext, text):
    assert read(wikitext).text == text


@pytest.mark.parametrize(
    ("wikitext", "links"),
    [
        ("[[bus]]es, [[a_b#c|''D'' e]]'s", [("Bus", "buses"), ("A b", "D e")]),
        (
            "[[bus]]<nowiki/>es [[Москв]]ой [[東京]]の",
            [("Bus", "bus"), ("Москв", "Москвой"), ("東京", "東京")],
        ),
        ("[[Boston, Lincs|]] [[Up (film)|]]", [("Boston, Lincs", "Boston"), ("Up (film)", "Up")]),
        ("😀 &eacute; x[[AT&amp;T]] y[[a| b ]]", [("AT&T", "AT&T"), ("A", "b")]),
        ("[[Oslo|{{lang|no|Kristiania}}<ref>[[x]]</ref>]]", [("Oslo", "Kristiania")]),
        (
            "{{ill|Ana Ruiz|es}} {{USS|Maine|ACR-1}}",
            [("Ana Ruiz", "Ana Ruiz"), ("USS Maine (ACR-1)", "USS Maine")],
        ),
        ("{{nowrap|[[a|b]]}} [[a|b [c] d]]", [("A", "b"), ("A", "b [c] d")]),
        ("<!-- [[a]] --> <ref>[[b]]</ref> [[de:c]] [[Help:d]]", []),
    ],
)
def test_links_in_prose(read, wikitext, links):
    found = read(wikitext).links
    assert [(link.target, link.anchor) for link in found] == links
    assert all(link.start >= 0 for link in found)


def test_links_outside_the_prose_count_once(read):
    page = read(
        "{{Infobox x|a=[[Box|''boxed'']]<ref>[[Ref]]</ref>|b={{ubl|[[Nested]]}}}}\n{{quote|Hi|[[Author]]}}\n"
        "{|\n| [[Cell]]s\n|}\n* [[Item]]\n== [[Heading]] ==\n[[File:a.png|A [[Caption|{{nowrap|cap}}]]]]\n"
        "<gallery>\nb.png|[[Picture]]<ref>[[Ref]]</ref>\n</gallery>"
    )
    assert page.text == "Hi"
    assert {link.start for link in page.links} == {-1}
    anchors = ["Author", "Cells", "Heading", "Item", "Nested", "Picture", "boxed", "cap"]
    assert sorted(link.anchor for link in page.links) == anchors


def test_bold_names_come_from_the_first_paragraph(read):
    page = read(
        "{{hatnote|'''No'''}}\n__TOC__\n\n[[File:a.png|'''No''']]\n'''Hiram \"Hank\" Williams''', or\n"
        "'''''[[Luke]] the Drifter''''' ('''{{lang|zh|汉}}''', '''H'''ank)\n\n'''Later'''"
    )
    assert page.bold_names == ['Hiram "Hank" Williams', "Luke the Drifter", "汉"]


def test_infobox(read):
    page = read(
        "{{Short description|x}}{{Infobox_company <!-- c -->\n| name = Acme, Inc.<br>[[Plc|PLC]]\n"
        '| logo = a.svg\n| nickname = "Big A", The Anvil (informal)\n| native_name = {{lang|ja|アクメ}}\n'
        "| founded = {{start date|1920|5|1}}\n| empty =\n| owner_name = Road Runner\n"
        "| people = {{plainlist|\n* [[Wile Coyote|W. Coyote]]<ref>r</ref>\n* Bugs\n}}\n"
        "| seat = [[File:f.png|20px|The [[flag|Flag]]|link=x]] [[Phoenix]]\n}}Text"
    )
    assert (page.text, page.infobox) == ("Text", "infobox company")
    assert page.infobox_names == ["Acme, Inc.", "Big A", "The Anvil", "アクメ"]
    assert page.facts == {
        "name": "Acme, Inc., PLC",
        "nickname": '"Big A", The Anvil (informal)',
        "native_name": "アクメ",
        "founded": "1920-5-1",
        "owner_name": "Road Runner",
        "people": "W. Coyote, Bugs",
        "seat": "Phoenix",
    }


@pytest.mark.parametrize(
    ("title", "wikitext", "expected"),
    [
        ("A (disambiguation)", "", True),
        ("A (Begriffsklärung)", "", True),
        ("A", "{{Disambig|geo}}", True),
        ("A", "{{ Airport_disambiguation }}", True),
        ("A", "{{homonymie}}", True),
        ("A", "__DISAMBIG__", True),
        ("A", "{{disambiguation needed}} {{italic disambiguation}} <!-- {{dab}} -->", False),
    ],
)
def test_disambiguation_pages(read, title, wikitext, expected):
    assert read(wikitext, title).is_disambiguation == expected
