"""Regular expressions that are compiled on first use. One issue needs only some of the reader's patterns."""

import re
from typing import cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        """Python calls this only for a missing attribute, so each method is looked up once."""
        value = getattr(re.compile(self._pattern, self._flags), name)
        setattr(self, name, value)
        return value


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return what `re.compile` would, but put off the work until the pattern is used."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))
