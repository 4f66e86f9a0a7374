"""A name or a module that the change removed, renamed or moved is still used or imported."""

import re
from collections.abc import Iterator

from coordinator.findings.diff import Diff
from coordinator.findings.kind import Flaw, Kind
from coordinator.findings.meaning import IMPORTING, binds, meant_uses, naming_imports, offers
from coordinator.findings.source import Definition, SourceFile
from coordinator.retrieval.imports import import_name

_OVERRIDE = r"(?i)\boverride\b"


def _find(diff: Diff) -> Iterator[Flaw]:
    gone_classes = {(one.file, one.name) for one in diff.removed if one.entity.kind == "class"}
    for definition in diff.removed:
        # The uses of a class that is gone are reported, and those of its members would only repeat them.
        if (definition.file, definition.owner) not in gone_classes and _is_gone(diff, definition):
            what = f"{definition.entity.name} is no longer defined in {definition.file.path}"
            for use, level in meant_uses(diff, definition):
                doubt = "is still used here" if level == "error" else "may be what is used here"
                yield Flaw(use.file.path, use.line, level, f"{what}, but {doubt}")
    for old, new in diff.code_edits:
        if old and diff.after.file(old.path) is None:
            yield from _importers(diff, old, f"was moved to {new.path}" if new else "was deleted")


def _is_gone(diff: Diff, definition: Definition) -> bool:
    """Tell whether nothing takes the place of a definition: a base's member, an import or a variable."""
    name, file = definition.name, diff.after.file(definition.file.path)
    if file and not file.defining(name) and definition.file.lines[definition.line - 1] in file.lines:
        return False  # it still stands, in code that the parser now fails on
    if definition.entity.kind == "field" and not name.lstrip("_")[:1].isupper():
        return False  # outlines also count keys and attributes as fields, and those come and go
    if definition.entity.kind == "class" and definition.file.family not in IMPORTING:
        # Where a class is found by its namespace, any file may hold it.
        folder = definition.file.path.rpartition("/")[0]
        homes = [one.file.path for one in diff.after.classes(definition.file.family, name)]
        if any(definition.file.family != "java" or home.rpartition("/")[0] == folder for home in homes):
            return False
    if definition.owner:
        is_constructor = name in (definition.owner, *definition.file.language.constructors.split())
        is_special = is_constructor or name.startswith("__")
        return not (is_special or re.search(_OVERRIDE, definition.head + definition.tail.partition("{")[0]))
    if file is None:
        return True
    wildcards = [one for one in file.outline.imports if "*" in one.names and file.family == "python"]
    is_passed_on = offers(diff.after, diff.after.targets(file, wildcards), name)
    return not (binds(file, name) or naming_imports(file, name) or is_passed_on)


def _importers(diff: Diff, module: SourceFile, fate: str) -> Iterator[Flaw]:
    if module.family not in (*IMPORTING, "c", "ruby"):  # the others import by the names of definitions
        return
    name = import_name(module.path, diff.before.table)
    message = f"{module.path} {fate}, but is still imported here"
    for file in diff.after.files(filter(diff.is_own, diff.after.holders(name))):
        for statement in file.outline.imports if file.family == module.family else ():
            if module.path in diff.before.targets(file, [statement]):
                now = diff.after.targets(file, [statement])
                # `from package import module` finds the package even without the module.
                is_replaced = name in map(diff.after.table.stem_of, now) or offers(diff.after, now, name)
                if not now or (name in statement.names and not is_replaced):
                    yield Flaw(file.path, statement.line, "error", message)


KIND = Kind("removed-name", "A name that was removed, renamed or moved is still used or imported.", _find)
