"""The files and entities of an answer, each with its score, its place and its evidence in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from textwrap import dedent
from typing import TypeVar

import numpy as np
from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.explain.common_words import is_common
from coordinator.explain.factors import factors_of
from coordinator.explain.links import link_reason
from coordinator.explain.reasons import Reasons, name_of
from coordinator.explain.statements import paragraph_around, statement_around
from coordinator.explain.summary import LIKELY, MAX_REASONS, Grounds, summarise, unfollowed_link
from coordinator.explain.ties import TieReasons, without_issue
from coordinator.explain.wording import evidence_of, line_words, sentence, story_of, words
from coordinator.ranking.decision import Decision
from coordinator.ranking.fusion.support import entity_support, file_support
from coordinator.ranking.gate import entity_confidence
from coordinator.records import Asked, CandidateEvidence
from coordinator.result import Change, EntityCandidate, FileCandidate, Passage, Place, Statement, Summary
from coordinator.retrieval.receivers import Receivers
from domain_workers.arrays import Floats
from domain_workers.graph.edges import Node
from domain_workers.languages import conventions
from domain_workers.protocol import EntityId, SuspectLine
from domain_workers.reasons import Reason

DIGITS = 6  # of a score; later ones could differ between processors
_STORIES = 3  # the leading files, and the leading entities, that get one
_MAX_TEXT = 300  # characters of a line of a passage; a longer one is data
_TRACED = Reason("trace.line")
_POINTED_AT, _LINKED = Reason("symbol.this_line"), Reason("summary.linked_line")
_MOVED = 0.5  # log-odds, from which a model's choice is worth a reason of its own

_Found = TypeVar("_Found", FileCandidate, EntityCandidate)


@dataclass
class Describer:
    index: Index
    asked: Asked
    evidence: CandidateEvidence
    decision: Decision
    reasons: Reasons
    ties: TieReasons | None  # if a part of the change was given
    has_issue: bool

    @cached_property
    def _support(self) -> dict[str, Floats]:
        return file_support(self.decision.features)

    def files(self, files: list[int], entities: Sequence[EntityCandidate]) -> list[FileCandidate]:
        """`entities` are the leading ones, whose places their files share."""
        places = {entity.path: entity.place for entity in reversed(entities)}
        paths, factors = self.decision.features.paths, factors_of(self.decision.ranking.file_basis, files)
        return [
            self._file(file, own, places.get(paths[file]) or self._likeliest_place(file))
            for file, own in zip(files, factors, strict=True)
        ]

    def _file(self, file: int, factors: dict[str, float], place: Place) -> FileCandidate:
        path, score = place.path, float(self.decision.ranking.file_probabilities[file])
        support = {channel: round(float(scores[file]), 3) for channel, scores in self._support.items()}
        reasons = [Reason("change.reranker")] * (factors.get("reranker", 0.0) > _MOVED)
        reasons += self._ties_to_change(file) + self._told(self.reasons.files[path])
        leaders = [other for other in self.decision.ranking.file_order()[:_STORIES].tolist() if other != file]
        evidence = evidence_of(reasons or self._link(file, leaders), support, factors)
        return FileCandidate(
            path,
            self.index.plan.domain_of(path),
            round(score, DIGITS),
            evidence,
            support,
            probability=self._probability(file),
            place=place,
            factors=factors,
            summary=None if self.decision.omissions else self._summary(file, place),
        )

    def _summary(self, file: int, place: Place) -> Summary:
        decision, path = self.decision, place.path
        node = self.evidence.code.nodes(decision.leading_entities(file, 1))[0]
        is_first = file == decision.ranking.file_order()[0]
        chance = (
            entity_confidence(decision.features, decision.ranking, decision.gate.confidence)
            if is_first
            else 0
        )
        own = self._suspect_lines(node.id) if is_first else []
        notes = {line.number: line_words(line.reasons) for line in own if line.reasons}
        grounds = Grounds(
            place,
            node.entity,
            chance >= LIKELY,
            self.evidence.code.file(path).entities,
            self.index.lines(path),
            self.reasons.quotes[path],
            self.reasons.entities.get(node.id, []),
            self.reasons.files[path],
            traced=[line.number for line in own if _TRACED in line.reasons],
            noted=list(notes),
        )
        summary, lines = summarise(grounds, self.asked, is_first)
        passages = self._statements(path, [(line, notes.get(line, "")) for line in lines], 1)[:MAX_REASONS]
        return structs.replace(summary, passages=sorted(passages, key=lambda passage: passage.line))

    def entities(self, nodes: list[Node]) -> list[EntityCandidate]:
        """`nodes` are the leading ones, in order."""
        features, ranking = self.decision.features, self.decision.ranking
        by_channel, owners, entities = entity_support(features), features.entity_files, []
        places = ranking.entity_order()[: len(nodes)].tolist()
        factors = factors_of(ranking.entity_basis, places)
        for rank, (node, place) in enumerate(zip(nodes, places, strict=True)):
            entity, row, lines = node.entity, features.row_of(node.id), self._suspect_lines(node.id)
            score, file = float(ranking.entity_probabilities[place]), int(owners[row])
            in_file = np.sum(ranking.entity_probabilities, where=owners[ranking.entities] == file)
            reasons = self._told(self.reasons.entities[node.id]) or self._ties_to_change(file)
            support = {name: float(own[row]) for name, own in by_channel.items()}
            typical = words(Reason("change.typical_line"))
            found = EntityCandidate(
                node.id.path,
                entity.name,
                entity.kind,
                entity.start_line,
                entity.end_line,
                score=round(score, DIGITS),
                lines=[line.number for line in lines],
                evidence=evidence_of(reasons, support, factors[rank]),
                statements=[Statement(n, text, line_words(why) or typical) for n, text, why in lines],
                probability=self._probability(file, score / float(in_file)),
                passages=self._passages(node),
                place=self._place(node),
            )
            entities.append(self.with_story(found, name_of(node), rank))
        return entities

    def _suspect_lines(self, entity: EntityId) -> list[SuspectLine]:
        lines = []
        for line in self.reasons.lines[entity]:
            reasons = self._told(_telling(line.reasons))
            if _POINTED_AT in reasons and unfollowed_link(self.asked.clues, entity.path, line.number):
                reasons = [_LINKED if reason == _POINTED_AT else reason for reason in reasons]
            lines.append(line._replace(reasons=reasons))
        return lines

    def _told(self, reasons: list[Reason]) -> list[Reason]:
        return reasons if self.has_issue else without_issue(reasons)

    def _passages(self, node: Node) -> list[Passage]:
        """Return the suspect lines that a clue points at, and then those that a reason quotes."""
        path, quotes = node.id.path, self.reasons.quotes.get(node.id.path)
        lines = [(n, line_words(reasons)) for n, _, reasons in self._suspect_lines(node.id) if reasons]
        if quotes and node.entity.kind != "class" and node.id.number:  # the others span their members' lines
            lines += [(one.line, words(one.reason)) for one in quotes.within(node.entity) if one.is_statement]
        return self._statements(path, lines, node.entity.start_line)

    def _statements(self, path: str, lines: Sequence[tuple[int, str]], first: int) -> list[Passage]:
        """Return the whole statements at some lines, each with its note. None starts before `first`."""
        source, passages = self.index.lines(path), list[Passage]()
        is_code, has_blocks = conventions().is_code(path), not path.endswith((".py", ".pyi"))
        for line, note in lines:
            if any(one.line <= line < one.line + len(one.lines) for one in passages):
                continue
            start, end = statement_around(source, line, first, has_blocks) if is_code else (line, line)
            text = dedent("\n".join(own[:_MAX_TEXT].rstrip() for own in source[start - 1 : end]))
            passages.append(Passage(start, text.split("\n"), note))
        return passages

    def _place(self, node: Node) -> Place:
        path, entity, lines = node.id.path, node.entity, self._suspect_lines(node.id)
        line = next((line.number for line in lines if line.reasons), 0)
        if node.id.number:
            starts = [one.line for one in self._passages(node)] + [line.number for line in lines]
            first = next(iter(starts), entity.start_line)
            return Place(path, first, entity.name, entity.start_line, entity.end_line)
        line = line or next((line.number for line in lines), 1)
        return Place(path, line, "", *paragraph_around(self.index.lines(path), line))

    def _likeliest_place(self, file: int) -> Place:
        """Return the place of a file without a leading entity. Its lines are not worth scoring."""
        node = self.evidence.code.nodes(self.decision.leading_entities(file, 1))[0]
        path, entity = node.id.path, node.entity
        if not node.id.number:
            return self._place(node)
        return Place(path, entity.start_line, entity.name, entity.start_line, entity.end_line)

    def with_story(self, found: _Found, subject: str, rank: int) -> _Found:
        """A story tells how an issue leads to a place, so a change has none."""
        if rank >= _STORIES or self.decision.omissions:
            return found
        return structs.replace(found, story=story_of(subject, found.evidence))

    def change(self, file: int, found: FileCandidate) -> Change:
        """A follower's tie to the files before it says more than its own evidence does."""
        if found.summary is None:
            reason = next((one.detail for one in found.evidence), words(Reason("change.leader")))
            return Change(found.path, reason, found.probability, line=found.place.line if found.place else 1)
        before = list(takewhile(lambda other: other != file, self.decision.change_set))
        reasons = [*map(sentence, self._link(file, before)), *found.summary.reasons]
        return Change(found.path, reasons[0], line=found.summary.place.line)

    def _ties_to_change(self, file: int) -> list[Reason]:
        return self.ties.of(file) if self.ties else []

    def _link(self, file: int, others: list[int]) -> list[Reason]:
        receivers = Receivers(self.evidence.code, self.index.lines)
        return list(filter(None, [link_reason(self.decision.features, receivers, file, others)]))

    def _probability(self, file: int, share: float = 1.0) -> float | None:
        omissions = self.decision.omissions
        return round(float(omissions.probabilities[file] * share), 3) if omissions else None


def _telling(reasons: list[Reason]) -> list[Reason]:
    """Return a line's reasons without the calls of names that are common words."""
    kept = []
    for reason in reasons:
        if reason.kind != "symbol.calls" or not isinstance(names := reason.values[0], tuple):
            kept.append(reason)
        elif telling := tuple(name for name in names if not is_common(name)):
            kept.append(Reason(reason.kind, (telling,)))
    return kept
