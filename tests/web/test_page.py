from urllib.parse import quote

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

import kbpir
from kbpir.formats.html import html_report
from kbpir.results import Link, LinkedDocument
from tests.web.samples import MARKUP, ODD_ID, SENTENCE, shown
from tests.wikis import run_kbpir

HARD_TEXT = f"👩‍👩‍👧 e\u0301 {MARKUP} and 😀 then Mara Quill rowed 🚣🏽 to Gull Rock,\n\tand on to Thornby"
PLACES = """
    return [...document.querySelectorAll('.text mark:not(.nil)')].map((mark) => {
        const before = new Range();
        before.setStart(mark.parentNode, 0);
        before.setEndBefore(mark);
        return [before.toString(), mark.textContent];
    })"""


@pytest.fixture
def page(browser, server):
    browser.get(server)
    shown(browser, "#method option")
    return browser


def text_of(browser, selector):
    return shown(browser, selector)[0].get_property("textContent")


def paste_and_link(page, text):
    # ChromeDriver can't type emoji.
    page.execute_script("document.getElementById('text').value = arguments[0]", text)
    shown(page, "#link-form button")[0].click()


def choose(browser, name):
    next(mark for mark in shown(browser, "mark") if mark.text == name).click()


def assert_markup_did_nothing(browser):
    assert browser.find_elements("css selector", "img, b, i, u, s") == []
    assert browser.title != "ran"
    assert browser.get_log("browser") == []


def assert_shows_hard_text(browser):
    assert text_of(browser, ".text") == HARD_TEXT
    names = ["Mara Quill", "Gull Rock", "Thornby"]
    assert browser.execute_script(PLACES) == [[HARD_TEXT[: HARD_TEXT.index(name)], name] for name in names]
    choose(browser, "Gull Rock")
    assert text_of(browser, ".verdict strong") == f"Gull Rock {MARKUP}"
    assert text_of(browser, ".verdict code") == ODD_ID
    assert_markup_did_nothing(browser)


def test_markup_is_text_and_highlights_keep_their_place_after_emoji(page):
    paste_and_link(page, HARD_TEXT)
    assert_shows_hard_text(page)
    assert text_of(page, ".blurb:not(:empty)") == f"An islet. {MARKUP}"
    assert_markup_did_nothing(page)


def test_a_name_shows_its_candidates_and_the_words_that_decided(page):
    Select(shown(page, "#method")[0]).select_by_value("ir")
    paste_and_link(page, "😀 a savings account and mortgages from Meridian")
    choose(page, "Meridian")
    assert [name.text for name in shown(page, ".candidates bdi")] == ["Meridian Bank", "Meridian Weekly"]
    assert {"savings", "mortgages"} <= {word.text for word in shown(page, ".won .word")}
    marked = page.execute_script(
        "return [...CSS.highlights.get('context')]"
        ".map((r) => r.startContainer.data.slice(r.startOffset, r.endOffset))"
    )
    assert marked == ["savings", "mortgages"]


def test_everything_is_reached_by_keyboard(page):
    keys = ActionChains(page, duration=0)
    keys.send_keys("a note from Mara Quill to Thornby").key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(
        Keys.CONTROL
    ).perform()
    shown(page, "mark")
    keys.send_keys(Keys.TAB * 4, Keys.HOME).perform()
    assert page.switch_to.active_element.text == "Mara Quill"
    keys.send_keys(Keys.ARROW_RIGHT).perform()
    assert text_of(page, ".verdict code") == "L2"
    assert [mark.text for mark in shown(page, "mark[aria-pressed=true]")] == ["Thornby"]
    keys.send_keys(Keys.TAB).perform()
    assert page.switch_to.active_element == shown(page, ".candidates summary")[0]


def test_on_a_phone_the_inspector_does_not_cover_the_chosen_name(page):
    phone = {"width": 400, "height": 640, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    try:
        paste_and_link(page, SENTENCE + "\nand so on" * 30)
        choose(page, "Thornby")
        assert text_of(page, ".verdict code") == "L2"
        name, inspector = (
            page.execute_script("return arguments[0].getBoundingClientRect()", shown(page, selector)[0])
            for selector in ("mark:focus", "#inspector")
        )
        assert 0 < name["bottom"] < inspector["top"] < phone["height"]
    finally:
        page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_methods_are_switched_and_compared(page):
    paste_and_link(page, SENTENCE)
    choose(page, "Thornby")
    Select(shown(page, "#rival")[0]).select_by_value("nil")
    assert [cell.text for cell in shown(page, "td button")] == ["Mara Quill", "Thornby"]
    assert [mark.text for mark in shown(page, "mark.differs")] == ["Mara Quill", "Thornby"]
    assert [verdict.text for verdict in shown(page, ".verdict strong")] == ["Thornby", "NIL"]
    Select(shown(page, "#method")[0]).select_by_value("nil")
    assert text_of(page, "#differences .hint") == "The methods agree on every name."


def test_the_kb_is_searched_and_its_markup_is_text(page, server):
    shown(page, "a[href='#search']")[0].click()
    shown(page, "#search-view:not([hidden]) #query")[0].send_keys("gull rock")
    assert text_of(page, "#entries h2") == f"Gull Rock {MARKUP}"
    assert f"<s>note</s>{MARKUP}" in text_of(page, "#entries .facts")
    assert_markup_did_nothing(page)
    page.get(f"{server}/entity/{quote(ODD_ID, safe='')}")
    assert text_of(page, "h3") == f"Gull Rock {MARKUP}"
    assert_markup_did_nothing(page)


def test_a_refusal_is_shown_in_place_of_the_old_result(page):
    paste_and_link(page, SENTENCE)
    shown(page, "mark")
    paste_and_link(page, "a line\n" * 29_000)
    assert "at most 200,000 characters" in text_of(page, "#error:not([hidden])")
    assert not shown(page, "#result")[0].is_displayed()


def test_the_report_is_the_same_view_in_one_file(browser, kb_index, tmp_path):
    (tmp_path / "story.txt").write_text(HARD_TEXT, "utf-8")
    report = tmp_path / "report.html"
    assert run_kbpir("link", tmp_path / "story.txt", "--index", kb_index, "-o", report).returncode == 0
    browser.get(report.as_uri())
    assert_shows_hard_text(browser)
    assert text_of(browser, ".won bdi") == f"Gull Rock {MARKUP}"
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def open_report(browser, documents, folder):
    (folder / "report.html").write_text("".join(html_report(documents)), "utf-8")
    browser.get((folder / "report.html").as_uri())


def test_the_report_shows_overlapping_and_placeless_mentions(browser, kb_index, tmp_path):
    mentions = ["Thornby", "Mara Quill", "Quill", "Saltmarsh"]
    linked = kbpir.Linker.open(kb_index).link(f"{SENTENCE}\r\n", mentions, explain=True)
    open_report(browser, [linked], tmp_path)
    assert text_of(browser, ".text") == linked.text
    assert [mark.text for mark in shown(browser, ".text mark")] == ["Mara Quill", "Thornby"]
    assert {mark.text for mark in shown(browser, ".apart mark")} == {"Quill", "Saltmarsh"}


def test_a_long_report_comes_in_pages_and_links_only_to_the_web(browser, tmp_path):
    link = Link(0, 1, "a", "A", "A", 1.0, url="javascript:void(0)", extra={"secret": "unshown"})
    open_report(
        browser, [LinkedDocument(f"{n}{MARKUP}", "a", (link,), {"x": "unshown"}) for n in range(60)], tmp_path
    )
    assert len(shown(browser, "article")) == 50
    shown(browser, "#more")[0].click()
    assert shown(browser, ".document-id")[59].text == f"59{MARKUP}"
    assert browser.find_elements("css selector", "a") == []
    assert "unshown" not in browser.page_source
    assert_markup_did_nothing(browser)
