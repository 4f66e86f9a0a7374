"""One query, from an issue to a result."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from coordinator.answer import Answer
from coordinator.change_set import choose_files, customary_changelog, tests_to_update
from coordinator.fusion.fitted import fuse_fitted
from coordinator.fusion.model import load_weights
from coordinator.fusion.opinions import file_opinions
from coordinator.fusion.rrf import fuse_by_rank
from coordinator.gate import decide
from coordinator.gathering import gather
from coordinator.intake import read_clues
from coordinator.rerank import Reranker, open_reranker
from coordinator.rerank.consultation import Consultation
from coordinator.result import FileCandidate, Gate, Result, Skipped
from coordinator.semantic import weigh_meaning
from coordinator.settings import Progress, Question, Settings
from coordinator.status import channel_statuses, domain_summaries
from coordinator.workspace import Indexed, Workspace
from domain_workers.channels.semantic.encoder import identify, open_encoder
from domain_workers.clues import Clues
from io_bounded.snapshot import Snapshot
from io_bounded.spectrum import Spectrum, load_spectrum

_MAX_FAILURE_TEXT = 100_000


class Located(NamedTuple):
    result: Result
    snapshot: Snapshot
    ranking: list[str]  # every candidate file, best first
    explained: FileCandidate | None  # the file asked about, if it was a candidate


class Coordinator:
    """Answers queries one at a time, about any repositories, and keeps its workers until it is closed."""

    def __init__(
        self, settings: Settings, progress: Progress | None = None, reranker: Reranker | None = None
    ) -> None:
        self.settings = settings
        self._reranker = open_reranker(settings.reranker) if settings.reranker else reranker
        encoder = None if "semantic" in settings.without else settings.encoder
        self._encoder = open_encoder(identify(encoder)) if encoder else None
        self.workspace = Workspace(settings, progress)
        self._weights = load_weights(settings.weights)

    def close(self) -> None:
        self.workspace.close()

    def locate(self, repo: Path, question: Question, explain: str | None = None) -> Located:
        clues = read_clues(question.issue)
        snapshot = self.workspace.snapshot(repo, question.rev)
        spectrum = None
        if question.tests is not None and "coverage" not in self.settings.without:
            spectrum = load_spectrum(question.tests, snapshot)
        return self.locate_in(snapshot, clues, spectrum, question, explain)

    def locate_in(
        self,
        snapshot: Snapshot,
        clues: Clues,
        spectrum: Spectrum | None,
        question: Question,
        explain: str | None = None,
    ) -> Located:
        clues = _with_failures(clues, spectrum)
        work = partial(self._answer, clues, spectrum, question, explain, Consultation(self._reranker))
        return self.workspace.run(snapshot, work)

    def _answer(
        self,
        clues: Clues,
        spectrum: Spectrum | None,
        question: Question,
        explain: str | None,
        consultation: Consultation,
        indexed: Indexed,
    ) -> Located:
        settings, weights, snapshot = self.settings, self._weights, indexed.plan.snapshot
        gathered = gather(indexed, clues, spectrum, question, settings)  # survey, search, expand
        nothing = Result(
            title=clues.title,
            files=[],
            entities=[],
            change_set=[],
            gate=Gate("disagree", 0.0),
            domains=domain_summaries(indexed, gathered.surveyed.shards, {}),
            channels=channel_statuses(indexed, gathered, spectrum, settings),
            skipped=[Skipped(path, reason) for path, reason in indexed.skipped().items()],
            warnings=indexed.warnings,
        )
        if (findings := gathered.findings) is None:
            return Located(nothing, snapshot, [], None)

        fitted = settings.fusion == "fitted"
        fused = fuse_fitted(findings, weights) if fitted else fuse_by_rank(findings)
        if self._encoder is not None:
            findings, fused, status = weigh_meaning(self._encoder, indexed, gathered, findings, fused)
            nothing.channels["semantic"] = status
        opinions = file_opinions(findings)
        calibration = weights.confidence if fitted else weights.rrf_confidence
        gate = decide(findings, fused, opinions, calibration)
        if gate.decision == "disagree" and (blended := consultation.rerank(clues, snapshot, findings, fused)):
            fused, gate = blended, decide(findings, blended, opinions, calibration)  # about the new leader
            gate = structs.replace(gate, decision="disagree", reranked=True)
        changed = choose_files(findings, fused, weights.change if fitted else None)

        order: list[int] = fused.file_order().tolist()
        asked = [file for file in order if findings.paths[file] == explain]
        leaders = order[: question.top]
        answer = Answer(
            indexed,
            gathered,
            findings,
            fused,
            opinions,
            leaders + changed + asked,
            question.top,
            settings.without,
        )
        change_set = [answer.change(file, leaders[0]) for file in changed]
        roles = indexed.plan.division.layout.roles
        result = structs.replace(
            nothing,
            files=[answer.file(file, rank) for rank, file in enumerate(leaders)],
            entities=answer.entities(weights.lines),
            change_set=change_set,
            tests_to_update=tests_to_update(
                [change.path for change in change_set],
                gathered.bridges,
                gathered.past,
                roles,
                indexed.crew.worker_of,
            ),
            changelog=customary_changelog(gathered.past, snapshot.blobs),
            gate=gate,
            warnings=nothing.warnings + consultation.warnings,
            graph=answer.graph(),
            domains=domain_summaries(
                indexed,
                gathered.surveyed.shards,
                dict(zip(findings.paths, fused.files.tolist(), strict=True)),
            ),
        )
        explained = answer.file(asked[0], 0) if asked else None
        return Located(result, snapshot, [findings.paths[file] for file in order], explained)


def _with_failures(clues: Clues, spectrum: Spectrum | None) -> Clues:
    """The frames and messages of failing tests count like those of the issue."""
    if spectrum is None or not spectrum.tracebacks.strip():
        return clues
    failures = read_clues("Failing tests\n\n" + spectrum.tracebacks[:_MAX_FAILURE_TEXT])
    first = 1 + max((frame.trace for frame in clues.frames), default=-1)
    return structs.replace(
        clues,
        frames=clues.frames + tuple(structs.replace(f, trace=first + f.trace) for f in failures.frames),
        exceptions=tuple(dict.fromkeys(clues.exceptions + failures.exceptions)),
        messages=tuple(dict.fromkeys(clues.messages + failures.messages)),
    )
