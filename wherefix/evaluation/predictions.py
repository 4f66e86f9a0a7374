"""A prediction is one case's answer, in the format that LocAgent's and Agentless's tools read."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from coordinator.result import Result
from coordinator.settings import Settings
from wherefix.evaluation.json_lines import Row

TOP = 30  # enough to leave ten entities once modules, sections and repeats are gone
CODE_KINDS = ("class", "function", "method")

_SAME_ANSWERS = ("executor", "workers", "ray_address", "keep_indexes")
_EDITED_ENTITIES = 10  # scorers look at the first ten


class Prediction(Row, frozen=True, omit_defaults=True):
    found_files: list[str]
    found_modules: list[str] | None = None
    found_entities: list[str] | None = None
    found_edit_locs: dict[str, list[str]] | None = None
    change_set: list[str] | None = None
    gate: str | None = None
    # The rest is ours alone.
    confidence: float | None = None
    found_lines: list[str] | None = None  # "path:line", best first, an order that `found_edit_locs` loses
    wherefix_options: dict[str, str] | None = None  # those that made it; absent from older files
    probabilities: list[float] | None = None  # of `found_files`, where a part of the change was given
    nothing_more: bool | None = None
    wherefix_case: str | None = None  # a hash of the case as it was asked; absent from older files


class Place(NamedTuple):
    path: str
    name: str
    kind: str
    lines: list[int]


def options_of(settings: Settings) -> dict[str, str]:
    """The settings that can change an answer and are not at their defaults. A file stands for its content."""
    options = {}
    for field in structs.fields(settings):
        value = getattr(settings, field.name)
        if field.name in _SAME_ANSWERS or value == field.default:
            continue
        if isinstance(value, Path):
            value = hashlib.sha256(value.read_bytes()).hexdigest()[:12] if value.is_file() else value.name
        options[field.name] = ",".join(sorted(set(value))) if isinstance(value, tuple) else str(value)
    return options


def prediction_of(
    instance_id: str, result: Result, options: dict[str, str] | None = None, case_digest: str | None = None
) -> Prediction:
    places = [Place(entity.path, entity.name, entity.kind, entity.lines) for entity in result.entities]
    entities = entity_names(places)
    # Each further line of an entity is taken to be half as likely as the one before.
    lines = sorted(
        (-entity.score / 2**rank, entity.path, line)
        for entity in result.entities[:_EDITED_ENTITIES]
        for rank, line in enumerate(entity.lines)
    )
    return Prediction(
        instance_id,
        found_files=[file.path for file in result.files],
        found_modules=modules_of(entities),
        found_entities=entities,
        found_edit_locs=edit_locations(places[:_EDITED_ENTITIES]),
        change_set=[change.path for change in result.change_set],
        gate=result.gate.decision,
        confidence=result.gate.confidence,
        found_lines=list(dict.fromkeys(f"{path}:{line}" for _, path, line in lines)),
        wherefix_options=options,
        probabilities=[file.probability or 0.0 for file in result.files] if result.completion else None,
        nothing_more=result.completion.nothing_more if result.completion else None,
        wherefix_case=case_digest,
    )


def split_entity(entity: str) -> tuple[str, str]:
    """The path and the name of `path:name`. Either may hold a colon: `Table.m:Table.insertRow:animated:`."""
    extension = re.search(r"\.\w++(?=:)", entity)
    path, _, name = entity.rpartition(":")
    return (entity[: extension.end()], entity[extension.end() + 1 :]) if extension else (path, name)


def plain_path(written: str) -> str:
    """Return a path as git writes it: `./a/b.py`, `a\\b.py` and `a/b.py::C.m` are all `a/b.py`."""
    return posixpath.normpath(written.strip().partition("::")[0].replace("\\", "/"))


def plain_entity(written: str) -> str:
    """Return an entity as `path:name`: `./a.py::C.m` and `a.py::C::m` are both `a.py:C.m`."""
    path, name = written.strip().split(":", 1) if "::" in written else split_entity(written.strip())
    return f"{plain_path(path)}:{name.lstrip(':').replace('::', '.')}" if path else written


def with_plain_paths(found: Prediction, gold_files: Collection[str]) -> Prediction:
    """Return another tool's prediction with its paths written as the gold's are.

    A gold file's own path is left alone, because a real file's name may hold a backslash.
    """

    def path(written: str) -> str:
        return written if written in gold_files else plain_path(written)

    def entity(written: str) -> str:
        is_plain = split_entity(written)[0] in gold_files and "::" not in written
        return written if is_plain else plain_entity(written)

    def line(written: str) -> str:
        file, _, number = written.rpartition(":")
        return f"{path(file)}:{number.strip()}"

    def each(rewrite: Callable[[str], str], items: list[str] | None) -> list[str] | None:
        return None if items is None else list(map(rewrite, items))

    locations: dict[str, list[str]] = {}
    for file, rows in (found.found_edit_locs or {}).items():
        locations.setdefault(path(file), []).extend(rows)
    return structs.replace(
        found,
        found_files=each(path, found.found_files),
        found_modules=each(entity, found.found_modules),
        found_entities=each(entity, found.found_entities),
        found_edit_locs=None if found.found_edit_locs is None else locations,
        found_lines=each(line, found.found_lines),
        change_set=each(path, found.change_set),
    )


def fold_constructor(entity: str) -> str:
    """Scorers count a class and its `__init__` as one."""
    return entity.removesuffix(".__init__")


def entity_names(places: Iterable[Place]) -> list[str]:
    names: dict[str, str] = {}
    for place in places:
        if place.kind in CODE_KINDS:
            name = f"{place.path}:{place.name}"
            names.setdefault(fold_constructor(name), name)
    return list(names.values())


def modules_of(entities: Sequence[str]) -> list[str]:
    """In this format a module is an outermost class or function."""
    parts = map(split_entity, entities)
    return list(dict.fromkeys(f"{path}:{name.partition('.')[0]}" for path, name in parts))


def edit_locations(places: Iterable[Place]) -> dict[str, list[str]]:
    locations: dict[str, list[str]] = {}
    for place in places:
        heading = f"{'class' if place.kind == 'class' else 'function'}: {place.name}"
        rows = [heading] * (place.kind in CODE_KINDS) + [f"line: {line}" for line in place.lines]
        if rows:
            locations.setdefault(place.path, []).append("\n".join(rows))
    return locations
