"""The registry of the kinds of finding."""

from coordinator.findings.kind import Kind
from domain_workers.registry import Registry

KINDS: Registry[Kind] = Registry(
    *(
        Kind(name, "A change has broken or forgotten something.", lambda _: ())
        for name in "removed-name unfit-call missing-member undefined-name missing-sibling twin-code usual-companion stale-mention".split()
    )
)
