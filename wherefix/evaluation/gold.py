"""Gold: where a case's real fix was made. The case's labels come first, and its patch gives the rest."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from domain_workers.languages import conventions, language_of, outline_of
from domain_workers.languages.outline import Entity
from io_bounded.errors import WherefixError
from io_bounded.git.patches import Run, parse_patch
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Snapshot
from partitions.roles import Role
from wherefix.evaluation.cases import LabelledCase
from wherefix.evaluation.predictions import (
    CODE_KINDS,
    Place,
    Prediction,
    edit_locations,
    entity_names,
    modules_of,
    plain_entity,
    plain_path,
    split_entity,
)


class Edit(NamedTuple):
    line: int  # of the old file: a line that is removed or replaced; for a pure insertion, the line above it
    inserted: str | None = None  # a pure insertion's first line that is not blank
    at_top: bool = False  # inserted above line 1, which stands in for the line that is not there


def edits_of(patch: str) -> dict[str, list[Edit]]:
    """Where a patch edits the files that existed before it, by their old paths."""
    return {
        file.old: [edit for run in file.runs for edit in _edits_in(run)]
        for file in parse_patch(patch)
        if file.old
    }


def _edits_in(run: Run) -> list[Edit]:
    if run.removed:
        return list(map(Edit, range(run.old_line, run.old_line + len(run.removed))))
    return [Edit(max(run.old_line - 1, 1), next(filter(str.strip, run.added), ""), at_top=run.old_line == 1)]


class Hunk(NamedTuple):
    path: str
    lines: list[int]  # of the old file: those that it removes, or inserts before


def hunks_of(patch: str, paths: Sequence[str]) -> list[Hunk]:
    return [
        Hunk(
            file.old,
            [n for r in runs for n in range(r.old_line, r.old_line + len(r.removed) + bool(r.added))],
        )
        for file in parse_patch(patch)
        if file.old in paths
        for _, runs in groupby(file.runs, lambda run: run.hunk)
    ]


class Gold(NamedTuple):
    files: list[str]
    entities: list[str]  # "path:Class.method"
    places: list[Place]  # the edited lines, by entity if the sources were at hand
    hunks: Sequence[Hunk] = ()

    def only(self, path: str) -> "Gold":
        entities = [entity for entity in self.entities if split_entity(entity)[0] == path]
        places = [place for place in self.places if place.path == path]
        return Gold([path], entities, places, [hunk for hunk in self.hunks if hunk.path == path])

    def lines(self) -> list[str]:
        return [f"{place.path}:{line}" for place in self.places for line in place.lines]


def gold_of(case: LabelledCase, snapshot: Snapshot | None) -> Gold:
    """Without the snapshot, a patch gives files and lines but no entities."""
    patch = case.patch or ""
    edits = edits_of(patch)
    if patch.strip() and not edits and "/dev/null" not in patch:
        raise WherefixError("the patch is malformed: it names no file")
    if case.gold_files is None:
        files = [path for path in edits if conventions().role_of(path) is not Role.TEST]
    else:
        known = snapshot.blobs if snapshot else edits
        files = list(
            dict.fromkeys(label if label in known else plain_path(label) for label in case.gold_files)
        )
    if not files:
        raise WherefixError("nothing to find: give gold_files, or a patch that edits a file that is no test")
    places = [
        place for path in files for place in _places(path, edits.get(path, []), _definitions(snapshot, path))
    ]
    # As in the published labels, an edit in a class but outside its methods names no entity.
    functions = entity_names(place for place in places if place.kind != "class")
    if case.gold_functions is not None:
        functions = list(dict.fromkeys(map(plain_entity, case.gold_functions)))
    return Gold(files, functions, places, hunks_of(patch, files))


def oracle_prediction(instance_id: str, gold: Gold) -> Prediction:
    return Prediction(
        instance_id,
        found_files=gold.files,
        found_modules=modules_of(gold.entities),
        found_entities=gold.entities,
        found_edit_locs=edit_locations(gold.places or map(_labelled_place, gold.entities)),
        change_set=gold.files,
        found_lines=gold.lines(),
    )


def _labelled_place(entity: str) -> Place:
    path, name = split_entity(entity)
    return Place(path, name, "function", [])


def _definitions(snapshot: Snapshot | None, path: str) -> list[tuple[Entity, list[bytes]]]:
    """Each with its lines, a container before its members."""
    if snapshot is None:
        return []
    try:
        content = snapshot.read(path)
    except Unreadable:  # such a file is still gold, and has no entities
        return []
    lines = content.split(b"\n")
    found = outline_of(content, language_of(path)).entities
    return [(one, lines[one.start_line - 1 : one.end_line]) for one in found if one.kind in CODE_KINDS]


def _places(
    path: str, edits: Sequence[Edit], definitions: Sequence[tuple[Entity, list[bytes]]]
) -> list[Place]:
    lines = defaultdict(set)
    for edit in edits:
        owners = [(one.name, one.kind) for one, text in definitions if _holds(one, text, edit)]
        lines[owners[-1] if owners else ("", "module")].add(edit.line)
    return [Place(path, name, kind, sorted(numbers)) for (name, kind), numbers in lines.items()]


def _holds(definition: Entity, text: list[bytes], edit: Edit) -> bool:
    """What is inserted after a definition's last line continues it only if it is indented further."""
    if edit.at_top:
        return False
    if edit.inserted is not None and edit.line == definition.end_line:
        return _indent(edit.inserted.encode(errors="replace")) > _indent(text[0])
    return definition.start_line <= edit.line <= definition.end_line


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
