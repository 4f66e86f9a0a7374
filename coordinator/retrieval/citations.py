"""The commits that a report points at: by their id, or by the number of their pull request or ticket."""

import re

import numpy as np

from domain_workers.arrays import Mask
from domain_workers.history.index import ID_LENGTH, HistoryIndex
from domain_workers.text.clues import Clues

_COMMIT = r"(?<![\w-])[0-9a-f]{7,40}(?![\w-])"
# Not `owner/name#12`. One digit is mostly a list's item, and a link is often to another project.
_NUMBER = r"(?<![\w&])#(\d{2,9})\b"
_MAX_NUMBERS = 20  # more make a tracking list, which is about none of them


def blamed_commits(history: HistoryIndex, report: str) -> Mask:
    """A report that names a commit has mostly bisected to it, unless it is the version in use or a link's."""
    blamed = np.zeros(len(history.times), bool)
    lines = (
        line for line in report.lower().split("\n") if re.search("bisect|introduc|caus|regress|broke", line)
    )
    for line in list(lines)[:5]:
        for prefix in re.findall(_COMMIT, re.sub(r"/blob/\w+", "", line[:1000]))[:3]:
            if (place := history.ids.find(prefix)) >= 0 and place % ID_LENGTH == 0:
                blamed[place // ID_LENGTH] = True
    return blamed


def cited_commits(history: HistoryIndex, report: str, clues: Clues) -> Mask:
    """Numbers are read in sentences only, since frames and colours look the same."""
    cited, numbers = (
        blamed_commits(history, report),
        set(re.findall(_NUMBER, f"{clues.title}\n{clues.prose}")),
    )
    if 0 < len(numbers) <= _MAX_NUMBERS:
        in_subject = re.compile(rf"#(?:{'|'.join(sorted(numbers))})\b").search
        cited |= np.fromiter(map(bool, map(in_subject, history.subjects)), bool)
        cited |= np.isin(history.pull_requests, [int(number) for number in numbers if int(number)])
    return cited
