"""An interface gets a new required member, and one of its implementers lacks it."""

import re
from collections.abc import Iterator

from coordinator.findings.diff import Diff
from coordinator.findings.kind import Flaw, Kind
from coordinator.findings.source import Definition, is_distinctive
from coordinator.result import Level

_ABSTRACT_TYPE = r"\b(?:interface|trait|protocol|abstract)\b|@interface"
_INTERFACE = r"(?<!@)\b(?:interface|trait|protocol)\b"
_ABSTRACT_MEMBER = r"\babstract(?:method)?\b"
_NO_BODY = r"(?!\?)[^{=]*+$"
_PURE = r"=\s*0\s*;"
_MOST_IMPLEMENTERS = 300  # that are followed, through abstract classes


def _find(diff: Diff) -> Iterator[Flaw]:
    new_types = {(one.file, one.name) for one in diff.added if one.entity.kind == "class"}
    for member in diff.added:
        owners = [one for one in member.file.defining(member.owner) if one.entity.kind == "class"]
        if not owners or (member.file, member.owner) in new_types or not _is_required(member, owners[0]):
            continue
        what = f"{member.name}, which {member.owner} in {member.file.path} now requires"
        if member.file.family == "go":
            for method in _go_implementers(diff, member):
                message = f"{method.owner} has the other methods but lacks {what}"
                yield Flaw(method.file.path, method.line, "warning", message)
            continue
        for implementer in _implementers(diff, owners[0]):
            if level := _lack(diff, implementer, member):
                yield Flaw(implementer.file.path, implementer.line, level, f"{implementer.name} lacks {what}")


def _lack(diff: Diff, implementer: Definition, member: Definition) -> Level | None:
    """Return how surely a class lacks a member, unless it or a base may have it."""
    file, entity = implementer
    lineage = diff.after.lineage(file.family, set(entity.extends + entity.implements) - {member.owner})
    # Rust has the member in this very block. Other languages may define it elsewhere in the file.
    suppliers = lineage.files if file.family == "rust" else [file, *lineage.files]
    if member.name in implementer.tail:
        return None
    if any(other.offsets(member.name) for other in suppliers if other is not member.file):
        return None
    has_macro = re.search(r"(?m)^[ \t]*+\w++!", implementer.tail)
    return "error" if lineage.is_known and not has_macro else "warning"


def _is_required(member: Definition, owner: Definition) -> bool:
    if member.entity.kind != "method":
        return False
    is_pure = member.file.family == "c" and re.search(_PURE, member.tail)
    if is_pure or re.search(_ABSTRACT_MEMBER, member.head):
        return True
    is_interface = re.search(_INTERFACE, f"{owner.head}{owner.tail.partition('{')[0]}")
    return bool(is_interface and re.match(_NO_BODY, member.tail.replace("=>", "")))


def _is_abstract(found: Definition) -> bool:
    has_abstract_member = "abstractmethod" in found.tail or "ABC" in found.entity.extends
    is_pure = found.file.family == "c" and re.search(_PURE, found.tail)
    return bool(re.search(_ABSTRACT_TYPE, found.head) or has_abstract_member or is_pure)


def _implementers(diff: Diff, interface: Definition) -> Iterator[Definition]:
    """Yield the concrete classes below an interface, unless another type has its name."""
    tree, family, bases = diff.after, interface.file.family, [interface.name]
    if len({one.file for one in tree.classes(family, interface.name)}) > 1:
        return
    for base in bases:  # the list grows as abstract classes are found
        for file in tree.spelling(family, base) if len(bases) < _MOST_IMPLEMENTERS else ():
            for one in file.definitions:
                if base not in one.entity.extends + one.entity.implements or not diff.is_own(file.path):
                    continue
                if not _is_abstract(one):
                    yield one
                elif family != "rust" and one.name not in bases:
                    bases.append(one.name)


def _go_implementers(diff: Diff, member: Definition) -> Iterator[Definition]:
    """Go declares no implementers. Yield a method of each type that has all the older ones, but not this."""
    old = diff.before.file(member.file.path)
    older = {one.name for one in old.definitions if one.owner == member.owner} if old else set()
    if len(older) < 2 and not any(map(is_distinctive, older)):
        return
    for file in diff.after.spelling("go", *sorted(older)):
        methods = [one for one in file.definitions if one.name in older and "func" in one.head]
        for owner in sorted({one.owner for one in methods} - {""}):
            own = [one for one in methods if one.owner == owner]
            newer = diff.after.spelling("go", member.name, owner)
            has_it = any(one.owner == owner for other in newer for one in other.defining(member.name))
            embeds = any(one.entity.extends for one in diff.after.classes("go", owner))
            if len(own) == len(older) and not (has_it or embeds) and diff.is_own(file.path):
                yield own[0]


KIND = Kind("missing-member", "A new required member of an interface is missing from an implementer.", _find)
