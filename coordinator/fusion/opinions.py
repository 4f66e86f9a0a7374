"""Opinions: how each channel would rank the candidates on its own. No fitted weight goes into them."""

import numpy as np

from coordinator.findings import Findings
from domain_workers.arrays import Floats, share_of_best
from partitions.roles import Role

# The features that speak for each channel. A file also gets the credit of its best entity.
_VOICES = {
    "lexical": ("lexical.mix", "lexical.title", "lexical.mix_name"),
    "symbol": ("symbol.defined", "symbol.title", "symbol.qualified", "symbol.path", "symbol.stem_title"),
    "trace": ("trace.depth",),
    "graph": ("graph.reach", "graph.test_calls", "graph.test_namesake"),
    "history": ("history.similar_100", "history.similar_both"),
    "coverage": ("coverage.ochiai",),
    "semantic": ("semantic.similarity",),
}
_NOT_SOURCE_SHARE = 0.5  # docs repeat an issue's words far more often than they need its fix


def best_of_file(findings: Findings, unit_scores: Floats) -> Floats:
    return np.maximum.reduceat(unit_scores, findings.unit_starts[:-1])


def source_share(findings: Findings) -> Floats:
    return np.where(np.isin(findings.roles, (Role.DOCS, Role.CONFIG)), _NOT_SOURCE_SHARE, 1.0)


def file_opinions(findings: Findings) -> dict[str, Floats]:
    """From 0 to 1, where 1 is the channel's favourite. A channel that saw nothing is left out."""
    share, opinions = source_share(findings), {}
    for channel, names in _VOICES.items():
        voices = [findings.files[name] for name in names if name in findings.files]
        voices += [best_of_file(findings, findings.entities[n]) for n in names if n in findings.entities]
        opinions[channel] = sum((share_of_best(voice * share) for voice in voices), np.zeros(len(share)))
    return {channel: share_of_best(scores) for channel, scores in opinions.items() if scores.any()}


def unit_opinions(findings: Findings) -> dict[str, Floats]:
    opinions = {}
    for channel, names in _VOICES.items():
        voices = (share_of_best(findings.entities[name]) for name in names if name in findings.entities)
        opinions[channel] = sum(voices, np.zeros(len(findings.units)))
    return {channel: share_of_best(scores) for channel, scores in opinions.items() if scores.any()}
