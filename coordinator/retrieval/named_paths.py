"""Finds the files and lines of the snapshot that the paths in an issue refer to.

A path may be only a guess, or lead into an installed copy of the project, or be a link to an old commit.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import structs

from coordinator.cluster.indexer import Index
from domain_workers.channels.frames import place_of
from domain_workers.channels.graph import MAX_USES
from domain_workers.index.fields import mention_key
from domain_workers.languages.path_index import name_of
from domain_workers.languages.paths import PathTable
from domain_workers.text.clues import Clues, PathMention
from domain_workers.text.tokens import words_of
from io_bounded.errors import WherefixError
from io_bounded.snapshot.inventory import Unreadable

_MAX_OLD_LINKS = 10  # each costs the reading of a few files
_MAX_NEW_HOMES = 3  # files that are compared with the old code, of those with its name and with its words
_CONTEXT = 10  # lines on either side of the linked one
# The share of those lines that must be found: in the same file, and in another.
_SAME_FILE_FIT, _OTHER_FILE_FIT = 0.2, 0.5


def with_present_paths(clues: Clues, index: Index) -> Clues:
    """Return the clues with each named path as the snapshot has it."""
    table = index.plan.table
    named = [*clues.paths, *(guess for guess in clues.possible_paths if table.ending_like(guess.path))]
    old_links = [mention for mention in named if mention.revision][:_MAX_OLD_LINKS]
    moved = {mention: _moved(mention, index) for mention in old_links}
    present = (_source(moved.get(mention, mention), table) for mention in named)
    return structs.replace(clues, paths=tuple(dict.fromkeys(present)), possible_paths=())


def _source(mention: PathMention, table: PathTable) -> PathMention:
    """Return the mention with an installed or compiled file replaced by its source, as in a stack trace."""
    place = place_of(mention.as_frame, table) if mention.as_frame else None
    if place and len(place.paths) == 1:
        end_line = mention.end_line if place.line else 0
        return PathMention(place.paths[0], place.line, end_line, mention.named_by)
    if mention.as_frame and mention.as_frame.origin:  # another project's, so at most a namesake is here
        return PathMention(mention.path)
    return mention


def _moved(link: PathMention, index: Index) -> PathMention:
    """Return where the linked code is now. A commit that the clone lacks leaves the link as it is."""
    is_present = index.pool.has(link.path)
    if (is_present and not link.line) or not (old := _old_lines(link, index)):
        return link
    middle = min((link.line + link.end_line) // 2 or len(old) // 2 + 1, len(old)) - 1
    shift, fit = _alignment(old, middle, index.lines(link.path) if is_present else [])
    path = link.path
    if fit < _OTHER_FILE_FIT:
        for home in _new_homes(link.path, old[max(middle - _CONTEXT, 0) : middle + _CONTEXT + 1], index):
            other_shift, other_fit = _alignment(old, middle, index.lines(home))
            if other_fit > max(fit, _OTHER_FILE_FIT):
                path, shift, fit = home, other_shift, other_fit
    if not link.line or fit < _SAME_FILE_FIT:
        return PathMention(path, named_by=link.named_by)
    return PathMention(path, max(link.line + shift, 1), max(link.end_line + shift, 1), link.named_by)


def _old_lines(link: PathMention, index: Index) -> list[str]:
    """Return the linked file's lines, or none if they are today's. A branch means its present state."""
    snapshot = index.plan.snapshot
    is_id = re.fullmatch(r"[0-9a-f]{7,40}", link.revision)
    try:
        commit = snapshot.repository.commit_id(link.revision if is_id else f"refs/tags/{link.revision}")
        blob = snapshot.repository.log.blob_at(commit, link.path)
        if not blob or blob == snapshot.blobs.get(link.path):
            return []
        content = snapshot.repository.read_blob(link.path, blob, on_disk=False)
    except (WherefixError, Unreadable):
        return []
    return content.decode(errors="replace").split("\n")


def _new_homes(old_path: str, code: Sequence[str], index: Index) -> list[str]:
    """Return the files that moved code may be in: those with its file's name, or with its rare words."""
    keys = sorted({mention_key(word) for word in words_of("\n".join(code))} - {0})
    votes: Counter[str] = Counter()
    for holders in index.pool.source_holders(keys, MAX_USES) if keys else ():
        votes.update(holders)
    by_words = sorted(votes, key=lambda path: (-votes[path], path))
    by_name = sorted(index.plan.table.ending_like(name_of(old_path)), key=lambda path: (-votes[path], path))
    return list(filter(index.pool.has, by_name[:_MAX_NEW_HOMES] + by_words[:_MAX_NEW_HOMES]))


def _alignment(old: Sequence[str], middle: int, new: Sequence[str]) -> tuple[int, float]:
    """Return how far the line at index `middle` has moved, and the share of its context that agrees.

    Each line of the context votes for the shifts that would explain it, the nearer lines with more weight.
    So a line that was itself edited is still placed by its neighbours.
    """
    places: dict[str, list[int]] = defaultdict(list)
    for number, text in enumerate(new):
        places[text.strip()].append(number)
    votes: dict[int, float] = defaultdict(float)
    total = 0.0
    for number in range(max(middle - _CONTEXT, 0), min(middle + _CONTEXT + 1, len(old))):
        if re.search(r"\w", text := old[number].strip()):
            weight = 1 / (1 + abs(number - middle)) ** 2
            total += weight
            for place in places[text]:
                votes[place - number] += weight
    shift = max(votes, key=lambda shift: (votes[shift], -abs(shift)), default=0)
    return shift, votes[shift] / (total or 1)
