"""Fields say what a key stands for, so that keys of all kinds can share one table of postings."""

from enum import IntEnum

from domain_workers.text.tokens import key_of, loosely, term_keys


class Field(IntEnum):
    """The value is mixed into the key. The word index has the first five, and an analysis all but `PATH`."""

    TEXT = 0  # a term in the text
    NAME = 0x1B873593  # a term in the last name of a definition
    PATH = 0x2545F491  # a term in the file's path
    DEFINES = 0x3C6EF372  # a definition's exact name, and `Class.method`
    RESEMBLES = 0x4F1BBCDC  # the name of a definition or a field, without case and separators
    DECLARES = 0x5BD1E995  # the exact name of a field
    CALLS = 0x6A09E667
    EXTENDS = 0x71374491
    IMPLEMENTS = 0x0E9B5DBA

    def key(self, name: str) -> int:
        return key_of(name) ^ self._value_

    def hint(self, name: str) -> int:
        """Return the key under which the word index has the files that may hold `self.key(name)`."""
        return self.key(name) if self in (Field.DEFINES, Field.RESEMBLES) else mention_key(name)


def mention_key(name: str) -> int:
    """Return the key of a term that every file which spells the name holds, or 0 for a stop word."""
    terms = term_keys(name)
    return terms[-1] if terms else 0  # a compound's last term is its whole


def bound_name(name: str) -> str:
    """Return the Java method that a JNI function implements. Any other name is its own."""
    if not name.startswith("Java_"):
        return name
    # The method follows the last plain underscore, and an overload's signature follows two.
    return name.partition("__")[0].replace("_1", "-").rpartition("_")[2].replace("-", "_")


def definition_keys(name: str, owner: str) -> list[int]:
    """Return the keys by which a definition is found. The owner may be empty."""
    # An issue's `Cart#empty?` is read without its sign.
    spellings = dict.fromkeys([name, bound_name(name).rstrip("?!=")])
    qualified = [f"{owner}.{spelling}" for spelling in spellings if owner]
    return [*map(Field.DEFINES.key, [*spellings, *qualified]), Field.RESEMBLES.key(loosely(name))]
