"""Links: how strongly each candidate goes with each other one. They are what tells a fix's further files."""

from collections.abc import Sequence

import numpy as np

from coordinator.retrieval.code_graph import CodeGraph
from coordinator.retrieval.path_facts import facts_of
from domain_workers.arrays import Floats, Ints, find, overlaps, run_starts
from domain_workers.channels.history import PastCommits
from domain_workers.index.fields import Field
from domain_workers.languages.paths import PathTable

IMPORTS, CO_CHANGE, CALLS, EXTENDS = "graph.imports", "history.co_change", "graph.calls", "graph.extends"
SAME_NAMES, SAME_STEM, SAME_FOLDER = "graph.same_names", "graph.same_stem", "graph.same_folder"
DIRECTED = (IMPORTS, CO_CHANGE, CALLS, EXTENDS)

MAX_DEFINERS = 8  # a name that more files define links none of them


def links_between(
    paths: list[str], code: CodeGraph, table: PathTable, past: PastCommits | None
) -> dict[str, Floats]:
    """Return each kind of link as [file, file], from 0 to 1. The files are some of the graph's."""
    links = {IMPORTS: _imports(paths, code)} | _by_names(paths, code) | _by_paths(paths, table)
    if past is not None:
        links |= past.co_changes(paths)
    for link in links.values():
        np.fill_diagonal(link, 0)
    return {name: link.astype(np.float32) for name, link in links.items()}


def _imports(paths: Sequence[str], code: CodeGraph) -> Floats:
    numbers = {path: number for number, path in enumerate(paths)}
    importing = np.zeros((len(paths), len(paths)))
    for number, path in enumerate(paths):
        importing[number, [numbers[target] for target in code.imports[path] if target in numbers]] = 1
    return importing


def _by_names(paths: Sequence[str], code: CodeGraph) -> dict[str, Floats]:
    names, numbers = code.names, {path: number for number, path in enumerate(paths)}
    sizes = [len(code.file(path).rows) for path in code.paths]
    entity_files = np.array([numbers.get(path, -1) for path in code.paths]).repeat(sizes)
    is_rare = names.definers <= MAX_DEFINERS
    keys, weights = (
        names.keys[is_rare],
        1 / names.definers[is_rare] / np.sqrt(1 + names.mentions[is_rare] / 10),
    )

    def by_file(pairs: Ints, field: int) -> tuple[Ints, Ints]:
        """Return each distinct rare name and file among these names and entities, sorted."""
        rows, key_ids = find(keys, pairs[:, 0] ^ field)
        files = entity_files[pairs[rows, 1]]
        joined = np.sort((key_ids << 32 | files)[files >= 0])
        return np.divmod(joined[run_starts(joined)], 1 << 32)

    defined = by_file(names.defined, 0)

    def link(*sides: tuple[Ints, Ints]) -> Floats:
        shape = len(paths), len(paths)
        shared = np.sum([overlaps(side, defined, weights[side[0]], shape) for side in sides], axis=0)
        squashed: Floats = shared / (shared + 1)
        return squashed

    return {
        CALLS: link(by_file(names.used, Field.CALLS)),
        EXTENDS: link(by_file(names.used, Field.EXTENDS), by_file(names.used, Field.IMPLEMENTS)),
        SAME_NAMES: link(defined),
    }


def _by_paths(paths: Sequence[str], table: PathTable) -> dict[str, Floats]:
    def same(labels: list[str]) -> Floats:
        group_of = {label: number for number, label in enumerate(labels)}
        groups = np.array([group_of[label] for label in labels])
        return np.asarray(groups[:, None] == groups, np.float64)

    facts = [facts_of(path, table) for path in paths]
    pairs = sorted((key, file) for file, found in enumerate(facts) for key in found.stem_terms)
    keys, files = np.array(pairs, np.int64).reshape(-1, 2).T
    shared = overlaps((keys, files), (keys, files), np.ones(len(keys)), (len(paths), len(paths)))
    in_either = shared.diagonal()[:, None] + shared.diagonal() - shared
    return {
        SAME_FOLDER: same([path.rpartition("/")[0] for path in paths]),
        "graph.same_member": same([found.member.folder if found.member else "" for found in facts]),
        SAME_STEM: same([found.stem for found in facts]),
        "graph.like_stem": (shared / np.maximum(in_either, 1)) ** 2,
    }
