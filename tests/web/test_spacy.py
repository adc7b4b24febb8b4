import pickle
import shutil

import pytest
import spacy
from spacy.tokens import DocBin

import kbpir
from tests.web.samples import SENTENCE

PATTERNS = [
    {"label": "PERSON", "pattern": "Mara Quill"},
    {"label": "PERSON", "pattern": "Idris Vane"},
    {"label": "DATE", "pattern": "today"},
]
TEXT = "😀 today Mara Quill took Idris Vane to Thornby."


def pipeline(index, with_ruler=False, **config):
    nlp = spacy.blank("en")
    if with_ruler:
        nlp.add_pipe("entity_ruler").add_patterns(PATTERNS)
    nlp.add_pipe("kbpir", config={"index": str(index), **config})
    return nlp


def links(doc):
    return [(ent.text, ent.label_, ent.kb_id_) for ent in doc.ents]


def test_it_links_the_pipelines_entities(kb_index):
    nlp = pipeline(kb_index, with_ruler=True)
    doc = nlp(TEXT)
    assert links(doc) == [
        ("today", "DATE", ""),
        ("Mara Quill", "PERSON", "P1"),
        ("Idris Vane", "PERSON", "NIL"),
    ]
    assert doc.ents[0]._.kbpir is None
    assert doc.ents[1]._.kbpir["title"] == "Mara Quill"
    assert links(nlp("a trip to Thornby")) == links(nlp("")) == []


def test_without_a_recogniser_it_finds_the_names(kb_index):
    assert links(pipeline(kb_index)(TEXT)) == [
        ("Mara Quill", "ENTITY", "P1"),
        ("Idris Vane", "ENTITY", "NIL"),
        ("Thornby", "ENTITY", "L2"),
    ]


def test_detect_adds_names_and_keeps_labels(kb_index):
    found = links(pipeline(kb_index, with_ruler=True, options={"detect": True})(TEXT))
    assert found[:2] == [("today", "DATE", ""), ("Mara Quill", "PERSON", "P1")]
    assert found[-1] == ("Thornby", "ENTITY", "L2")


def test_a_name_inside_a_token_takes_the_token(kb_index):
    assert links(pipeline(kb_index)("a trip to @Thornby today")) == [("@Thornby", "ENTITY", "L2")]


def test_pipe_links_in_batches_with_the_same_answers(kb_index, monkeypatch):
    nlp, texts = pipeline(kb_index), [TEXT, "", SENTENCE, "nothing", TEXT]
    singly = [links(nlp(text)) for text in texts]
    sizes, link_many = [], kbpir.Linker.link_many

    def counting(linker, documents):
        sizes.append(len(documents))
        return link_many(linker, documents)

    monkeypatch.setattr(kbpir.Linker, "link_many", counting)
    assert [links(doc) for doc in nlp.pipe(texts, batch_size=3)] == singly
    assert sizes == [3, 2]


def test_a_pipeline_and_its_documents_can_be_stored_and_sent(kb_index, tmp_path):
    nlp = pipeline(kb_index, with_ruler=True, options={"fields": ["city"], "explain": True})
    nlp.to_disk(tmp_path / "nlp")
    stored = DocBin(docs=[nlp(TEXT)], store_user_data=True).to_bytes()
    for doc in (
        spacy.load(tmp_path / "nlp")(TEXT),
        nlp.from_disk(tmp_path / "nlp")(TEXT),
        pickle.loads(pickle.dumps(nlp))(TEXT),
        *DocBin().from_bytes(stored).get_docs(nlp.vocab),
        *nlp.pipe([TEXT, TEXT], n_process=2, batch_size=1),
    ):
        assert (doc.ents[1].kb_id_, doc.ents[1]._.kbpir["fields"]) == ("P1", {"city": "Saltmarsh"})


def test_it_follows_an_update(kb_index, tmp_path):
    index = shutil.copytree(kb_index, tmp_path / "index")
    nlp = pipeline(index, with_ruler=True)
    kbpir.update_index(index=index, delete="P1")
    assert nlp(TEXT).ents[1].kb_id_ == "NIL"


def test_a_wrong_option_fails_at_once(kb_index):
    with pytest.raises(kbpir.KbpirError, match="no such column"):
        pipeline(kb_index, options={"fields": ["shoe"]})
