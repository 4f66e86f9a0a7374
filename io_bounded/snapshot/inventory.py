"""An inventory lists a snapshot's files, and why each of the others is left out."""

from dataclasses import dataclass, field
from itertools import filterfalse

from io_bounded.errors import WherefixError

MAX_FILES = 1_000_000  # a cold index holds every path in memory several times
MAX_FILE_BYTES = 1536 * 1024  # larger files are nearly always data or generated

LINK = "symbolic link"
SUBMODULE = "submodule"
NESTED_REPOSITORY = "nested repository"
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

    def in_order(self) -> "Inventory":
        """Sorted by path, with the names that are not text among the skipped."""
        if len(self.blobs) + len(self.skipped) > MAX_FILES:
            raise TooManyFiles
        misnamed = {path for path in filterfalse(str.isascii, self.blobs) if printable(path) != path}
        reasons = self.skipped | dict.fromkeys(misnamed, NAME_NOT_UTF8)
        return Inventory(
            {path: self.blobs[path] for path in sorted(self.blobs) if path not in misnamed},
            self.on_disk - misnamed,
            dict(sorted((printable(path), reason) for path, reason in reasons.items())),
        )


def decode_name(name: bytes) -> str:
    return name.decode(errors="surrogateescape")


def printable(path: str) -> str:
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")
