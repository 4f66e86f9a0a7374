"""The verdict: one place and one figure; and when that is in doubt, its rivals and what would settle it."""

import re
from collections.abc import Sequence

from msgspec import structs

from coordinator.cluster.shards import Plan
from coordinator.explain.wording import words
from coordinator.ranking.decision import Decision
from coordinator.ranking.gate import SURE, entity_confidence
from coordinator.records import Asked
from coordinator.result import FileCandidate, Gate, Verdict
from domain_workers.languages import TEXT, conventions, language_of
from domain_workers.reasons import Reason
from partitions.roles import Role

_RIVALS = 2
_SECOND_RIVAL = 0.2  # of the leader's score, below which a third place is not in doubt
_CRASH = r"(?i)\b(?:crash|panic|segfault|segmentation fault|exception|throws)"
_REGRESSION = r"(?i)\b(?:regress|used to work|no longer|anymore|stopped work|(?:after|since) up(?:grad|dat))"


def verdict_of(plan: Plan, asked: Asked, files: Sequence[FileCandidate], decision: Decision) -> Verdict:
    (leader, *others), gate = files[: 1 + _RIVALS], decision.gate
    assert leader.place is not None
    if decision.is_weak:
        return Verdict(leader.place, gate.confidence, False, advice=words(Reason("advice.names")), weak=True)
    is_code = plan.role_of(leader.path) not in (Role.DOCS, Role.CONFIG)
    is_unparsed = (
        is_code and not leader.place.name and language_of(leader.path) is TEXT and "." in leader.path
    )
    note = words(Reason("advice.unparsed", (leader.path.rpartition(".")[2],))) if is_unparsed else ""
    of_entity = entity_confidence(decision.features, decision.ranking, gate.confidence)
    verdict = Verdict(leader.place, gate.confidence, True, note=note, entity_confidence=of_entity)
    if round(gate.confidence, 2) >= SURE:  # as it is shown
        return verdict
    rivals = others[:1] + [file for file in others[1:] if file.score >= _SECOND_RIVAL * leader.score]
    places = [file.place for file in rivals if file.place]
    return structs.replace(verdict, sure=False, rivals=places, advice=_advice(asked, leader, gate))


def _advice(asked: Asked, leader: FileCandidate, gate: Gate) -> str:
    """Only what the report lacks and could have: a request for a feature has no trace."""
    clues, past = asked.clues, asked.past
    told = f"{clues.headline}\n{clues.prose[:2000]}"
    if not clues.frames and (clues.exceptions or re.search(_CRASH, told)):
        return words(Reason("advice.trace"))
    if past is not None and past.suspected is None and re.search(_REGRESSION, told):
        return words(Reason("advice.version"))
    can_run = clues.spectrum is None and conventions().is_code(leader.path)
    if can_run and (gate.reranked or (clues.frames and clues.code)):
        return words(Reason("advice.test"))
    has_names = clues.messages or any(mention.in_code or mention.called for mention in clues.mentions)
    return "" if has_names else words(Reason("advice.names"))
