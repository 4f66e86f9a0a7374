"""The analyses that a worker has at hand. Each is made when first needed, and cached by its blob."""

from collections.abc import Sequence
from itertools import islice

from domain_workers.index.analysis import Analysis, analyse, analysis_key
from domain_workers.protocol import Analysed, File
from domain_workers.worker.reading import Reader
from io_bounded.cache.store import Cache
from io_bounded.snapshot.inventory import Unreadable

_HELD = 500  # analyses, which is those of a few queries and about 20 MB


class Analyses:
    def __init__(self) -> None:
        self._held: dict[str, Analysis] = {}  # by key, the most recently used last

    def prepare(self, files: Sequence[File], cache: Cache, reader: Reader) -> Analysed:
        """Hold the analyses of these files until the next call, unless some must be supplied first."""
        wanted = {_key(file): file for file in files}
        ready = {key: self._held.pop(key) for key in wanted if key in self._held}
        for key in list(islice(self._held, max(len(self._held) + len(wanted) - _HELD, 0))):
            del self._held[key]
        if lacking := [key for key in wanted if key not in ready]:
            ready |= cache.load_records(lacking, Analysis)
        self._held |= ready
        unknown = {key: file for key, file in wanted.items() if key not in ready}
        if missing := reader.missing(unknown.values()):
            return Analysed(missing, 0)
        fresh = {}
        for key, file in unknown.items():
            try:
                fresh[key] = analyse(file.path, reader.read(file), file.hand_written)
            except Unreadable:  # it has changed since its words were read, and the next query will see that
                continue
        cache.store_records(fresh)
        self._held |= fresh
        return Analysed([], len(fresh))

    def of(self, files: Sequence[File]) -> list[Analysis]:
        """Return the analyses that were just prepared. A file that could not be read counts as empty."""
        return [self._held.get(_key(file)) or analyse(file.path, b"") for file in files]


def _key(file: File) -> str:
    return analysis_key(file.path, file.blob, file.hand_written)
