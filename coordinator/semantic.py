"""The semantic channel's step: the encoder reads a shortlist of entities, and shifts their chances."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from coordinator.crew import Crew
from coordinator.findings import Findings
from coordinator.fusion import Fused
from coordinator.gathering import Gathered
from coordinator.statements import own_lines
from domain_workers.arrays import Floats, Ints, total_by
from domain_workers.channels.semantic import SIMILARITY
from domain_workers.channels.semantic.encoder import MAX_CHARACTERS, Encoder
from domain_workers.messages import Compare, Site

SHORTLIST = 30
# Log-odds for one standard deviation of similarity, chosen by log-loss on the dev cases. An entity shares
# much of its meaning with its neighbours, so closeness says more about its file than about itself.
_FILE_WEIGHT = 0.6
_ENTITY_WEIGHT = 0.3


def shortlist(fused: Fused) -> Ints:
    """Places in `fused.units`."""
    return fused.unit_order()[:SHORTLIST]


def compare_shortlist(
    encoder: Encoder, crew: Crew, gathered: Gathered, findings: Findings, fused: Fused
) -> Floats:
    """The cosine of each entity, from the worker that holds it."""
    sites = list(map(findings.site, fused.units[shortlist(fused)].tolist()))
    passages = {
        node.site: passage_of(findings, node.site, node.name, gathered.source_of(node.site.path))
        for node in gathered.code.nodes(sites)
    }
    issue = encoder.issue_vector(gathered.clues)
    replies = crew.ask_paths(
        [site.path for site in sites],
        lambda own: Compare(encoder.identity, issue, [(s, passages[s]) for s in sites if s.path in own]),
    )
    cosines = dict(pair for reply in replies for pair in reply.cosines)
    return np.array([cosines[site] for site in sites])


def passage_of(findings: Findings, site: Site, name: str, source: Sequence[str]) -> str:
    numbers = own_lines(source, findings.units_of(findings.paths.index(site.path)), site.unit)
    body = "\n".join(source[number - 1].strip() for number in numbers)
    heading = f"{site.path} {name}" if site.unit else site.path
    return f"{heading}\n{body[:MAX_CHARACTERS]}"


def weigh_meaning(
    findings: Findings, fused: Fused, cosines: Floats, strength: float = 1.0
) -> tuple[Findings, Fused]:
    """The findings with the channel's feature, and the new chances."""
    rows = shortlist(fused)
    # Models differ in the range of their cosines, so the weights suit them only after this.
    scores = (cosines - cosines.mean()) / max(cosines.std(), 1e-6)
    feature = np.zeros(len(findings.units))
    feature[fused.units[rows]] = scores.clip(0)
    read = structs.replace(findings, entities=findings.entities | {SIMILARITY: feature})
    entities = _shifted(fused.entities, rows, strength * _ENTITY_WEIGHT * scores)

    # A file grows or shrinks as the sum of its entities would.
    owners, count = findings.unit_files()[fused.units], len(fused.files)
    before = total_by(owners, fused.entities, count)
    after = total_by(owners, _shifted(fused.entities, rows, strength * _FILE_WEIGHT * scores), count)
    files = fused.files * np.divide(after, before, out=np.ones(count), where=before > 0)
    return read, Fused(files / files.sum(), fused.units, entities)


def _shifted(chances: Floats, rows: Ints, log_odds: Floats) -> Floats:
    """The given rows share out their joint chance anew."""
    shifted, weights = chances.copy(), chances[rows] * np.exp(log_odds)
    shifted[rows] = weights * chances[rows].sum() / weights.sum()
    return shifted


def semantic_reason(findings: Findings, units: slice) -> str:
    """For one entity or for a file's. Only those above the shortlist's mean have one."""
    scores = findings.entities.get(SIMILARITY)
    if scores is None or not (own := scores[units].max()):
        return ""
    return f"the encoder puts it at place {1 + (scores > own).sum()} for closeness in meaning to the issue"
