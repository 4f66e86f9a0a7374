"""The analyses that a worker has at hand. Each is made when first needed, and cached by its blob."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any

from domain_workers.index.analysis import Analysis, analyse, analysis_key
from domain_workers.protocol import Analysed, File
from domain_workers.worker.reading import Reader
from io_bounded.cache.store import Cache
from io_bounded.snapshot.inventory import Unreadable

_HELD = 1000  # analyses, which is those of about ten queries and 40 MB
_PLAIN_TEXT = "file.unparsed"  # a path that is of no language


class Analyses:
    def __init__(self) -> None:
        self._held: dict[str, Analysis] = {}  # by key, the most recently used last
        self._stand_ins: dict[str, Analysis] = {}  # by path, for the last call's files that have no outline

    def prepare(
        self, files: Sequence[File], cache: Cache, reader: Reader, fatal: Collection[str] = ()
    ) -> Analysed[Any]:
        """Hold the analyses of these files until the next call, unless some must be supplied first.

        A file that cannot be read counts as empty, and one that cannot be parsed as plain text. Neither is
        cached, so that every query which needs it says so.
        """
        self._recall([_key(file) for file in files], cache)
        unknown = [file for file in files if _key(file) not in self._held]
        if missing := reader.missing(unknown):
            return Analysed(missing)
        fresh: dict[str, Analysis] = {}
        failures: dict[File, tuple[str, bytes]] = {}  # the reason, and the text that is known
        for file in unknown:
            if _key(file) in fresh:
                continue
            try:
                content = reader.read(file)
            except Unreadable as error:  # it has changed since its words were read
                failures[file] = error.reason, b""
                continue
            if file.path in fatal:
                failures[file] = "parsing it kills workers", content
                continue
            try:
                fresh[_key(file)] = analyse(file.path, content, file.hand_written)
            except Exception as error:  # any text may be in a repository, and one file must not end a query
                failures[file] = f"the parser failed with {type(error).__name__}", content
        cache.store_records(fresh)
        self._held |= fresh
        # Another file with the same content may have been read in its place.
        failures = {file: failure for file, failure in failures.items() if _key(file) not in fresh}
        self._stand_ins = {file.path: analyse(_PLAIN_TEXT, text) for file, (_, text) in failures.items()}
        reasons = {file.path: reason for file, (reason, _) in failures.items()}
        return Analysed([], len(fresh), reasons, cache.trouble)

    def of(self, files: Sequence[File]) -> list[Analysis]:
        """Return the analyses that were just prepared."""
        return [self._stand_ins.get(file.path) or self._held[_key(file)] for file in files]

    def _recall(self, keys: list[str], cache: Cache) -> None:
        """Hold those of these analyses that were made before, and make room for the others."""
        wanted = dict.fromkeys(keys)
        ready = {key: self._held.pop(key) for key in wanted if key in self._held}
        for key in list(islice(self._held, max(len(self._held) + len(wanted) - _HELD, 0))):
            del self._held[key]
        if lacking := [key for key in wanted if key not in ready]:
            ready |= cache.load_records(lacking, Analysis)
        self._held |= ready


def _key(file: File) -> str:
    return analysis_key(file.path, file.blob, file.hand_written)
