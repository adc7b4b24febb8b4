"""Takes the README's picture of the page: python -m scripts.screenshot"""

import base64
import tempfile
from pathlib import Path

from selenium.webdriver.support.wait import WebDriverWait

import kbpir
from scripts.serving import headless_chromium, running_server

ROOT = Path(__file__).parent.parent
CHOSEN_NAME = "Meridian"
WIDTH = 1120


def main() -> None:
    story = (ROOT / "examples/story.txt").read_text("utf-8").strip()
    with tempfile.TemporaryDirectory() as index:
        kbpir.build_index(ROOT / "examples/kb.csv", index)
        with (
            running_server(index) as url,
            headless_chromium("--hide-scrollbars", "--disable-lcd-text") as browser,
        ):
            screen = {"width": WIDTH, "height": 900, "deviceScaleFactor": 1, "mobile": False}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
            browser.get(url)
            wait = WebDriverWait(browser, 30)
            wait.until(lambda _: browser.find_element("id", "about").text)
            browser.execute_script("document.getElementById('text').value = arguments[0]", story)
            browser.find_element("css selector", "#link-form button").click()
            wait.until(
                lambda _: browser.find_element("xpath", f"//mark[contains(., '{CHOSEN_NAME}')]")
            ).click()
            wait.until(lambda _: browser.find_element("css selector", ".blurb:not(:empty)"))
            page = browser.find_element("tag name", "body").rect
            clip = {"x": 0, "y": 0, "width": page["width"], "height": page["height"], "scale": 1}
            picture = browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip})["data"]
    (ROOT / "docs/images/page.png").write_bytes(base64.b64decode(picture))


if __name__ == "__main__":
    main()
