"""The change uses a name of this project that nothing defines."""

import builtins
import re
from collections.abc import Iterator

import numpy as np

from coordinator.findings.diff import Diff
from coordinator.findings.kind import Flaw, Kind
from coordinator.findings.meaning import binds, module_imports, naming_imports, offers
from coordinator.findings.source import SourceFile, Use, is_distinctive
from coordinator.result import Level
from coordinator.retrieval.receivers import OWN_OBJECT, declared_types
from domain_workers.index.fields import mention_key
from domain_workers.languages.outline import Import

_NAME = re.compile(r"(?<!\w)[A-Za-z_]\w++")
# The compound names that Python, and the root classes of Java and JavaScript, bring without an import.
_BUILT_IN = {
    *dir(builtins),
    "WindowsError",
    "toString",
    "hashCode",
    "getClass",
    "notifyAll",
    "valueOf",
    "hasOwnProperty",
}
_OTHER_SPELLINGS = 3  # files
_SCRIPTS = ("", ".js", ".ts", ".jsx", ".tsx", ".mjs")


def _find(diff: Diff) -> Iterator[Flaw]:
    fresh: dict[str, list[Use]] = {}
    for edit in diff.code_edits:
        if (file := edit.after) is None or not diff.is_own(file.path):
            continue
        spans = [lines for _, lines in edit.replacements() if lines]
        for statement in file.outline.imports:
            if any(statement.line in lines or _adds_to(file, statement, lines) for lines in spans):
                yield from _unknown_imports(diff, file, statement)
        for lines in spans:
            for found in _NAME.finditer(file.code, *file.span(lines[0], lines[-1])):
                if is_distinctive(found[0]) and found[0] not in _BUILT_IN:
                    fresh.setdefault(found[0], []).append(Use(file, found[0], found.start()))
    for name in _only_used(diff, fresh):
        for use in fresh[name]:
            if judged := _judge(diff, use):
                level, scope = judged
                yield Flaw(use.file.path, use.line, level, f"{name} is used here, but {scope} it")


def _adds_to(file: SourceFile, statement: Import, lines: range) -> bool:
    """Tell whether some lines may be within an import that takes a line for each name."""
    return statement.line < lines[0] <= statement.line + len(statement.names)


def _unknown_imports(diff: Diff, file: SourceFile, statement: Import) -> Iterator[Flaw]:
    if file.family not in ("python", "javascript"):
        return
    tree, module = diff.after, statement.module
    if not (targets := tree.targets(file, [statement])):
        stem, dot, ending = module.rpartition("/")[2].partition(".")
        is_code = file.family == "python" or dot + ending in _SCRIPTS
        # A build may make the module, or the snapshot may skip it.
        is_known = any(stem in path for path in diff.index.skipped) or "dist" in module or "build" in module
        if module.startswith(".") and module.strip("./") and is_code and not is_known:
            yield Flaw(
                file.path, statement.line, "warning", f"{module} is imported here, but no such file exists"
            )
        return
    for name in statement.names:
        is_module = any(tree.table.stem_of(path) == name for path in targets) or tree.table.has_stem(name)
        if name not in ("*", "default") and not is_module and not offers(tree, targets, name):
            line = next((use.line for use in file.uses(name) if use.line >= statement.line), statement.line)
            yield Flaw(
                file.path, line, "error", f"{name} is imported here, but {targets[0]} does not define it"
            )


def _only_used(diff: Diff, fresh: dict[str, list[Use]]) -> Iterator[str]:
    """Yield the names that no file had before the change, and that the change uses but does not define."""
    names = [name for name in fresh if not any(name in old.text for old, _ in diff.edits if old)]
    counts = diff.index.pool.holders(np.array(list(map(mention_key, names)), np.uint32), 0).counts
    for name, count in zip(names, counts[:, 0].tolist(), strict=True):
        # The word index may have the changed files as they are now, and it ignores how a name is divided.
        if count > len(diff.edits) + _OTHER_SPELLINGS:
            continue
        if any(name in old.text for old in diff.before.files(diff.before.holders(name))):
            continue
        files = [new for _, new in diff.edits if new and name in new.text]
        if not any(_may_define(file, name) for file in files):
            yield name


def _may_define(file: SourceFile, name: str) -> bool:
    """Tell whether a file may define a name.

    A name in a string or in a file without a grammar may be made into a definition.
    """
    if not file.is_code or re.search(rf"""["'`:]{name}["'`,]""", file.text):
        return True
    is_set = re.compile(r"\s*+(?:[-+|]?=(?!=)|:(?!:))").match
    uses = file.uses(name)
    return bool(file.defining(name)) or any(
        use.is_binding or use.is_prototype or is_set(file.code, use.end) for use in uses
    )


def _judge(diff: Diff, use: Use) -> tuple[Level, str] | None:
    """Return how sure it is that a new name is meant to be the project's, and what should define it."""
    file, receiver, tree = use.file, use.receiver, diff.after
    if receiver is None:
        return _judge_bare(diff, use)
    if receiver in OWN_OBJECT:
        types = file.owners_at(use.line)
    else:
        is_type = receiver[:1].isupper() and not use.before.rstrip(".:").endswith(f".{receiver}")
        types = {receiver} if is_type else declared_types(receiver, file.lines)
    if len(types) == 1 and _is_own_type(diff, file, min(types)):
        return _judge_member(diff, file, min(types))
    resolved = [tree.targets(file, [statement]) for statement in module_imports(file, receiver)]
    # One of several namesakes may be a library's.
    if types or not resolved or not all(resolved) or binds(file, receiver):
        return None
    if offers(tree, [path for targets in resolved for path in targets], use.name):
        return None
    return "error" if file.family in ("go", "python") else "warning", f"{receiver} does not define"


def _judge_member(diff: Diff, user: SourceFile, owner: str) -> tuple[Level, str] | None:
    lineage = diff.after.lineage(user.family, [owner])
    if not lineage.is_known:
        return None
    # Annotations, macros, extensions and mixins can add members to a class.
    heads = " ".join(one.head for name in lineage.names for one in diff.after.classes(user.family, name))
    is_closed = user.language.name in ("java", "typescript") and not re.search(
        r"@|\b(?:enum|record|type)\b", heads
    )
    return "error" if is_closed else "warning", f"{owner} does not define"


def _is_own_type(diff: Diff, file: SourceFile, name: str) -> bool:
    if file.family == "go":  # which qualifies the types of other packages
        return not re.search(rf"\.{name}\b", file.code)
    statements = naming_imports(file, name)
    return bool(diff.after.targets(file, statements)) if statements else True


def _judge_bare(diff: Diff, use: Use) -> tuple[Level, str] | None:
    file, tree = use.file, diff.after
    if statements := naming_imports(file, use.name):
        is_own = file.family == "rust" and tree.targets(file, statements)
        return ("warning", "nothing defines") if is_own else None
    wildcards = [one for one in file.outline.imports if "*" in one.names]
    if not all(tree.targets(file, [one]) for one in wildcards):
        return None
    # Variables are bound in too many ways to tell. A capitalised name, or one that is only called, is none.
    is_type = use.name[0].isupper() and not file.lines[use.line - 1].lstrip().startswith(use.name)
    is_called = all(file.code.startswith("(", offset + len(use.name)) for offset in file.offsets(use.name))
    if file.family in ("go", "python") and (is_type or is_called):
        return "error", "nothing defines"
    is_method = file.family == "java" and is_called and not (is_type or use.before.endswith(("@", "new ")))
    if is_method and tree.lineage("java", file.owners_at(use.line)).is_known:
        return "warning", "nothing defines"
    return None


KIND = Kind("undefined-name", "The change uses a name of this project that nothing defines.", _find)
