"""Mentions: the names in an issue that the repository may define, with where each was seen."""

import re
from collections.abc import Iterator

from coordinator.issue.layout import CONTINUATION, PROMPT
from coordinator.issue.lines import Kind, Line, Section
from coordinator.issue.names import CHAIN, Parts, Sighting, is_compound, parts_of
from coordinator.issue.paths import URL, without_paths
from coordinator.issue.patterns import lazy
from coordinator.issue.scripts import Script
from domain_workers.languages import keywords
from domain_workers.text.clues import Mention
from domain_workers.text.tokens import STOP_WORDS

_SPAN = lazy(r"`{1,3}+([^`]{1,400}+)`{1,3}+|\{\{([^{}]{1,400}+)\}\}|<code>([^<]{1,400}+)</code>")
_NAME = lazy(rf"(?P<chain>{CHAIN})(?P<call>\((?!e?s\)))?", re.ASCII)
# Addresses, user names, flags and images.
_NOT_NAMES = lazy(r"(?<![\w.+-])[\w.+-]*+@[\w.-]++|(?<![\w-])--[\w-]++|!\[[^\]]{0,200}+\]", re.ASCII)
_NOT_MEMBERS = frozenset({"com", "org", "net", "edu", "gov", "png", "jpg", "gif", "svg", "pdf", "csv", "exe"})
_MID_SENTENCE = lazy(r"(?:[a-z,]|[^\x00-\u2fff]) ?[(\"'*]{0,2}$")
_TITLE_TAG = lazy(
    r"[\[*]{0,2}(?:bug|feature|enh|enhancement|feat|fix|question|issue)(?: re(?:port|quest))?[\]:]",
    re.IGNORECASE,
)
_DIFF_HEADER = lazy(r"diff --git |index \w+\.\.|--- |\+\+\+ ")


def read_mentions(lines: list[Line], sample_classes: frozenset[str]) -> list[Mention]:
    """The most telling first: those of the title, then of sentences, then of code."""
    script = Script("\n".join(_script_line(line) for line in lines if line.kind is Kind.CODE))
    sightings: list[tuple[Sighting, Kind | None]] = [(seen, Kind.CODE) for seen in script.sightings()]
    for line in lines:
        if line.text and line.kind in (Kind.TITLE, Kind.PROSE, Kind.OUTPUT):
            sightings += [(seen, line.kind) for seen in _in_line(line, script)]
    mentions: dict[Parts, Mention] = {}
    for seen, kind in sightings:
        if seen.parts[0] in sample_classes:
            seen = seen._replace(parts=script.resolved(seen.parts))
        if not seen.parts or seen.parts[0] in sample_classes:
            continue
        if (
            len(seen.parts[-1]) < 2
            and len(seen.parts[0]) < 2
            and not (seen.called and seen.parts[0].isupper())
        ):
            continue
        if seen.parts[-1] in _NOT_MEMBERS and len(seen.parts) > 1 and not seen.called:
            continue
        known = mentions.get(seen.parts) or Mention(seen.parts, count=0)
        mentions[seen.parts] = Mention(
            seen.parts,
            count=known.count + 1,
            in_title=known.in_title or kind is Kind.TITLE,
            in_code=known.in_code or seen.in_code,
            in_prose=known.in_prose or kind in (Kind.TITLE, Kind.PROSE),
            called=known.called or seen.called,
        )
    return sorted(mentions.values(), key=lambda m: (not m.in_title, not m.in_prose, not m.in_code, -m.count))


def _script_line(line: Line) -> str:
    if _DIFF_HEADER.match(line.text):
        return ""
    if line.text.startswith("@@ -"):
        # The hunk's context is the repository's definition, not the script's.
        return re.sub(r"\b(?:def|class|func|function|fn) ", "", line.text.rpartition("@@")[2])
    prompt = PROMPT.match(line.text) or CONTINUATION.match(line.text)
    text = URL.sub("", line.text[prompt.end() :] if prompt else line.text.strip("`"))
    return text if "/" not in text or "import " in text else without_paths(text)


def _in_line(line: Line, script: Script) -> Iterator[Sighting]:
    is_output = line.kind is Kind.OUTPUT
    # The answer to a form's "Component" is a name, however plain it looks.
    takes_all = line.kind is Kind.TITLE or (line.section is Section.COMPONENT and len(line.text) < 80)
    tag = _TITLE_TAG.match(line.text) if line.kind is Kind.TITLE else None
    position = tag.end() if tag else 0
    for span in () if is_output else _SPAN.finditer(line.text):
        yield from _in_words(line.text[position : span.start()], script, takes_all, is_sentence=True)
        for seen in _in_words(span[span.lastindex or 0], script, takes_all=True, is_sentence=False):
            yield seen._replace(in_code=True)
        position = span.end()
    yield from _in_words(
        line.text[position:], script, takes_all, is_sentence=not (is_output or line.is_heading)
    )


def _in_words(text: str, script: Script, takes_all: bool, is_sentence: bool) -> Iterator[Sighting]:
    text = without_paths(text.replace("\\_", "_"))
    if "@" in text or "--" in text or "![" in text:
        text = _NOT_NAMES.sub(" ", text)
    is_one_name = not is_sentence and " " not in text
    for match in _NAME.finditer(text):
        word, called = match["chain"], bool(match["call"])
        if not word.isidentifier():
            parts = parts_of(word)
            if not _is_missing_space(parts, called):
                # A class that a sentence names may be quoted source: `sample_classes` tells.
                yield Sighting(parts if word[0].isupper() else script.resolved(parts) or parts, called)
        elif word in keywords() or not word.strip("_"):
            continue
        elif called or is_compound(word) or (takes_all and is_one_name):
            yield Sighting((word,), called)
        elif word.lower() not in STOP_WORDS and not text.startswith(("'t", "\u2019t"), match.end()):
            before = text[max(match.start() - 4, 0) : match.start()]
            is_proper = is_sentence and word[0].isupper() and _MID_SENTENCE.search(before)
            if (takes_all or is_proper) and not re.fullmatch(r"v\d+|ve|ll", word):
                yield Sighting((word,))


def _is_missing_space(parts: Parts, called: bool) -> bool:
    """As in "it fails.The cause"."""
    return len(parts) == 2 and not called and parts[1].istitle() and parts[1].lower() in STOP_WORDS
