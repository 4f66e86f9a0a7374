"""Hints: what a file seems to define, read from the start of each line, without a parser and in any language.

A hint only chooses the files to outline. The outline then confirms it or not.

Hints miss a second definition on one line, operators, the name that closes a C `typedef struct`, and what a
call or a macro defines. Such a file must be found by its words, its path or an import.
"""

import re
from collections.abc import Iterator
from functools import cache

_MODIFIERS = (
    r"(?:(?:export|default|async|pub(?:\([\w: ]++\))?|public|private|protected|internal|static|final|abstract"
    r"|sealed|partial|open|override|data|case|inline|unsafe|const|let|var|declare|typedef|suspend) ++)*+"
)
_GENERICS = r"(?:<[^\n(){}]{0,120}>)?"
_TYPE = (
    r"(?:(?:enum|record) (?:class|struct)(?= )"
    r"|class|struct|interface|enum|trait|(?:def)?module|object|record|protocol|extension|type|union"
    r"|(?:message|service)(?= \w++ \{)"
    rf"|@interface|@protocol|@implementation|impl{_GENERICS}(?: [\w:<>']++ for)?) ++(?:[A-Z_]++ (?=[A-Z]))?"
    r"(?:\w++(?:::|\.))*+(?P<type>\w++)"
)
_FUNCTION = (
    r"(?:def(?:p|macrop?)?|fn|func?|function\*?|sub|proc|macro_rules!) ++(?:<[^\n>]{0,80}+> )?"
    r"(?:\(\w*+ ?\*?(?P<receiver>\w++)[^\n)]{0,80}+\) )?"
    r"(?:\w++(?:<[^\n()>]{0,80}+>++)?[.:]++)*+&?(?P<function>\w++[?!]?)"
)
_STATEMENT = (
    r"(?:return|new|else|elif|if|for|while|switch|catch|throw|raise|await|yield|assert|with|not|and|or|in"
    r"|go|defer|match|when|delete|typeof|lambda)\b"
)
# Types or modifiers before the name, as in C and Java; else a qualified name, or a block on the same line.
_SIGNATURE = (
    r"(?:(?:[\w<?][\w<>\[\],*&?:.]*+ ++[*&]*+ ?(?!\()){1,8}+"
    r"|(?=\w++::[^\n;]*+\n|\w++(?:<[^\n(]++)? ?\((?:[^\n()]*+\)[^\n(){]*+\{ *+\n|\s*+\w++\??: ))"
    r"|(?<=\n)(?=\w++ ?\([^\n]*+\n\{))"
    rf"(?:(?P<scope>\w++){_GENERICS}::)*+~?(?P<method>\w++)(?:<[^\n(]{{0,120}}+)? ?\("
)
_ASSIGNED = (
    r"(?:(?P<holder>[\w$]++)(?:\.prototype)?\.)?(?P<assigned>[\w$]++)(?:: [\w.<>]++)? ?[:=] ?(?:async )?"
    r"(?:function\b|\([^\n()]*+\)[^\n=]{0,60}+=>)"
)
_PROPERTY = r"(?:(?<=public )|(?<=static )|(?<=override ))\w[\w<>\[\],?:.]*+ (?P<property>\w++)\s*+(?:\{|=>)"
_SELECTOR = r"[-+] ?\([^\n)]++\) ?(?P<selector>\w++)"


@cache
def _pattern() -> re.Pattern[str]:
    forms = "|".join((_TYPE, _FUNCTION, _ASSIGNED, _SIGNATURE, _PROPERTY, _SELECTOR))
    return re.compile(rf"\n[ \t]*+(?=[\w@$+<-])(?!{_STATEMENT}){_MODIFIERS}(?:{forms})", re.ASCII)


def hinted_definitions(text: bytes) -> Iterator[tuple[str, str]]:
    """Yield each name with its owner: the type that its line names, else the last type above, else ""."""
    last_type = ""
    if b"\r" in text:  # one byte is found many times faster than two
        text = text.replace(b"\r\n", b"\n")
    for found in _pattern().finditer(f"\n{text.decode('utf-8-sig', 'replace')}"):
        name = found[found.lastindex or 0]
        if found.lastgroup == "type":
            last_type = name
            yield name, ""
        else:
            yield name, found["receiver"] or found["scope"] or found["holder"] or last_type
