"""The symbol channel: names, options, modules, paths and line links of the issue, resolved in the code."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
from msgspec import structs

from domain_workers.arrays import Floats, find, nearby, total_by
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
from domain_workers.channels.references import referenced_lines, score_references
from domain_workers.index.analysis import Column
from domain_workers.index.fields import Field
from domain_workers.index.scope import Scope
from domain_workers.languages.paths import PathTable
from domain_workers.query import Query, QueryKeys, Reference, Retrieval
from domain_workers.reasons import Reason
from domain_workers.text.bm25 import idf, saturation
from domain_workers.text.clues import Clues, PathMention
from domain_workers.text.tokens import STOP_WORDS, loosely, term_keys, words_of
from partitions.roles import Role

SYMBOLS, LITERALS = "symbols", "literals"
TABLE, ROW = "symbol.table", "symbol.table_row"  # where a table's row leads, and the row itself
LITERAL = "symbol.literal"
# Who names a file: the reporter as the place of the fault, an error's message, or a logger as its caller.
_POINTED, _IN_ERROR, LOGGER = "symbol.pointed", "symbol.in_error", "symbol.logger"
_BY_NAMER = {"reporter": _POINTED, "error": _IN_ERROR, "logger": LOGGER}
PRINTER, CAUSE = "symbol.printer", "symbol.cause"  # of a short error, and of one that others wrap
_LISTED = "symbol.listed"  # the one definition that a table lists for the route or error code
# Where the rows may be: the files that hold the words of a route or a code, or a text of the issue.
LITERAL_TABLES = Retrieval(LITERAL, 10, roles=(Role.SOURCE, Role.CONFIG))
TEXT_TABLES = Retrieval("lexical.runs", 3, roles=(Role.CONFIG,))
# The weight of a name is divided by its document frequency to this power. Chosen on `dev`.
_DAMPING = {
    "symbol.named": 0.0,
    "symbol.defined": 0.7,
    "symbol.specific": 1.0,
    "symbol.title": 0.5,
    "symbol.title_name": 1.0,
    "symbol.type": 1.0,
    "symbol.message": 0.7,
    "symbol.last_call": 0.5,
    "symbol.prose": 0.5,
    "symbol.code": 0.5,
    "symbol.called": 0.5,
    "symbol.qualified": 0.5,
    "symbol.field": 0.7,
    "symbol.like_title": 0.5,
    "symbol.like_prose": 0.7,
    "symbol.option": 0.5,
    "symbol.calls": 0.5,
    "symbol.calls_title": 0.5,
    "symbol.raises": 0.3,
    "symbol.extends": 0.5,
}
_REFERENCED = ("symbol.path", "symbol.line", "symbol.module", TABLE, ROW, *_BY_NAMER.values(), CAUSE, PRINTER)
_NAME_IN_MESSAGE = re.compile(r"(?<=['\"`.])\w+(?=['\"`])|\b\w+(?=\(\)|\.\w)")
_CALL = re.compile(r"\b(\w+)\(")
_TABLE_LENGTH = 3000  # terms; a table is long, so only a still longer file is marked down
_SCRIPT_TAIL = 1500  # characters, in which calls still count as the last
_MAX_PROSE_WORDS = 400  # beyond them, nearly any name would find a word like it
_MAX_NAMESAKES = 12  # a path that fits more files than this points at none


def query_symbols(clues: Clues) -> QueryKeys:
    labels: dict[int, str] = {}
    hints: dict[int, int] = {}
    views: dict[str, dict[int, float]] = {view: defaultdict(float) for view in _DAMPING}

    def add(view: str, field: Field, name: str, weight: float = 1.0) -> None:
        spelled = loosely(name) if field is Field.RESEMBLES else name
        if (key := field.key(spelled)) not in labels:
            labels[key], hints[key] = name, field.hint(spelled)
        views[f"symbol.{view}"][key] = max(views[f"symbol.{view}"][key], weight)

    for mention in clues.mentions:
        weight = 1 + math.log(mention.count)
        for part in mention.parts:
            share = 1.0 if part == mention.parts[-1] else 0.6
            add("named", Field.DEFINES, part)
            add("defined", Field.DEFINES, part, share * weight)
            add("specific", Field.DEFINES, part, share * weight * (1 + mention.in_title))
            add("field", Field.DECLARES, part, share * weight)
            add("extends", Field.EXTENDS, part, share)
            add("calls", Field.CALLS, part, share * weight)
            if mention.in_title:
                add("title", Field.DEFINES, part, share)
                add("calls_title", Field.CALLS, part, share)
                if mention.in_code or mention.called or not part.islower() or "_" in part:
                    add("title_name", Field.DEFINES, part)
            if part[:1].isupper():
                add("type", Field.DEFINES, part, weight * (1 + mention.in_prose + mention.in_title))
            if mention.in_prose:
                add("prose", Field.DEFINES, part, share * weight)
            if mention.in_code:
                add("code", Field.DEFINES, part, share * weight)
        if mention.called:
            add("called", Field.DEFINES, mention.parts[-1], weight)
        for owner, member in pairwise(mention.parts):
            add("qualified", Field.DEFINES, f"{owner}.{member}", weight + mention.in_title)
    for view, text in (("like_title", clues.title), ("like_prose", clues.prose)):
        for name in _possible_names(words_of(text)[:_MAX_PROSE_WORDS]):
            add(view, Field.RESEMBLES, name)
    for message in clues.messages:
        for name in _NAME_IN_MESSAGE.findall(message):
            add("message", Field.DEFINES, name)
    # A script first sets things up; what it does last is what goes wrong.
    for distance, name in enumerate(reversed(_CALL.findall(clues.code[-_SCRIPT_TAIL:]))):
        add("last_call", Field.DEFINES, name, 1 / (1 + distance / 3))
    for option in clues.options:
        add("option", Field.RESEMBLES, option)
    for exception in clues.exceptions:
        add("raises", Field.CALLS, exception)
    symbols = QueryKeys.of(labels, views, routing=("symbol.named", "symbol.like_title"))
    return structs.replace(symbols, hints=np.array([hints[key] for key in sorted(hints)], np.uint32))


def query_literals(clues: Clues) -> QueryKeys:
    """A route's last words say the most, since its first are the prefix of every other."""
    weighted = [(code, 2.0) for code in clues.codes]
    for route in clues.routes:
        words = [word for word in words_of(route.path) if not word.isdigit()]
        weighted += [(word, 1 / math.sqrt(place)) for place, word in enumerate(reversed(words), 1)]
    keys = {key: (word, weight) for word, weight in weighted for key in term_keys(word)[-1:]}
    labels = {key: word for key, (word, _) in keys.items()}
    return QueryKeys.of(labels, {LITERAL: {key: weight for key, (_, weight) in keys.items()}}, (LITERAL,))


def _literal_scores(scope: Scope, query: Query) -> Floats:
    literals = query.keys[LITERALS]
    if not len(literals.keys):
        return np.zeros(scope.size)
    hits = scope.by_file(scope.lookup(literals.keys))
    weights = literals.views.get(LITERAL, 0.0) * idf(literals.files[:, 0], query.totals.files)
    earned = saturation(hits.counts, hits.places, scope.file_sums(Column.LENGTH), _TABLE_LENGTH)
    return total_by(hits.places, earned * weights[hits.key_ids], scope.size)


def _possible_names(words: list[str]) -> list[str]:
    """Words, their singulars, and neighbours joined: "query sets" may mean `QuerySet`."""
    words = [word for word in words if word.lower() not in STOP_WORDS and len(word) > 2]
    names = words + [f"{first}_{second}" for first, second in pairwise(words)]
    return names + [name[:-1] for name in names if name.endswith("s")]


def _path_references(clues: Clues, table: PathTable) -> Iterator[Reference]:
    files = {named: _files(named, table) for named in clues.paths}
    placed = [(named, path, 1 / len(paths)) for named, paths in files.items() for path in paths]
    # Whoever names many files singles out none of them.
    rivals = Counter(named_by for named_by, _ in {(named.named_by, path) for named, path, _ in placed})
    for named, path, share in placed:
        last_line = max(named.line, named.end_line)
        line = (named.line + last_line) // 2
        reason = Reason("symbol.path", (named.path,))
        if named.named_by == "logger":
            reason = Reason(LOGGER)
        else:
            yield Reference("symbol.path", share, reason, path)
            if line:
                reason = Reason("symbol.line", (named.line, last_line))
                yield Reference("symbol.line", share, reason, path, line)
        if named.named_by:
            yield Reference(_BY_NAMER[named.named_by], 1 / rivals[named.named_by], reason, path, line)


def _files(named: PathMention, table: PathTable) -> list[str]:
    paths = table.ending_like(named.path)
    if not paths and named.named_by == "logger":  # it may give a module, and abbreviate the packages
        paths = table.modules_ending([part for part in named.path.split(".") if len(part) > 1][-2:] or [""])
    return paths if len(paths) <= _MAX_NAMESAKES else []


def _references(clues: Clues, table: PathTable) -> list[Reference]:
    references = list(_path_references(clues, table))
    for mention in clues.mentions:
        for size in range(len(mention.parts), 1, -1):
            if paths := table.modules_ending(mention.parts[:size]):
                reason = Reason("symbol.module", (".".join(mention.parts[:size]),))
                weight = (2 if mention.in_prose or mention.in_title else 1) / len(paths)
                references += [Reference("symbol.module", weight, reason, p) for p in paths[:_MAX_NAMESAKES]]
                break
    return references


def _score(scope: Scope, query: Query) -> Scores:
    referenced = score_references(scope, query.references, _REFERENCED)
    if scope.wants_only_reasons:
        return referenced
    symbols = query.keys[SYMBOLS]
    hits = scope.lookup_names(symbols) if symbols.views else scope.lookup(symbols.keys[:0])
    frequencies = np.maximum(symbols.files[:, 1], 1)
    weights = {view: weight / frequencies ** _DAMPING[view] for view, weight in symbols.views.items()}
    if "symbol.specific" in weights:
        # Every script calls the names that every test calls.
        callers = np.zeros(len(frequencies), np.int64)
        called, places = find(symbols.keys, symbols.keys ^ np.uint32(Field.DEFINES ^ Field.CALLS))
        callers[called] = symbols.files[places, 0]
        weights["symbol.specific"] /= np.sqrt(1 + callers / 4)

    files, entities = scope.totals(hits, weights)
    files[LITERAL] = _literal_scores(scope, query)
    return Scores(referenced.files | files, referenced.entities | entities, referenced.reasons)


def _derive(features: Mapping[str, Floats]) -> dict[str, Floats]:
    if LITERAL not in features:  # they are of entities
        return {}
    is_listed = ((features[ROW] >= 1) & (features[LITERAL] > 0)).any()
    return {_LISTED: (features[TABLE] >= 1) * float(is_listed)}


def _score_lines(lines: Lines, query: Query) -> LineScores:
    symbols = query.keys[SYMBOLS]
    named = np.flatnonzero(symbols.views["symbol.calls"])
    present, places = find(symbols.keys[named], lines.calls[:, 1])
    rows, key_ids = lines.calls[present, 0], named[places]
    calls = np.zeros(len(lines.texts))
    calls[rows] = 1
    pointers = ("symbol.line", TABLE, PRINTER, CAUSE)
    linked = np.max([referenced_lines(lines, query.references, name) for name in pointers], axis=0)

    def called(row: int) -> Reason:
        names = dict.fromkeys(symbols.labels[key_id] for key_id in key_ids[rows == row])
        return Reason("symbol.calls", (tuple(names),))

    return LineScores(
        {"symbol.calls": calls, "symbol.line": linked, "symbol.line_nearby": nearby(linked)},
        {
            "symbol.line": (5, lambda _: Reason("symbol.this_line")),
            "symbol.calls": (2, called),
        },
    )


def _pointer_in_words(first: int, last: int) -> str:
    lines = f"line {first}" if first == last else f"lines {first} to {last}"
    return f"the issue points at {lines} of this file"


def _definition_in_words(opening: str, line: int, name: str, owner: str) -> str:
    return f"{opening}, and line {line} defines `{name}`" + (f" in `{owner}`" if owner else "")


def _status(activity: Activity) -> Status:
    symbols = activity.query.keys[SYMBOLS]
    names = len({label for label, files in zip(symbols.labels, symbols.files[:, 0], strict=True) if files})
    paths = sum(reference.feature in _REFERENCED for reference in activity.query.references)
    return active_if(names + paths, "names and paths resolved", "no name or path of the issue is found here")


CHANNEL = Channel(
    "symbol",
    _status,
    wording={
        "symbol.defines": _definition_in_words,
        "symbol.defined": "{}, which line {} defines".format,
        "symbol.heading": '{}, and line {} starts the section "{}"'.format,
        "symbol.path": "the issue refers to the file `{}`".format,
        "symbol.module": "the issue names the module `{}`".format,
        "symbol.line": _pointer_in_words,
        LOGGER: "a line of the issue's log names this file as its source".format,
        PRINTER: 'the issue\'s message matches "{}" on line {}'.format,
        CAUSE: 'a part of the issue\'s error matches "{}" on line {}'.format,
        "symbol.text_key": "this code uses the key `{}`, whose text in {} the issue quotes".format,
        "symbol.listed": "`{}` leads here from the table in {}".format,
        "symbol.row": "this table lists `{}`".format,
        "symbol.this_line": "the issue points at it".format,
        "symbol.calls": lambda names: f"calls {', '.join(names)}",
    },
    predicate="matches what the issue names",
    specificity=1.2,
    support=("symbol.defined", "symbol.title", "symbol.qualified", "symbol.path", "symbol.stem_title"),
    keys={SYMBOLS: query_symbols, LITERALS: query_literals},
    references=_references,
    features=(
        Feature("symbol.named", forms=("owner",)),
        Feature("symbol.defined", forms=("rank", "file", "owner"), names_place=True),
        Feature("symbol.title", forms=("owner",)),
        Feature("symbol.title_name", names_place=True),
        Feature("symbol.like_title", forms=("owner",)),
        Feature("symbol.path", points_at_place=True),
        Feature("symbol.stem_title", names_place=True),
        Feature(_POINTED, "raw", file_prior=3.0, entity_prior=1.0),
        Feature(_IN_ERROR, "raw", file_prior=2.0),
        Feature(LOGGER, "raw", file_prior=0.3),
        # Like the innermost frame of a trace, these are where the failure was noticed.
        Feature(PRINTER, "raw", file_prior=2.8, entity_prior=1.0, names_place=True),
        Feature(CAUSE, "raw", file_prior=2.8, entity_prior=1.0),
        # A table holds more of the words than the code that its row leads to.
        Feature(TABLE, "raw", leads_from=ROW, lead_prior=1.0),
        Feature(ROW, "raw"),
        # It seldom has any other evidence, so this must lift it from the last places.
        Feature(_LISTED, "raw", file_prior=4.8),
    ),
    derive=_derive,
    symptoms=(
        Symptom("symbol.line", 4, 1.0),
        Symptom("symbol.qualified", 6, 0.8),
        Symptom("symbol.title", 6, 0.4),
        Symptom("symbol.title_name", 6, 0.5),
        Symptom("symbol.defined", 10, 0.3),
        Symptom("symbol.specific", 8, 0.5),
        Symptom("symbol.last_call", 3, 0.3),
        Symptom("symbol.message", 3, 0.4),
    ),
    retrievals=(
        Retrieval("symbol.qualified", 5),
        Retrieval("symbol.title", 5),
        Retrieval("symbol.title_name", 5),
        Retrieval("symbol.specific", 7),
        Retrieval("symbol.last_call", 3),
        Retrieval("symbol.message", 3),
        Retrieval("symbol.defined", 15),
        Retrieval("symbol.like_title", 6),
        Retrieval("symbol.calls", 8),
        LITERAL_TABLES,
        TEXT_TABLES,
    ),
    score=_score,
    score_lines=_score_lines,
)
