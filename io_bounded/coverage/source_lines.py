"""What a source file adds to coverage that was recorded elsewhere: whether the two still fit, which lines
belong to importing the module, and where a failing test's body stopped counting.

A test counts up to its first failing assertion, which matters for subtests, since they carry on. Recorded
data does not hold the order of lines, so there the cut needs a JUnit report and applies only to the body.
"""

import ast
import re
import warnings
from collections.abc import Collection, Iterator

_FRAME = re.compile(r'File "([^"\n]+)", line (\d+)|^(\S+\.py):(\d+):', re.MULTILINE)
# Generated code may be compiled under a real file's name, so a few stray lines prove nothing.
_STRAY_SHARE = 0.05


class SourceLines:
    def __init__(self, path: str, content: bytes) -> None:
        self._name = path.rpartition("/")[2]
        self._rows = content.splitlines()
        self._is_python = path.endswith(".py")
        self._functions = _functions(content) if self._is_python else None

    def fits(self, lines: Collection[int]) -> bool:
        return sum(not self._could_run(line) for line in lines) <= _STRAY_SHARE * len(lines)

    def _could_run(self, line: int) -> bool:
        if line > len(self._rows):
            return line == 1  # an empty module
        return not self._is_python or line == 1 or self._rows[line - 1].lstrip()[:1] not in (b"", b"#")

    def outside_functions(self, lines: Collection[int]) -> set[int]:
        """These ran on import, even if a test was the first to import the module."""
        if self._functions is None:
            return set()
        return set(lines).difference(*(body for _, body in self._functions))

    def after_failure(self, function: str, failure: str) -> range:
        """The lines of the test `function` below the first one that its `failure` text points to."""
        bodies = [body for name, body in self._functions or () if name == function]
        for line in self._frames(failure) if bodies else ():
            for body in bodies:
                if line in body:
                    return range(line + 1, body.stop)
        return range(0)

    def _frames(self, failure: str) -> Iterator[int]:
        for frame in _FRAME.finditer(failure):
            if re.split(r"[/\\]", frame[1] or frame[3])[-1] == self._name:
                yield int(frame[2] or frame[4])


def _functions(content: bytes) -> list[tuple[str, range]] | None:
    """Each function's name and the lines of its body. None if this Python cannot parse the file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content.decode())  # it is UTF-8 by now, whatever its `coding` line says
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return [
        (node.name, range(max(node.lineno + 1, node.body[0].lineno), (node.end_lineno or 0) + 1))
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    ]
