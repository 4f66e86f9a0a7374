"""Repairs: edits made to a file before parsing, where a grammar is known to fail. No line moves."""

import re

_MAX_INDENT = 300
_LONG_INDENT = re.compile(rb"\n(?=[ \t\r\f]{37}|[ \t\r\f]*+\\)(?:[ \t\r\f]|\\\r?\n)++")
_COMMENT_RUN = re.compile(rb"\n[ \t]*+#.*+(?:\n\s*+#.*+){99,}+")
_MANY_ANGLES = re.compile(rb"(<(?:[^<;{}]*+<){127})([^;{}]*)")
_LONE_MACRO = re.compile(rb"\n_*[A-Z]++_[A-Z_]++(?=\n(?!\s*+[{}]))")
_EXPORT_MACRO = re.compile(rb"(class|struct) [A-Z_][A-Z\d_]++(?= (?!final\b)\w++\s*+(?:final\s*+)?[:{])")


def unchanged(content: bytes) -> bytes:
    return content


def spare_python_scanner(content: bytes) -> bytes:
    """From each comment line the scanner reads ahead to the next statement, so long runs are blanked."""
    return _cap_indentation(_COMMENT_RUN.sub(lambda run: b"\n" * run[0].count(b"\n"), content))


def _cap_indentation(content: bytes) -> bytes:
    """The Python scanner overruns its state buffer and kills the process beyond about 380 open blocks."""

    def capped(indent: re.Match[bytes]) -> bytes:
        text = indent[0]
        if text.count(b" ") + 8 * text.count(b"\t") <= _MAX_INDENT:
            return text
        return b"\n" + b"\\\n" * text.count(b"\\") + b" " * _MAX_INDENT

    return _LONG_INDENT.sub(capped, content)


def cap_angle_brackets(content: bytes) -> bytes:
    """The Java parser reads each `<` of a statement both as a comparison and as a type argument list."""
    return _MANY_ANGLES.sub(lambda statement: statement[1] + statement[2].replace(b"<", b"+"), content)


def drop_marker_macros(content: bytes) -> bytes:
    """Unexpanded, `BEGIN_NAMESPACE` on its own line and `class EXPORT Name` turn classes into functions."""
    return _EXPORT_MACRO.sub(rb"\1", _LONE_MACRO.sub(b"\n", content))
