"""One query, from an issue to a result."""

from functools import partial
from pathlib import Path

from msgspec import structs

from coordinator.answer import Verdict
from coordinator.change_set import choose_files
from coordinator.fusion.fitted import fuse_fitted
from coordinator.fusion.model import load_weights
from coordinator.fusion.opinions import file_opinions
from coordinator.fusion.rrf import fuse_by_rank
from coordinator.gate import decide
from coordinator.gathering import gather
from coordinator.intake import read_clues
from coordinator.report import Located, Report
from coordinator.rerank import Reranker, open_reranker
from coordinator.rerank.consultation import Consultation
from coordinator.result import ChannelStatus
from coordinator.semantic import compare_shortlist, weigh_meaning
from coordinator.settings import Progress, Question, Settings
from coordinator.workspace import Indexed, Workspace
from domain_workers.channels.semantic.encoder import identify, open_encoder
from domain_workers.clues import Clues
from io_bounded.snapshot import Snapshot
from io_bounded.spectrum import Spectrum, load_spectrum


class Coordinator:
    """Answers queries one at a time, about any repositories, and keeps its workers until it is closed."""

    def __init__(
        self, settings: Settings, progress: Progress | None = None, reranker: Reranker | None = None
    ) -> None:
        self.settings = settings
        self._reranker = open_reranker(settings.reranker) if settings.reranker else reranker
        self._encoder = None
        if settings.encoder and "semantic" not in settings.without:
            self._encoder = open_encoder(identify(settings.encoder))
        self._weights = load_weights(settings.weights)
        self.workspace = Workspace(settings, progress)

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
        settings, weights = self.settings, self._weights
        gathered = gather(indexed, clues, spectrum, question, settings)  # survey, search, expand, inspect
        report = Report(indexed, gathered, spectrum, settings)
        if (findings := gathered.findings) is None:
            return report.of_nothing()

        fitted = settings.fusion == "fitted"
        fused = fuse_fitted(findings, weights) if fitted else fuse_by_rank(findings)
        if (encoder := self._encoder) is not None:
            cosines = compare_shortlist(encoder, indexed.crew, gathered, findings, fused)
            findings, fused = weigh_meaning(findings, fused, cosines)
            note = f"{encoder.identity.name} read the {len(cosines)} leading entities"
            report.channels["semantic"] = ChannelStatus("active", note)

        opinions = file_opinions(findings)
        calibration = weights.confidence if fitted else weights.rrf_confidence
        gate = decide(findings, fused, opinions, calibration)
        if gate.decision == "disagree":
            if blended := consultation.rerank(clues, indexed.plan.snapshot, findings, fused):
                fused = blended
                gate = decide(findings, fused, opinions, calibration)  # about the new leader
                gate = structs.replace(gate, decision="disagree", reranked=True)
            report.warnings += consultation.warnings

        changed = choose_files(findings, fused, weights.change if fitted else None)
        return report.of(
            Verdict(findings, fused, opinions, gate, changed), weights.lines, question.top, explain
        )
