"""Findings: what a given diff has broken or forgotten, by line. This is the registry of their kinds."""

from coordinator.findings.diff import Diff
from coordinator.findings.kind import Kind
from coordinator.findings.kinds import (
    missing_member,
    missing_sibling,
    removed_name,
    stale_mention,
    twin_code,
    undefined_name,
    unfit_call,
    usual_companion,
)
from coordinator.result import Finding
from domain_workers.registry import Registry
from io_bounded.errors import WherefixError
from partitions.config import Config, matcher

_ERRORS = (removed_name, unfit_call, missing_member, undefined_name)
_WARNINGS = (missing_sibling, twin_code, usual_companion, stale_mention)
KINDS: Registry[Kind] = Registry(*(module.KIND for module in (*_ERRORS, *_WARNINGS)))


def find_findings(diff: Diff, config: Config) -> list[Finding]:
    """Return the findings of the kinds that are switched on, the errors first and then by place."""
    settings = dict(config.checks)
    if unknown := sorted(settings.keys() - set(KINDS.names())):
        kinds = ", ".join(KINDS.names())
        raise WherefixError(f"{config.name}: unknown key {unknown[0]!r} in [check]; the kinds are {kinds}")
    findings: dict[tuple[str, int, str], Finding] = {}
    for kind in KINDS:
        setting = settings.get(kind.name, kind.is_default)
        if setting is False:
            continue
        is_ignored = matcher(() if setting is True else setting)
        for path, line, level, message in kind.find(diff):
            if not is_ignored(path):
                findings.setdefault((path, line, message), Finding(path, line, kind.name, level, message))
    return sorted(findings.values(), key=lambda finding: (finding.level, finding))
