"""An encoder comes with the ids of the cases that it was trained on, so that a fit can leave them out."""

from pathlib import Path

from domain_workers.channels.semantic.files import SHIPPED

TAUGHT = "taught.txt"


def taught_file(encoder: Path) -> Path:
    """The shipped encoder's list is kept here, since no query needs it."""
    return Path(__file__).with_name(TAUGHT) if encoder.resolve() == SHIPPED.resolve() else encoder / TAUGHT
