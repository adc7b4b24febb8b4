import pytest

import kbpir
from kbpir.linking.papers import link_spans, name_classifiers
from kbpir.linking.papers.dictionary import look_up
from kbpir.linking.papers.link_spans import read_spans, span_at, training_links
from kbpir.linking.papers.span_features import span_features

SUPERFERRY = (
    "On February 27 , 2004 , SuperFerry 14 was bombed by the Abu Sayyaf terrorists killing 116 people . "
    "It was considered as the worst terrorist attack in the Philippines ."
)
GROUP, BAND = "Abu Sayyaf", "ASG (band)"
PAGES = {
    GROUP: "A militant group.",
    BAND: "A rock band.",
    "ASG (airline)": "Nothing links here.",
    "Raid": "Soldiers fought [[Abu Sayyaf|ASG]] gunmen.",
    "Siege": "Troops freed hostages from [[Abu Sayyaf|ASG]] rebels.",
    "SuperFerry": SUPERFERRY.replace(GROUP, f"[[{GROUP}]]"),
    "Festival": "Guitars rang as [[ASG (band)|ASG]] played songs from a new album.",
}


def test_the_superferry_features(nltk_data):
    start = SUPERFERRY.index(GROUP)
    features = span_features()(span_at(SUPERFERRY, start, start + len(GROUP)))
    in_span = {feature for feature in features if feature.startswith("win_cont_lem_context ")}
    assert {"win_cont_lem_context terrorist", "win_cont_lem_context kill"} < in_span
    assert "win_cont_lem_context the" not in in_span
    tags = {feature for feature in features if "_pos_" in feature}
    assert tags == {
        "big_pos_+1 DT NNP",
        "big_pos_-1 NNP NNS",
        "trig_pos_+1 IN DT NNP",
        "trig_pos_0 DT NNP NNS",
        "trig_pos_-1 NNP NNS VBG",
    }
    assert features - in_span - tags == {
        "unigram Abu_Sayyaf",
        *(f"win_cont_lem_4w {lemma}" for lemma in ("be", "bomb", "kill", "people", "terrorist")),
        "prev_N_lem SuperFerry",
        "prev_N_wf SuperFerry",
        "prev_V_lem bomb",
        "prev_V_wf bombed",
        "post_J_lem bad",
        "post_J_wf worst",
        "post_N_lem terrorist",
        "post_N_wf terrorists",
        "post_V_lem kill",
        "post_V_wf killing",
        "big_lem_func_+1 the Abu_Sayyaf",
        "big_lem_cont_-1 Abu_Sayyaf terrorist",
        "big_wf_func_+1 the Abu_Sayyaf",
        "big_wf_cont_-1 Abu_Sayyaf terrorists",
        "trig_lem_func_+1 by the Abu_Sayyaf",
        "trig_lem_cont_0 the Abu_Sayyaf terrorist",
        "trig_lem_cont_-1 Abu_Sayyaf terrorist kill",
        "trig_wf_func_+1 by the Abu_Sayyaf",
        "trig_wf_cont_0 the Abu_Sayyaf terrorists",
        "trig_wf_cont_-1 Abu_Sayyaf terrorists killing",
    }


@pytest.mark.parametrize("stem", ["", "internationalisation"])
def test_a_span_has_100_tokens_on_each_side(stem):
    words = [f"{stem}{number}" for number in range(300)]
    text = " ".join([*words, "ASG", *words])
    assert span_at(text, text.index("ASG"), text.index("ASG") + 3) == (words[-100:], "ASG", words[:100])


def examples(engine):
    counts = {one.entity: one.x for one in look_up(engine, ["ASG"], "exct")["ASG"] if one.x}
    return training_links(engine, {"ASG": counts})["ASG"]


def test_a_sample_of_a_hubs_links_weighs_as_much_as_them_all(indexed):
    pages = PAGES | {f"Page {n}": f"On [[{GROUP}|{GROUP if n % 3 else 'ASG'}]]." for n in range(6000)}
    found = examples(indexed(pages).engine)
    assert len(found) < 1000
    assert sum(one.weight for one in found) == pytest.approx(2003)


@pytest.mark.parametrize(("exact", "anchors"), [(1000, {"ASG", GROUP}), (1001, {"ASG"})])
def test_other_anchors_are_used_up_to_1000_exact_spans(indexed, exact, anchors):
    pages = PAGES | {f"Page {number}": "On [[Abu Sayyaf|ASG]]." for number in range(exact - 3)}
    engine = indexed(pages).engine
    found = [span.anchor for _, span in read_spans(engine, (one.position for one in examples(engine)))]
    assert (set(found), found.count("ASG")) == (anchors, exact)


@pytest.fixture(scope="module")
def linker(indexed, nltk_data):
    return indexed(PAGES)


def answers(linker):
    text = f"A ferry was bombed by the ASG terrorists.{' ,' * 100} Later ASG played a song from the album."
    spans = [(start, start + 3) for start in (text.index("ASG"), text.rindex("ASG"))]
    return kbpir.Linker.open(linker.store.location).link(text, spans, method="svm", explain=True).mentions


def test_each_mention_is_classified_by_its_own_span(linker):
    group, band = answers(linker)
    assert (group.entity, band.entity) == (GROUP, BAND)
    assert {one.entity for one in band.candidates} == {GROUP, BAND}
    assert {"album", "song"} <= set(band.candidates[0].context_words)


def test_a_classifier_is_trained_once_per_index(linker, indexed, cache, monkeypatch):
    trained = []
    monkeypatch.setattr(
        name_classifiers,
        "training_links",
        lambda *given: trained.append(1) or link_spans.training_links(*given),
    )
    first = answers(linker)
    assert (answers(linker), len(trained)) == (first, 1)
    (entry,) = cache.rglob("*.entry")
    entry.write_bytes(entry.read_bytes()[:-9])
    assert (answers(linker), len(trained)) == (first, 2)
    assert (answers(indexed(PAGES)), len(trained)) == (first, 3)
