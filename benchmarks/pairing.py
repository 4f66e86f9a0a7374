"""Times the search for duplicates alone, on a tenth of a backlog and on all of it.

    python -m benchmarks.pairing ISSUES

No issue is located, so all count as having the same place.
"""

import sys
import time
from contextlib import suppress
from pathlib import Path

from coordinator.issue import parse_issue
from io_bounded.errors import WherefixError
from wherefix.backlog.duplicates import likely_pairs, profile_of
from wherefix.backlog.reading import issues_in_export


def main(export: str) -> None:
    profiles = []
    for issue in issues_in_export(Path(export).read_bytes(), export, print):
        with suppress(WherefixError):  # triage pairs no unreadable issue either
            profiles.append(profile_of(parse_issue(issue.text), []))
    for some in (profiles[::10], profiles):
        start = time.process_time()
        likely_pairs(some)
        print(f"{len(some):,} issues: {time.process_time() - start:.2f} CPU seconds")


if __name__ == "__main__":
    main(*sys.argv[1:])
