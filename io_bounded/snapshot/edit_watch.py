"""An edit watch spares git the tracked files that nothing has touched since it last compared them.

In a fresh clone or a copy, git cannot trust the times in its index, and reads every file at each call.
Only writing the index would cure that, and nothing is written into a repository.
"""

import time
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from io_bounded.snapshot.disk import Disk
from io_bounded.snapshot.listings import Listing

_SECONDS_PER_FILE = 15e-6  # git is slow above this, which is more than Python takes to stamp a file
_MOST_NAMED = 100  # paths on one command line
_YOUNG = -1  # for a file without a stamp; no hash has this value


class EditWatch(Struct, frozen=True):
    conditions: str  # a digest of all that git's answer depends on, apart from the files
    is_slow: bool = False
    edited: list[str] = []
    stamps: bytes = b""  # int64 hashes, from before git's look. One slow look may be chance, and gets none.

    def updated(self, tracked: Listing, disk: Disk, ask: Callable[[Sequence[str]], list[str]]) -> "EditWatch":
        """`ask` has git compare some paths or, given none, all."""
        stamps = b""
        if self.is_slow:
            paths = [*tracked.paths, *tracked.skipped]
            now = np.array([hash(stamp) if stamp else _YOUNG for stamp in disk.stamps(paths)], np.int64)
            if len(stamps := now.tobytes()) == len(self.stamps):
                differs = (now == _YOUNG) | (now != np.frombuffer(self.stamps, np.int64))
                touched = [paths[file] for file in differs.nonzero()[0].tolist()]
                if len(touched) <= _MOST_NAMED and not any(p.endswith(".gitattributes") for p in touched):
                    edited = set(self.edited).difference(touched).union(touched and ask(touched))
                    return EditWatch(self.conditions, True, sorted(edited), stamps)
        start = time.perf_counter()
        found = sorted(set(ask(())))
        is_slow = time.perf_counter() - start > _SECONDS_PER_FILE * len(tracked.paths)
        return EditWatch(self.conditions, is_slow, found, stamps * is_slow)
