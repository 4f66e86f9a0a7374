"""CODEOWNERS, by GitHub's and GitLab's rules. In each section, the last rule that matches a path decides."""

import re
from collections.abc import Container
from typing import NamedTuple

from partitions.globs import matches

_GITHUB, _GITLAB = ".github/CODEOWNERS", ".gitlab/CODEOWNERS"
_PLACES = (_GITHUB, "CODEOWNERS", "docs/CODEOWNERS", _GITLAB)  # both hosts' orders in one
_SECTION = r"\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)"
_GITLAB_ONLY = r"(?m)^[ \t]*(?:\^?\[[^\]\n]+\](?:\[\d+\])?(?:\s|$)|![^\s@]+\s*$)|\s@@\w"
_OWNER = r"@@?[\w.-]+(?:/[\w.-]+)*|[^\s@]+@[\w-]+(?:\.[\w-]+)+"
_ENTRY = r"((?:\\.|[^\s\\])+)(.*)"


class Rule(NamedTuple):
    section: str
    pattern: str
    owners: str  # the rest of its line, or its section's default
    literal: str  # that every path it matches holds, which spares a query most of a long file


class CodeOwners(NamedTuple):
    rules: list[Rule]
    is_gitlab: bool

    def of(self, path: str) -> list[str]:
        """Empty for a path that no rule matches, or that one leaves unowned."""
        deciding: dict[str, list[str]] = {}
        excluded = set()
        for rule in self.rules:
            if rule.literal not in path or not self._matches(rule.pattern.removeprefix("!"), path):
                continue
            if rule.pattern.startswith("!"):  # for good: no later rule of its section takes it back
                excluded.add(rule.section)
            elif (owners := self._owners(rule.owners)) is not None:
                deciding[rule.section] = owners
        kept = (owners for section, owners in deciding.items() if section not in excluded)
        return list(dict.fromkeys(owner for owners in kept for owner in owners))

    def _owners(self, text: str) -> list[str] | None:
        """None where GitHub would skip the line. GitLab reads the owners in a comment too."""
        words = (text if self.is_gitlab else text.partition("#")[0]).split()
        owners = [word for word in words if re.fullmatch(_OWNER, word)]
        return owners if self.is_gitlab or owners == words else None

    def _matches(self, pattern: str, path: str) -> bool:
        glob = re.sub(r"\\(.)", lambda found: f"[{found[1]}]" if found[1] in "*?[" else found[1], pattern)
        if not self.is_gitlab:  # which has no ranges of characters
            glob = re.sub(r"\\?\[", "[[]", re.sub(r"\\([^\[])", r"\1", pattern))
        # As in gitignore, an inner slash ties a pattern to the root. For GitLab only a first one does.
        is_rooted = glob.startswith("/") or (not self.is_gitlab and "/" in glob.rstrip("/"))
        parts = [*([] if is_rooted else ["**"]), *filter(None, glob.split("/"))]
        is_folder = glob.endswith(("/", "**"))
        may_be_folder = is_folder or not (self.is_gitlab or glob.endswith("/*"))
        names = path.split("/")
        return (not is_folder and matches(names, parts)) or (
            may_be_folder and matches(names, [*parts, "**", "*"])
        )


def place_of(paths: Container[str]) -> str | None:
    return next((place for place in _PLACES if place in paths), None)


def parse_codeowners(text: str, place: str, uses_gitlab: bool = False) -> CodeOwners:
    """`uses_gitlab` settles it for a file whose place and syntax suit both hosts."""
    is_gitlab = place == _GITLAB or (
        place != _GITHUB and (uses_gitlab or bool(re.search(_GITLAB_ONLY, text)))
    )
    rules, section, default = [], "", ""
    for line in map(str.strip, text.splitlines()):
        if not line or line[0] == "#":
            continue
        if line[0] in "[^" and (heading := re.match(_SECTION, line)):
            section, default = (heading[1].lower(), line[heading.end() :]) if is_gitlab else ("", "")
        elif (is_gitlab or line[0] != "!") and (entry := re.match(_ENTRY, line)):
            literal = max(re.split(r"[*?\\/!]|\[.*\]", entry[1]), key=len)
            rules.append(
                Rule(section, entry[1], entry[2] if "@" in entry[2] else default or entry[2], literal)
            )
    return CodeOwners(rules, is_gitlab)
