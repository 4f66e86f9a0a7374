"""Lists of strings and look-up tables as flat arrays, so that one in a memory map costs nothing to open."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

_Ints = NDArray[np.integer[Any]]
_CHUNK = 2048  # strings that are decoded at once, so that a loop which stops early pays for few


class Groups(Struct, dict=True):
    """The places in a list of keys, by the key's hash."""

    hashes: _Ints  # sorted
    places: _Ints

    @classmethod
    def of(cls, keys: Iterable[str]) -> "Groups":
        hashes = np.fromiter(map(crc32, map(str.encode, keys)), np.uint64)
        pairs = np.sort(hashes << 32 | np.arange(len(hashes), dtype=np.uint64))
        return cls((pairs >> 32).astype(np.uint32), pairs.astype(np.uint32))

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        """For one key, `bisect` is several times faster than numpy."""
        return self.hashes.data, self.places.data

    def candidates(self, key: str) -> list[int]:
        """In order. Another key may share the hash, so the caller checks each."""
        (hashes, places), wanted = self._views, crc32(key.encode(errors="surrogatepass"))
        first = bisect_left(hashes, wanted)
        if first == len(hashes) or hashes[first] != wanted:
            return []
        return places[first : bisect_right(hashes, wanted, first)].tolist()


class Strings(Struct, dict=True):
    """Distinct strings without a NUL, such as paths."""

    text: _Ints  # UTF-8, with a NUL after each
    starts: _Ints  # [string + 1]
    by_text: Groups

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        text = np.frombuffer("\0".join([*strings, ""]).encode(), np.uint8)
        return cls(text, np.append(0, np.flatnonzero(text == 0) + 1), Groups.of(strings))

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        return self.text.data, self.starts.data

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, number: int) -> str:
        text, starts = self._views
        return str(text[starts[number] : starts[number + 1] - 1], "utf-8")

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), _CHUNK):
            yield from self.between(start, min(start + _CHUNK, len(self)))

    def between(self, start: int, stop: int) -> list[str]:
        text, starts = self._views
        return str(text[starts[start] : starts[stop]], "utf-8").split("\0")[:-1]

    def number_of(self, string: str) -> int | None:
        for number in self.by_text.candidates(string):
            if self[number] == string:
                return number
        return None
