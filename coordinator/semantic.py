"""The semantic channel's step: the encoder reads a shortlist of entities, and shifts their chances."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from msgspec import structs

from coordinator.findings import Findings
from coordinator.fusion import Fused
from coordinator.gathering import Gathered
from coordinator.rerank.consultation import issue_text
from coordinator.result import ChannelStatus
from coordinator.statements import own_lines
from coordinator.workspace import Indexed
from domain_workers.arrays import Floats, Ints, total_by
from domain_workers.channels.semantic import SIMILARITY
from domain_workers.channels.semantic.encoder import MAX_CHARACTERS, Encoder
from domain_workers.messages import Compare
from io_bounded.reads import lines_of
from io_bounded.snapshot import Unreadable

SHORTLIST = 30
# Log-odds for one standard deviation of similarity. On the dev cases, less gains fewer first files,
# and more loses functions (benchmarks/encoder_gain.py).
WEIGHT = 0.8


def weigh_meaning(
    encoder: Encoder, indexed: Indexed, gathered: Gathered, findings: Findings, fused: Fused
) -> tuple[Findings, Fused, ChannelStatus]:
    """The findings with the channel's feature, and the new chances."""

    @cache
    def source_of(path: str) -> list[str]:
        try:
            return lines_of(indexed.plan.snapshot, path)
        except Unreadable:  # edited while the query ran
            return []

    rows = fused.unit_order()[:SHORTLIST]
    units: list[int] = fused.units[rows].tolist()
    sites = [findings.site(unit) for unit in units]
    passages = {
        node.site: passage(findings, unit, node.name, source_of)
        for unit, node in zip(units, gathered.code.nodes(sites), strict=True)
    }
    issue = encoder.issue_vector(issue_text(gathered.clues))
    replies = indexed.crew.ask_paths(
        [site.path for site in sites],
        lambda own: Compare(encoder.identity, issue, [(s, passages[s]) for s in sites if s.path in own]),
    )
    cosines = dict(pair for reply in replies for pair in reply.cosines)
    scores = standardised(np.array([cosines[site] for site in sites]))
    feature = np.zeros(len(findings.units))
    feature[units] = scores.clip(0)
    return (
        structs.replace(findings, entities=findings.entities | {SIMILARITY: feature}),
        blend(findings, fused, rows, WEIGHT * scores),
        ChannelStatus("active", f"{encoder.identity.name} read the {len(rows)} leading entities"),
    )


def passage(findings: Findings, unit: int, name: str, source_of: Callable[[str], Sequence[str]]) -> str:
    path, place = findings.site(unit)
    source, first = source_of(path), unit - place
    units = findings.units[first : findings.unit_starts[findings.paths.index(path) + 1]]
    lines = (source[number - 1].strip() for number in own_lines(source, units, place))
    return "\n".join([f"{path} {name}" if place else path, *lines])[:MAX_CHARACTERS]


def standardised(cosines: Floats) -> Floats:
    """Models differ in the range of their cosines, so one weight suits them only after this."""
    scores: Floats = (cosines - cosines.mean()) / max(cosines.std(), 1e-6)
    return scores


def blend(findings: Findings, fused: Fused, rows: Ints, log_odds: Floats) -> Fused:
    """The shortlist's entities share out their joint chance anew, and each file moves with its entities."""
    entities, shifted = fused.entities.copy(), fused.entities[rows] * np.exp(log_odds)
    entities[rows] = shifted * fused.entities[rows].sum() / shifted.sum()
    owners, count = findings.unit_files()[fused.units], len(fused.files)
    before, after = total_by(owners, fused.entities, count), total_by(owners, entities, count)
    files = fused.files * np.divide(after, before, out=np.ones(count), where=before > 0)
    return Fused(files / files.sum(), fused.units, entities)


def semantic_reason(findings: Findings, units: slice) -> str:
    """For one entity or for a file's. Only those above the shortlist's mean have one."""
    scores = findings.entities.get(SIMILARITY)
    if scores is None or not (own := scores[units].max()):
        return ""
    return f"the encoder puts it at place {1 + (scores > own).sum()} for closeness in meaning to the issue"
