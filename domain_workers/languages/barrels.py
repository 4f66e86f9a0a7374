"""A barrel is a file that hands on what others define, as `index.ts` and `lib.rs` do.

A name that is imported from a barrel lies where the barrel imports it from, by that name or by a wildcard.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec.structs import replace

from domain_workers.languages.outline import Import
from domain_workers.languages.paths import PathTable, without_extension

_MAX_HOPS = 4  # a package's, a folder's and a component's index make three

_Asked = tuple[str, str]  # a barrel, and a name that is wanted from it


def behind_barrels(
    table: PathTable,
    importers: Mapping[str, list[Import]],
    imports_of: Callable[[list[str]], Mapping[str, list[Import]]],
    definers_of: Callable[[list[str]], Mapping[str, set[str]]],
) -> dict[str, list[str]]:
    """For each importer, the files that barrels lead its names to. Both look-ups take many keys at once."""
    starts = {path: list(_asked_by(table, path, statements)) for path, statements in importers.items()}
    named: dict[_Asked, list[str]] = {}
    onward: dict[_Asked, list[_Asked]] = {}
    wildcards: dict[str, set[str]] = {}
    pending = {asked for start in starts.values() for asked in start}
    for _ in range(_MAX_HOPS):
        wanted = defaultdict(list)
        for barrel, name in sorted(pending - named.keys()):
            wanted[barrel].append(name)
        for barrel, statements in imports_of(list(wanted)).items() if wanted else ():
            by_name = {name: statement for statement in statements for name in statement.names}
            whole = [replace(statement, names=("*",)) for statement in statements if "*" in statement.names]
            wildcards[barrel] = set(table.imported(barrel, whole))
            inner = [path for path in sorted(wildcards[barrel]) if _is_barrel(table, path)]
            for name in wanted[barrel]:
                if statement := by_name.get(name):
                    files = table.imported(barrel, [replace(statement, names=(name,))])
                    # `export { default as Name } from` takes it under another name.
                    names = {name} | {"default"} & set(statement.names)
                    steps = [(path, one) for path in files if _is_barrel(table, path) for one in names]
                else:
                    files, steps = [], [(path, name) for path in inner]
                named[barrel, name], onward[barrel, name] = files, steps
                pending.update(steps)

    # A wildcard does not say what it brings, so the file must define the name.
    unnamed = [(barrel, name) for (barrel, name), files in named.items() if not files and wildcards[barrel]]
    definers = definers_of(sorted({name for _, name in unnamed}))
    for barrel, name in unnamed:
        named[barrel, name] = list(definers[name] & wildcards[barrel])
    return {
        path: sorted({file for asked in _reached(start, onward) for file in named.get(asked, ())} - {path})
        for path, start in starts.items()
    }


def _is_barrel(table: PathTable, path: str) -> bool:
    return without_extension(path).rpartition("/")[2] in table.system_of(path).barrel_stems


def _asked_by(table: PathTable, importer: str, statements: list[Import]) -> Iterator[_Asked]:
    for statement in statements if table.system_of(importer).barrel_stems else ():
        for path in table.imported(importer, [statement]) if statement.names else ():
            if _is_barrel(table, path):
                yield from ((path, name) for name in statement.names if name != "*")


def _reached(start: Iterable[_Asked], onward: Mapping[_Asked, list[_Asked]]) -> set[_Asked]:
    reached = newest = set(start)
    while newest := {step for asked in newest for step in onward.get(asked, ())} - reached:
        reached = reached | newest
    return reached
