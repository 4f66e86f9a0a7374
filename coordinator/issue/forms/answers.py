"""wherefix's own earlier answers in an issue's comments. Read as clues, they would confirm themselves."""

import re
from itertools import groupby

from coordinator.issue.patterns import lazy
from domain_workers.index.reports import END_MARKER, MARKER

_QUOTE = r"(?: {0,3}>(?!99%) ?)*+"

# Some answers have no markers: a part that was quoted alone, and the comments of earlier releases, which
# stay in trackers. Such an answer is a verdict and the blocks after it that are laid out as ours are.
_TELLING_WORDS = ("% likely to be the file", "% sure of the first file", "Nothing matched", "Look first at")
_VERDICT = (
    r"\**+Open (?:.*\n){0,3}?.*% likely to be the file|\**+[<>]?\d++% sure of the first file"
    r"|Nothing matched(?: well)?\. Add an error|#### Look first at\n\n\*\*`"
)
_LINES = r".*\n(?:(?!```).+\n)*+"  # to the end of the paragraph
_REASONS = r"(?:\n(?:- [A-Z].*\.\n){1,3}+)?+"  # a comment lists them below its verdict
_BLOCKS = (
    r"(?:#### |<details>).*\n++(?:- .*\n)*+|</details>\n",
    r"```(?:mermaid\n|\n *+\d++ [|>].*\n)(?:(?!```).*\n)*+```\n",
    r"[A-Z][\w ()]*+\n(?:  .*\n)++",  # a section of the terminal form
    r"(?:\*\*`|\**+(?:Why there|Test|Changelog|Related commit|Similar fix|Owners|Warning|Note):"
    r"|\**+(?:Main|Recent) authors|Suspects among |No evidence from "
    r"|.*(?: would help most|More with --verbose))" + _LINES,
)


def without_answers(text: str) -> str:
    """Return the text without the answers that were posted, quoted or pasted in it."""
    lines = _without_marked(text.split("\n"))
    if any(words in text for words in _TELLING_WORDS):
        lines = _without_unmarked(lines)
    return "\n".join(lines)


def _without_marked(lines: list[str]) -> list[str]:
    """Drop the lines from each marker to its end marker. A marker alone may be an author's own tag."""
    kept: list[str] = []
    start = None
    for line in lines:
        if line.lstrip("> ").removeprefix("<!-- ").startswith(MARKER):
            start = len(kept)
        kept.append(line)
        if start is not None and line.rstrip().removesuffix(" -->").endswith(END_MARKER):
            del kept[start:]
            start = None
    return kept


def _without_unmarked(lines: list[str]) -> list[str]:
    # The terminal form opens with the issue's title.
    heading = rf"(?:#++ )?Where to fix(?::.*)?|{re.escape(''.join(lines[:1]).strip('# '))}"
    opening = rf"(?m)^(?:(?:{heading})\n\n?)?(?:{_VERDICT}){_LINES}{_REASONS}"
    answer = lazy(rf"{opening}(?:\n*+(?:{'|'.join(_BLOCKS)}))*+")
    kept = lines[:1]
    # An answer ends with its quotation.
    for depth, group in groupby(lines[1:], key=lambda line: _quote_of(line).count(">")):
        quoted = list(group)
        rest, found = answer.subn("", "".join(f"{line.removeprefix(_quote_of(line))}\n" for line in quoted))
        kept += ["> " * depth + line for line in rest.split("\n")[:-1]] if found else quoted
    return kept


def _quote_of(line: str) -> str:
    quote = re.match(_QUOTE, line)
    return quote[0] if quote else ""
