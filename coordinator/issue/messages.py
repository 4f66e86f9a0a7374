"""Messages: texts that the program printed, which its source may hold word for word."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coordinator.issue.lines import Kind, Line
from coordinator.issue.logs import without_label
from coordinator.issue.patterns import lazy

_LONGEST_MESSAGE = 300  # what follows is mostly data, which the source does not hold
_ERROR_TYPE = (
    r"(?:[A-Z]\w{0,80}?)?(?:Error|Exception|Warning)|[A-Z]\w{0,80}?(?:DoesNotExist|NotFound|Interrupt|Denied)"
)
_RAISED = lazy(
    r"(?:(?:PHP )?Fatal error: ++)?(?:Uncaught (?:\(in promise\) )?|Caused by: |Suppressed: |\[cause\]: "
    r"|Next |Exception in thread \"[^\"]*+\" |Unhandled [Ee]xception[.:] |---> )?"
    rf"(?:(?:[\w$<>]++(?:\.|::|\\))*+(?P<type>{_ERROR_TYPE}|DoesNotExist|StopIteration|SystemExit|ExceptionGroup)"
    r"|(?:[a-z_]\w*+\.)++(?:[A-Z]\w*+\.)?(?P<qualified>[A-Z]\w*+)(?=: ))"
    r"(?: \[\w++\]| \(0x\w++\))?(?::\s*+(?P<message>.*)|$)",
    re.ASCII,
)
# Runtimes that put the type elsewhere: Ruby, Rails, Elixir, and Objective-C or old PHP.
_RAISED_OTHERWISE = (
    (":in ", r"[^\s:]++:\d++:in [`'][^']++': (?P<message>.*) \((?:\w++::)*+(?P<type>[A-Z]\w*+)\)$"),
    ("):", r"(?:\w++::)*+(?P<type>[A-Z]\w*(?:Error|Invalid|NotFound)) \((?P<message>.*)\):$"),
    ("** (", r"\*\* \((?:\w++\.)*+(?P<type>[A-Z]\w*+)\) (?P<message>.*)"),
    (
        "exception '",
        r".{0,80}?exception '(?:\w++\\)*+(?P<type>\w++)'(?:, reason:| with message) '(?P<message>.*)'",
    ),
)
_PHP_PLACE = lazy(r" in \S+\.php(?::| on line )\d++.*")
_LABELLED = lazy(
    rf"(?<!\w)(?:(?:{_ERROR_TYPE}|error|warning|fatal|panic|ERROR|WARNING|FATAL|CRITICAL)(?:\[\w{{1,12}}\]|\])?:\s"
    r"|ERROR! |(?:ERROR|WARN|WARNING|FATAL)\]?\s++(?:[-|] )?)",
    re.ASCII,
)
_FIELD = lazy(
    r"""\b(msg|message|error|err|reason)["']?(?:: ?|=)(?:"((?:\\.|[^"\\]){8,600}+)"|'([^']{8,600})')"""
)
_QUOTED = lazy(
    r"""(?<!\w)(?:"([^"\s][^"]{6,300})"|“([^“”]{7,300})”|'([^'\s][^']{6,300})'|`([^`\s][^`]{6,300})`)(?!\w)"""
)
_RAISING = lazy(r"""(?:Error|Exception|Errorf|\.warn|\.New)\(f?(?:"([^"]{8,300})"|'([^']{8,300})')""")
_PANIC = lazy(r"thread '[^']{0,80}'.{0,16} panicked at (?:'(.*)', )?")
_EXCEPTION = lazy(rf"(?<!\w)(?:{_ERROR_TYPE})(?!\w)", re.ASCII)
_PLAIN_WORD = lazy(r"(?<!\S)[^\W\d_]{2,}+[.,:!?]?(?!\S)")


class Raised(NamedTuple):
    type: str
    message: str


def error_in(text: str) -> Raised | None:
    """The error on a line that starts with one, such as the last line of a traceback."""
    if match := _RAISED.match(text):
        return Raised(match["type"] or match["qualified"], match["message"] or "")
    for hint, pattern in _RAISED_OTHERWISE:
        if hint in text and (match := re.match(pattern, text[: 2 * _LONGEST_MESSAGE])):
            return Raised(match["type"], match["message"])
    return None


def read_errors(lines: list[Line]) -> list[Raised]:
    """Errors and warnings with their texts. The type is empty where only a label announced it."""
    errors = []
    follows_panic = False
    for line in lines:
        text = line.text.removeprefix("E ").strip(" \t|`")
        if line.kind is Kind.BOILERPLATE or not text:
            continue
        panic = _PANIC.match(text)
        if follows_panic or (panic and panic[1]):
            errors.append(Raised("", panic[1] or "" if panic else text))
        elif line.kind is not Kind.CODE and (
            raised := error_in(text) or error_in(without_label(text).lstrip())
        ):
            errors.append(raised)
        elif line.kind is not Kind.CODE:
            errors += _errors_within(text, line.kind)
        follows_panic = bool(panic and text.endswith(":"))
    return [Raised(error.type, _trimmed(error.message)) for error in errors]


def fields_in(text: str) -> list[str]:
    """Return the texts of a structured log record: its message first, and then its error."""
    found = _FIELD.findall(text) if "=" in text or ":" in text else []
    found.sort(key=lambda field: field[0] not in ("msg", "message"))
    return [double or single for _, double, single in found]


def _errors_within(text: str, kind: Kind | None) -> Iterator[Raised]:
    if fields := fields_in(text):
        yield from (Raised("", field) for field in fields)
    elif label := _LABELLED.search(text):
        message = text[label.end() : label.end() + 2 * _LONGEST_MESSAGE]
        opener = text[label.start() - 1 : label.start()]
        if opener and opener in "\"'`":
            message = message.partition(opener)[0]
        elif kind is not Kind.OUTPUT and text.count("`", 0, label.start()) % 2:
            message = message.partition("`")[0]
        name = label[0].partition(":")[0]
        yield error_in(message) or Raised(name if _EXCEPTION.fullmatch(name) else "", message)


def _trimmed(message: str) -> str:
    message = _PHP_PLACE.sub("", message[:_LONGEST_MESSAGE]).removesuffix("\\n").strip()
    if message[:1] in "\"'`" and message.count(message[:1]) == 2 and message.rstrip(".").endswith(message[0]):
        return message.rstrip(".")[1:-1]
    return message


def read_messages(lines: list[Line], errors: list[Raised]) -> list[str]:
    """Error texts first, then phrases quoted in sentences, then texts that quoted source raises."""
    messages = [error.message for error in errors if len(error.message.split(maxsplit=1)) > 1]
    for line in lines:
        if line.kind in (Kind.TITLE, Kind.PROSE):
            phrases = (match[match.lastindex or 0] for match in _QUOTED.finditer(line.text))
            messages += [phrase.strip() for phrase in phrases if _is_phrase(phrase)]
    for line in lines:
        if line.kind is Kind.CODE and (raising := _RAISING.search(line.text)):
            messages += filter(_is_phrase, [raising[1] or raising[2]])
    return messages


def _is_phrase(text: str) -> bool:
    words = len(_PLAIN_WORD.findall(text))
    return words >= 2 and 2 * words > len(text.split()) and not _LABELLED.match(text)


def read_exceptions(lines: list[Line], errors: list[Raised]) -> list[str]:
    """Types that were raised first, then those only spoken of."""
    names = [error.type for error in errors]
    for line in lines:
        if line.kind in (Kind.TITLE, Kind.PROSE, Kind.OUTPUT):
            names += _EXCEPTION.findall(line.text)
    return [name for name in names if name not in ("", "Error", "Exception", "Warning")]
