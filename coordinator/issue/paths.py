"""Files named outside stack traces: by path, by `path:line`, by a link, or in a diff."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import structs

from coordinator.issue.lines import HEAD, Kind, Line, Section
from coordinator.issue.patterns import lazy
from domain_workers.languages import extensions
from domain_workers.text.clues import PathMention

# Of files that are searched as plain text.
_EXTENSION_TEXT = """
bat cfg clj cmake conf css cue dart erl gradle groovy hs htm html ini ipynb j2 jinja jl json less lock lua
mod po proto ps1 psm1 pxd pyx scss sql svelte tf tmpl toml tpl txt vue xml yaml yml zig
"""
_OTHER_EXTENSIONS = frozenset(_EXTENSION_TEXT.split())
# Without a folder, these endings are as often attributes: `self.lock`, `response.json`.
_ATTRIBUTE_LIKE = frozenset(
    {"c", "h", "m", "mm", "sc", "cs", "conf", "json", "less", "lock", "mod", "sql", "html", "xml", "cfg"}
)
_METHOD_LIKE = frozenset({"go", "css", "ex", "sh", "md"})
_BARE_NAMES = frozenset({"Dockerfile", "Makefile", "Jenkinsfile"})
URL = lazy(r"(?:https?://|www\.)[!#-&*-;=?-Z^_a-z~]++")
_BLOB = lazy(
    r"(?:/(?:blob|blame|raw|tree)/|raw\.githubusercontent\.com/[^/]++/[^/]++/)(?:refs/(?:heads|tags)/)?"
    r"(?P<revision>[^/]++)/(?P<path>[^#?]++)(?:\?[^#]*+)?(?:#L(?P<line>\d{1,9})(?:C\d++)?(?:-L?(?P<end>\d{1,9}))?)?"
)
_CANDIDATE = lazy(
    r"(?<![\w./\\~@+-])(?P<path>(?:[A-Za-z]:(?=[/\\]))?[\w~@+-]*+[./\\][\w./\\~@+-]*+|[A-Z][a-z]{1,9}file\b)"
    # Besides `a.c:42` and words: Maven's `:[42,7]`, Kotlin's `: (42, 7)`, .NET's `:line 42`, MSVC's `(42,7)`.
    r"(?:(?::\[?|#L|: \((?=\d++, ?\d++\))|(?P<bracket>\()(?=\d++(?:, ?\d++){0,3}\))|,line=|:line "
    r"|[`'\"\]]?[,:]? \(?(?:at |on )?(?:[Ll]ines?:? `?|L))(?P<line>\d{1,9})(?:-L?(?P<end>\d{1,9}))?)?",
    re.ASCII,
)
_PATH_SIGN = lazy(r"\.\w|[/\\]|file|@@")  # a line without one names no path and starts no hunk
_LINE_BEFORE = lazy(r"\b[Ll]ines? (?P<line>\d{1,9})(?:-(?P<end>\d{1,9}))? (?:of|in) (?:file )?[`'\"]?$")
_DIFF_FILE = lazy(r"(?:diff --git \S++ |--- |\+\+\+ )(?:[ab]/)?(\S++)")
_HUNK = lazy(r"\s*+@@ -(\d{1,9})(?:,(\d{1,9}))? \+")
# Linters that name a file once and list its findings below: ESLint and stylelint, PHP_CodeSniffer.
_LISTED_FILE = lazy(r"\s*+(?:FILE: )?((?:[A-Za-z]:)?[^\s:]++)$")
_FINDING = lazy(
    r"\s*+(?:Line )?(\d{1,9})(?::\d++:?\s++(?:error|warning|✖|⚠|\S.*  \S++$)| \| (?:ERROR|WARNING))"
)
_LONGEST_PATH = 400  # anything longer is encoded data


def is_file_name(text: str) -> bool:
    name = text.rpartition("/")[2]
    stem, _, extension = name.rpartition(".")
    is_known = extension in extensions() or extension in _OTHER_EXTENSIONS
    return (bool(stem) and is_known) or name.partition(".")[0] in _BARE_NAMES


class Paths(NamedTuple):
    certain: list[PathMention]
    possible: list[PathMention]  # their extension is unknown, so they may be attributes, hosts or "and/or"


def read_paths(lines: list[Line], errors: list[str]) -> Paths:
    """Return those in sentences first, then those in code, then those in logs.

    `errors` are the messages of the issue's errors.
    """
    paths = Paths([], [])
    for kinds in ((Kind.TITLE, Kind.PROSE), (Kind.CODE,), (Kind.OUTPUT,)):
        diffed = ""
        for line in lines:
            if line.kind not in kinds or not _PATH_SIGN.search(line.text):
                continue
            if (header := _DIFF_FILE.match(line.text.lstrip())) and re.search(r"\w[./]\w", header[1]):
                if header[1] != "/dev/null":
                    diffed = header[1]
                    paths.certain.append(PathMention(diffed))
            elif diffed and (hunk := _HUNK.match(line.text)):
                start = int(hunk[1])
                end = start + max(int(hunk[2] or 1) - 1, 0)
                paths.certain.append(PathMention(diffed, start, end, "reporter"))
            else:
                paths.certain.extend(_attributed(link, line, []) for link in _linked(line.text))
                for mention, is_certain in _written(line):
                    found = paths.certain if is_certain else paths.possible
                    found.append(_attributed(mention, line, errors))
    paths.certain.extend(_findings(lines))
    return Paths(*map(_most_exact, paths))


def _attributed(mention: PathMention, line: Line, errors: list[str]) -> PathMention:
    name = mention.path.rpartition("/")[2]
    if any(name in error and error in line.text for error in errors):
        return structs.replace(mention, named_by="error")
    if line.kind not in (Kind.TITLE, Kind.PROSE):
        # A tool gives a template's or a script's line when it fails there. Source lines in output are
        # mostly warnings, or the reporter's own `main.rs`.
        is_blamed = mention.line and not mention.revision and name.rpartition(".")[2] not in extensions()
        return structs.replace(mention, named_by="error" if is_blamed else "")
    # Nobody opens an installed package unless they have traced the fault to it.
    is_traced = mention.line or "node_modules/" in mention.path or "-packages/" in mention.path
    return structs.replace(mention, named_by="reporter" if is_traced else "")


def _most_exact(paths: list[PathMention]) -> list[PathMention]:
    with_lines = {mention.path for mention in paths if mention.line}
    return [m for m in paths if len(m.path) <= _LONGEST_PATH and (m.line or m.path not in with_lines)]


def _findings(lines: list[Line]) -> Iterator[PathMention]:
    path = ""
    for line in lines:
        if (listed := _LISTED_FILE.match(line.text)) and is_file_name(listed[1]):
            path = _with_slashes(listed[1])
        elif line.is_heading or line.kind is Kind.TITLE:
            path = ""
        elif path and (finding := _FINDING.match(line.text[:HEAD])):
            yield PathMention(path, int(finding[1]), int(finding[1]))


def _with_slashes(path: str) -> str:
    return re.sub(r"\\+", "/", path).rstrip(".").removeprefix("./")


def _at_lines(path: str, match: re.Match[str]) -> PathMention:
    line = int(match["line"] or 0)
    return PathMention(path, line, max(line, int(match["end"] or 0)) if line else 0)


def _linked(text: str) -> Iterator[PathMention]:
    for url in URL.findall(text):
        if blob := _BLOB.search(url[: 2 * _LONGEST_PATH].rstrip(".,;:*")):
            path = unquote(blob["path"]).strip("/")
            if path and path.isprintable():
                yield structs.replace(_at_lines(path, blob), revision=unquote(blob["revision"]))


def _written(line: Line) -> Iterator[tuple[PathMention, bool]]:
    """Yield what may be a path, and whether it certainly is one."""
    text, in_code = URL.sub(" ", line.text), line.kind is Kind.CODE
    for match in _CANDIDATE.finditer(text):
        path, before = _with_slashes(match["path"]), text[max(match.start() - 40, 0) : match.start()]
        lines = (_LINE_BEFORE.search(before) if "ine" in before else None) or match
        if "/" in path:
            is_whole_span = before.endswith("`") and text.startswith("`", match.end())
            is_named = (is_whole_span or line.section is Section.COMPONENT) and path[0].isalpha()
            if path.strip("/."):
                yield _at_lines(path.rstrip("/"), lines), is_file_name(path) or is_named
        elif path and not _is_call(match):
            may_be_attribute = path.startswith("self.") or (in_code and not before.endswith(("'", '"')))
            if is_file_name(path):
                is_like_one = path.rpartition(".")[2] in _ATTRIBUTE_LIKE
                if lines["line"] or not (is_like_one and (may_be_attribute or path.count(".") > 1)):
                    yield _at_lines(path, lines), True
            # A bare `.gitignore` is nearly always the reporter's own.
            elif (lines["line"] or not may_be_attribute) and ("." in path[1:] or path.endswith("file")):
                yield _at_lines(path, lines), False


def _is_call(match: re.Match[str]) -> bool:
    """`history.go(2)` is one; `main.go(2): error` and `Cart.php(2)` are places."""
    if not match["bracket"]:
        return match.string.startswith("(", match.end())
    is_reported = re.match(r"[\d, ]*+\) ?:", match.string[match.end() : match.end() + 40])
    extension = match["path"].rpartition(".")[2]
    return not is_reported and (extension in _ATTRIBUTE_LIKE or extension in _METHOD_LIKE)


def without_paths(text: str) -> str:
    """The text without links and files, whose pieces would pass for dotted names."""

    def blanked(match: re.Match[str]) -> str:
        path = match["path"].rstrip(".").replace("\\", "/")
        if "/" in path:
            return " " if is_file_name(path) or path.count("/") > 2 or path[0] in "/~." else match[0]
        is_member = _is_call(match) or (path.count(".") > 1 and path.rpartition(".")[2] in _ATTRIBUTE_LIKE)
        return " " if is_file_name(path) and not is_member else match[0]

    return _CANDIDATE.sub(blanked, URL.sub(" ", text)) if _PATH_SIGN.search(text) else text
