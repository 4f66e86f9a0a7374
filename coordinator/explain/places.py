"""The files and entities of an answer, each with its score and its evidence in words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.explain.belonging import Belonging
from coordinator.explain.evidence import Reasons, name_of
from coordinator.explain.wording import evidence_of, story_of, words
from coordinator.ranking.decision import Decision
from coordinator.ranking.fusion.support import entity_support, file_support
from coordinator.ranking.lines import suspect_lines
from coordinator.result import Change, EntityCandidate, FileCandidate, Statement
from domain_workers.arrays import Floats
from domain_workers.graph.edges import Node
from domain_workers.query import Query
from domain_workers.reasons import Reason

DIGITS = 6  # of a score; later ones could differ between processors
_STORIES = 3  # the leading files, and the leading entities, that get one
_REASONS_PER_LINE = 2  # more would not fit beside it

_Found = TypeVar("_Found", FileCandidate, EntityCandidate)


@dataclass
class Teller:
    index: Index
    query: Query
    decision: Decision
    reasons: Reasons
    belonging: Belonging
    told: Callable[[Sequence[Reason]], list[Reason]]  # those of some reasons that may be given

    @cached_property
    def _support(self) -> dict[str, Floats]:
        return file_support(self.decision.features)

    def file(self, file: int) -> FileCandidate:
        path, score = (
            self.decision.features.paths[file],
            float(self.decision.ranking.file_probabilities[file]),
        )
        support = {channel: round(float(scores[file]), 3) for channel, scores in self._support.items()}
        reasons = self._ties_to_change(file) + self.told(self.reasons.files[path])
        evidence = evidence_of(
            reasons or self.belonging.reasons(file, self.decision.features.anchors), support
        )
        domain = self.index.plan.domain_of(path)
        return FileCandidate(
            path, domain, round(score, DIGITS), evidence, support, probability=self._probability(file)
        )

    def entities(self, nodes: list[Node]) -> list[EntityCandidate]:
        """`nodes` are the leading ones, in order."""
        features, ranking = self.decision.features, self.decision.ranking
        by_channel, owners, entities = entity_support(features), features.entity_files(), []
        for rank, (node, place) in enumerate(zip(nodes, ranking.entity_order(), strict=False)):
            path, entity, row = node.id.path, node.entity, features.row_of(node.id)
            source, model = self.index.lines(path), self.decision.fusion.lines
            lines = suspect_lines(source, features.rows_of(path), node.id, self.query, model)
            score, file = float(ranking.entity_probabilities[place]), int(owners[row])
            in_file = np.sum(ranking.entity_probabilities, where=owners[ranking.entities] == file)
            reasons = self.told(self.reasons.entities[node.id]) or self._ties_to_change(file)
            found = EntityCandidate(
                path,
                entity.name,
                entity.kind,
                entity.start_line,
                entity.end_line,
                score=round(score, DIGITS),
                lines=[line.number for line in lines],
                evidence=evidence_of(reasons, {name: float(own[row]) for name, own in by_channel.items()}),
                statements=[Statement(number, text, self._line_reason(why)) for number, text, why in lines],
                probability=self._probability(file, score / float(in_file)),
            )
            entities.append(self.with_story(found, name_of(node), rank))
        return entities

    def with_story(self, found: _Found, subject: str, rank: int) -> _Found:
        """A story tells how an issue leads to a place, so a change has none."""
        if rank >= _STORIES or self.decision.omissions:
            return found
        return structs.replace(found, story=story_of(subject, found.evidence))

    def change(self, file: int, found: FileCandidate) -> Change:
        details = [evidence.detail for evidence in found.evidence[:1]]
        if not self.decision.omissions:
            chosen = self.decision.change_set
            earlier = [self.decision.features.paths[other] for other in chosen[: chosen.index(file)]]
            ties = map(words, self.belonging.reasons(file, earlier)[:1])
            details += (tie for tie in ties if tie not in "".join(details))
        return Change(found.path, "; ".join(details) or words(Reason("change.leader")), found.probability)

    def _line_reason(self, reasons: list[Reason]) -> str:
        return words(*self.told(reasons)[:_REASONS_PER_LINE] or [Reason("change.typical_line")])

    def _ties_to_change(self, file: int) -> list[Reason]:
        if not self.decision.omissions:
            return []
        return self.belonging.reasons(file, self.decision.features.anchors) or [Reason("change.near")]

    def _probability(self, file: int, share: float = 1.0) -> float | None:
        omissions = self.decision.omissions
        return round(float(omissions.probabilities[file] * share), 3) if omissions else None
