"""Literals that a table in the source may list: the routes of HTTP requests, and the codes of rules."""

import re

from coordinator.issue.lines import Kind, Line
from coordinator.issue.patterns import lazy
from domain_workers.text.clues import HTTP_METHODS, Route

_METHOD = "|".join(HTTP_METHODS)
_PATH = r"(?P<path>/[A-Za-z][\w.~%:{}<>@/-]{0,200}+)"
_HOST = r"https?://[^\s/\"'<>]{1,100}+"
_OWN_HOST = r"https?://(?:localhost|\[::1\]|[\d.]{7,15}+|[\w.-]{1,100}+(?=:\d))(?::\d++)?"
# Most addresses in a report lead to other people's pages, so something must show that this one was requested.
_REQUESTS = (
    lazy(rf"(?<!\w)(?P<method>{_METHOD}):? ++[\"'`]?(?:{_HOST})?{_PATH}", re.ASCII),
    lazy(rf"(?P<method>){_OWN_HOST}{_PATH}", re.ASCII),
    lazy(rf"(?P<method>)(?<![^\s\"'`(])(?=/(?:api|rest|v\d)/){_PATH}", re.ASCII),
)
_CURL = lazy(rf"(?P<method>){_HOST}{_PATH}", re.ASCII)
_CURL_METHOD = lazy(rf"(?:-X ?|--request )[\"']?({_METHOD})")
_CODE = lazy(r"(?<![\w/.#=+-])([A-Z]{1,6}+)\d{3,5}+(?![\w/+-])", re.ASCII)
_STANDARDS = frozenset({"SHA", "AES", "RSA", "RFC", "ISO", "PEP", "JSR", "ES", "CP", "IEEE", "ECMA", "HTTP"})


def read_routes(lines: list[Line]) -> list[Route]:
    methods: dict[str, str] = {}
    for line in lines:
        if line.kind in (Kind.BOILERPLATE, Kind.TRACE) or "/" not in line.text:
            continue
        is_curl = "curl " in line.text
        given = _CURL_METHOD.search(line.text) if is_curl else None
        for pattern in (*_REQUESTS, _CURL) if is_curl else _REQUESTS:
            for found in pattern.finditer(line.text):
                path = found["path"].rstrip(".:/")
                methods[path] = methods.get(path) or found["method"] or (given[1] if given else "")
    return [Route(path, method) for path, method in methods.items()]


def read_codes(lines: list[Line]) -> list[str]:
    """`E501`, `CS8602`, `RUF012`. Those in sentences come first, then those in logs."""
    texts = [
        line.text for kind in (Kind.TITLE, Kind.PROSE, Kind.OUTPUT) for line in lines if line.kind is kind
    ]
    return [found[0] for found in _CODE.finditer("\n".join(texts)) if found[1] not in _STANDARDS]
