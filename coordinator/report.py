"""The report: a query's verdict, and all that was and was not looked at, as one result."""

from typing import NamedTuple

from msgspec import structs

from coordinator.answer import Answer, Verdict
from coordinator.change_set import customary_changelog, tests_to_update
from coordinator.fusion.model import Model
from coordinator.gathering import Gathered
from coordinator.result import FileCandidate, Gate, Result, Skipped
from coordinator.settings import Settings
from coordinator.status import channel_statuses, domain_summaries
from coordinator.workspace import Indexed
from io_bounded.snapshot import Snapshot
from io_bounded.spectrum import Spectrum


class Located(NamedTuple):
    result: Result
    snapshot: Snapshot
    ranking: list[str]  # every candidate file, best first
    explained: FileCandidate | None  # the file asked about, if it was a candidate


class Report:
    def __init__(
        self, indexed: Indexed, gathered: Gathered, spectrum: Spectrum | None, settings: Settings
    ) -> None:
        self._indexed, self._gathered, self._without = indexed, gathered, settings.without
        self.channels = channel_statuses(indexed, gathered, spectrum, settings)
        self.warnings = list(indexed.warnings)

    def of_nothing(self) -> Located:
        return Located(self._result({}), self._indexed.plan.snapshot, [], None)

    def of(self, verdict: Verdict, lines_model: Model, top: int, explain: str | None) -> Located:
        indexed, gathered, paths = self._indexed, self._gathered, verdict.findings.paths
        snapshot, roles = indexed.plan.snapshot, indexed.plan.division.layout.roles
        order: list[int] = verdict.fused.file_order().tolist()
        asked = [file for file in order if paths[file] == explain]
        answer = Answer(indexed, gathered, verdict, order[:top] + verdict.changed + asked, top, self._without)
        changed = [paths[file] for file in verdict.changed]
        result = structs.replace(
            self._result(dict(zip(paths, verdict.fused.files.tolist(), strict=True))),
            files=[answer.file(file, rank) for rank, file in enumerate(order[:top])],
            entities=answer.entities(lines_model),
            change_set=[answer.change(file, order[0]) for file in verdict.changed],
            tests_to_update=tests_to_update(
                changed, gathered.bridges, gathered.past, roles, indexed.crew.worker_of
            ),
            changelog=customary_changelog(gathered.past, snapshot.blobs),
            gate=verdict.gate,
            graph=answer.graph(),
        )
        return Located(
            result, snapshot, [paths[file] for file in order], answer.file(asked[0], 0) if asked else None
        )

    def _result(self, chances: dict[str, float]) -> Result:
        return Result(
            title=self._gathered.clues.title,
            files=[],
            entities=[],
            change_set=[],
            gate=Gate("disagree", 0.0),
            domains=domain_summaries(self._indexed, self._gathered.surveyed.shards, chances),
            channels=self.channels,
            skipped=[Skipped(path, reason) for path, reason in self._indexed.skipped().items()],
            warnings=self.warnings,
        )
