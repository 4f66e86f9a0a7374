"""Whether a use of a name means one definition: surely, probably or not. No build is needed."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from coordinator.findings.diff import Diff, Tree
from coordinator.findings.source import Definition, SourceFile, Use, is_distinctive
from coordinator.result import Level
from coordinator.retrieval.imports import import_name
from coordinator.retrieval.receivers import OWN_OBJECT, declared_types
from domain_workers.languages.outline import Import
from domain_workers.text.tokens import loosely

# A file of these families sees only what it imports, one of the next also its folder, and any other sees all.
IMPORTING = ("python", "javascript", "rust")
_PACKAGED = ("go", "java")
_FEW_FILES = 30  # that hold a plain word, and so can all be read


def files_near(diff: Diff, definition: Definition) -> list[SourceFile]:
    """Return the files after the change that may use or define a name. A plain word must have its context."""
    (file, _), name, tree = definition, definition.name, diff.after
    if is_distinctive(name) or len(tree.holders(name)) <= _FEW_FILES:
        return tree.spelling(file.family, name)
    context = definition.owner or import_name(file.path, tree.table)
    beside = tree.table.files_in(file.path.rpartition("/")[0]) if file.family in _PACKAGED else [file.path]
    holders, beside = set(tree.holders(name)), [*beside, *sorted(diff.paths)]
    near = [
        other for other in tree.files(filter(holders.__contains__, beside)) if other.family == file.family
    ]
    near += tree.lineage(file.family, [definition.owner]).files if definition.owner else []
    return list(dict.fromkeys(near + tree.spelling(file.family, name, context)))


def meant_uses(
    diff: Diff, definition: Definition, overloads: Collection[Definition] = ()
) -> Iterator[tuple[Use, Level]]:
    """Yield the uses after the change that mean a definition or its overloads. A sure one is an "error"."""
    files = files_near(diff, definition)
    rivals = [
        one for file in files for one in file.defining(definition.name) if one not in (definition, *overloads)
    ]
    judge = _as_member if definition.owner else _as_free_name
    for file in files:
        for use in file.uses(definition.name) if diff.is_own(file.path) else ():
            if not use.is_binding and (level := judge(diff, use, definition, rivals)):
                yield use, level


def naming_imports(file: SourceFile, name: str) -> list[Import]:
    """Return the statements that import something of this name."""
    named = [one for one in file.outline.imports if name in one.names or _last_part(one.module) == name]
    # An outline also counts the use of a class of Java's own package as an import.
    return [one for one in named if file.family != "java" or "import" in file.lines[one.line - 1]]


def module_imports(file: SourceFile, name: str) -> list[Import]:
    """Return the statements by which a file knows a module under this name, which may be an alias."""
    alias = re.compile(
        rf"\bas {name}\b|^\s*+(?:import |const |let |var )?{name}(?: from | ?= ?require\(| \")"
    )
    return [
        one
        for one in (file.outline.imports if name else ())
        if alias.search(file.lines[one.line - 1]) or name in (*one.names, re.split(r"[^\w-]", one.module)[-1])
    ]


def _last_part(module: str) -> str:
    return re.split(r"[.:\\]", module)[-1]


@lru_cache(maxsize=64)
def binds(file: SourceFile, name: str) -> bool:
    """Tell whether a file gives the name to a variable, a parameter or a macro of its own."""
    is_label = re.compile(r"\??:(?!:)|=(?!=)").match  # of an argument or in a literal, which shadows nothing
    return any(
        use.is_binding
        and not (use.before.rstrip().endswith(("(", ",", "{")) and is_label(file.code, use.end))
        for use in file.uses(name)
    )


def offers(tree: Tree, paths: Sequence[str], name: str, depth: int = 3) -> bool:
    """Tell whether one of some modules may have a name, of its own or by passing on all of another's."""
    for file in tree.files(paths):
        if not file.is_code or "\ndef __getattr__" in file.text or _may_export(file, name):
            return True
        for statement in (one for one in file.outline.imports if _is_wildcard(file, one)):
            targets = tree.targets(file, [statement])
            if not targets or not depth or offers(tree, targets, name, depth - 1):
                return True
    return False


def _may_export(file: SourceFile, name: str) -> bool:
    """Tell whether other files may get a name from this one.

    A mention that is no call may be an export, an assignment or an entry of a table.
    """
    if name not in file.text:
        return False
    is_quoted = re.search(rf"""["']{name}["']""", file.text) and not file.offsets(name)
    uses = [use for use in file.uses(name) if not file.code.startswith("(", use.end)]
    if file.family != "javascript":
        uses = [use for use in uses if use.is_binding or file.family == "rust"]
    return bool(is_quoted or uses or file.defining(name) or naming_imports(file, name))


def _is_wildcard(file: SourceFile, statement: Import) -> bool:
    return "*" in statement.names and not re.search(r"\*\s+as\b", file.lines[statement.line - 1])


def _sees(diff: Diff, user: SourceFile, path: str) -> bool:
    """Tell whether a file has another in view, before the change or after it."""
    folder = path.rpartition("/")[0]
    if user.path == path or (user.family in _PACKAGED and user.path.rpartition("/")[0] == folder):
        return True
    versions = ((tree, tree.file(user.path) or user) for tree in (diff.before, diff.after))
    return any(path in tree.targets(file, file.outline.imports) for tree, file in versions)


def _as_free_name(diff: Diff, use: Use, definition: Definition, rivals: list[Definition]) -> Level | None:
    user, name, path = use.file, use.name, definition.file.path
    rivals = [one for one in rivals if use.receiver is None or one.owner in ("", use.receiver)]
    if any(one.owner and one.owner == use.receiver for one in rivals):
        return None
    is_unique = not rivals and is_distinctive(name)
    if use.receiver is not None:
        if statements := module_imports(user, use.receiver):
            return _as_imported(diff, user, statements, definition, is_unique)
        if loosely(use.receiver) == loosely(import_name(path, diff.after.table)) and is_unique:
            return "warning" if binds(user, use.receiver) else "error"
        return "warning" if is_unique and _may_be_module(use) else None
    if binds(user, name) or any(one.file is user for one in rivals):
        return None
    if statements := naming_imports(user, name):
        return _as_imported(diff, user, statements, definition, is_unique)
    if user.family in IMPORTING or user.family in _PACKAGED:
        if any(_sees(diff, user, one.file.path) for one in rivals):
            return None
        if _sees(diff, user, path):
            return "error" if user.path == path or user.family in _PACKAGED or is_distinctive(name) else None
        return "warning" if is_unique else None
    return "error" if is_unique or (not rivals and user.path == path) else None


def _may_be_module(use: Use) -> bool:
    """Tell whether a receiver that no import names may still stand for a module or a namespace."""
    if use.file.family in ("go", "java") or use.receiver in OWN_OBJECT - {"super"}:
        return False
    return use.before.endswith("::") or use.file.family in ("python", "javascript")


def _as_imported(
    diff: Diff, user: SourceFile, statements: list[Import], definition: Definition, is_unique: bool
) -> Level | None:
    path, name = definition.file.path, definition.name
    then, now = (tree.targets(user, statements) for tree in (diff.before, diff.after))
    if definition.file is diff.after.file(path):  # it still stands
        return "error" if path in now or (now and is_unique) else None
    if offers(diff.after, now, name):
        return None  # if that file only passes it on, the finding is there
    return "error" if path in then or (then and is_unique) else None


def _as_member(diff: Diff, use: Use, definition: Definition, rivals: list[Definition]) -> Level | None:
    user, receiver = use.file, use.receiver
    is_unique = not rivals and is_distinctive(use.name)
    if (statements := naming_imports(user, use.name)) and receiver != definition.owner:
        # It is a static import or an inner class's, or else the file means another thing of this name.
        is_ours = any(definition.owner in (*re.split(r"\W", one.module), *one.names) for one in statements)
        if receiver is None or any(one.line == use.line for one in statements):
            return "error" if is_ours and is_unique else None
    if receiver is None and (not user.language.implies_self or binds(user, use.name)):
        return None
    if receiver is None or receiver in OWN_OBJECT:
        types = user.owners_at(use.line)
    elif receiver == definition.owner:
        types = {receiver}
    else:
        types = declared_types(receiver, user.lines)
    lineage = diff.after.lineage(user.family, types)
    if definition.owner not in lineage.names:
        is_elsewhere = bool(types) and lineage.is_known and receiver is not None
        return "warning" if is_unique and not is_elsewhere else None
    if any(one.owner in lineage.names or (receiver is None and not one.owner) for one in rivals):
        return None
    if len(diff.after.classes(user.family, definition.owner)) > 1 and not _sees(
        diff, user, definition.file.path
    ):
        return "warning" if is_unique else None
    if lineage.is_known and len(types) == 1:
        return "error"
    return "warning" if is_distinctive(use.name) else None
