import pytest

from kbpir.linking.papers.dictionary_table import dictionary_table
from tests.wikis import run_kbpir

HANK = "Hank Williams"
HEART, LONESOME = "Your Cheatin' Heart", "I'm So Lonesome I Could Cry"
NAMESAKES = [f"{HANK} (Clickradio CEO)", f"{HANK} (basketball)"]
LISTED = [f"{HANK}, Jr.", f"{HANK} First Nation", f"{HANK} III"]


@pytest.fixture(scope="module")
def hank(indexed):
    """A wiki and external anchors with the counts of the paper's tables."""
    pages = dict.fromkeys([HANK, HEART, LONESOME, "Tank Williams", *NAMESAKES, *LISTED], "An article.")
    listing = "".join(f"* [[{title}|entry {number}]]\n" for number, title in enumerate([HANK, *LISTED]))
    pages[f"{HANK} (disambiguation)"] = listing + "{{disambiguation}}"
    for title in [HANK, *NAMESAKES, f"{HANK} (disambiguation)"]:
        pages[title.replace("Williams", "williams")] = f"#REDIRECT [[{title}]]"
    links = (
        [f"[[{HANK}]]"] * 756 + [f"[[{title}|{HANK}]]" for title in NAMESAKES] + ["[[Tank Williams]]"] * 12
    )
    pages |= {f"Page {number}": f"See {link}." for number, link in enumerate(links)}
    anchors = [
        (HANK, HANK, 936),
        (HANK, HEART, 2),
        ("HANK WILLIAMS", HANK, 15),
        ("hank williams", HANK, 5),
        ("hank williams", LONESOME, 1),
        ("Hanks Williams", HANK, 4),
        ("hankwilliam", HANK, 2),
        ("hankwilliam", HEART, 1),
        ("Hankie Williams", LONESOME, 50),
    ]
    return indexed(pages, anchors=anchors)


def table(linker, name, flavour):
    return [row[:3] for row in dictionary_table(linker.engine, name, flavour)]


def test_exct(hank):
    assert table(hank, HANK, "exct") == [
        ("0.997642", "Hank Williams", "W:936/938 c d t w:756/758"),
        ("0.00117925", "Your Cheatin' Heart", "W:2/938"),
        ("0.000589623", "Hank Williams (Clickradio CEO)", "c w:1/758"),
        ("0.000589623", "Hank Williams (basketball)", "c w:1/758"),
        ("0", "Hank Williams, Jr.", "d"),
        ("0", "Hank Williams (disambiguation)", "c"),
        ("0", "Hank Williams First Nation", "d"),
        ("0", "Hank Williams III", "d"),
    ]


def test_lnrm(hank):
    assert table(hank, HANK, "lnrm") == [
        ("0.952381", "Hank Williams", "W:20/21 c t"),
        ("0.047619", "I'm So Lonesome I Could Cry", "W:1/21"),
        ("0", "Hank Williams (Clickradio CEO)", "c"),
        ("0", "Hank Williams (basketball)", "c"),
        ("0", "Hank Williams (disambiguation)", "c"),
    ]


def test_fuzz(hank):
    assert table(hank, HANK, "fuzz") == [
        ("0.631579", "Tank Williams", "c t w:12/12"),
        ("0.315789", "Hank Williams", "W:6/7"),
        ("0.0526316", "Your Cheatin' Heart", "W:1/7"),
    ]


def test_the_cascade_takes_lnrm_only_when_exct_misses(hank):
    assert table(hank, HANK, "cascade") == table(hank, HANK, "exct")
    assert table(hank, "Hánk-Williams", "exct") == []
    assert table(hank, "Hánk-Williams", "cascade")[0][1:] == (HANK, "W:956/959 c d t w:756/758")


def test_lookup_prints_the_table(hank):
    done = run_kbpir("lookup", HANK, "--flavour", "lnrm", "--index", hank.store.location)
    lines = done.stdout.splitlines()
    assert lines[0] == "0.952381\tHank Williams\tW:20/21 c t\tHank Williams"
    assert lines[4] == "0\tHank Williams (disambiguation)\tc\tNIL"


@pytest.fixture(scope="module")
def towns(indexed):
    pages = dict.fromkeys(
        ["Moskva", "Москва", "!!!", "Port Alder", "Alder (tree)", "Alder (band)"], "An article."
    )
    pages["Pier"] = "[[Brine (novel)|Brine]], [[Brine (novel)|Brine]] and [[Port Alder|Brine]]."
    pages["Ann Tarn"] = "'''Ann Tarn''' (born 1950), or '''Tarny''', is a rower.\n[[Category:1950 births]]"
    return indexed(pages)


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("Mosvka", ["Moskva"]),  # A transposition is two edits.
        ("Mosvkaa", ["Moskva"]),
        ("Msovka", []),
        ("Москвы", ["Москва"]),
        ("Моск", []),  # Two letters, but four bytes.
        ("Moskva", []),
        ("!!!", []),
    ],
)
def test_fuzz_reaches_two_bytes(towns, name, titles):
    assert [row[1] for row in table(towns, name, "fuzz")] == titles


def test_punctuation_alone_is_found_only_as_written(towns):
    assert [link.entity for link in towns.link("", ["!!!", "???"], method="dictionary")] == ["!!!", None]


def test_guessed_and_bold_names_are_not_in_the_dictionary(towns):
    assert table(towns, "Tarn", "cascade") == table(towns, "Tarny", "cascade") == []


def test_an_absent_page_wins_as_nil(towns):
    (link,) = towns.link("Brine", ["Brine"], method="dictionary", top=5)
    assert (link.entity, link.score) == (None, 0.6667)
    assert [(one.entity, one.title) for one in link.candidates] == [
        (None, "Brine (novel)"),
        ("Port Alder",) * 2,
    ]


def test_ties_go_to_the_first_title(towns):
    (link,) = towns.link("Alder", ["Alder"], method="dictionary")
    assert (link.entity, link.score) == ("Alder (band)", 0.5)


ROUTES = [
    "Route 102 (Virginia pre-1933)",
    "State Route 102 (Virginia 1928)",
    "State Route 102 (Virginia 1928-1933)",
    "State Route 102 (Virginia pre-1933)",
    "State Route 63 (Virginia 1933)",
    "State Route 63 (Virginia 1933-1946)",
    "State Route 63 (Virginia 1940)",
    "State Route 63 (Virginia pre-1946)",
    "State Route 758 (Lee County, Virginia)",
    "Virginia State Route 758 (Lee County)",
]


@pytest.mark.parametrize(("kb", "representative"), [([], ROUTES[9]), ([ROUTES[4]], ROUTES[4])])
def test_the_virginia_routes_are_one_entity(indexed, kb, representative):
    """The KB's member stands for the cluster or, without one, the page that is no redirect."""
    pages = {title: f"#REDIRECT [[{ROUTES[number + 1]}]]" for number, title in enumerate(ROUTES[:-1])}
    pages |= {ROUTES[9]: "A road.", "Lee County": " ".join(f"[[{title}|the old road]]" for title in ROUTES)}
    linker = indexed(pages, kb)
    assert {link.entity for link in linker.link("", ROUTES, method="dictionary")} == {representative}
    assert table(linker, "the old road", "exct") == [("1", representative, "w:10/10")]
    assert table(linker, "State Route 63", "exct") == [("0", representative, "c")]
