"""Seeded breaks: a function or a constant is changed everywhere but in one use.

There is no compiler to say what a use means. So only compound names that one place defines are broken, and
the parser, not the checker's own reading, says which lines call them.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from coordinator.cluster.indexer import Index
from coordinator.completion.changes import Changes
from coordinator.findings.diff import Diff, Tree
from coordinator.findings.source import Definition, SourceFile, is_distinctive
from domain_workers.languages import language_of
from io_bounded.git.patches import FilePatch, Run
from partitions.roles import Role

WAYS = ("rename", "remove", "add a parameter")
_MOST_FILES = 15
_PARAMETERS = dict.fromkeys(("java", "csharp", "c", "cpp"), "int extra") | {
    "go": "extra int",
    "rust": "extra: u8",
    "typescript": "extra: number",
    "php": "$extra",
}
_OPENING = r"\((\s*(?:&?(?:mut )?self|cls)\b\s*,?)?"


class Break(NamedTuple):
    way: str
    name: str
    patches: list[FilePatch]
    path: str  # of the use that was left behind
    line: int


def breaks(index: Index, language: str, draw: random.Random) -> Iterator[Break]:
    """Yield at most one break for each source file of a language, in random order."""
    tree = Diff(index, Changes({}), None).after
    paths = [path for path in index.pool.paths() if index.plan.role_of(path) is Role.SOURCE]
    paths = [path for path in paths if language_of(path).name == language]
    made: Counter[str] = Counter()
    for path in draw.sample(paths, len(paths)):
        definitions = [one for file in tree.files([path]) for one in file.definitions if _is_breakable(one)]
        way = min(WAYS, key=made.__getitem__)
        attempts = (
            _broken(index, tree, one, way, draw) for one in draw.sample(definitions, len(definitions))[:5]
        )
        if found := next(filter(None, attempts), None):
            made[way] += 1
            yield found


def _is_breakable(one: Definition) -> bool:
    is_constant = one.entity.kind == "field" and one.name.isupper()
    is_function = one.entity.kind in ("function", "method") and one.name != one.owner
    return (is_constant or is_function) and one.name.isidentifier() and is_distinctive(one.name)


def _broken(index: Index, tree: Tree, target: Definition, way: str, draw: random.Random) -> Break | None:
    name = target.name
    if len(tree.holders(name)) > _MOST_FILES:
        return None
    files = tree.spelling(target.file.family, name)
    definitions = [one for file in files for one in file.defining(name)]
    # C++ declares a method in one file and defines it in another.
    is_one = len(definitions) == len({one.file for one in definitions}) <= 1 + (target.file.family == "c")
    if not is_one or any(one.owner != target.owner for one in definitions) or _overrides(target):
        return None
    uses = {(file.path, line) for file in files for line in _using_lines(file, target)}
    uses -= {
        (one.file.path, line)
        for one in definitions
        for line in range(one.entity.start_line, one.entity.end_line + 1)
    }
    own = sorted(use for use in uses if index.plan.role_of(use[0]) in (Role.SOURCE, Role.TEST))
    has_plain_parameters = re.match(r"\((?!void\))[^()=?]*\)", target.tail) and not re.search(
        r"\.\.\.|[(,]\s*\*|params ", target.tail.partition(")")[0]
    )
    if not own or (way == "add a parameter" and (target.entity.kind == "field" or not has_plain_parameters)):
        return None
    path, line = draw.choice(own)
    patches = [_patch(file, target, way, uses, (path, line)) for file in files]
    [runs] = [patch.runs for patch in patches if patch.old == path]
    shift = sum(len(run.added) - len(run.removed) for run in runs if run.old_line < line)
    return Break(way, name, [patch for patch in patches if patch.runs], path, line + shift)


def _overrides(target: Definition) -> bool:
    """Without an override, its callers reach the base's method and nothing breaks."""
    owners = target.file.defining(target.owner) if target.file.family == "rust" else []
    in_trait = any(
        one.entity.implements and one.entity.start_line <= target.line <= one.entity.end_line
        for one in owners
    )
    return in_trait or "override" in (target.head + target.tail.partition("{")[0]).lower()


def _using_lines(file: SourceFile, target: Definition) -> list[int]:
    if target.entity.kind != "field":
        calls = zip(file.outline.call_names, file.outline.call_lines, strict=True)
        return [
            line for called, line in calls if called == target.name and f"{called}(" in file.lines[line - 1]
        ]
    as_value = re.compile(rf"""[^"'`#/*]*(?:[(=]|return )[\w.: ]*\b{target.name}\b(?! *=[^=])""").match
    return [
        number
        for number, line in enumerate(file.lines, 1)
        if as_value(line)
        and file.lines[number - 1].strip() == file.code[slice(*file.span(number, number))].strip()
    ]


def _patch(
    file: SourceFile, target: Definition, way: str, uses: set[tuple[str, int]], left: tuple[str, int]
) -> FilePatch:
    name, runs, shift = target.name, list[Run](), 0
    cut = {
        line
        for _, entity in file.defining(name)
        if way == "remove"
        for line in range(entity.start_line, entity.end_line + 1)
    }
    for number, line in enumerate(file.lines, 1):
        if way == "add a parameter":
            extra = "0" if (file.path, number) in uses else _PARAMETERS.get(file.language.name, "extra")
            edited = re.sub(rf"\b{name}{_OPENING}", partial(_with_first, extra), line)
        else:
            edited = re.sub(rf"\b{name}\b", f"{name}_NEW" if name.isupper() else f"{name}Anew", line)
        if (file.path, number) != left and (number in cut or edited != line):
            added = () if number in cut else (edited,)
            runs.append(Run(number, number + shift, (line,), added, (), len(runs)))
            shift += len(added) - 1
    return FilePatch(file.path, file.path, tuple(runs))


def _with_first(extra: str, opening: re.Match[str]) -> str:
    return opening[0] + (", " if opening[1] and not opening[1].endswith(",") else "") + f"{extra}, "
