import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize

from kbpir.linking.methods import maxent, naive_bayes
from kbpir.linking.papers.decision import softmax

STENT = (
    "A spokeswoman for Abbott said it does not expect the guidelines to affect approval of its Xience stent, "
    "which is expected in the second quarter."
)
AUCTION = (
    "Aside from items offered by the 67-year-old Fonda, the auction included memorabilia related to Peter "
    "Frampton, Elvis Presley and Abbott and Costello."
)
IN_KB = {
    "Bud Abbott": "'''William Alexander Abbott''' was a comedian, the straight man of Abbott and Costello.",
    "Abbott Laboratories": "Abbott is a health company that won approval for the Xience stent.",
    "Abbott, Texas": "Abbott is a city in Hill County.",
    "University of Texas": "A system of campuses.",
    "University of Texas at Austin": "A campus in the capital.",
    "University of Texas at Dallas": "A campus in Richardson.",
    "University of Texas Medical Branch": "A school in Galveston.",
    "Chinese Communist Party": "A party.",
    "Communist Party of China": "A ruling party.",
    "All Basotho Convention": "A party in Lesotho.",
    "American Broadcasting Company": "A television network.",
    "Philip Stevenson": "A novelist.",
    "Kestrel (ship)": "Sails, keel and mast.",
    "Kestrel (band)": "Drums, song and album.",
}
OTHERS = {
    "Tony Abbott": "A politician who led Australia.",
    "Australian Broadcasting Corporation": "A radio network in Sydney.",
    "Lou Costello": "A comedian.",
    "UT": "#REDIRECT [[University of Texas]]",
    "CCP": "#REDIRECT [[Chinese Communist Party]]",
    "Communist Party (Chinese)": "#REDIRECT [[Communist Party of China]]",
    "ABC": "* [[American Broadcasting Company]]\n* [[Australian Broadcasting Corporation]]\n{{disambig}}",
}
METHODS = ["ir", "naive-bayes", "maxent"]


@pytest.fixture(scope="module")
def linker(indexed):
    return indexed(IN_KB | OTHERS, kb=list(IN_KB))


def answer(linker, text, name, method="ir", **options):
    (link,) = linker.link(text, [name], method=method, explain=True, **options)
    return link


def candidates(linker, name, text="", **options):
    return {one.title for one in answer(linker, text, name, **options).candidates}


@pytest.mark.parametrize("method", METHODS)
def test_abbott_in_both_contexts(linker, method):
    company, comedian = (answer(linker, text, "Abbott", method) for text in (STENT, AUCTION))
    assert (company.entity, comedian.entity) == ("Abbott Laboratories", "Bud Abbott")
    assert "Xience" in company.candidates[0].context_words
    assert comedian.candidates[0].context_words[0] == "Costello"


@pytest.mark.parametrize("search", ["phrase", "token"])
def test_ut_with_and_without_noise(linker, search):
    assert candidates(linker, "UT", search=search, noise=0) == {"University of Texas"}
    assert candidates(linker, "UT", search=search, noise=1) == {
        "University of Texas",
        "University of Texas at Austin",
        "University of Texas at Dallas",
    }


@pytest.mark.parametrize("noise", [0, 1])
def test_ccp_by_phrase_and_by_token(linker, noise):
    assert candidates(linker, "CCP", search="phrase", noise=noise) == {"Chinese Communist Party"}
    assert candidates(linker, "CCP", search="token", noise=noise) == {
        "Chinese Communist Party",
        "Communist Party of China",
    }


def test_a_direct_kb_hit_keeps_outside_articles_out(linker):
    assert candidates(linker, "Abbott") == {"Bud Abbott", "Abbott Laboratories", "Abbott, Texas"}


def test_a_lone_candidate_wins_whatever_the_context(linker):
    link = answer(linker, "Stevenson built lighthouses.", "Stevenson")
    assert (link.entity, link.score) == ("Philip Stevenson", 1)


@pytest.mark.parametrize(
    ("name", "entity", "route"),
    [
        ("Bud Abbott", "Bud Abbott", "KB title"),
        ("William Alexander Abbott", "Bud Abbott", "repository"),
        ("Lou Costello", None, "repository"),
        ("Filip Stephenson", "Philip Stevenson", "metaphone"),
    ],
)
def test_each_branch_of_figure_4(linker, name, entity, route):
    link = answer(linker, name, name)
    assert (link.entity, [one.routes[0] for one in link.candidates]) == (entity, [route])


@pytest.mark.parametrize("name", ["Loo Kostello", "東京", "1984", "*", "XYZ"])
def test_no_candidates_is_nil(linker, name):
    link = answer(linker, name, name)
    assert (link.entity, link.candidates) == (None, ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The ABC, or All Basotho\nConvention, won.", {"All Basotho Convention"}),
        ("Arsenal Beat Chelsea, said the All Basotho Convention (ABC).", {"All Basotho Convention"}),
        ("The Alder Boat Club (ABC) won.", set()),
        (
            "ABC aired. Ask Bob. Carl aired big concerts.",
            {"American Broadcasting Company", "Australian Broadcasting Corporation"},
        ),
    ],
)
def test_an_acronym_is_expanded_from_the_document_before_the_repository(linker, text, expected):
    assert candidates(linker, "ABC", text) == expected


def test_stop_words_have_no_initial(linker):
    found = answer(linker, "The UTD is the University of Texas at Dallas.", "UTD")
    assert (found.entity, found.candidates[0].routes) == (
        "University of Texas at Dallas",
        ("acronym in document",),
    )


@pytest.mark.parametrize("method", METHODS)
def test_an_outside_article_wins_as_nil(linker, method):
    assert answer(linker, "ABC radio in Sydney", "ABC", method).entity is None
    assert answer(linker, "ABC television", "ABC", method).entity == "American Broadcasting Company"


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n \r\n"])
def test_only_paragraphs_with_the_name_count(linker, gap):
    text = gap.join(["Drums, song and album.", "Kestrel has a keel.", "Song, album."])
    assert answer(linker, text, "Kestrel").entity == "Kestrel (ship)"


def test_a_wrapped_line_ends_no_paragraph(linker):
    assert answer(linker, "Album.\n\nKestrel has a\nkeel.", "Kestrel").entity == "Kestrel (ship)"


@pytest.mark.parametrize(("between", "boost"), [(4, 2), (5, 1)])
def test_five_tokens_on_each_side_are_boosted(linker, between, boost):
    def gain(text):
        ship, band = answer(linker, text, "Kestrel").candidates
        return ship.evidence["bm25"] - band.evidence["bm25"]

    filler, plain = "the " * between, gain(f"Kestrel {'the ' * 20} keel")
    assert [gain(f"Kestrel {filler} keel"), gain(f"keel {filler} Kestrel")] == approx(
        [boost * plain] * 2, rel=0.03
    )


@pytest.mark.parametrize("classes", [3, 12])
def test_the_classifiers_agree_with_scikit_learn(classes):
    random = np.random.default_rng(classes)
    counts, document = random.poisson(0.7, (classes, 60)).astype(float), random.poisson(1, 60)
    columns = np.flatnonzero(document)

    def ours(module):
        return softmax(module.train(counts)(columns, document[columns]).sum(axis=1))

    bayes = MultinomialNB().fit(counts, range(classes))
    assert ours(naive_bayes) == approx(bayes.predict_proba([document])[0])
    logistic = LogisticRegression(C=maxent.PRIOR_VARIANCE, fit_intercept=False, tol=1e-8)
    logistic.fit(normalize(counts), range(classes))
    assert ours(maxent) == approx(logistic.predict_proba(normalize([document]))[0], abs=1e-4)
