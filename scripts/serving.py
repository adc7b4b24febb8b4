"""Starts `kbpir serve` and a headless Chromium on loopback, for the other scripts and the tests."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selenium.webdriver import Chrome

_SECONDS_TO_START = 120


@contextmanager
def running_server(index: str | Path, *options: str) -> Iterator[str]:
    """Gives the server's URL."""
    command = [sys.executable, "-m", "kbpir", "serve", "--index", str(index), "--port", "0", *options]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        with log.open("w") as output, subprocess.Popen(command, stderr=output) as server:
            try:
                deadline = time.monotonic() + _SECONDS_TO_START
                while not (started := re.search(r"Serving on (\S+) ", log.read_text())):
                    if server.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(f"kbpir serve did not start: {log.read_text()}")
                    time.sleep(0.05)
                yield started[1]
            finally:
                server.terminate()
                server.wait()
                print(log.read_text().partition("\n")[2], end="", file=sys.stderr)


def chromium_is_installed() -> bool:
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


def headless_chromium(*arguments: str) -> "Chrome":
    """It resolves no name, so it can reach nothing but 127.0.0.1."""
    from selenium.webdriver import Chrome, ChromeOptions, ChromeService

    if not chromium_is_installed():
        raise RuntimeError("needs Debian's chromium and chromium-driver, or the like, on the PATH")
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    # Chromium's sandbox refuses to start as root, which a CI container usually is.
    for argument in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--no-proxy-server",
        *arguments,
    ):
        options.add_argument(argument)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return Chrome(options, ChromeService(shutil.which("chromedriver")))
