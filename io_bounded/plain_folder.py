"""A plain folder has no git index: its files are whatever a walk finds and no `.gitignore` excludes."""

import os
import re
from contextlib import suppress

from pathspec import GitIgnoreSpec

from io_bounded.disk import Disk, reason_of
from io_bounded.snapshot import MAX_FILES, NESTED_REPOSITORY, Inventory, TooManyFiles, Unreadable, decode_name

# Patterns become regular expressions, and each wildcard multiplies the time that a mismatch can take.
MAX_WILDCARDS = 4

_Rules = tuple[tuple[str, GitIgnoreSpec], ...]


def folder_inventory(disk: Disk) -> Inventory:
    found = Inventory()
    files: list[str] = []
    pending: list[tuple[str, _Rules]] = [("", ())]
    folders = 0
    while pending:
        prefix, rules = pending.pop()
        try:
            with os.scandir(f"{disk.root}/{prefix}") as entries:
                is_folder = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
        except OSError as error:
            found.skipped[prefix[:-1] or "."] = reason_of(error)
            continue
        if is_folder.pop(".git", None) is not None and prefix:
            found.skipped[prefix[:-1]] = NESTED_REPOSITORY
            continue
        if ".gitignore" in is_folder:
            rules = ((prefix, _read_rules(disk, prefix + ".gitignore", found)), *rules)
        for name, folder in is_folder.items():
            path = f"{prefix}{name}/" if folder else prefix + name
            if _is_ignored(path, rules):
                continue
            if folder:
                pending.append((path, rules))
                folders += 1
            else:
                files.append(path)
        if max(folders, len(files)) > MAX_FILES:
            raise TooManyFiles
    disk.add(files, found)
    return found


def _read_rules(disk: Disk, path: str, found: Inventory) -> GitIgnoreSpec:
    try:
        lines = decode_name(disk.read(path)).removeprefix("\ufeff").splitlines()
    except Unreadable:
        lines = []  # The walk reports the file itself.
    patterns = []
    for number, line in enumerate(lines, 1):
        if not line.startswith("#") and len(re.findall(r"\*+", line)) > MAX_WILDCARDS:
            found.skipped[f"{path}:{number}"] = f"ignore pattern with more than {MAX_WILDCARDS} wildcards"
            continue
        # To git, a malformed pattern is one that matches nothing.
        with suppress(ValueError, re.error):
            patterns.extend(GitIgnoreSpec.from_lines([line], backend="simple").patterns)
    return GitIgnoreSpec(patterns, backend="simple")


def _is_ignored(path: str, rules: _Rules) -> bool:
    """The nearest `.gitignore` that has an opinion decides."""
    for prefix, patterns in rules:
        ignored = patterns.check_file(path[len(prefix) :]).include
        if ignored is not None:
            return ignored
    return False
