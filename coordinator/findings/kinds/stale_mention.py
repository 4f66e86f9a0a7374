"""A document, a configuration file or a script still has a name or a flag that is gone."""

import re
from collections.abc import Iterator

from coordinator.findings.diff import Diff
from coordinator.findings.kind import Flaw, Kind
from coordinator.findings.source import SourceFile, is_distinctive
from domain_workers.languages import conventions
from partitions.roles import Role

_QUOTED_FLAG = re.compile(r"""["'](--[a-z][a-z\d]*+(?:-[a-z\d]++)++|--[a-z]{4,})["'=]""")
_PAST = r"(?i)release|migrat|upgrad|deprecat|history|whats.?new|blog|/v?\d+\.\d"  # these tell what once was
_MOST_FILES = 50  # that hold a name; with more, something else has it too


def _find(diff: Diff) -> Iterator[Flaw]:
    gone = {one.name: one.file.path for one in diff.removed if is_distinctive(one.name)}
    for old, new in diff.code_edits:
        if old:
            gone |= {
                flag: old.path for flag in _QUOTED_FLAG.findall(old.text) if not (new and flag in new.text)
            }
    for name, home in sorted(gone.items()):
        if (
            diff.role_of(home) is not Role.SOURCE
            or len(holders := diff.after.holders(name.lstrip("-"))) > _MOST_FILES
        ):
            continue
        whole = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
        files = [file for file in diff.after.files(holders) if whole.search(file.text)]
        # Code that still has the name either defines it or is the matter of an error.
        if any(not _only_mentions(diff, file) and (name[0] == "-" or file.offsets(name)) for file in files):
            continue
        for file in files:
            is_current = not (conventions().is_changelog(file.path) or re.search(_PAST, file.path))
            if is_current and _only_mentions(diff, file) and diff.is_own(file.path):
                line = next(number for number, text in enumerate(file.lines, 1) if whole.search(text))
                yield Flaw(file.path, line, "warning", f"{name} is gone from {home}, but is still named here")


def _only_mentions(diff: Diff, file: SourceFile) -> bool:
    return diff.role_of(file.path) in (Role.DOCS, Role.CONFIG) or file.family == "shell"


# On real commits it raised a few false alarms and caught nothing.
KIND = Kind(
    "stale-mention",
    "A document, a setting or a script still has a name or a flag that is gone.",
    _find,
    is_default=False,
)
