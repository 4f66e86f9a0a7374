"""Reads every manifest of a snapshot, and joins what they declare into one workspace."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from msgspec import msgpack, structs

from partitions.globs import is_wild, matching
from partitions.manifests.reader import Files, Members, Reader, places
from partitions.manifests.workspace import Package, Purpose, Workspace

_MAX_PROBLEM = 120  # characters: a parser's complaint may quote the file
_MAX_WARNINGS = 5  # more would bury the answer
_MAX_WILD_GLOBS = 200  # of one workspace, since each is tried on every package


def read_workspace(
    files: Files, readers: Iterable[Reader], purpose_of: Callable[[str], Purpose | None]
) -> Workspace:
    """`purpose_of` judges a manifest by its path, and gives None for one that is not the project's own."""
    packages: list[Package] = []
    lists: list[Members] = []
    warnings = []
    for path, reader in _manifests(files.paths, readers):
        if (purpose := purpose_of(path)) is None:
            continue
        try:
            declared = list(reader.read(path, files))
            _check_text(declared)
        except (ValueError, RecursionError) as error:
            if not purpose:  # fixtures and templates are often broken on purpose
                warnings.append(unreadable(path, error))
            continue
        for found in declared:
            if isinstance(found, Members):
                lists.append(found)
            else:
                packages.append(structs.replace(found, purpose=found.purpose or purpose))
    packages = _merged(packages)
    return Workspace(tuple(packages), tuple(within_limit(warnings)), tuple(sorted(_listed(packages, lists))))


def within_limit(warnings: list[str]) -> list[str]:
    more = len(warnings) - _MAX_WARNINGS
    return [*warnings[:_MAX_WARNINGS], f"{more} more manifests cannot be read"] if more > 1 else warnings


def _manifests(paths: Sequence[str], readers: Iterable[Reader]) -> Iterator[tuple[str, Reader]]:
    by_name = {name: reader for reader in readers for name in reader.names.split()}
    endings = tuple(name.rpartition("*")[2] for name in by_name)
    for path in paths:
        if path.endswith(endings):
            name = path.rpartition("/")[2]
            if pattern := next((pattern for pattern in by_name if fnmatchcase(name, pattern)), None):
                yield path, by_name[pattern]


def _check_text(declared: list[Package | Members]) -> None:
    """JSON can spell half of a surrogate pair, which could be neither cached nor sent to a worker."""
    msgpack.encode(declared)


def unreadable(path: str, error: Exception) -> str:
    """Return the warning about a broken manifest."""
    problem = "nested too deeply" if isinstance(error, RecursionError) else " ".join(str(error).split())
    problem = problem[:_MAX_PROBLEM].encode(errors="replace").decode()
    return f"{path} cannot be read ({problem}), so domains and imports there follow the folders"


def _merged(packages: list[Package]) -> list[Package]:
    """Several manifests may describe one package, as `pyproject.toml` and `setup.py` do. One names it."""
    names = {(one.folder, one.ecosystem): one.name for one in reversed(packages) if one.name}
    groups = defaultdict(list)
    for one in sorted(packages, key=lambda one: not one.name):
        groups[one.folder, one.ecosystem, one.name or names.get((one.folder, one.ecosystem), "")].append(one)
    return [
        Package(
            ecosystem,
            folder,
            name,
            roots=tuple(dict.fromkeys(root for one in group for root in one.roots)),
            entries=tuple(dict.fromkeys(entry for one in group for entry in one.entries)),
            dependencies=tuple(sorted({other for one in group for other in one.dependencies})),
            purpose=max(one.purpose for one in group),
            aliases=tuple(dict.fromkeys(alias for one in group for alias in one.aliases)),
        )
        for (folder, ecosystem, name), group in sorted(groups.items())
    ]


def _listed(packages: list[Package], lists: list[Members]) -> set[str]:
    folders = defaultdict(list)  # sorted, as the packages are
    for package in packages:
        folders[package.ecosystem].append(package.folder)
    listed: set[str] = set()
    for ecosystem, folder, globs in lists:
        own: set[str] = set()
        wild = 0
        for glob in globs:
            if (wild := wild + is_wild(glob)) > _MAX_WILD_GLOBS:
                break
            for place in places(folder, glob.removeprefix("!")):
                found = matching(folders[ecosystem], place)
                (own.difference_update if glob.startswith("!") else own.update)(found)
        listed |= own
    return listed
