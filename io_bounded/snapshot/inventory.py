"""An inventory lists a snapshot's files, and why each of the others is left out."""

from dataclasses import dataclass, field
from itertools import filterfalse

from io_bounded.credentials.files import HOLDS_CREDENTIALS, credential_files
from io_bounded.errors import WherefixError

MAX_FILES = 1_000_000  # a cold index holds every path in memory several times
MAX_FILE_BYTES = 1536 * 1024  # larger files are nearly always data or generated

LINK = "symbolic link"
SUBMODULE = "submodule"
NESTED_REPOSITORY = "nested repository"
FILTERED = "behind a git filter, which may decrypt it"
SPECIAL_FILE = "not a regular file"
TOO_LARGE = "larger than 1.5 MiB"
NAME_NOT_UTF8 = "name is not UTF-8"


class Unreadable(WherefixError):
    """One file has no text to give. It is reported with `reason`, and the run goes on.

    `permanent` says that the reason follows from the content alone, so it holds for the blob anywhere.
    """

    def __init__(self, path: str, reason: str, permanent: bool = False) -> None:
        super().__init__(path, reason, permanent)
        self.path = path
        self.reason = reason
        self.permanent = permanent

    def __str__(self) -> str:
        return f"cannot read {self.path!r}: {self.reason}"


class TooManyFiles(WherefixError):
    def __str__(self) -> str:
        return f"the repository holds more than {MAX_FILES:,} files: ignore some, or use a smaller repository"


@dataclass
class Inventory:
    """Raw names keep their bytes as surrogates."""

    blobs: dict[str, str] = field(default_factory=dict)
    on_disk: set[str] = field(default_factory=set)
    skipped: dict[str, str] = field(default_factory=dict)

    def skip(self, path: str, reason: str) -> None:
        del self.blobs[path]
        self.on_disk.discard(path)
        self.skipped[path] = reason

    def in_order(self) -> "Inventory":
        """Sort by path, and skip the files that hold credentials or whose names are not text."""
        if len(self.blobs) + len(self.skipped) > MAX_FILES:
            raise TooManyFiles
        misnamed = {path for path in filterfalse(str.isascii, self.blobs) if printable(path) != path}
        left_out = dict.fromkeys(credential_files(self.blobs), HOLDS_CREDENTIALS)
        left_out |= dict.fromkeys(misnamed, NAME_NOT_UTF8)
        reasons = self.skipped | left_out
        return Inventory(
            {path: self.blobs[path] for path in sorted(self.blobs) if path not in left_out},
            self.on_disk - left_out.keys(),
            dict(sorted((printable(path), reason) for path, reason in reasons.items())),
        )


def decode_name(name: bytes) -> str:
    return name.decode(errors="surrogateescape")


def printable(path: str) -> str:
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")
