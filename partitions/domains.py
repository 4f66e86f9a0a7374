"""A domain is a subsystem that a maintainer would recognise, named by its folder.

Each sizeable package of the workspace is one. From the top down, a folder is also divided among its
subfolders when it holds much of the source, and a large flat one by the stems of its files' names. Tests,
docs, examples and templates do not count as source, so their trees stay whole. A small project that is no
workspace is divided where its source branches.
Decisions compare sizes with coarse thresholds, so that one more file seldom moves any other.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field

TOP = "."
MIN_DOMAIN_FILES = 10  # a query pays a little for each domain, so smaller folders stay with their parent
MIN_MEMBER_FILES = 3  # where packages are few, a manifest marks even a small folder as a subsystem
MIN_BRANCHES = 3  # one or two subfolders are more often helpers than the project's plan
MIN_STEM_FILES = 4  # two pairs of a C file and its header
MIN_DIVIDED_SOURCES = 100  # fewer are searched in no time, and taken in at a glance
MAX_SUBDOMAINS = 24  # of one folder, besides its sizeable packages: about a screen of them
# A folder is large above (all sources ** this), which keeps the number of domains far below linear.
LARGE_EXPONENT = 0.82
_MIN_SHARED_STEM = 3  # letters: `geo` takes in `geohash`, but `t` does not take in `timeout`


@dataclass(slots=True)
class _Folder:
    """A folder, with the totals of everything below it."""

    files: int = 0
    sources: int = 0
    examples: int = 0  # source files in examples and templates, but for those of packages below
    in_members: int = 0  # of its files, those in packages below it that are domains already
    sources_in_members: int = 0
    children: list[str] = field(default_factory=list)

    @property
    def own_files(self) -> int:
        return self.files - self.in_members

    @property
    def own_sources(self) -> int:
        return self.sources - self.sources_in_members


def divide(
    paths: Sequence[str], sources: Set[str], packages: Set[str], gathered: Set[str]
) -> dict[str, list[str]]:
    """The paths by domain. `packages` are folders, and so are the examples and templates in `gathered`."""
    by_folder: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        by_folder[path.rpartition("/")[0]].append(path)
    tree, members = _tree(by_folder, sources, packages, gathered)
    rounded_sources = 1 << tree[""].sources.bit_length()
    large = max(MIN_DIVIDED_SOURCES, (rounded_sources * 0.75) ** LARGE_EXPONENT)
    roots = _domain_roots(tree, members, large)
    if len(members) <= 1:
        roots.update(_branches(tree, large))
    domains: defaultdict[str, list[str]] = defaultdict(list)
    names: dict[str, str] = {}
    for folder in tree:
        name = names[folder] = folder if folder in roots else names.get(folder.rpartition("/")[0], TOP)
        files = by_folder.get(folder, [])
        own = [path for path in files if path in sources]
        by_stem = _stem_domains(own) if len(own) > large and folder not in gathered else {}
        for path in files:
            domains[by_stem.get(path, name)].append(path)
    return domains


def _tree(
    by_folder: Mapping[str, list[str]], sources: Set[str], packages: Set[str], gathered: Set[str]
) -> tuple[dict[str, _Folder], set[str]]:
    """Every folder by its path, parents before children, and the packages that are domains."""
    tree = {"": _Folder()}
    for path, files in by_folder.items():
        count = sum(map(sources.__contains__, files))
        tree[path] = _Folder(len(files), 0, count) if path in gathered else _Folder(len(files), count)
    for path in by_folder:
        while (path := path.rpartition("/")[0]) not in tree:
            tree[path] = _Folder()
    least = MIN_MEMBER_FILES if 1 < len(packages) <= MAX_SUBDOMAINS else MIN_DOMAIN_FILES
    members = set()
    for path in sorted(tree, reverse=True)[:-1]:
        folder, parent = tree[path], tree[path.rpartition("/")[0]]
        # A project generator has little code of its own, and many templates.
        if is_member := path in packages and folder.own_sources + folder.examples >= least:
            members.add(path)
        parent.files += folder.files
        parent.sources += folder.sources
        parent.examples += 0 if is_member else folder.examples
        parent.in_members += folder.files if is_member else folder.in_members
        parent.sources_in_members += folder.sources if is_member else folder.sources_in_members
        parent.children.append(path)
    return dict(sorted(tree.items())), members


def _domain_roots(tree: dict[str, _Folder], members: Set[str], large: float) -> set[str]:
    roots = set(members)
    pending = [*_subdomains(tree, tree[""].children, members), *members]
    while pending:
        path = pending.pop()
        folder = tree[path]
        parts = _subdomains(tree, folder.children, members) if folder.own_sources > large else []
        pending += parts
        # A folder that only leads to others, like src/main/java, is no subsystem. Nor is a package's `src`.
        parent, _, name = path.rpartition("/")
        is_body = name in ("src", "lib") and parent in members
        if not is_body and folder.own_files - sum(tree[p].own_files for p in parts) >= MIN_DOMAIN_FILES:
            roots.add(path)
    return roots


def _branches(tree: dict[str, _Folder], large: float) -> list[str]:
    """Return the subfolders that share most of a small project's source, such as its sub-packages."""
    half, trunk = tree[""].sources / 2, tree[""]
    while heavy := [tree[path] for path in trunk.children if tree[path].sources > half]:
        trunk = heavy[0]
    sizes = {path: tree[path].sources for path in trunk.children if path[0] != "."}
    branches = _largest(sizes, MIN_MEMBER_FILES)
    holds_most = sum(sizes[path] for path in branches) > half
    return branches if holds_most and len(branches) >= MIN_BRANCHES and trunk.sources <= large else []


def _subdomains(tree: dict[str, _Folder], children: Iterable[str], members: Set[str]) -> list[str]:
    sizes = {path: tree[path].own_files for path in children if path not in members and path[0] != "."}
    return _largest(sizes, MIN_DOMAIN_FILES)


def _largest(sizes: Mapping[str, int], bar: int) -> list[str]:
    """The parts large enough to stand alone. The bar rises until few enough clear it."""
    while len(parts := [part for part, size in sizes.items() if size >= bar]) > MAX_SUBDOMAINS:
        bar += bar // 2
    return parts


def _stem_domains(paths: Sequence[str]) -> dict[str, str]:
    """For the files of one folder whose names begin alike, a domain such as `src/cluster*`."""
    folder = paths[0][: paths[0].rfind("/") + 1]
    by_word = defaultdict(list)
    for path in paths:
        if word := re.match(r"(?:[A-Z]?[a-z]++|[A-Z]++)[-_]?", path[len(folder) :]):
            # A letter or two are a stem only with their separator, as in `t_hash.c`.
            stem = word[0].rstrip("-_")
            by_word[stem if len(stem) > 1 else word[0]].append(path)
    groups: dict[str, list[str]] = {}
    stem = ""
    for name in sorted(by_word):
        if not (len(stem) >= _MIN_SHARED_STEM and name.startswith(stem)):
            stem = name
        groups.setdefault(stem, []).extend(by_word[name])
    # A stem that most of the folder shares, such as the project's own name, divides nothing.
    sizes = {stem: len(group) for stem, group in groups.items() if len(group) <= len(paths) / 2}
    return {path: f"{folder}{stem}*" for stem in _largest(sizes, MIN_STEM_FILES) for path in groups[stem]}
