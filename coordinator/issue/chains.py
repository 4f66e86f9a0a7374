"""Chains of errors: what a failing program printed, divided into each wrapper's part and then the cause."""

from collections.abc import Iterable

from coordinator.issue.lines import HEAD, Kind, Line
from coordinator.issue.messages import fields_in
from coordinator.issue.patterns import lazy

Chain = tuple[str, ...]

_FAILURE = lazy(
    r"(?i)error|exception|fail|fatal|panic|\b(?:err|ftl|erro|fata|cannot|can't|could ?n[o']t|unable|invalid"
    r"|unknown|unexpected|unsupported|no such|not found)\b|\xd7"
)
# anyhow, Cargo, uv and the JVM; Node; miette and error-stack; .NET.
_CAUSE = lazy(r"(?i)(?:caused by|because|cause):\s*+|\[cause\]: |[├╰]─+[▶>] |---> ")
_NUMBERED = lazy(r"\d{1,2}: (?!0x)")
_SEPARATOR = lazy(r": (?=\S)| ---> |; (?:nested exception is|caused by:?) ")
_COMPLAINT = lazy(r"\s*+[\w./-]++: [A-Za-z]++ \S|(?:\w++=|\{\").*\b(?:msg|message|err|error)\"?[=:]")
_SHORT_OUTPUT = 2  # lines; so little output is pasted only if it is the complaint itself


def read_chains(lines: list[Line], quoted: Iterable[str]) -> list[Chain]:
    """Return the chains of the output, and then those of the messages that sentences quote."""
    shown = [line for line in lines if line.text and line.kind in (Kind.PROSE, Kind.CODE, Kind.OUTPUT)]
    is_short = sum(bool(line.block) or line.kind is Kind.OUTPUT for line in shown) <= _SHORT_OUTPUT
    chains: list[list[str]] = []
    passed_over = ""  # the line before, unless the last chain has it
    awaits_cause = False
    for line in shown:
        text = line.text[:HEAD].strip(" \t\xd7")
        if (mark := _CAUSE.match(text)) and passed_over:
            chains.append(_parts_of(passed_over))  # it has a cause, so it was an error after all
        elif not mark and not passed_over:
            mark = _NUMBERED.match(text)
        passed_over = ""
        if chains and (mark or awaits_cause):
            cause = text[mark.end() :] if mark else text
            chains[-1] += _parts_of(cause)
            awaits_cause = not cause
        elif _is_printed(line) and (is_short or _FAILURE.search(line.text, 0, HEAD)):
            chains.append(_parts_of(": ".join(fields_in(text)) or text))
        else:
            passed_over = text
    told = {part for chain in chains for part in chain}
    chains += [parts for parts in map(_parts_of, quoted) if not told.issuperset(parts)]
    return [tuple(chain) for chain in chains if chain]


def _is_printed(line: Line) -> bool:
    """Tell output that passes for a setting, `tool: bad input`, or for a sentence, by its shape."""
    if line.kind is Kind.CODE:
        return line.language not in ("yaml", "yml") and bool(_COMPLAINT.match(line.text[:HEAD]))
    return line.kind is Kind.OUTPUT or line.text.count(": ") > 1


def _parts_of(text: str) -> list[str]:
    return [part for part in _SEPARATOR.split(text) if part]
