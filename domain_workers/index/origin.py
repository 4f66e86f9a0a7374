"""Tells from its content whether a program wrote a file.

Minified code and encoded data have no lines worth naming, and are skipped. Generated code and bundles are
searched with a penalty: the fix usually belongs in what they were made from, but they may change with it.
"""

import re

from domain_workers.languages import TEXT
from domain_workers.languages.language import Language

MINIFIED = "minified or encoded data"

_LONGEST_MEAN_LINE = 400  # bytes: three times what any style guide allows
_SLACK = 10_000  # bytes, which cost too little to matter whatever they hold
_LONG_LINE = 1000  # bytes: longer than anyone types
_KEPT_OF_A_LONG_LINE = 160  # enough for the name of the constant that it sets
_BYTES_PER_STATEMENT = 100  # minified code has a `;` or `(` far more often, and data far less
_MIN_WRITTEN_LINES = 3  # a data file's brackets make two short lines
_HEADER_BYTES = 16_000  # the whole Apache licence fits before the notice

# The comments that open a file, and the few statements that a language wants before them.
_HEADER = (
    rb"(?:\xef\xbb\xbf|\s++|/\*(?s:.*?)(?:\*/|\Z)|<!--(?s:.*?)(?:-->|\Z)|\"\"\"(?s:.*?)(?:\"\"\"|\Z)"
    rb"|(?://|#|--|;|%|\.\. |package |<\?xml|[\"']use strict).*+|<\?php)*+"
)
_MAKER = rb"(?:auto(?:matically |-| |)|machine[- ]|mechanically )"
_THIS_FILE_IS = rb"th(?:is|e following)(?: [\w-]++){0,3}? (?:is|was|has been) (?:an? )?"
_CERTAIN_NOTICE = (
    rb"(?im)^\W{0,20}(?:@generated\b|<auto-?generated)|^\W{0,20}(?:\w++[:!] )?"
    + _THIS_FILE_IS
    + rb"(?:%bgenerated|generated automatically)" % _MAKER
)
# It must open a sentence, so that a generator's own description is not taken for it.
_NOTICE = rb"(?im)(?:^|[.!:-] )[^\w\n\"'`]{0,20}(?:%b|code |file )?%b?generated\b" % (_THIS_FILE_IS, _MAKER)
_WARNING = (
    rb"(?i)(?:do\W++not|don't|never|not\W++be)\W++(?:manually\W++|hand\W++)?(?:edit|modif|change)"
    rb"|will\W++be\W++(?:overwritten|lost)"
)
_NOTICE_REACH = 400  # bytes between the notice and its warning: a few lines
# How webpack, esbuild, Rollup and Browserify begin what they write.
_BUNDLE = (
    rb"(?m)^(?:/\*{6}/ |\(function webpackUniversalModuleDefinition| {0,2}var __(?:create|defProp) = Object\."
    rb"|\(function \(global, factory\) \{\s++typeof exports|\(function\(f\)\{if\(typeof exports"
    rb"|\(function(?:\(\)\{function r\(e,n,t\)| e\(t,n,r\))\{function )"
)
_BUNDLE_OPENING = 300  # bytes after the header


def searched_text(content: bytes, language: Language, hand_written: bool) -> bytes:
    """Return the part of a file whose words count. Both tiers read it, so they agree on each word's place."""
    text = language.searched(content).removeprefix(b"\xef\xbb\xbf")
    return _without_huge_lines(text) if not hand_written and _has_huge_lines(text, language) else text


def _has_huge_lines(content: bytes, language: Language) -> bool:
    return not language.is_prose and len(content) > _SLACK + _LONGEST_MEAN_LINE * (content.count(b"\n") + 1)


def is_minified(content: bytes, language: Language) -> bool:
    """Tell whether a file has huge lines that are all there is to it, and not just its constants."""
    if not _has_huge_lines(content := language.searched(content), language):
        return False
    lines = content.split(b"\n")
    if language is TEXT and sum(3 < len(line.strip()) < _LONG_LINE for line in lines) < _MIN_WRITTEN_LINES:
        return True
    code = b"".join(line for line in lines if len(line) >= _LONG_LINE and not _is_literal(line))
    return (code.count(b";") + code.count(b"(")) * _BYTES_PER_STATEMENT > max(len(code), len(content) // 2)


def _is_literal(line: bytes) -> bool:
    """Tell whether a line is one string, with at most a declaration before it."""
    return bool(re.fullmatch(rb"""[^"'`;]{0,160}+("{3}|["'`])(?:(?!\1)[^\\]|\\.)*+\1[\s;,)]*+""", line))


def _without_huge_lines(content: bytes) -> bytes:
    lines = content.split(b"\n")
    return b"\n".join(line if len(line) < _LONG_LINE else line[:_KEPT_OF_A_LONG_LINE] for line in lines)


def is_generated(content: bytes) -> bool:
    """Tell whether a file opens with a generator's notice or a bundler's preamble."""
    opening = re.match(_HEADER, content[:_HEADER_BYTES])
    header = opening[0] if opening else b""
    if re.search(_BUNDLE, content[: len(header) + _BUNDLE_OPENING]):
        return True
    if b"generated" not in header.lower():
        return False
    return bool(re.search(_CERTAIN_NOTICE, header)) or any(
        re.search(_WARNING, header[max(notice.start() - _NOTICE_REACH, 0) : notice.end() + _NOTICE_REACH])
        for notice in re.finditer(_NOTICE, header)
    )
