"""A request for a new member. No function of the file is then the place, but the type that is to get it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from coordinator.explain.issue_text import Segment
from domain_workers.languages.outline import Entity, last_name
from domain_workers.text.clues import Clues

_REQUEST = re.compile(
    r"(?i)\b(?:add|adding|implement|expose|provide|support|introduce|missing|lacks|no|feature|request|proposal"
    r"|should have|needs|new)\b"
)
_MEMBER = re.compile(
    r"(?i)\b(?:add|expose|provide|new|missing)\b.*\b(?:method|function|getter|setter|accessor)s?\b"
)


class Addition(NamedTuple):
    owner: Entity
    member: str  # as the issue writes it; empty if it only asks for "a method"


def requested_addition(
    clues: Clues, title: Segment, entities: Sequence[Entity], source: Sequence[str]
) -> Addition | None:
    """Return the type of this file that the title asks to extend, if it does."""
    if clues.frames or not _REQUEST.search(title.text):
        return None
    words = {term.word for term in title.terms}
    types = {last_name(entity.name): entity for entity in reversed(entities) if entity.kind == "class"}
    members = {last_name(entity.name) for entity in entities if entity.kind in ("function", "method")}
    named = [term.word for place, term in enumerate(title.terms) if title.is_name(place)]
    if (members - types.keys()).intersection(named):
        return None  # it is about a function that exists
    text = "\n".join(source)

    def is_new(name: str) -> bool:
        return name not in members and not re.search(rf"(?<![\w.>]){re.escape(name)}\s*[(=:;<]", text)

    for mention in clues.mentions:
        owner, member = ("", *mention.parts)[-2:]
        if owner in types and (mention.in_title or mention.in_prose) and member in words and is_new(member):
            return Addition(types[owner], member)
    owners = [entity for name, entity in types.items() if name in words]
    if owners and _MEMBER.search(title.text):
        return Addition(owners[0], next((name for name in named if name[0].islower() and is_new(name)), ""))
    for entity in owners:  # "Add `peer_cred` to UnixStream"
        asked = re.search(
            rf"(?i:add) `?(\w+)(?:\(\))?`? (?:to|for|on) `?{re.escape(last_name(entity.name))}\b", title.text
        )
        if asked and asked[1] in named and is_new(asked[1]):
            return Addition(entity, asked[1])
    return None
