"""What the server's tests index and send."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from selenium.webdriver.support.wait import WebDriverWait
from starlette.testclient import TestClient

from kbpir.web.app import create_app
from kbpir.web.settings import Settings

MARKUP = "<img src=x onerror=\"document.title='ran'\"><b>bold</b></script><!--<script>&amp;"
ODD_ID = "<i>a/b ?#%</i>"
ODD_ENTRIES = [
    {
        "id": ODD_ID,
        "name": f"Gull Rock {MARKUP}",
        "aliases": ["Gull Rock"],
        "type": "<u>islet</u>",
        "description": f"An islet. {MARKUP}",
        "<s>note</s>": MARKUP,
    },
    {"id": "007", "name": "Zürich Quay", "type": "pier"},
    {"id": "S1", "name": "Anna Reed", "type": "person", "city": "Saltmarsh"},
    {"id": "S2", "name": "Anna Reed", "type": "person", "city": "Thornby"},
    {"id": "B1", "name": "Silver Wren", "type": "boat"},
    {"id": "B2", "name": "Silver Wren", "type": "inn"},
]
PAGES = {
    "Port Elm": "'''Port Elm''' is a town. [[Ada Finch]] was born there.",
    "Ada Finch": "'''Ada Finch''' is a singer from [[Port Elm]].",
    "Café Wren & Sons": "'''Café Wren & Sons''' is a shop in [[Port Elm]].",
    "Elm Light": "'''Elm Light''' stands off [[Port Elm]]. It lights [[Café Wren & Sons|Wrenhouse]].",
}
SENTENCE = "On the pier Mara Quill met the mayor of Thornby."


def app_client(index, **settings):
    """The application in this process, for tests that need settings of their own."""
    return TestClient(create_app(Settings(index=str(index), **settings)), base_url="http://localhost")


def entities(answer):
    return [mention["entity"] for mention in answer["mentions"] if mention["entity"] is not None]


def shown(browser, selector):
    """Waits for elements."""
    return WebDriverWait(browser, 30, 0.05).until(lambda _: browser.find_elements("css selector", selector))


@contextmanager
def other_site(body=b"<!doctype html><title>other</title>"):
    """Another loopback origin. Gives its URL and the list of the paths that it is asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}", paths
        finally:
            site.shutdown()
