"""Globs over whole paths, as git and package managers write them: `*` stays in a folder, `**` does not."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

_WILDCARDS = "*?["


def is_wild(glob: str) -> bool:
    return any(mark in glob for mark in _WILDCARDS)


def starting_with(paths: Sequence[str], start: str) -> Sequence[str]:
    """`paths` is sorted."""
    return paths[bisect_left(paths, start) : bisect_left(paths, start + "\U0010ffff")]


def matching(paths: Sequence[str], glob: str, folder: str = "") -> Iterator[str]:
    """Those of the sorted `paths` that a glob written in `folder` matches."""
    base = f"{folder}/" if folder else ""
    if not is_wild(glob):
        at = bisect_left(paths, base + glob)
        yield from (path for path in paths[at : at + 1] if path == base + glob)
        return
    parts = glob.split("/")
    if parts[-1] == "**":  # all that is inside, and not the folder itself
        parts.append("*")
    start = glob[: min(at for mark in _WILDCARDS if (at := glob.find(mark)) >= 0)]
    ending = glob[max(map(glob.rfind, "*?]/")) + 1 :]
    for path in starting_with(paths, base + start):
        if path.endswith(ending) and matches(path[len(base) :].split("/"), parts):
            yield path


def matches(names: list[str], parts: list[str]) -> bool:
    """On a mismatch only the latest `**` takes one more folder, which is enough and never exponential."""
    name = part = 0
    retry: tuple[int, int] | None = None
    while name < len(names):
        if part < len(parts) and parts[part] == "**":
            part += 1
            retry = name + 1, part
        elif part < len(parts) and fnmatchcase(names[name], parts[part]):
            name, part = name + 1, part + 1
        elif retry:
            name, part = retry
            retry = name + 1, part
        else:
            return False
    return part == len(parts)
