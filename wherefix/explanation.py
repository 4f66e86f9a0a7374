"""An explanation says why one file ranked where it did, or at which step of the query it dropped out."""

import os
from pathlib import Path
from typing import Literal

import msgspec

from coordinator.explain.answer import Answer
from coordinator.result import EntityCandidate, FileCandidate, Finding
from coordinator.settings import Question
from domain_workers.index.origin import MINIFIED
from domain_workers.index.reports import MARKER, SAVED_ANSWER, SAVED_ISSUES
from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Snapshot
from partitions.config import CONFIG_FILE, matcher
from partitions.roles import Role
from wherefix.render import wording
from wherefix.render.text import inert, json_text


class Explanation(msgspec.Struct, frozen=True, tag_field="marker", tag=MARKER):
    path: str
    status: Literal["ranked", "not a candidate", "skipped"]
    reason: str
    rank: int | None = None  # counted from 1
    file: FileCandidate | None = None
    leader: FileCandidate | None = None  # to compare with, unless it is the file itself
    entities: list[EntityCandidate] = []  # the file's, among the leading ones
    findings: list[Finding] = []  # in the file, whether it ranks or not


def snapshot_path(given: str, snapshot: Snapshot) -> str:
    """A path from the current folder or from the repository's root, as the snapshot spells it."""
    root = snapshot.repository.root
    paths = [Path(os.path.relpath(base / given, root)).as_posix() for base in (Path.cwd(), root)]
    for path in paths:
        if path in snapshot.blobs or _skipped_as(path, snapshot.skipped):
            return path
    if any(path == "." or known.startswith(f"{path}/") for path in paths for known in snapshot.blobs):
        raise WherefixError(f"{given!r} is a folder: give --explain one file")
    raise WherefixError(f"no file {given!r} in the snapshot: check the path, and that git does not ignore it")


def explain_file(path: str, answer: Answer, question: Question) -> Explanation:
    findings = [finding for finding in answer.result.findings if finding.path == path]
    return msgspec.structs.replace(_ranking_of(path, answer, question), findings=findings)


def _ranking_of(path: str, answer: Answer, question: Question) -> Explanation:
    result = answer.result
    if reason := _skipped_as(path, {skipped.path: skipped.reason for skipped in result.skipped}):
        is_guess = reason in ("generated", "vendored", MINIFIED, SAVED_ISSUES, SAVED_ANSWER)
        cure = f"; [roles] in {CONFIG_FILE} can make it source" if is_guess else ""
        return Explanation(path, "skipped", reason + cure)
    if answer.explained is None:
        return Explanation(path, "not a candidate", _why_no_candidate(path, answer, question))
    rank = answer.ranking.index(path) + 1
    chosen = next((change.reason for change in result.change_set if change.path == path), None)
    return Explanation(
        path,
        "ranked",
        "not in the change set" if chosen is None else f"in the change set: {chosen}",
        rank,
        answer.explained,
        result.files[0] if rank > 1 else None,
        [entity for entity in result.entities if entity.path == path],
    )


def render_explanation(explanation: Explanation, format: str) -> str:
    if format == "json":
        return json_text(explanation)
    findings = [wording.finding_line(finding) for finding in explanation.findings]
    return "".join(f"{inert(line)}\n" for line in findings + _lines(explanation))


def _skipped_as(path: str, skipped: dict[str, str]) -> str | None:
    """The reason, which may belong to a folder above: a submodule, a link."""
    above = (folder.as_posix() for folder in Path(path).parents)
    inherited = (f"{folder} is skipped: {skipped[folder]}" for folder in above if folder in skipped)
    return skipped.get(path) or next(inherited, None)


def _why_no_candidate(path: str, answer: Answer, question: Question) -> str:
    domain = answer.plan.domain_of(path)
    if answer.result.completion and path in answer.result.completion.changed:
        return "it is among the changed files"
    if question.include and not matcher(question.include)(path):
        return "it matches no --include"
    if matcher(question.exclude)(path):
        return "it matches an --exclude, or is the issue's own file"
    if answer.plan.role_of(path) is Role.TEST and not question.rank_tests:
        return "it is a test, and tests are evidence only; --rank-tests ranks them"
    if any(known.name == domain and known.status == "passed over" for known in answer.result.domains):
        return f"its domain {domain} was passed over as unlikely; --no-routing searches every domain"
    return (
        f"no channel put it among its best, though its domain {domain} was searched; "
        "--include narrows the field"
    )


def _lines(explanation: Explanation) -> list[str]:
    file, leader = explanation.file, explanation.leader
    if file is None:
        return [f"{explanation.path} is {explanation.status}: {explanation.reason}"]
    if file.probability is None:
        figure = f"{wording.percent(file.score)} of the suspicion"
    else:
        figure = f"a chance of {wording.percent(file.probability)} that the change has missed it"
    lines = [
        f"{file.path} ranks {explanation.rank}, with {figure}",
        f"It belongs to the domain {file.domain}, and is {explanation.reason}",
        "",
        "Evidence",
        *([f"  {found.channel:<9} {found.detail}" for found in file.evidence] or ["  nothing of note"]),
    ]
    if file.probability is None:  # a change's files are ranked by their ties to it, and not by the channels
        lines += _comparison(file, leader)
    if explanation.entities:
        lines += ["", "Leading entities"]
        lines += [
            f"  {wording.where(p)}  {wording.what(p)}" for p in map(wording.place_of, explanation.entities)
        ]
    return lines


def _comparison(file: FileCandidate, leader: FileCandidate | None) -> list[str]:
    lines = [
        "",
        "Support, where 1 is a channel's favourite" + (f" (beside it: {leader.path})" if leader else ""),
    ]
    for channel, support in file.support.items():
        lines.append(f"  {channel:<9} {support:.2f}" + (f"  {leader.support[channel]:.2f}" if leader else ""))
    if leader and (factor := wording.deciding_factor(leader, file)):
        lines += ["", f"What puts the first file ahead of it: {factor}"]
    return lines
