"""Files named outside stack traces: by path, by `path:line`, by a link, or in a diff."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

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
    r"(?:/(?:blob|blame|raw|tree)/|raw\.githubusercontent\.com/[^/]++/[^/]++/)(?:refs/(?:heads|tags)/)?[^/]++/"
    r"(?P<path>[^#?]++)(?:\?[^#]*+)?(?:#L(?P<line>\d{1,9})(?:C\d++)?(?:-L?(?P<end>\d{1,9}))?)?"
)
_CANDIDATE = lazy(
    r"(?<![\w./\\~@+-])(?P<path>(?:[A-Za-z]:(?=[/\\]))?[\w~@+-]*+[./\\][\w./\\~@+-]*+|[DMJ][a-z]{3,6}file\b)"
    # Besides `a.c:42` and words: Maven's `:[42,7]`, Kotlin's `: (42, 7)`, .NET's `:line 42`, MSVC's `(42,7)`.
    r"(?:(?::\[?|#L|: \((?=\d++, ?\d++\))|(?P<bracket>\()(?=\d++(?:, ?\d++){0,3}\))|,line=|:line "
    r"|[`'\"\]]?[,:]? \(?(?:at |on )?(?:[Ll]ines?:? `?|L))(?P<line>\d{1,9})(?:-L?(?P<end>\d{1,9}))?)?",
    re.ASCII,
)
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


def read_paths(lines: list[Line]) -> list[PathMention]:
    """Those in sentences come first, then those in code, then those in logs."""
    paths: list[PathMention] = []
    for kinds in ((Kind.TITLE, Kind.PROSE), (Kind.CODE,), (Kind.OUTPUT,)):
        diffed = ""
        for line in lines:
            if line.kind not in kinds:
                continue
            if (header := _DIFF_FILE.match(line.text.lstrip())) and re.search(r"\w[./]\w", header[1]):
                if header[1] != "/dev/null":
                    diffed = header[1]
                    paths.append(PathMention(diffed))
            elif diffed and (hunk := _HUNK.match(line.text)):
                start = int(hunk[1])
                paths.append(PathMention(diffed, start, start + max(int(hunk[2] or 1) - 1, 0)))
            else:
                paths += _linked(line.text)
                paths += _written(line)
    paths += _findings(lines)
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
                yield _at_lines(path, blob)


def _written(line: Line) -> Iterator[PathMention]:
    text, in_code = URL.sub(" ", line.text), line.kind is Kind.CODE
    for match in _CANDIDATE.finditer(text):
        path = _with_slashes(match["path"])
        if "/" in path:
            is_whole_span = (
                text[match.start() - 1 : match.start()] == "`" == text[match.end() : match.end() + 1]
            )
            if is_file_name(path) or (
                (is_whole_span or line.section is Section.COMPONENT) and path[0].isalpha()
            ):
                yield _at_lines(path.rstrip("/"), match)
        elif is_file_name(path) and not _is_call(match):
            is_quoted = text[match.start() - 1 : match.start()] in ("'", '"')
            is_attribute = path.rpartition(".")[2] in _ATTRIBUTE_LIKE and (
                path.count(".") > 1 or path.startswith("self.") or (in_code and not is_quoted)
            )
            if match["line"] or not is_attribute:
                yield _at_lines(path, match)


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

    return _CANDIDATE.sub(blanked, URL.sub(" ", text))
