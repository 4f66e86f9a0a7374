"""The place of a logging call, which a logger adds to each record. It says who reported, not what failed."""

import re
from collections.abc import Sequence

from coordinator.issue.lines import HEAD, Kind, Line
from coordinator.issue.patterns import lazy
from domain_workers.languages import conventions
from domain_workers.text.clues import Frame, PathMention

_LEVEL = lazy(
    r"(?<![A-Za-z])(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|SEVERE|CRITICAL|FATAL|PANIC"
    r"|TRC|DBG|INF|WRN|ERR|FTL|DEBU|ERRO|FATA)(?![A-Za-z])"
    r"|^[IWEF]\d{4,8} \d\d:"  # glog
    r"|(?:\[|\t|^|level\"?[=:] ?\"?)(?:trace|debug|info|warn|warning|error|critical|fatal|panic)(?=[]\t\" ])"
)
_FILE = r"(?P<path>(?:[A-Za-z]:)?[\w./\\@+-]*\w\.[a-z]{1,5}+)"
_FIELD = lazy(
    r"\b(?:caller|source|src|file|filename|pathname|location)\"?(?:=|: ?)\"?"
    rf"{_FILE}(?::|\"?,? ?\"?(?:line|lineno|line_number)\"?(?:=|: ?))(?P<line>\d{{1,9}}+)"
)
_FUNCTION_FIELD = lazy(r"\b(?:func|function|funcName|logger|target)\"?(?:=|: ?)\"?[^\s\",]++")
# A column after the line shows a compiler's diagnostic, and `:in` a Ruby frame.
_PLACE = lazy(
    rf"(?<![\w./\\@+-]){_FILE}(?::(?:\w++:)??| ?[\[(]line:? ?|\()(?P<line>\d{{1,9}}+)"
    r"(?![:,]\d|:in |\)?: (?:fatal )?(?:error|warning|note)\b)"
)
# log4j's `c.a.Main:13 - ` and loguru's `app.main:run:13 - ` name a module instead of a file.
_MODULE = lazy(r"(?<![\w./:-])(?P<path>[A-Za-z_][\w.$]*+)(?::[\w<>]++(?=:))?:(?P<line>\d{1,5}+)\]? +- ")
_RUNNING_TEXT = lazy(r"(?<!\S)(?:[A-Za-z][a-z]++:? [a-z]{2,}+:? |(?:in|at|from|on|of|see) [`'\"(]?$)")
_END_OF_PREFIX = lazy(r"(?:[\])>:|\s-]|[\w./*]++\(\) )*+")
_OWN_LINE = lazy(rf"\s++at {_FILE}:(?P<line>\d{{1,9}}+)(?: on .*)?$")  # the `pretty` layout of Rust's tracing
_NUMBER = lazy(r"[:(e] ?\d")  # every line with a place has one
_LONGEST_PREFIX = 160  # characters: a time, a level, a thread and a logger's name


def take_callers(lines: list[Line], frames: Sequence[Frame]) -> list[PathMention]:
    """Return the places that loggers added, and remove them from their lines.

    A place that is also a frame, such as a failed check's, stays.
    """
    framed = {frame.line for frame in frames if frame.depth == 0}
    callers = []
    follows_record = False
    for line in lines:
        if line.kind not in (Kind.PROSE, Kind.CODE, Kind.OUTPUT) or not _NUMBER.search(line.text):
            follows_record = False
            continue
        level = _LEVEL.search(line.text[:HEAD])
        if level or line.has_time:
            found = _split_record(line.text, level)
        else:
            own_line = _OWN_LINE.match(line.text[:HEAD]) if follows_record else None
            found = (own_line, "") if own_line else None
        follows_record = bool(level)
        if found and int(found[0]["line"]) not in framed:
            place, line.text = found
            line.kind = Kind.OUTPUT
            number = int(place["line"])
            callers.append(PathMention(place["path"].replace("\\", "/"), number, number, "logger"))
    return callers


def _split_record(text: str, level: re.Match[str] | None) -> tuple[re.Match[str], str] | None:
    """Return the logger's place in a record, and the rest of the record."""
    head = text[:HEAD]
    if (field := _FIELD.search(head)) and conventions().is_code(field["path"]):
        return field, _FUNCTION_FIELD.sub("", text[: field.start()] + text[field.end() :])
    places = [place for place in _PLACE.finditer(head) if conventions().is_code(place["path"])]
    first = places[0] if places else _MODULE.search(head) if level else None
    if first and first.start() < _LONGEST_PREFIX and not _RUNNING_TEXT.search(text[: first.start()]):
        end = _END_OF_PREFIX.match(text, first.end())
        if end and (message := text[end.end() :]):
            is_level_before = level and level.start() < first.start()
            return first, f"{level[0].strip('[')}: {message}" if level and is_level_before else message
    # Some loggers put it last. After "at" or a colon, it is a part of the message instead.
    if level and places and places[-1].end() == len(text):
        message = text[: places[-1].start()]
        if message.endswith(" ") and not message.rstrip().endswith((" at", " in", " from", ":", "]")):
            return places[-1], message.rstrip()
    return None
