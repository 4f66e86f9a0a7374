"""An answer about a diff, with its findings."""

from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.completion.changes import Changes
from coordinator.findings import find_findings
from coordinator.findings.diff import Diff
from coordinator.result import Change, Result
from domain_workers.channels.history import PastCommits


def with_findings(result: Result, index: Index, changes: Changes, past: PastCommits | None) -> Result:
    """Return the result with the findings, whose files lead its change set."""
    findings = find_findings(Diff(index, changes, past), index.plan.config)
    if not findings or result.completion is None:
        return result
    found: dict[str, Change] = {}
    for finding in findings:
        found.setdefault(finding.path, Change(finding.path, finding.message))
    return structs.replace(
        result,
        findings=findings,
        change_set=[*found.values(), *(change for change in result.change_set if change.path not in found)],
        completion=structs.replace(result.completion, nothing_more=False),
    )
