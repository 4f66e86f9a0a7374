"""The types of edge in the code graph."""

from typing import NamedTuple

from domain_workers.index.fields import Field
from domain_workers.protocol import EntityId


class Link(NamedTuple):
    """One direction of one type of edge."""

    kind: str
    forward: bool  # whether it runs the way its kind reads: "A HasMember B", "A UsedBy B"
    words: str


HAS_MEMBER, MEMBER_OF = Link("HasMember", True, "has the member"), Link("HasMember", False, "is a member of")
IMPORTED_BY, IMPORTS = Link("ImportedBy", True, "is imported by"), Link("ImportedBy", False, "imports")
CALLED_BY, CALLS = Link("UsedBy", True, "is called by"), Link("UsedBy", False, "calls")
EXTENDED_BY, EXTENDS = Link("ExtendedBy", True, "is extended by"), Link("ExtendedBy", False, "extends")
IMPLEMENTED_BY = Link("ImplementedBy", True, "is implemented by")
IMPLEMENTS = Link("ImplementedBy", False, "implements")
# The links from a definition to the entities that hold its name in a field.
USES = {CALLED_BY: Field.CALLS, EXTENDED_BY: Field.EXTENDS, IMPLEMENTED_BY: Field.IMPLEMENTS}


class Edge(NamedTuple):
    source: EntityId
    link: Link
    target: EntityId
