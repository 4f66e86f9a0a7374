"""Untrusted text in Markdown.

Forges find mentions, references, commit ids, links and emoji in the rendered text, so a backslash does not
disarm them. Only code does: every word of untrusted text that is not a plain word goes into a code span.
"""

import re
from itertools import groupby

from wherefix.render.text import clip, clip_start, split_at_code

_TEXT_WIDTH = 500  # no one text may use up a comment
_PLAIN_WORD = re.compile(r"""[("'…]*(?:[^\W\d_]+(?:['-][^\W\d_]+)*|\d{1,6}(?:[.,]\d{1,3})?%?)[)"'.,;:?!…]*""")
_PUNCTUATION = " \"'.,;"
_COMMIT_ID = re.compile(r"[0-9a-f]{7}", re.IGNORECASE)


def path_span(path: str) -> str:
    return code_span(clip_start(path, _TEXT_WIDTH))


def prose(text: str) -> str:
    """Safe anywhere but at the start of a line, where a number would open a list."""
    parts = []
    for is_plain, words in groupby(clip(text, _TEXT_WIDTH).split(), key=_is_plain):
        run = " ".join(words)
        code = run.rstrip(".,;:") or run
        parts.append(run if is_plain else code_span(code) + run[len(code) :])
    return " ".join(parts)


def quoting(text: str) -> str:
    """Like `prose`, for a sentence in which backticks mark code."""
    written = ""
    for number, piece in enumerate(split_at_code(clip(text, _TEXT_WIDTH))):
        if number % 2:
            part = code_span(piece)
        else:
            words = piece.strip(_PUNCTUATION)
            part = piece.replace(words, prose(words), 1) if words else piece
        # Two code spans that touch would join their fences.
        written += f" {part}" if written.endswith("`") and part.startswith("`") else part
    return written


def _is_plain(word: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(word)) and not _COMMIT_ID.search(word)


def code_span(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if text[:1] in "` " or text[-1:] in "` " else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def linked(text: str, address: str) -> str:
    """`text` is Markdown already, and `address` is encoded."""
    return f"[{text}]({address})" if address else text
