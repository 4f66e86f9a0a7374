"""HTML tags that only lay a report out, as opposed to those that it speaks of."""

import re

from coordinator.issue.patterns import lazy

_TAG = lazy(r"<(?P<end>/)?(?P<name>details|summary|p|br|b|strong|blockquote)(?: open| ?/)?>|\{quote\}")
_WORD_BEFORE = lazy(r"[a-z,] $")
_WORD_AFTER = lazy(r",? [a-z]")
# A line that opens with a word, or with a mark that is the subject of its sentence: "<pre> loses tabs".
_OWN_WORDS = lazy(r"[\w\[]|(?!<!--)[<{`]\S{0,40}+(?: [a-z]++){2}")
_LISTED = lazy(r"\d++[.)]\s")


def is_plain_title(first_line: str) -> bool:
    """Trackers show a title as typed, so nothing in it is markup."""
    return bool(_OWN_WORDS.match(first_line)) and not _LISTED.match(first_line)


def without_layout_tags(line: str) -> str:
    if "`" in line:
        return line
    closed = {tag["name"] for tag in _TAG.finditer(line) if tag["end"]}

    def replacement(tag: re.Match[str]) -> str:
        before = line[max(tag.start() - 2, 0) : tag.start()]
        in_sentence = _WORD_BEFORE.match(before) or (
            not before.strip("(# ") and _WORD_AFTER.match(line, tag.end())
        )
        if tag["name"] and tag["name"] not in closed and in_sentence:
            return tag[0]
        return " " if tag["name"] in ("br", "p") and before.strip() else ""

    return _TAG.sub(replacement, line)
