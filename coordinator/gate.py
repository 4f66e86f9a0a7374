"""The gate: whether the channels agree on the leading file, and how likely it is to be right."""

import numpy as np

from coordinator.findings import Findings
from coordinator.fusion import Fused
from coordinator.fusion.inputs import Inputs
from coordinator.fusion.model import Model
from coordinator.result import Gate
from domain_workers.arrays import Floats

_BACKS = 0.7  # the leader's share of a channel's top score
_DOUBT = 0.75  # below this confidence, a channel that prefers another file contradicts strongly


def confidence_inputs(findings: Findings, fused: Fused, opinions: dict[str, Floats]) -> Inputs:
    order = fused.file_order()
    leader, chances = order[0], np.append(fused.files[order], 0)
    values = {f"{channel}.support": scores[leader] for channel, scores in opinions.items()} | {
        "prior.log_odds": np.log(chances[0] / (1.001 - chances[0])),
        "prior.lead": chances[0] - chances[1],
        "prior.entities": fused.entities[findings.unit_files()[fused.units] == leader].sum(),
        "prior.prose": np.log1p(findings.issue["prose"]) / 3,
        "prior.sub_issues": np.log(findings.issue["sub_issues"]),
        "prior.files": np.log(findings.issue["files"]) / 3,
    }
    return {name: np.array([value], float) for name, value in values.items()}


def decide(findings: Findings, fused: Fused, opinions: dict[str, Floats], model: Model) -> Gate:
    leader = fused.file_order()[0]
    confidence = round(float(model.chances(confidence_inputs(findings, fused, opinions))[0]), 3)
    backing = [channel for channel, scores in opinions.items() if scores[leader] >= _BACKS]
    dissenting = [
        channel for channel, scores in opinions.items() if np.delete(scores, leader).max(initial=0) == 1
    ]
    contradicting = dissenting if confidence < _DOUBT else []
    backing = [channel for channel in backing if channel not in contradicting]
    agreed = len(backing) >= 2 and not contradicting
    return Gate("agree" if agreed else "disagree", confidence, False, backing, contradicting)
