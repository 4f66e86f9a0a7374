"""Reading an issue from start to end."""

import re
from collections.abc import Hashable, Iterable
from typing import TypeVar

from msgspec import structs

from coordinator.issue.asks import read_asks, sub_issues_of
from coordinator.issue.callers import take_callers
from coordinator.issue.chains import read_chains
from coordinator.issue.forms import plain_text
from coordinator.issue.layout import assign_kinds, take_title
from coordinator.issue.lines import Kind, Line, split_lines
from coordinator.issue.literals import read_codes, read_routes
from coordinator.issue.mentions import read_mentions
from coordinator.issue.messages import read_errors, read_exceptions, read_messages
from coordinator.issue.noise import without_noise
from coordinator.issue.options import read_options
from coordinator.issue.own_templates import mark_template_lines
from coordinator.issue.paths import read_paths
from coordinator.issue.profiles import read_profiles
from coordinator.issue.runtime_errors import own_part, without_runtime_error
from coordinator.issue.samples import outside_sample, sample_classes, topics_of, without_classes
from coordinator.issue.stacktraces.format import PrintedFrame
from coordinator.issue.stacktraces.traces import frame_at, read_traces
from domain_workers.text.clues import Clues, Frame, PathMention
from io_bounded.errors import WherefixError

MOST_MENTIONS = 300  # these four bound the work that a pasted log can cause
MOST_FRAMES = 500
MOST_PATHS = 100
MOST_TEXTS = 50  # each of options, messages and exceptions
MOST_LITERALS = 5  # each of routes and codes; a log of many is about none of them

_COPY_FOLDER = r"(?:^|/)(?:node_modules|dist|build|out|lib|esm?|cjs|gems|vendor|registry|mod|\w++-packages)/"

_Item = TypeVar("_Item", bound=Hashable)


def parse_issue(issue: str, templates: frozenset[str] = frozenset()) -> Clues:
    """The clues in an issue given as plain text, Markdown, or a tracker's JSON.

    `templates` is what `read_templates` found in the repository.
    """
    lines = split_lines(plain_text(issue))
    profiles = read_profiles(lines)
    frames = read_traces(lines)
    for trace, rows in enumerate(profiles, 1 + max((frame.trace for frame in frames), default=-1)):
        frames += [structs.replace(row, trace=trace) for row in rows]
    headline = take_title(lines)
    if not headline:
        raise WherefixError("the issue is empty or only a template; give at least a title")
    assign_kinds(lines)
    mark_template_lines(lines, templates)
    written = "\n\n".join(filter(None, map(str.strip, (headline, *_parts_of(lines)))))
    quotable = tuple(_text_of(lines, kind) for kind in (Kind.PROSE, Kind.CODE, Kind.OUTPUT))
    callers = take_callers(lines, frames)
    errors = read_errors(lines)
    paths, possible_paths = read_paths(lines, [error.message for error in errors[:MOST_TEXTS]])
    classes = sample_classes(lines, headline, paths)

    def searched(text: str, is_prose: bool) -> str:
        return without_classes(without_noise(text, is_prose), classes)

    prose, code, output = _parts_of(lines)
    subject = without_runtime_error(headline)
    for line in lines:
        line.text = subject if line.kind is Kind.TITLE else line.text
    # What counts for little goes with the output, the part that weighs least.
    slight = topics_of(classes)
    if subject != headline and headline not in output:
        slight.append(headline)
    own_errors = list(map(own_part, errors))
    from_runtime = {error.type for error in errors} - {error.type for error in own_errors}
    messages = _first(read_messages(lines, own_errors), MOST_TEXTS)
    printed = [_text_of(lines, Kind.OUTPUT), *slight, *dict.fromkeys(f.code for f in frames if f.code)]
    return Clues(
        title=searched(subject, is_prose=True),
        prose=searched(prose, is_prose=True),
        code=searched(code, is_prose=False),
        output=without_noise("\n".join(filter(None, [output, *slight])), is_prose=False),
        mentions=_first(read_mentions(lines, classes), MOST_MENTIONS),
        paths=tuple(map(_with_frame, _first(outside_sample(paths + callers, classes), MOST_PATHS))),
        possible_paths=tuple(map(_with_frame, _first(possible_paths, MOST_PATHS))),
        options=_first(read_options(lines), MOST_TEXTS),
        messages=messages,
        chains=_first(read_chains(lines, messages), MOST_TEXTS),
        routes=_first(read_routes(lines), MOST_LITERALS),
        codes=_first(read_codes(lines), MOST_LITERALS),
        printed=without_noise("\n".join(printed), is_prose=False),
        exceptions=_first(
            (name for name in read_exceptions(lines, errors) if name not in from_runtime), MOST_TEXTS
        ),
        frames=_innermost(outside_sample(frames, classes)),
        sub_issues=tuple(sub_issues_of(headline, read_asks(lines), errors)),
        headline=headline,
        written=written,
        quotable=quotable,
    )


def _parts_of(lines: list[Line]) -> tuple[str, str, str]:
    """Return the prose, the code and the output."""
    return _text_of(lines, Kind.PROSE), _text_of(lines, Kind.CODE), _text_of(lines, Kind.OUTPUT, Kind.TRACE)


def _text_of(lines: list[Line], *kinds: Kind) -> str:
    return "\n".join(line.text for line in lines if line.kind in kinds and line.text)


def _first(items: Iterable[_Item], most: int) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(items))[:most]


def _with_frame(mention: PathMention) -> PathMention:
    """Note what a path says of an installed or a built copy, which the trace formats know."""
    if mention.revision or not re.search(_COPY_FOLDER, mention.path):
        return mention
    frame = frame_at(PrintedFrame(mention.path, mention.line, ""))
    return structs.replace(mention, as_frame=frame) if frame.origin or frame.module else mention


def _innermost(frames: list[Frame]) -> tuple[Frame, ...]:
    """The frames nearest to their errors, still in reading order."""
    nearest = sorted(range(len(frames)), key=lambda index: frames[index].depth)[:MOST_FRAMES]
    return tuple(frames[index] for index in sorted(nearest))
