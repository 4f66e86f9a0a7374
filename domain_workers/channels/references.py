"""References as features: each lands on its file, and on the entity that its function or line names."""

from collections.abc import Sequence

import numpy as np

from domain_workers.arrays import Floats, Ints
from domain_workers.channels.channel import Lines, Scores
from domain_workers.index.analysis import Column, owner_of
from domain_workers.index.scope import Scope
from domain_workers.languages.outline import last_name
from domain_workers.query import Reference
from domain_workers.reasons import Reason
from domain_workers.text.tokens import key_of

_LINE_ONLY_SHARE = 0.5  # the reporter's version may differ, so a line says less than a name


def score_references(scope: Scope, references: Sequence[Reference], features: Sequence[str]) -> Scores:
    """Each feature is the weight of its heaviest reference."""
    files: dict[str, Floats] = {feature: np.zeros(scope.size) for feature in features}
    entities: dict[str, Floats] = {feature: np.zeros(len(scope.entity_rows)) for feature in features}
    landed: list[tuple[int, Reference]] = []
    for reference in references:
        feature = reference.feature
        file = scope.number_of(reference.path) if feature in files else None
        if file is None:
            continue
        entity, share = _landing(scope, file, reference)
        entity += scope.span(file).start
        files[feature][file] = max(files[feature][file], reference.weight)
        entities[feature][entity] = max(entities[feature][entity], reference.weight * share)
        landed.append((entity, reference))

    def reasons(span: slice) -> list[Reason]:
        inside = [reference for entity, reference in landed if span.start <= entity < span.stop]
        return [max(inside, key=lambda found: (bool(found.line), found.weight)).reason] if inside else []

    return Scores(files, entities, reasons)


def referenced_lines(lines: Lines, references: Sequence[Reference], feature: str) -> Floats:
    """A frame's own text is trusted over its line number."""
    scores = np.zeros(len(lines.texts))
    for found in references:
        if (found.path, found.feature) == (lines.path, feature):
            code = found.code.strip()
            fits = [text == code for text in lines.texts] if found.code else lines.numbers == found.line
            if len(rows := np.flatnonzero(fits)):
                row = rows[abs(lines.numbers[rows] - found.line).argmin()]
                scores[row] = max(scores[row], found.weight)
    return scores


def _landing(scope: Scope, file: int, reference: Reference) -> tuple[int, float]:
    if not scope.is_outlined:
        return 0, 1.0
    entities, analysis = scope.entity_rows[scope.span(file)], scope.analyses[file]
    if named := _named_entities(entities, reference.function):
        if reference.function.endswith(":"):  # many selectors start with the same word
            named = [n for n in named if analysis.structure.entities[n].name == reference.function] or named
        starts, ends = entities[named, Column.START], entities[named, Column.END]
        distances = np.maximum(0, np.maximum(starts - reference.line, reference.line - ends))
        return named[int(distances.argmin())], 1.0
    if not 0 < reference.line <= entities[0, Column.END]:
        return 0, 1.0
    return owner_of(entities, reference.line), _LINE_ONLY_SHARE if reference.function else 1.0


def _named_entities(entities: Ints, function: str) -> list[int]:
    """Return the entities that a frame's function may be. A closure counts as its owner."""
    parts = list(map(last_name, function.split(".")))
    for place in reversed(range(len(parts))):
        named = np.flatnonzero(entities[:, Column.NAME] == key_of(parts[place]))
        owner_names = entities[entities[named, Column.PARENT], Column.NAME]
        owned = named[owner_names == key_of(parts[place - 1])] if place else named
        if len(named):
            found: list[int] = (owned if len(owned) else named).tolist()
            return found
    return []
