"""Pages in a real Chromium, which may reach no host."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

WIDTHS = (390, 1280)
AXE = Path(sys.prefix) / "axe.min.js"
_OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-quic"]


@contextmanager
def chromium(folder):
    """Gives a function that shows some HTML at a width. A page's script must not fail."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("Chromium is not on PATH")
    errors = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=_OFFLINE).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.set_default_timeout(20_000)

        def show(html, width=1280, scheme="light"):
            file = folder / f"{len(list(folder.iterdir()))}.html"
            file.write_text(html, encoding="utf-8")
            page.set_viewport_size({"width": width, "height": 760})
            page.emulate_media(color_scheme=scheme)
            page.goto(file.as_uri())
            return page

        yield show
    assert not errors


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def markup(page):
    names = "[...document.querySelectorAll('*')].flatMap(tag => [tag.localName, ...tag.getAttributeNames()])"
    return set(page.evaluate(names))


def axe_violations(page):
    if not AXE.is_file():
        pytest.skip("axe-core is not installed: `make test` does that where there is npm")
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    return [(found["id"], found["nodes"][0]["html"]) for found in page.evaluate("axe.run()")["violations"]]
