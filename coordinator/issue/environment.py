"""The reporter's environment: versions, systems and hardware, as lists, tables and tools' dumps."""

import re

from coordinator.issue.lines import HEAD, Kind, Line
from coordinator.issue.patterns import lazy

_VERSION = r"v?\d++\.\d[\w.+-]*+"
_MACHINE = (
    r"(?:[\w.-]++ ){0,2}versions?|os|operating system|platform|browser|python|machine|executable"
    r"|cpu|gpu|arch(?:itecture)?|kernel|distro|distribution|node(?:\.?js)?|jdk|package manager"
)
_ENVIRONMENT_LINE = lazy(
    rf"(?:[-*] ++)?(?:[\w.-]++(?:==|@){_VERSION}$"
    rf"|[*`]*+[A-Za-z][\w./()-]*+(?: [\w./()-]++){{0,2}}[*`]*+\s*+:[*`]*+\s*+`?(?:\w++ )?v?\d++\.\d++\.\d"
    rf"|[A-Za-z][\w.-]*+\s++v?\d++\.\d++\.\d[\w.+-]*+(?:\s++\S++){{0,2}}$"
    rf"|[\w@/.-]++: [\^~>=]*+\S++ => {_VERSION}"  # envinfo: what was asked for, and what is installed
    rf"|[├└+`][─┬-]++ [\w@/.-]++(?<=\d)(?: deduped)?$"  # `npm ls`
    rf"|\**+(?i:{_MACHINE})(?: ?\([^)]*+\))?\**+\s*+[:\uff1a]\**+\s*+\S.{{0,90}}$)"
)
_ENVIRONMENT_SIGN = lazy(r"[:\uff1a].|\d\.\d|[─┬-] [\w@]")  # every such line has one, and most others do not
_FIELD = lazy(
    r"(?:[-*] ++)?[*`]*+(?P<key>[\w@][\w@/.()+ -]{0,40}+)[*`]*+[:\uff1a][*`]*+(?:\s++(?P<value>.{0,120})|)$"
)
_ROW = lazy(r"\|{0,2}+\s*+[*`]*+(?P<key>[^|*`]{0,60}+)[*`\s]*+\|++\s*+[*`]*+(?P<value>[^|]{0,120}+)(?:\||$)")
_MACHINE_KEY = lazy(
    rf"(?i:{_MACHINE}|npm|yarn|pnpm|memory|shell|system|binaries|browsers|npm\w*packages|environment)\W*+"
)
_VERSION_VALUE = lazy(r"(?:\w++ )?[\^~v]?\d++\.\d++\.\d++(?!\.\d++:)|Not Found$|[-: ]++$")
# Such a field says where the fault is, or is a log's line, even among the versions.
_TELLING_KEY = lazy(
    r"(?i).*(?:info\b|debug\b|warn|component|module|command|error|message|rule|file|feature|area|service)"
)


def is_environment(text: str) -> bool:
    return bool(_ENVIRONMENT_SIGN.search(text) and _ENVIRONMENT_LINE.match(text))


def mark_environment_tables(lines: list[Line]) -> None:
    """A run of fields or table rows is boilerplate as a whole if most of them give a version or a system."""
    run: list[tuple[Line, re.Match[str]]] = []
    for line in [*lines, Line("")]:
        text = line.text[:HEAD].strip()
        is_open = line.kind not in (Kind.TITLE, Kind.TRACE)
        if is_open and text and (field := _FIELD.match(text) or _ROW.match(text)):
            run.append((line, field))
            continue
        if len(run) < 2:
            run = []
            continue
        plain = [(member, field) for member, field in run if not _TELLING_KEY.match(field["key"])]
        votes = sum(_describes_machine(field) for _, field in plain)
        if votes > 1 and 2 * votes > len(run):
            for member, _ in plain:
                member.kind = Kind.BOILERPLATE
        run = []


def _describes_machine(field: re.Match[str]) -> bool:
    key, value = field["key"].strip(), (field["value"] or "").strip()
    return bool(
        _MACHINE_KEY.fullmatch(key)
        or _VERSION_VALUE.match(value)
        or value.lower() == "version"
        or is_environment(field.string)
    )
