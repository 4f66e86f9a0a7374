"""An issue that is saved inside the repository would be its own best match."""

from msgspec import structs

from coordinator.settings import Question
from domain_workers.languages import conventions
from io_bounded.snapshot.disk import blob_id
from io_bounded.snapshot.repository import Snapshot
from partitions.config import glob_of


def without_own_file(question: Question, snapshot: Snapshot) -> Question:
    """Exclude a new file that holds just the issue's text, which a pipe or a program gives without a path."""
    if "\n" not in question.issue.strip():  # one line may be a message, and the file the place to fix it
        return question
    # A shell drops the last line break, and Python reads CRLF as LF.
    saved = [question.issue + end for end in ("", "\n")]
    saved += [text.replace("\n", "\r\n") for text in saved]
    ids = {blob_id(text.encode(errors="replace")) for text in saved}
    uncommitted = (path for path in sorted(snapshot.on_disk) if not conventions().is_code(path))
    copies = [path for path in uncommitted if snapshot.blobs.get(path) in ids]
    return structs.replace(question, exclude=question.exclude + tuple(map(glob_of, copies)))
