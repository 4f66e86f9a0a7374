"""A call that fitted its function's parameters before the change no longer does."""

from collections.abc import Iterator

from coordinator.findings.diff import Diff
from coordinator.findings.kind import Flaw, Kind
from coordinator.findings.meaning import files_near, meant_uses
from coordinator.findings.signatures import Signature, call_at, signature_at
from coordinator.findings.source import Definition, SourceFile, Use
from coordinator.result import Level

_UNCHECKED_ARITY = ("javascript", "flow", "vue", "svelte")  # a missing argument is only undefined there


def _find(diff: Diff) -> Iterator[Flaw]:
    for old, new in diff.code_edits:
        if old and new:
            before, after = _signatures(old), _signatures(new)
            for name, overloads in after.items():
                then, now = [one for _, one in before.get(name, ())], [one for _, one in overloads]
                if then and then != now:
                    yield from _unfit_calls(diff, [one for one, _ in overloads], then, now)


def _signatures(file: SourceFile) -> dict[str, list[tuple[Definition, Signature]]]:
    """Return each function's overloads, by its qualified name."""
    overloads: dict[str, list[tuple[Definition, Signature]]] = {}
    for one in file.definitions:
        is_function = one.entity.kind in ("function", "method") and one.name.isidentifier()
        if is_function and (signature := signature_at(file, one.offset + len(one.name), bool(one.owner))):
            overloads.setdefault(one.entity.name, []).append((one, signature))
    return overloads


def _unfit_calls(
    diff: Diff, overloads: list[Definition], then: list[Signature], now: list[Signature]
) -> Iterator[Flaw]:
    function = _as_called(overloads[0])
    declarations = list(_declarations(diff, function))
    for use, level in meant_uses(diff, function, {*overloads, *(one for one, _ in declarations)}):
        call = None if use.is_prototype else call_at(use.file, use.end)
        if call is None or all(signature.misfit(call) for signature in then):
            continue
        misfits = [signature.misfit(call) for signature in (*now, *(one for _, one in declarations))]
        if all(misfits) and (checked := _level_in(use, level, misfits[0])):
            where = f"{function.entity.name} in {function.file.path}"
            yield Flaw(use.file.path, use.line, checked, f"{where} now {misfits[0]}")


def _as_called(function: Definition) -> Definition:
    """Return the definition whose name callers write: the class for a constructor, or else the function."""
    if function.name not in (function.owner, *function.file.language.constructors.split()):
        return function
    classes = (one for one in function.file.defining(function.owner) if one.entity.kind == "class")
    return next(classes, function)


def _declarations(diff: Diff, function: Definition) -> Iterator[tuple[Definition, Signature]]:
    """Yield a C or C++ function's declarations in other files, since only those have its defaults."""
    for file in files_near(diff, function) if function.file.family == "c" else ():
        members = [
            one for one in file.defining(function.name) if one.owner in (function.owner, function.name)
        ]
        prototypes = [use for use in file.uses(function.name) if use.is_prototype]
        places = [(one, one.offset) for one in members if file is not function.file]
        for one, offset in places + [(function, use.offset) for use in prototypes]:
            if signature := signature_at(file, offset + len(function.name)):
                yield one, signature


def _level_in(use: Use, level: Level, misfit: str) -> Level | None:
    if use.file.language.name in (*_UNCHECKED_ARITY, "php") and misfit.startswith("takes"):
        return None  # further arguments are ignored there
    return "warning" if use.file.language.name in _UNCHECKED_ARITY else level


KIND = Kind("unfit-call", "A call no longer fits its function's parameters.", _find)
