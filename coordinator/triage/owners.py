"""Owners: those whom CODEOWNERS names for a file, and otherwise its recent authors."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Literal

from coordinator.result import Owner
from coordinator.triage.codeowners import parse_codeowners, place_of
from domain_workers.channels.history import PastCommits
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.log import Author
from io_bounded.snapshot.repository import Snapshot

_COMMITS = 12  # of each file; older authors have mostly moved on
_HALF_LIFE = 365  # days
_AUTHORS, _MAX_AUTHORS = 2, 4  # of one file, and in all
_RUNNER_UP = 0.4  # of the first author's weight; with less, one has only passed through
_BOT = (
    r"(?i)(?:^|[\W_])(?:ro)?bot(?:$|[\W_])|(?-i:[a-z]Bot\b)"
    r"|dependabot|renovate|github[ -]actions|pre-commit[.-]ci|^jenkins$"
)
_ADDRESS = r"<[^<>]*>|(?<=\S)@\S+"

_parsed = lru_cache(maxsize=2)(parse_codeowners)


def find_owners(snapshot: Snapshot, past: PastCommits | None, paths: Sequence[str]) -> list[Owner]:
    """Those of the first path come first."""
    owned: dict[tuple[str, Literal["CODEOWNERS", "history"]], list[str]] = defaultdict(list)
    if place := place_of(snapshot.blobs):
        rules = _parsed(_text(snapshot, place), place, ".gitlab-ci.yml" in snapshot.blobs)
        for path in paths:
            for name in dict.fromkeys(map(_without_address, rules.of(path))):
                owned[name, "CODEOWNERS"].append(path)
    listed = len(owned)
    unowned = [path for path in paths if not any(path in own for own in owned.values())]
    for path, name in _recent_authors(snapshot, past, unowned) if past and unowned else ():
        if len(owned) < listed + _MAX_AUTHORS or (name, "history") in owned:
            owned[name, "history"].append(path)
    owners = [Owner(name, source, own) for (name, source), own in owned.items()]
    return sorted(owners, key=lambda owner: paths.index(owner.paths[0]))


def _recent_authors(snapshot: Snapshot, past: PastCommits, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    history, days = past.index, past.days_old()
    changed, places = past.changes_to(paths)
    latest = [
        changed[(places == place) & past.known[changed]][:_COMMITS].tolist() for place in range(len(paths))
    ]
    commits = sorted({commit for own in latest for commit in own})
    found = snapshot.repository.log.authors(map(history.id_of, commits), _text(snapshot, ".mailmap"))
    names = dict(zip(commits, map(_person, found), strict=True))
    for path, own in zip(paths, latest, strict=True):
        weights: dict[str, float] = defaultdict(float)
        for commit in filter(names.get, own):
            size = int(history.change_starts[commit + 1] - history.change_starts[commit])
            weights[names[commit]] += 0.5 ** float(days[commit] / _HALF_LIFE) / size**0.5
        leaders = sorted(weights, key=lambda name: (-weights[name], name))[:_AUTHORS]
        yield from ((path, name) for name in leaders if weights[name] >= _RUNNER_UP * weights[leaders[0]])


def _person(author: Author) -> str:
    """Empty for a bot."""
    is_bot = re.search(_BOT, author.name) or re.search(r"\[bot\]|[-_.]bot@|^bot@", author.address)
    return "" if is_bot else _without_address(author.name)


def _without_address(name: str) -> str:
    """Of a bare address, the part before the @ stays."""
    return re.sub(_ADDRESS, "", name).strip() if not name.startswith("@") else name


def _text(snapshot: Snapshot, path: str) -> str:
    with suppress(Unreadable):
        return snapshot.read(path).decode()
    return ""
