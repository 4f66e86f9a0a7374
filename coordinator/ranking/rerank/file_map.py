"""The prompt's map: the candidates by folder, each with its label and its best definitions.

    F1 setup.py
    src/shop/
     F2 cart.py .1 Cart.total .2 Cart.add
     payments/
      F3 Card.java .1 charge

The order is that of the paths, so a model that favours a position shows as noise, and not as the ranking.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from coordinator.ranking.rerank.tokens import defused, tokens_in
from domain_workers.protocol import EntityId

MAPPED_FILES, LEADERS = 60, 15
# How many definitions a leader lists, and how many another file does. A small budget takes a later step.
_DEFINITION_STEPS = ((4, 2), (3, 1), (2, 0), (1, 0), (0, 0))
_MAX_NAME = 60  # characters; a document's heading may be a whole sentence


class Definition(NamedTuple):
    id: EntityId
    name: str


class FileMap(NamedTuple):
    text: str
    files: dict[str, str]  # paths by label, in the order of the text
    entities: dict[str, EntityId]  # by label


def fitting_map(definitions: Mapping[str, Sequence[Definition]], tokens: float) -> FileMap:
    """Return the fullest map within a budget. Both the files and their definitions are given best first.

    Definitions give way before files do, because a model cannot choose a file that it is not shown.
    """
    for of_leader, of_other in _DEFINITION_STEPS:
        listed = {
            path: own[: of_leader if rank < LEADERS else of_other]
            for rank, (path, own) in enumerate(definitions.items())
        }
        if tokens_in((drawn := _draw(listed)).text) <= tokens:
            return drawn
    while tokens_in(drawn.text) > tokens and len(listed) > 1:
        listed.popitem()
        drawn = _draw(listed)
    return drawn


def shown_name(name: str) -> str:
    """Return a name that stays on its line, and that no chat template takes for markup."""
    return defused(name if name.isprintable() else json.dumps(name))


def _draw(definitions: Mapping[str, Sequence[Definition]]) -> FileMap:
    rows = []
    files: dict[str, str] = {}
    entities: dict[str, EntityId] = {}
    for depth, name, path in _tree({path: path for path in definitions}, 0):
        words = [shown_name(name)]
        if path:
            label = f"F{len(files) + 1}"
            files[label] = path
            words.insert(0, label)
            own_class = name.partition(".")[0] + "."  # a class that is named after its file says nothing new
            for number, definition in enumerate(sorted(definitions[path]), 1):
                entities[f"{label}.{number}"] = definition.id
                words += [f".{number}", shown_name(definition.name.removeprefix(own_class)[:_MAX_NAME])]
        rows.append(" " * depth + " ".join(words) + "\n")
    return FileMap("".join(rows), files, entities)


def _tree(paths: Mapping[str, str], depth: int, folder: str = "") -> Iterator[tuple[int, str, str]]:
    """Yield each row's depth and name, and a file's path. `paths` are keyed by their part below `folder`."""
    files, subfolders = {}, defaultdict[str, dict[str, str]](dict)
    for below, path in sorted(paths.items()):
        name, slash, rest = below.partition("/")
        if slash:
            subfolders[name + slash][rest] = path
        else:
            files[name] = path
    if not files and len(subfolders) == 1:  # a chain of folders shares a row
        ((name, inside),) = subfolders.items()
        yield from _tree(inside, depth, folder + name)
        return
    if folder:
        yield depth, folder, ""
        depth += 1
    yield from ((depth, name, path) for name, path in files.items())
    for name, inside in subfolders.items():
        yield from _tree(inside, depth, name)
