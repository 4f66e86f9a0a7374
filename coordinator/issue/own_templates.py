"""The repository's own issue templates. A line of an issue that one of them holds is not the author's."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, pairwise, takewhile

from coordinator.issue.layout import is_sentence
from coordinator.issue.lines import HEAD, LIST_MARK, Kind, Line
from coordinator.issue.paths import URL
from coordinator.issue.patterns import lazy
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Snapshot

_TEMPLATE = lazy(
    r"\.(?:github|gitlab|gitea|forgejo)/issue_templates?(?:/[^/]+)?\.(?:md|txt|ya?ml)", re.IGNORECASE
)
_ELSEWHERE = ("ISSUE_TEMPLATE.md", "issue_template.md", "docs/ISSUE_TEMPLATE.md", "docs/issue_template.md")
_MOST_TEMPLATES = 40  # these three are many times what real projects have, and bound the cost of a query
_MOST_BYTES = 1 << 16
_MOST_EVENTS = 2000
_POSTED_KEYS = ("label", "value")  # a form's descriptions and placeholders never reach the issue
_WORD = r"\w++"
_LINK_TARGET = r"\]\([^()]*+\)"
_TICKED = r"\s*+[-*+] +\[[xX]\]"
_LONGEST_CHOICE = 3  # words: a ticked "Windows installer" or a typed "parser" is an answer


def read_templates(snapshot: Snapshot) -> frozenset[str]:
    """Their lines, reduced to words."""
    # Paths are sorted, so the search ends among the dot files.
    paths = list(filter(_TEMPLATE.fullmatch, takewhile(lambda path: path < ".h", snapshot.blobs)))
    paths += [path for path in _ELSEWHERE if path in snapshot.blobs]
    known: set[str] = set()
    for path in paths[:_MOST_TEMPLATES]:
        with suppress(Unreadable):  # the index reports it with the other skipped files
            known |= _lines_of(snapshot.read(path)[:_MOST_BYTES], is_form=path.endswith((".yml", ".yaml")))
    return frozenset(known)


def mark_template_lines(lines: list[Line], known: frozenset[str]) -> None:
    """Of a line that fills in a template's "Label:", only the answer stays."""
    for line in lines if known else ():
        text = line.text[:HEAD]
        if line.kind is Kind.PROSE:
            label, _, answer = line.text.partition(":")
            if (words := _words_of(text)) in known:
                is_choice = re.match(_TICKED, text) or text.lstrip("-* ").islower()
                if not is_choice or words.count(" ") >= _LONGEST_CHOICE or text.endswith(":"):
                    line.kind = Kind.BOILERPLATE
            elif f"{_words_of(label[:HEAD])}:" in known:
                line.text = answer.lstrip("* ")
        elif line.kind in (Kind.CODE, Kind.OUTPUT) and is_sentence(text.strip("#/ (")):
            # A template's sample code is kept: the author's script builds on its imports.
            line.kind = Kind.BOILERPLATE if _words_of(text) in known else line.kind


@lru_cache(maxsize=4 * _MOST_TEMPLATES)
def _lines_of(content: bytes, is_form: bool) -> frozenset[str]:
    text = content.decode(errors="replace")
    lines = ("\n".join(_posted_texts(text)) if is_form else text).splitlines()
    labels = (f"{_words_of(line.partition(':')[0])}:" for line in lines if ":" in URL.sub("", line))
    return frozenset({*map(_words_of, lines), *labels} - {"", ":"})


def _posted_texts(form: str) -> Iterator[str]:
    """Read as a stream of events, so that no alias is expanded, and a broken form gives its start."""
    import yaml

    with suppress(yaml.YAMLError):
        for key, value in pairwise(islice(yaml.parse(form, yaml.CBaseLoader), _MOST_EVENTS)):
            if getattr(key, "value", "") in _POSTED_KEYS:
                yield getattr(value, "value", "")


def _words_of(line: str) -> str:
    """The same for a line as it was written, ticked, linked elsewhere, or copied from the rendered page."""
    mark = LIST_MARK.match(line)
    return " ".join(
        re.findall(
            _WORD, re.sub(_LINK_TARGET, "", line[mark.end() if mark else 0 :]).lower().replace("_", " ")
        )
    )
