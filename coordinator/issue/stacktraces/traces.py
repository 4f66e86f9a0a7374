"""Traces: an error's stack joined to those of its causes, with each frame's distance from the root cause."""

import re
from collections import deque

from msgspec import structs

from coordinator.issue.lines import Line
from coordinator.issue.stacktraces import TRACE_FORMATS, generic, javascript
from coordinator.issue.stacktraces.format import PrintedFrame
from coordinator.issue.stacktraces.scanner import Found, Stack, of_any, read_stacks
from domain_workers.languages import extensions
from domain_workers.text.clues import Frame

_compiled = of_any(lambda one: one.compiled)


def read_traces(lines: list[Line]) -> list[Frame]:
    """Every frame, in reading order. Marks the lines that hold them."""
    chains: list[list[Stack]] = []
    for stack in read_stacks(lines):
        if chains and _is_repeated(chains[-1][-1], stack):
            chains.pop()
        if chains and stack.role in ("cause", "wrapper"):
            chains[-1].append(stack)
        else:
            chains.append([stack])
    return [
        _placed(found, depth, number, chain[0].role == "aside")
        for number, chain in enumerate(chains)
        for found, depth in _with_depths(chain)
    ]


def frame_at(printed: PrintedFrame, depth: int = 0, own_time: float = 0.0) -> Frame:
    """Return the frame of a place that no trace format printed: a profile's row, or a path in a sentence."""
    if printed.path.endswith((".js", ".mjs", ".cjs", ".d.ts")):
        found = Found(javascript.with_source(printed), javascript.SCRIPT)
    else:
        languages = "" if printed.path else " ".join(sorted(extensions()))
        found = Found(printed, generic.GENERIC._replace(extensions=languages))
    return structs.replace(_placed(found, depth, 0, is_aside=False), own_time=own_time)


def _is_repeated(earlier: Stack, stack: Stack) -> bool:
    """A panic or a failed check names its place, and the backtrace that follows has it again."""
    place = earlier.frames[0].frame
    name = place.path.rpartition("/")[2]
    same = (frame.line == place.line and frame.path.endswith(name) for frame, _ in stack.frames)
    return earlier.order == "alone" and stack.order != "alone" and not earlier.role and any(same)


def _with_depths(chain: list[Stack]) -> list[tuple[Found, int]]:
    """A wrapper's frames lie beyond all those of its cause."""
    outwards: deque[int] = deque()
    for number, stack in enumerate(chain):
        outwards.insert(0 if stack.role == "cause" else len(outwards), number)
    depths, start = {}, 0
    for number in outwards:
        span = range(start, start + len(chain[number].frames))
        depths[number], start = span[::-1] if chain[number].order == "innermost last" else span, span.stop
    return [pair for n, stack in enumerate(chain) for pair in zip(stack.frames, depths[n], strict=True)]


def _placed(found: Found, depth: int, trace: int, is_aside: bool) -> Frame:
    frame, form = found
    path = _compiled().sub("", re.sub(r"\\+", "/", frame.path))
    origin, ecosystem, package, inner = frame.origin, form.ecosystem, frame.package, frame.inner or path
    marks = ((one, library) for one in (form, *TRACE_FORMATS) for library in one.libraries)
    for owner, library in marks if path and not origin else ():
        if match := re.search(library.pattern, path):
            origin, ecosystem, inner = library.origin, owner.ecosystem, path[match.end() :]
            package = match.groupdict().get("package") or ""
            break
    return Frame(
        *(path, frame.line, frame.function, depth, trace, frame.code),
        is_aside=is_aside,
        origin=origin,
        inner=inner if origin else "",
        ecosystem=ecosystem,
        package=package,
        module=frame.module,
        extensions=form.extensions,
    )
