"""The texts that an encoder reads: the words as written for a model from elsewhere, and gists for ours."""

from typing import NamedTuple

from msgspec import Struct

from domain_workers.channels.semantic.gist import entity_gist, issue_gist
from domain_workers.clues import Clues

MAX_CHARACTERS = 4000  # more than any encoder's tokens cover


class Passage(NamedTuple):
    """One entity."""

    path: str
    name: str  # empty for a module
    body: str  # its own lines


class PlainTexts(Struct, frozen=True):
    issue_tokens: int = 256
    passage_tokens: int = 128

    def of_issue(self, clues: Clues) -> str:
        return clues.text()[:MAX_CHARACTERS]

    def of_passage(self, passage: Passage) -> str:
        return f"{passage.path} {passage.name}".rstrip() + f"\n{passage.body}"


class GistTexts(Struct, frozen=True):
    issue_tokens: int
    passage_tokens: int

    def of_issue(self, clues: Clues) -> str:
        return issue_gist(clues)

    def of_passage(self, passage: Passage) -> str:
        return entity_gist(*passage)


Texts = PlainTexts | GistTexts
