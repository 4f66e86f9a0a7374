"""Inert text is one line that shows every character it holds and cannot steer whatever displays it."""

import json
import re
import unicodedata

import msgspec

# Controls, bidi marks, invisible characters and lone surrogates. Joiners stay: scripts and emoji need them.
_ACTIVE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb"
    r"\ud800-\udfff\U000e0000-\U000e007f]"
)
ELLIPSIS = "…"


def inert(text: str) -> str:
    """Tabs become spaces, and every other active character its Python escape, such as `\\n` or `\\x1b`."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\t", "    "))


def inert_lines(text: str) -> str:
    return "\n".join(map(inert, text.split("\n")))


def json_text(document: object) -> str:
    """ASCII only, so that no active character in a string reaches a terminal as itself."""
    # `json` indents in pure Python, and msgspec refuses a lone surrogate's escape, so escapes are masked.
    masked = json.dumps(msgspec.to_builtins(document)).replace("\\\\", "ß").replace("\\u", "µ")
    return msgspec.json.format(masked, indent=2).replace("µ", "\\u").replace("ß", "\\\\") + "\n"


def cells(text: str) -> int:
    """How many columns inert text fills in a fixed-width font."""
    return len(text) if text.isascii() else sum(map(_cells_of, text))


def clip(text: str, width: int) -> str:
    """Inert text of at most `width` columns, which ends in an ellipsis if it was cut."""
    # Combining marks fill no column, so the number of characters needs a bound of its own.
    most_characters = 4 * max(width, 1)
    shown = inert(text[:most_characters])
    if len(text) <= most_characters and cells(shown) <= width:
        return shown
    used = 0
    for position, character in enumerate(shown):
        used += _cells_of(character)
        if used >= width:
            return shown[:position] + ELLIPSIS
    return shown + ELLIPSIS


def shortened(text: str, width: int) -> str:
    """Like `clip`, but between words where that is possible, so that no name is cut."""
    clipped = clip(text, width)
    if not clipped.endswith(ELLIPSIS) or clipped == inert(text[: 4 * width]):
        return clipped
    words = clipped[:-1].rpartition(" ")[0]
    return f"{words} {ELLIPSIS}" if words else clipped


def clip_start(text: str, width: int) -> str:
    """Like `clip`, but keeps the end, which is what tells paths apart."""
    return clip(inert(text)[::-1], width)[::-1]


def _cells_of(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def split_at_code(sentence: str) -> list[str]:
    """Return the pieces of a sentence. Every second one stood between backticks, and is code."""
    return re.split(r"`([^`]+)`", sentence)
