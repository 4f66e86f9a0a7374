"""A reason is one piece of evidence as data: a kind, with the values that its wording takes."""

from typing import NamedTuple


class Reason(NamedTuple):
    kind: str  # "channel.what", or one of the coordinator's own, such as "change.what"
    values: tuple[str | int | float | tuple[str, ...], ...] = ()


def channel_of(name: str) -> str:
    """Of a feature, or of a kind of reason."""
    return name.partition(".")[0]
