import pytest

from kbpir.sources.wiki.titles import canonical_title, link_kind


@pytest.mark.parametrize(
    ("raw", "title"),
    [
        ("  hank__Williams _Jr. ", "Hank Williams Jr."),
        ("caf%C3%A9#History", "Café"),
        ("cafe\u0301\u200e", "Café"),
        ("AT&amp;T", "AT&T"),
        ("R&notes", "R&notes"),
        ("Rock &#39;n&#x27; roll", "Rock 'n' roll"),
        ("World&nbsp;War\xa0II", "World War II"),
        (":paris", "Paris"),
        ("100% Love", "100% Love"),
        ('"Heroes": AC/DC', '"Heroes": AC/DC'),
        ("ß", "ß"),
        ("თბილისი", "თბილისი"),
        ("élan", "Élan"),
        ("#Section", ""),
        ("https://en.wikipedia.org/wiki/AC/DC#Members", "AC/DC"),
        ("en.m.wikipedia.org/wiki/C%2B%2B?useskin=vector", "C++"),
        ("http://en.wikipedia.org/wiki/Who_Are_You?", "Who Are You?"),
        ("https://de.wikipedia.org/w/index.php?oldid=3&title=K%C3%B6ln+Hbf&x=1", "Köln Hbf"),
    ],
)
def test_canonical_title(raw, title):
    assert canonical_title(raw) == title
    assert canonical_title(title) == title


def test_a_case_sensitive_wiki_keeps_the_first_letter():
    assert canonical_title("iPod_mini", capital_titles=False) == "iPod mini"


@pytest.mark.parametrize(
    ("kind", "targets"),
    [
        ("article", ["Paris", ":Paris", "CSI: Miami", "Re:Zero", "2001: A Space Odyssey"]),
        ("file", ["File:A.jpg", " image : A", "Bild:A.JPG"]),
        ("hidden", ["Category:Cities", "de:Paris", "zh-min-nan:Paris"]),
        ("elsewhere", [":Category:Cities", ":de:Paris", "Wikt:city", "User_talk:A", ":File:A.jpg"]),
    ],
)
def test_link_kind(site, kind, targets):
    assert {link_kind(target, site) for target in targets} == {kind}
