"""Features that need only the candidates' paths: whether the issue names them, and what kind they are."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from coordinator.retrieval.path_facts import facts_of
from domain_workers.arrays import Floats
from domain_workers.channels.lexical import MAIN, TERMS, TITLE
from domain_workers.languages import conventions
from domain_workers.languages.paths import PathTable
from domain_workers.query import Query
from domain_workers.text.bm25 import idf
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import loosely, term_keys, words_of
from partitions.manifests.workspace import Package
from partitions.roles import Role

_MAX_TEXT = 20_000  # characters of each part of the issue, which bounds the time to spell its words
_OPENING_WORDS = 15  # about a title and a first clause
_SHORTEST_MEMBER = 5  # letters; `core` and `ui` are in any text
_MAX_PACKAGE = 16  # parts of a dotted name: twice as many as Java uses

PathRow = Callable[[str], dict[str, float]]


def _spellings(text: str) -> set[str]:
    words = [loosely(word) for word in words_of(text[:_MAX_TEXT])]
    names = {*words, *map("".join, pairwise(words))}
    return names | {name.removesuffix("s") for name in names} | {f"{name}s" for name in names}


def _longest_run(folders: list[str], packages: set[tuple[str, ...]]) -> int:
    """Return how many folders in a row spell one of `packages`, which holds the beginnings of each too."""
    longest = 0
    for start in range(len(folders)):
        while start + longest < len(folders) and tuple(folders[start : start + longest + 1]) in packages:
            longest += 1
    return longest


def _names_member(package: Package | None, text: str) -> bool:
    """Tell whether a text without case and separators names the package or its folder."""
    names = (package.name.rpartition(":")[2], package.folder.rpartition("/")[2]) if package else ()
    return any(len(name) >= _SHORTEST_MEMBER and loosely(name) in text for name in names)


def path_features(paths: Sequence[str], query: Query, clues: Clues, table: PathTable) -> dict[str, Floats]:
    named, weighed = _naming(clues, table), _weighing(query, clues, table)
    return columns([named(path) | weighed(path) for path in paths])


def _naming(clues: Clues, table: PathTable) -> PathRow:
    title, prose, code = _spellings(clues.title), _spellings(clues.prose), _spellings(clues.code)
    title_terms = {key for word in words_of(clues.title) for key in term_keys(word)}
    prose_terms = {key for word in words_of(clues.prose[:_MAX_TEXT]) for key in term_keys(word)} | title_terms
    pointed_at = [frame.path for frame in clues.frames] + [named.path for named in clues.paths]
    rules = conventions()
    tested = {loosely(rules.tested_stem(path)) for path in pointed_at if rules.role_of(path) is Role.TEST}
    squeezed_title = loosely(clues.title).replace(" ", "")
    squeezed_text = loosely(" ".join(part[:_MAX_TEXT] for part in (clues.prose, clues.code, clues.output)))
    mentioned = {loosely(part) for mention in clues.mentions for part in mention.parts}
    packages = {
        m.parts[:size] for m in clues.mentions for size in range(1, min(len(m.parts), _MAX_PACKAGE) + 1)
    }

    def row(path: str) -> dict[str, float]:
        stem, folders, uniqueness, stem_terms, _, _, member, priors = facts_of(path, table)
        folder = loosely(folders[-1]) if folders else ""
        return {
            "symbol.stem_title": uniqueness * (stem in title),
            "symbol.stem_prose": uniqueness * (stem in prose),
            "symbol.stem_code": uniqueness * (stem in code),
            "symbol.stem_mentioned": uniqueness * (stem in mentioned),
            "symbol.stem_share": sum(key in title_terms for key in stem_terms) / max(len(stem_terms), 1),
            "symbol.stem_prose_share": sum(key in prose_terms for key in stem_terms)
            / max(len(stem_terms), 1),
            "symbol.stem_inside_title": uniqueness
            * (len(stem) > 3 and stem.removesuffix("s") in squeezed_title),
            "symbol.stem_tested": uniqueness * (stem in tested),
            "symbol.folder_title": len(folders) > 1 and folder in title,
            "symbol.folder_prose": len(folders) > 1 and folder in prose,
            "symbol.package": max(_longest_run(folders, packages) - 1, 0),
            "symbol.member_title": _names_member(member, squeezed_title),
            "symbol.member_text": _names_member(member, squeezed_text),
        } | priors

    return row


def _weighing(query: Query, clues: Clues, table: PathTable) -> PathRow:
    """Weigh how much of the issue a file's name and nearest folders carry, and how early it is named."""
    terms = query.keys[TERMS]
    rare = idf(terms.files[:, 0], query.totals.files)
    whole, title = (
        dict(zip(terms.keys.tolist(), (terms.views[v] * rare).tolist(), strict=True)) for v in (MAIN, TITLE)
    )
    words = [loosely(word) for word in words_of(f"{clues.title} {clues.prose} {clues.code}"[:_MAX_TEXT])]
    counts, first = Counter(words), {word: place for place, word in reversed(list(enumerate(words)))}

    def row(path: str) -> dict[str, float]:
        name, _, uniqueness, _, own, around, _, _ = facts_of(path, table)
        damping = max(len(own), 1) ** -0.5
        return {
            "lexical.mix_stem": damping * sum(whole.get(key, 0.0) for key in own),
            "lexical.title_stem": damping * sum(title.get(key, 0.0) for key in own),
            "lexical.mix_folder": sum(whole.get(key, 0.0) for key in around),
            "lexical.title_folder": sum(title.get(key, 0.0) for key in around),
            "symbol.stem_often": uniqueness * math.log1p(counts[name]),
            "symbol.stem_early": uniqueness * (name in first) / (1 + first.get(name, 0) / _OPENING_WORDS),
            "prior.stem_unsaid": math.log1p(sum(key not in whole for key in own)),
            "prior.stem_namesakes": -math.log(uniqueness),
            "prior.folder_size": math.log1p(len(table.files_in(path.rpartition("/")[0]))) / 3,
        }

    return row


def columns(rows: Sequence[Mapping[str, float]]) -> dict[str, Floats]:
    """Every row has the same keys in the same order."""
    return dict(zip(rows[0], np.array([list(row.values()) for row in rows], float).T.copy(), strict=True))
