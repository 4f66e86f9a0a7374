"""Here-documents, which are taken out before parsing.

The scanners keep the open ones in a buffer of fixed size. Ruby's overruns it and kills the process, and the
shell's counts the column anew at each character of a line.

Their text is still searched, but a method that is written in one, as for `class_eval`, is no entity.
"""

import re
from bisect import bisect_right
from collections import defaultdict


def without_heredocs(content: bytes, opener: bytes, stand_in: bytes) -> bytes:
    """Blanks the body of each that is closed. The pattern `opener` has the closing word as its last group."""
    if b"<<" not in content:
        return content
    lines, openers = content.split(b"\n"), re.compile(opener)
    places = defaultdict(list)
    for number, line in enumerate(lines):
        places[line.strip()].append(number)
    last = -1  # the last line that has been read

    def taken_out(found: re.Match[bytes]) -> bytes:
        nonlocal last
        closers = places.get(found[found.lastindex or 0], [])
        if (place := bisect_right(closers, last)) == len(closers):
            return found[0]
        lines[last + 1 : closers[place] + 1] = [b""] * (closers[place] - last)
        last = closers[place]
        return stand_in

    for number, line in enumerate(lines):
        if b"<<" in line and not line.lstrip().startswith(b"#"):
            last = number
            lines[number] = openers.sub(taken_out, line)
    return b"\n".join(lines)
