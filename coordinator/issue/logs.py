"""What a log does to the lines that a program printed: it prefixes, escapes or joins them."""

import re

from coordinator.issue.forms import unescaped
from coordinator.issue.patterns import lazy

_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_TIME_WITHIN = 32  # characters, which leave room for a date
# What carried the line, from the outside in. None of it is the program's own text.
_CARRIERS = (
    r"[^\t]{1,80}\t[^\t]{1,80}\t(?=\d{4}-)",  # job and step, from `gh run view --log`
    # Compose, kubectl, pm2 and BuildKit
    r"[a-z][\w.-]{0,60}[_-]\d{1,3} +\| ?|\[pod/[^\]]++\] |\d++\|[\w-]++ *+\| ?|#\d++ \d++\.\d++ ",
    rf"(?:[A-Z][a-z]{{2}} [ \d]\d |\d{{4}}-\d\d-\d\dT){_TIME} "  # journald, syslog and Heroku
    r"(?:\S++ )?[\w./@-]++(?:\[[\w.]++\]|(?<= kernel)): ?",
    rf"\[?(?:(?:\d{{4}}[-/])?\d\d[-/]\d\d[T ])?{_TIME}\]? ?(?:std(?:out|err) [FP] )?",
    # logcat, in its threadtime, Android Studio and brief layouts
    r" *+\d++ ++\d++ [VDIWEF] [^:]{1,60}+: ?| *+\d++-\d++ ++\S++ ++\S++ ++[VDIWEF]  "
    r"|(?: *+\d++-\d++/\S++ )?[VDIWEF]/[\w.$-]++ *+(?:\( *+\d++\))?: ?",
    r"##\[\w+\]|npm (?:ERR!|error)(?: stack)?(?: |$)|(?:\d+ )?verbose stack |\[rank\d++\]: ?",
)
_LOG_PREFIX = lazy("".join(f"(?:{carrier})?" for carrier in _CARRIERS))
# Every carrier has one of these. Most issues have none, and the pattern above is slow to compile.
_CARRIER_SIGN = lazy(
    r"[|\t]|\d:\d\d:|#\d|\[(?:pod/|rank)|[VDIWEF]/|\d [VDIWEF] | [VDIWEF]  |##\[|npm |verbose "
)
_LEVEL = r"(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|ERR|FATAL|SEVERE)\b!?"
_TAG = r"\[(?!cause\]|previous exc|stacktrace\]|<)[^\[\]]{1,80}+\](?=[\s:\[])"
_LABEL = lazy(
    rf"(?:{_TAG}|{_LEVEL}|\([\w.]*+ ?pid=[^)]*+\)|[\w@/-]++:[a-z:-]++(?<=:)(?= ))"
    rf"(?:\s*+(?:{_TAG}|{_LEVEL}|[:|]|- |{_TIME}|\(\w++\)(?= \[)"
    r"|[\w./$-]++(?<!Error)(?<!Exception)(?<![\d])(?<!trace):(?=\s)))*+"
    r"""|.{1,200}?[:|\]>](?: ?\t| {2,}+)(?=at \S|File ")"""  # any label, if a frame's indentation follows
)
# A Compose service without a number. A table's first column looks the same, so the line keeps it.
_SERVICE = lazy(r"[a-z][\w.-]*+ ++\|(?: |$)")
_ESCAPED_TRACE = lazy(r'\\n(?: {1,8}File \\?"|(?:\\t| {2,8})(?:at|from) \S|goroutine \d|#\d [/\[A-Z])')
_INLINE_SIGN = lazy(r' (?:File "|at |#)')
_INLINE_FRAME = lazy(
    r' (?=File "[^"]{1,300}", line \d|at [\w$.<>]{1,200} ?\([^()]{1,300}:\d+\)'
    r"|at [A-Z]\w*+\.[\w.<>`\[\]]{1,200}+\(|#\d++ (?:\S{1,300}?\.php\(\d|\{main\}|\[internal))"
)


def as_printed(raw: str) -> list[str]:
    """One line, or several if it holds a whole trace that was escaped or lost its line breaks."""
    text = _without_carriers(raw).rstrip()
    pieces = [text]
    if text.count("#012") > 1:  # syslog's spelling of a line break, and of a tab
        pieces = text.replace("#011", "\t").split("#012")
    elif "\\n" in text and _ESCAPED_TRACE.search(text):
        pieces = unescaped(text).split("\n")
    elif _INLINE_SIGN.search(text) and len(frames := _INLINE_FRAME.split(text)) > 2:
        pieces = frames
    return [piece.rstrip() for piece in pieces]


def starts_with_time(raw: str) -> bool:
    return raw.count(":", 0, _TIME_WITHIN) > 1 and bool(re.search(_TIME, raw[:_TIME_WITHIN]))


def _without_carriers(raw: str) -> str:
    prefix = _LOG_PREFIX.match(raw) if _CARRIER_SIGN.search(raw) else None
    return raw[prefix.end() if prefix else 0 :]


def without_label(text: str) -> str:
    """Without the level and tags of the program's own logger. They stay in the line: they announce errors."""
    if service := _SERVICE.match(text):
        text = _without_carriers(text[service.end() :])
    label = _LABEL.match(text)
    return text[label.end() :] if label and label.end() < len(text) else text
