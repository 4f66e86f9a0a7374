"""One file's entry in the word index: its terms, its path's, its words in order, and its hints."""

from typing import NamedTuple

import numpy as np

from domain_workers.arrays import Ints
from domain_workers.index.fields import Field, definition_keys
from domain_workers.index.hints import hinted_definitions
from domain_workers.index.origin import MINIFIED, is_generated, is_minified, searched_text
from domain_workers.index.reports import report_kind
from domain_workers.languages import TEXT, language_of
from domain_workers.text.postings import count_keys
from domain_workers.text.tokens import Keys, term_keys, words_and_terms
from partitions.roles import Role, is_template

_NO_KEYS = np.zeros(0, np.uint32)
_IN_NAME, _IN_PATH = Field.NAME.value, Field.PATH.value


class Sizes(NamedTuple):
    """The lengths are in terms."""

    text_length: int = 0
    name_length: int = 0  # of the hinted definitions' names
    path_length: int = 0
    definitions: int = 0


class FileWords(NamedTuple):
    role: Role  # which the content may have changed to `GENERATED`
    skipped: str = ""  # why the file is not searched
    postings: Ints = np.zeros(0, np.uint64)  # each for document 0
    words: Keys = _NO_KEYS  # a test has none, since no message is traced to one
    sizes: Sizes = Sizes()


def read_words(path: str, content: bytes, role: Role, hand_written: bool = False) -> FileWords:
    """Index a file. One that is declared `hand_written` is searched in full, however its content looks."""
    language = language_of(path, content[:200])
    if not hand_written:
        if (language is TEXT or language.is_prose) and (kind := report_kind(content)):
            return FileWords(role, kind)
        if is_minified(content, language):
            return FileWords(role, MINIFIED)
        # A generator's template holds the notice that it writes into others.
        if role not in (Role.TEST, Role.VENDORED) and is_generated(content) and not is_template(path):
            role = Role.GENERATED
    text = searched_text(content, language, hand_written)
    words, terms = words_and_terms(text)
    definitions = list(hinted_definitions(text)) if role is Role.SOURCE else []
    in_names = [key ^ _IN_NAME for name, _ in definitions for key in term_keys(name)]
    in_path = [key ^ _IN_PATH for key in _path_terms(path)]
    defined = [key for name, owner in definitions for key in definition_keys(name, owner)]
    keys = np.concatenate([terms, np.array(in_names + in_path + defined, np.uint32)])
    return FileWords(
        role,
        postings=count_keys(keys),
        words=_NO_KEYS if role is Role.TEST else words,
        sizes=Sizes(len(terms), len(in_names), len(in_path), len(definitions)),
    )


def _path_terms(path: str) -> list[int]:
    *folders, name = path.split("/")
    return [key for part in (*folders, name.rpartition(".")[0] or name) for key in term_keys(part)]
