"""A worker reads files from the repository or, on another machine, from what the coordinator supplies."""

from collections.abc import Iterable
from typing import NamedTuple

from domain_workers.protocol import File, Supplied
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Repository


class Reader(NamedTuple):
    repository: Repository | None
    supplied: Supplied = Supplied()

    def missing(self, files: Iterable[File]) -> list[str]:
        """Return the paths that must be supplied before these files can be read."""
        if self.repository is not None:
            return []
        known = self.supplied.contents.keys() | self.supplied.unreadable.keys()
        return [file.path for file in files if file.path not in known]

    def read(self, file: File) -> bytes:
        if self.repository is not None:
            return self.repository.read_blob(file.path, file.blob, file.on_disk)
        if file.path in self.supplied.unreadable:
            raise Unreadable(file.path, *self.supplied.unreadable[file.path])
        return self.supplied.contents[file.path]
