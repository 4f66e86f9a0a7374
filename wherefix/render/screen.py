"""A screen: sections of styled lines, wrapped and never cut, of which the least needed make way."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from wherefix.render.text import cells, inert

# SGR parameters. The basic colours follow the user's theme, light or dark.
BOLD, DIM, PATH, SUSPECT, GOOD, DOUBT = "1", "2", "36", "1;33", "1;32", "1;33"
ALWAYS = 0  # the rank of what is never left out


class Span(NamedTuple):
    text: str
    style: str = ""
    link: str = ""  # a path in the repository


Line = list[Span]


class Item(NamedTuple):
    lines: list[Line]
    rank: float  # the lowest are shown first
    needs: "Item | None" = None  # without which it makes no sense


class Section(NamedTuple):
    heading: str
    items: list[Item]


def wrapped(text: str, width: int, indent: int = 0, style: str = "", hanging: int = 2) -> list[Line]:
    """Between words only, so that a name is never broken."""
    lines: list[str] = []
    for word in inert(text).split():
        if lines and cells(lines[-1]) + 1 + cells(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(" " * (indent + hanging * bool(lines)) + word)
    return [[Span(line, style)] for line in lines]


def width_of(line: Line) -> int:
    return sum(cells(inert(span.text)) for span in line)


def joined(line: Line, more: Span, width: int, indent: int) -> list[Line]:
    """`more` goes beside the line if it fits there, and else below it."""
    if not more.text:
        return [line]
    if width_of([*line, more]) + 2 <= width:
        return [[*line, Span("  "), more]]
    return [line, *wrapped(more.text, width, indent, more.style)]


def laid_out(sections: Sequence[Section], width: int, height: int | None) -> list[Line]:
    """Without a height, all of it."""

    def lines_of(chosen: Iterable[Item]) -> list[Line]:
        shown, lines = set(map(id, chosen)), list[Line]()
        for heading, items in sections:
            if own := [line for item in items if id(item) in shown for line in item.lines]:
                lines += [[]] * bool(lines) + wrapped(heading, width, style=BOLD) + own
        return lines

    everything = sorted((item for section in sections for item in section.items), key=lambda item: item.rank)
    if height is None:
        return lines_of(everything)
    chosen: list[Item] = []
    for item in everything:
        if item.needs is None or any(item.needs is one for one in chosen):
            rows = sum(max(1, -(-width_of(line) // width)) for line in lines_of([*chosen, item]))
            chosen += [item] * (item.rank == ALWAYS or rows <= height)
    return lines_of(chosen)


def plain(lines: Iterable[Line]) -> str:
    return "".join("".join(inert(span.text) for span in line) + "\n" for line in lines)


def coloured(lines: Iterable[Line], root: Path | None) -> str:
    """With `root`, the working tree, paths are also hyperlinks."""
    if os.environ.get("NO_COLOR"):
        return plain(lines)
    return "".join("".join(_painted(span, root) for span in line) + "\n" for line in lines)


def _painted(span: Span, root: Path | None) -> str:
    text = f"\x1b[{span.style}m{inert(span.text)}\x1b[0m" if span.style else inert(span.text)
    if span.link and root is not None:
        return f"\x1b]8;;{(root.absolute() / span.link).as_uri()}\x1b\\{text}\x1b]8;;\x1b\\"
    return text
