"""Owners: those whom CODEOWNERS names for a file, and otherwise, as a guess, its main author."""

import re
from collections import Counter, defaultdict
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

_COMMITS = 40  # the latest of each file; older authors have mostly moved on
_FEWEST_COMMITS, _LEAST_SHARE = 3, 0.25  # of those; with less, one has only passed through
_MAX_AUTHORS = 4  # of all the files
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
    for path, name in _main_authors(snapshot, past, unowned) if past and unowned else ():
        if len(owned) < listed + _MAX_AUTHORS or (name, "history") in owned:
            owned[name, "history"].append(path)
    owners = [Owner(name, source, own) for (name, source), own in owned.items()]
    return sorted(owners, key=lambda owner: paths.index(owner.paths[0]))


def _main_authors(snapshot: Snapshot, past: PastCommits, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each path with the person who made the most of its commits, if anyone stands out."""
    changed, places = past.changes_to(paths)
    latest = [
        changed[(places == place) & past.known[changed]][:_COMMITS].tolist() for place in range(len(paths))
    ]
    commits = sorted({commit for own in latest for commit in own})
    found = snapshot.repository.log.authors(map(past.index.id_of, commits), _text(snapshot, ".mailmap"))
    names = dict(zip(commits, map(_person, found), strict=True))
    for path, own in zip(paths, latest, strict=True):
        counts = Counter(filter(None, map(names.get, own)))
        for name, count in counts.most_common(1):  # of equals, the more recent
            if count >= max(_FEWEST_COMMITS, _LEAST_SHARE * counts.total()):
                yield path, name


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
