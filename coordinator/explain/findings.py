"""An answer about a diff, with its findings."""

from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.completion.changes import Changes
from coordinator.findings import find_findings
from coordinator.findings.applying import DoesNotApply
from coordinator.findings.diff import Diff
from coordinator.records import Asked
from coordinator.result import Change, Finding, Result

_MAX_CODE = 300  # characters of a line; a longer one is data


def with_findings(result: Result, index: Index, changes: Changes, asked: Asked) -> Result:
    """Return the result with the findings, whose files lead its change set."""
    try:
        diff = Diff(index, changes, asked.past)
        findings = find_findings(diff, index.plan.config)
    except DoesNotApply as error:
        if asked.question.must_apply:
            raise
        return structs.replace(result, warnings=[f"no findings, since {error}", *result.warnings])
    if not findings or result.completion is None:
        return result
    found: dict[str, Change] = {}
    for finding in findings:
        found.setdefault(finding.path, Change(finding.path, finding.message))
    return structs.replace(
        result,
        findings=[_with_code(finding, diff) for finding in findings],
        change_set=[*found.values(), *(change for change in result.change_set if change.path not in found)],
        completion=structs.replace(result.completion, nothing_more=False),
    )


def _with_code(finding: Finding, diff: Diff) -> Finding:
    file = diff.after.file(finding.path)
    code = "".join(file.lines[finding.line - 1 : finding.line]) if file else ""
    return structs.replace(finding, code=code[:_MAX_CODE])
