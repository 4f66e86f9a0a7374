"""Line numbers from byte offsets. Only "\\n" ends a line."""

from bisect import bisect_left

import numpy as np

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blanked(text: bytes) -> bytes:
    """Spaces in place of all but the line ends, so that nothing after it moves."""
    return text.translate(_BLANKS)


class Lines:
    def __init__(self, content: bytes) -> None:
        self._newlines = (np.frombuffer(content, np.uint8) == ord("\n")).nonzero()[0]
        self._newline_list: list[int] = self._newlines.tolist()

    def at(self, offset: int) -> int:
        return bisect_left(self._newline_list, offset) + 1

    def at_each(self, offsets: list[int]) -> list[int]:
        numbers: list[int] = (self._newlines.searchsorted(offsets) + 1).tolist()
        return numbers
