"""The change set: the files that must change together, and apart from them the tests and the changelog."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from coordinator.bridges import Bridges
from coordinator.findings import Findings
from coordinator.fusion import Fused, ranked
from coordinator.fusion.context import related_inputs
from coordinator.fusion.inputs import Inputs, plain_file_inputs, ranks
from coordinator.fusion.model import Model
from coordinator.fusion.opinions import best_of_file, source_share
from coordinator.result import Change
from domain_workers.analysis import loosely
from domain_workers.arrays import Floats, Ints, share_of_best
from domain_workers.channels.history import PastCommits
from domain_workers.channels.lexical import SUB_ISSUE
from domain_workers.paths import stem_of
from partitions.roles import Role, is_changelog, tested_stem

MAX_CHANGES = 12
_UNFITTED_SIZE = 3  # without a model, no cut-off beats a fixed number
_UNSEEN_FILES = 0.3  # files of the fix that are not among the candidates, on average
_RECENT_FIXES = 100
_CUSTOMARY = 0.3  # of recent fixes
_MAX_TESTS = 3


def change_inputs(findings: Findings, fused: Fused) -> Inputs:
    chances, size = fused.files, len(fused.files)
    order, place = fused.file_order(), ranks(fused.files)
    leader_only = np.zeros(size)
    leader_only[order[0]] = 1
    inputs = plain_file_inputs(findings) | related_inputs(findings, chances)
    inputs |= {f"{name}_leader": values for name, values in related_inputs(findings, leader_only).items()}

    # How well each file answers a sub-issue, and how much better than the leader does.
    answers = [
        share_of_best(best_of_file(findings, scores) * source_share(findings))
        for name, scores in findings.entities.items()
        if name.startswith(SUB_ISSUE)
    ] or [np.zeros(size)]
    inputs["lexical.sub_issues"] = np.mean(answers, axis=0)
    inputs["lexical.sub_issue_gain"] = np.max([(a - a[order[0]]).clip(0) for a in answers], axis=0)
    inputs["lexical.sub_issue_best"] = np.sum([a == 1 for a in answers], axis=0) / len(answers) ** 0.5

    breadth = {f"prior.issue_{name}": np.log1p(value) / 3 for name, value in findings.issue.items()}
    breadth["prior.entropy"] = -(chances * np.log(chances)).sum() / 2
    inputs |= {name: np.full(size, value) for name, value in breadth.items()}
    inputs |= {f"{name}/follower": value * (1 - leader_only) for name, value in breadth.items()}
    return inputs | {
        "prior.log_chance": np.log(chances) / 3,
        "prior.root_chance": np.sqrt(chances),
        "prior.share_of_leader": share_of_best(chances),
        "prior.leader": leader_only,
        "prior.log_rank": np.log(place),
    }


def best_expected_f1(chances: Floats) -> Ints:
    """The rows to choose, most likely first. F1 is twice the hits over the sizes of both sets."""
    order = ranked(chances)[:MAX_CHANGES]
    sizes = np.arange(1, len(order) + 1)
    expected = 2 * chances[order].cumsum() / (sizes + chances.sum() + _UNSEEN_FILES)
    return order[: int(expected.argmax()) + 1]


def choose_files(findings: Findings, fused: Fused, model: Model | None) -> list[int]:
    """The leading file comes first."""
    eligible = np.array([not is_changelog(path) for path in findings.paths])
    order = fused.file_order()
    if model is None:
        chosen = order[eligible[order]][:_UNFITTED_SIZE]
    else:
        chosen = best_expected_f1(model.chances(change_inputs(findings, fused)) * eligible)
    return list(dict.fromkeys([int(order[0]), *chosen.tolist()]))


def tie_to_leader(findings: Findings, leader: int, file: int) -> str:
    """Why this file goes with the leader, if a link says so."""
    links, path = findings.links, findings.paths[leader]
    if "history.co_change" in links and (share := links["history.co_change"][leader, file]) >= 0.1:
        return f"changed in about {share:.0%} of the commits to {path}"
    if "graph.imports" in links and links["graph.imports"][leader, file]:
        return f"imported by {path}"
    if "graph.imports" in links and links["graph.imports"][file, leader]:
        return f"imports {path}"
    return ""


def tests_to_update(
    changed: list[str],
    bridges: Bridges,
    past: PastCommits | None,
    roles: dict[str, Role],
    indexed: Collection[str],
) -> list[Change]:
    companions = past.companions(changed[:1]) if past else {}
    stems = {loosely(stem_of(path)): path for path in reversed(changed)}
    scored = []
    for path in sorted({*bridges.tests, *companions, *_sole_namesake(changed[0], roles)}):
        if path not in indexed or roles[path] is not Role.TEST:
            continue
        subject, share = stems.get(loosely(tested_stem(path))), companions.get(path, 0.0)
        signs = [
            (0.6 * bool(subject), f"named after {subject}"),
            (2 * share, f"changed in about {share:.0%} of the commits to {changed[0]}"),
            (0.4 * bridges.tests.get(path, 0.0), "its tests match the issue's words"),
        ]
        scored.append((sum(strength for strength, _ in signs), Change(path, max(signs)[1])))
    scored.sort(key=lambda found: -found[0])
    return [change for score, change in scored[:_MAX_TESTS] if score >= max(0.3, scored[0][0] / 2)]


def _sole_namesake(source: str, roles: dict[str, Role]) -> list[str]:
    """The test named after a file. Where there are several, the name alone chooses none."""
    stem = stem_of(source).lower()
    tests = [path for path, role in roles.items() if role is Role.TEST and stem in path.lower()]
    named = [path for path in tests if tested_stem(path) == stem]
    return named if len(named) == 1 else []


def customary_changelog(past: PastCommits | None, paths: Collection[str]) -> Change | None:
    fixes = past.recent_fixes(_RECENT_FIXES) if past else []
    logs = [[path for path in fix if is_changelog(path)] for fix in fixes]
    files = Counter(path for log in logs for path in log if path in paths)
    folders = Counter(
        folder for log in logs for folder in dict.fromkeys(p.rpartition("/")[0] + "/" for p in log)
    )
    for counts, advice in ((files, "add an entry"), (folders, "add a note or fragment")):
        for place, count in counts.most_common(1):
            if count >= max(2, _CUSTOMARY * len(fixes)) and place != "/":
                return Change(place, f"{advice}: {count} of the last {len(fixes)} commits with tests did")
    return None
