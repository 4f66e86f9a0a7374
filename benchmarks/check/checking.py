"""The findings of one change, from every kind and without the ranking of likely files."""

from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.completion.changes import changes_of
from coordinator.findings import KINDS, find_findings
from coordinator.findings.diff import Diff
from coordinator.result import Finding
from domain_workers.channels.history import PastCommits
from domain_workers.channels.lexical import query_terms
from domain_workers.text.clues import Clues
from io_bounded.git.patches import FilePatch


def findings_of(index: Index, patches: list[FilePatch]) -> list[Finding]:
    past = None if isinstance(index.history, str) else PastCommits(index.history, query_terms(Clues("")))
    config = structs.replace(index.plan.config, checks=tuple((name, True) for name in KINDS.names()))
    return find_findings(Diff(index, changes_of(index.plan.snapshot, (), patches), past), config)
