"""Running the channels over a scope, for retrieval, for features and for reasons."""

from collections import ChainMap
from collections.abc import Iterable

import numpy as np

from domain_workers.arrays import Floats
from domain_workers.channels import CHANNELS
from domain_workers.channels.channel import Scores
from domain_workers.channels.lines import suspect_lines
from domain_workers.index.scope import Scope, among
from domain_workers.protocol import Candidate, Explain, Explained, Features
from domain_workers.query import Query, Retrieval
from domain_workers.reasons import Reason


def file_features(scope: Scope, query: Query) -> dict[str, Floats]:
    return dict(ChainMap(*(scores.files for scores in _scores(scope, query))))


def top_candidates(scope: Scope, retrieval: Retrieval, scores: Floats) -> list[Candidate]:
    files = ((scores > 0) & among(retrieval.roles).take(scope.roles)).nonzero()[0]
    if len(files) > retrieval.limit:
        # Ties at the cut are all kept for now, so that paths decide them, however shards are laid out.
        positive = scores.take(files)
        files = files[positive >= np.partition(positive, -retrieval.limit)[-retrieval.limit]]
    return list(map(Candidate, scores[files].tolist(), map(scope.path_of, files.tolist())))


def leading(candidates: Iterable[Candidate], limit: int) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.path))[:limit]


def all_features(scope: Scope, query: Query) -> Features:
    scores = _scores(scope, query)
    files = dict(sorted(ChainMap(*(one.files for one in scores)).items()))
    entities = dict(sorted(ChainMap(*(one.entities for one in scores)).items()))
    return Features(
        [analysis.structure for analysis in scope.analyses],
        scope.roles,
        list(files),
        np.array(list(files.values())),
        list(entities),
        np.array(list(entities.values()), np.float32),  # most of a query's bytes
    )


def explain(scope: Scope, request: Explain) -> Explained:
    scores = _scores(scope, request.query)
    files = {file.path: number for number, file in enumerate(request.files)}

    def reasons(span: slice) -> list[Reason]:
        return [reason for channel in scores for reason in channel.reasons(span)]

    rows = [scope.span(files[path]).start + number for path, number in request.ids]
    lines = []
    for entity in request.lines_of:
        source, analysis = request.sources[entity.path], scope.analyses[files[entity.path]]
        lines.append((entity, suspect_lines(source, analysis, entity, request.query, request.line_model)))
    return Explained(
        {path: reasons(scope.span(file)) for path, file in files.items()},
        [(entity, reasons(slice(row, row + 1))) for entity, row in zip(request.ids, rows, strict=True)],
        lines,
    )


def _scores(scope: Scope, query: Query) -> list[Scores]:
    return [channel.score(scope, query) for channel in CHANNELS if channel.score]
