"""A file that nearly always changes with a changed source file has not changed now."""

from collections import Counter
from collections.abc import Iterator

from coordinator.findings.diff import Diff
from coordinator.findings.kind import Flaw, Kind
from domain_workers.languages import conventions
from partitions.roles import Role

_COMMITS, _FEWEST_COMMITS, _SHARE = 40, 10, 0.9


def _find(diff: Diff) -> Iterator[Flaw]:
    if (past := diff.past) is None:
        return
    paths, reported = (
        sorted(path for path in diff.paths if diff.role_of(path) is Role.SOURCE),
        set(diff.paths),
    )
    commits, places = past.changes_to(paths)
    for place, path in enumerate(paths):
        latest = commits[(places == place) & past.known[commits]][:_COMMITS].tolist()
        together = Counter(other for commit in latest for other in past.index.paths_of(commit))
        for other, count in sorted(together.items()) if len(latest) >= _FEWEST_COMMITS else ():
            # An answer names the changelog apart.
            if count < _SHARE * len(latest) or other in reported or conventions().is_changelog(other):
                continue
            if other in diff.index.plan.snapshot.blobs:
                reported.add(other)
                message = (
                    f"this file changed in {count} of the last {len(latest)} commits to {path}, and not now"
                )
                yield Flaw(other, 1, "warning", message)


KIND = Kind("usual-companion", "A file that nearly always changes with a changed one has not changed.", _find)
