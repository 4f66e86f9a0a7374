"""Every relative link of the manual leads to a file, and to a heading in it if it names one."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """Return the ids that GitHub gives to the page's headings."""
    tokens, seen, anchors = tokens_of(page), Counter(), set()
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            text = "".join(child.content for child in tokens[place + 1].children)
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            anchors.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return anchors


def broken_links(page):
    inline = [child for token in tokens_of(page) for child in token.children or ()]
    links = filter(None, (child.attrGet("href") or child.attrGet("src") for child in inline))
    return [link for link in links if not urlsplit(link).scheme and not resolves(link, page)]


def resolves(link, page):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    (page := tmp_path / "a.md").write_text(
        "# Run `it`, now\n\n```\n# Code\n[x](code.md)\n```\n\n"
        "[a](#run-it-now) [b](a.md#code) [c](https://example.invalid/c.md)\n\n| t |\n|---|\n| ![d](d.png) |\n"
    )
    assert broken_links(page) == ["a.md#code", "d.png"]
