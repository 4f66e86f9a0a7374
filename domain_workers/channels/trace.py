"""The trace channel: stack frames mapped to files and functions, with other projects' frames pruned.

A frame in a bundle or a binary has only its function's name. Whether the repository defines that is known
once the keys are counted, so the workers place such frames, and count the depths again with them.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import structs

from domain_workers.arrays import Floats, nearby
from domain_workers.channels.channel import (
    Activity,
    Channel,
    Feature,
    Lines,
    LineScores,
    Scores,
    Status,
    Symptom,
    active_if,
)
from domain_workers.channels.frames import place_of
from domain_workers.channels.references import referenced_lines, score_references
from domain_workers.index.fields import Field
from domain_workers.index.scope import Scope
from domain_workers.languages.outline import last_name
from domain_workers.languages.path_index import extension_of
from domain_workers.languages.paths import PathTable
from domain_workers.query import Query, QueryKeys, Reference, Retrieval
from domain_workers.reasons import Reason
from domain_workers.text.clues import Clues, Frame
from partitions.roles import FOREIGN_ROLES, Role

DEPTH = "trace.depth"
# The innermost frame, outside Python. In Python it is mostly a helper that rejects what its caller passed.
_THROWER = "trace.thrower"
_FEATURES = (DEPTH, "trace.present", "trace.innermost", "trace.entry", "trace.last", _THROWER)
_HOT = "trace.hot"  # in a profile: a function's own time, as a share of the costliest one's here
_FUNCTIONS = "functions"
_MAX_NAMESAKES = 4  # a frame that fits more files than this points at none
_MINIFIED = 2  # letters; a minifier's names are no longer


class _OwnFrame(NamedTuple):
    frame: Frame  # with the line that holds in these files
    paths: list[str]
    namesakes: int  # in the whole snapshot


def trace_references(clues: Clues, table: PathTable) -> list[Reference]:
    own, unplaced = [], []
    for frame in clues.frames:
        place = place_of(frame, table)
        if 0 < len(place.paths) <= _MAX_NAMESAKES:
            own.append(_OwnFrame(structs.replace(frame, line=place.line), place.paths, len(place.paths)))
        elif place.named_in is not None and (name := _defined_name(frame)):
            reason = Reason("trace.frame", (frame.function, 0, frame.depth))
            unplaced.append(Reference(_FUNCTIONS, 0, reason, place.named_in, function=name, frame=frame))
    return _weighted(own, with_frames=bool(unplaced)) + unplaced


def _weighted(own: list[_OwnFrame], with_frames: bool = False) -> list[Reference]:
    traces: dict[int, list[_OwnFrame]] = defaultdict(list)
    for one in sorted(own, key=lambda one: (one.frame.trace, one.frame.depth)):
        traces[one.frame.trace].append(one)
    profiles = [traces.pop(trace) for trace in list(traces) if traces[trace][0].frame.own_time]
    # Asides lead only where no failing stack passes through the repository, as in a deadlock.
    leading = [trace for trace, frames in traces.items() if not frames[0].frame.is_aside] or list(traces)
    beyond = max((len(traces[trace]) for trace in leading), default=0)
    references = [found for frames in profiles for found in _by_own_time(frames, with_frames)]
    for trace, frames in traces.items():
        start = 0 if trace in leading else beyond
        beyond_own = frames[0].frame.depth  # frames of other code, in which the trace ends
        for calls, (frame, paths, namesakes) in enumerate(frames):
            depth = start + calls
            throws = depth == 0 and not any(path.endswith(".py") for path in paths)
            weights = (
                1 / (1 + depth),
                1,
                depth == 0,
                1 / (len(frames) - calls),
                trace == leading[-1],
                throws,
            )
            values = (frame.function, frame.line, depth, beyond_own)
            reason = Reason("trace.aside" if start else "trace.frame", values)
            details = (frame.line, frame.function, frame.code, frame if with_frames else None)
            references += [
                Reference(feature, weight / namesakes, reason, path, *details)
                for feature, weight in zip(_FEATURES, weights, strict=True)
                for path in paths
                if weight
            ]
    return references


def _by_own_time(rows: list[_OwnFrame], with_frames: bool) -> Iterator[Reference]:
    """Yield references to a profile's functions, weighted by the time spent in each one itself.

    A profile's rows are no stack: callers are listed too.
    """
    for rank, (frame, paths, namesakes) in enumerate(rows):
        weight = frame.own_time / rows[0].frame.own_time / namesakes
        reason = Reason(_HOT, (frame.function, rank))
        details = (frame.line, frame.function, "", frame if with_frames else None)
        for feature in (DEPTH, _HOT):
            yield from (Reference(feature, weight, reason, path, *details) for path in paths)


def _defined_name(frame: Frame) -> str:
    """Return the name that the index knows the function by, or "" if it would say too little."""
    owner, name = ["", *frame.function.split(".")][-2:]
    name = last_name(name)
    if owner[:1].isupper() and len(owner) > _MINIFIED:
        return f"{owner}.{name}"
    is_plain_word = name.isalpha() and name.islower()
    is_trusted = frame.origin == "dependency" or frame.own_time > 0
    return "" if len(name) <= _MINIFIED or (is_plain_word and not is_trusted) else name


def _query_functions(clues: Clues) -> QueryKeys:
    frames = (
        f
        for f in clues.frames
        if f.extensions and (f.origin in ("bundle", "dependency") or "/" not in f.path)
    )
    labels = {Field.DEFINES.key(name): name for name in map(_defined_name, frames) if name}
    return QueryKeys.of(labels, {DEPTH: dict.fromkeys(labels, 1.0)}, routing=(DEPTH,))


def _rarely_defined(query: Query) -> list[tuple[Reference, Frame, int]]:
    """The unplaced frames whose function few source files define, each with the number of its key."""
    keys = query.keys[_FUNCTIONS]
    rare = {key: n for n, key in enumerate(keys.keys.tolist()) if 0 < keys.files[n, 1] <= _MAX_NAMESAKES}
    unplaced = ((r, Field.DEFINES.key(r.function)) for r in query.references if r.feature == _FUNCTIONS)
    return [(found, found.frame, rare[key]) for found, key in unplaced if found.frame and key in rare]


def _score(scope: Scope, query: Query) -> Scores:
    if not (named := _rarely_defined(query)):
        return score_references(scope, query.references, (*_FEATURES, _HOT))
    placed: dict[Frame, list[str]] = defaultdict(list)
    for found in query.references:
        if found.feature == DEPTH and found.frame:
            placed[found.frame].append(found.path)
    own = [_OwnFrame(frame, paths, len(paths)) for frame, paths in placed.items()]
    keys = query.keys[_FUNCTIONS]
    hits = scope.by_file(scope.lookup(keys.keys))
    for found, frame, key_id in named:
        defining = map(scope.path_of, hits.places[hits.key_ids == key_id].tolist())
        extensions = frame.extensions.split()
        paths = [
            path for path in defining if path.startswith(found.path) and extension_of(path) in extensions
        ]
        own.append(_OwnFrame(structs.replace(frame, line=0), paths, int(keys.files[key_id, 1])))
    return score_references(scope, _weighted(own), (*_FEATURES, _HOT))


def _derive(features: Mapping[str, Floats]) -> dict[str, Floats]:
    """Mark all files of a trace that has a thrower, so that the thrower's prior only orders those files."""
    return {"trace.beside_thrower": features["trace.present"] * features[_THROWER].any()}


def _in_words(function: str, _: int, depth: int, beyond_own: int = 0) -> str:
    """Say where a function stands in a stack trace. The line is left out, since it may differ here."""
    if depth == 0 and beyond_own:
        return f"a stack trace leaves the searched code in {_place(function)}"
    return f"a stack trace {'passes through' if depth else 'ends in'} {_place(function)}"


def _place(function: str) -> str:
    return f"`{function}`" if function else "this file"


def _hot_in_words(function: str, rank: int) -> str:
    place = _place(function)
    if rank == 0:
        return f"the profile gives {place} more time of its own than any other code here"
    return f"the profile lists {place}"


def _score_lines(lines: Lines, query: Query) -> LineScores:
    traced = referenced_lines(lines, query.references, DEPTH)
    features = {"trace.line": traced, "trace.line_nearby": nearby(traced)}
    return LineScores(features, {"trace.line": (6, lambda _: Reason("trace.line"))})


def _status(activity: Activity) -> Status:
    own = {found.reason for found in activity.query.references if found.feature == DEPTH}
    count = len(own) + len(_rarely_defined(activity.query))
    frames = len(activity.clues.frames)
    why_idle = "no frame is in this repository" if frames else "the issue has no stack trace"
    return active_if(count, f"of {frames} frames are in this repository", why_idle)


CHANNEL = Channel(
    "trace",
    _status,
    wording={
        "trace.frame": _in_words,
        "trace.aside": lambda function, *_: f"another stack of the report passes through {_place(function)}",
        _HOT: _hot_in_words,
        "trace.line": "in the stack trace".format,
    },
    predicate="is in the stack trace",
    specificity=1.5,
    support=(DEPTH,),
    transform="raw",
    derive=_derive,
    features=(
        Feature(DEPTH, points_at_place=True),
        Feature(_THROWER, file_prior=2.5),
        Feature("trace.innermost", file_prior=3.5),
        Feature(_HOT, file_prior=6.0, entity_prior=1.4),  # as much as the innermost frame outside Python
    ),
    keys={_FUNCTIONS: _query_functions},
    references=trace_references,
    retrievals=(Retrieval(DEPTH, 8),),
    symptoms=(Symptom(DEPTH, 8, 1.0, roles=(Role.SOURCE, *FOREIGN_ROLES)),),
    score=_score,
    score_lines=_score_lines,
)
