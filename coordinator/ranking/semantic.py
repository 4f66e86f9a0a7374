"""The semantic channel's step: the encoder reads a shortlist of entities, and shifts their probabilities."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.ranking.fusion import Ranking
from coordinator.retrieval.code_graph import CodeGraph
from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats, Ints, total_by
from domain_workers.channels.lines import own_lines
from domain_workers.channels.semantic import CHANNEL, SIMILARITY
from domain_workers.protocol import Compare, EntityId
from domain_workers.reasons import Reason
from domain_workers.text.clues import Clues
from domain_workers.text.encoder import MAX_CHARACTERS, Encoder

SHORTLIST = 30  # entities, each of which costs about 10 ms to embed
# Log-odds for one standard deviation of similarity, chosen by log-loss on the dev cases. An entity shares
# much of its meaning with its neighbours, so closeness says more about its file than about itself.
_FILE_WEIGHT = 0.6
_ENTITY_WEIGHT = 0.3


def shortlist(ranking: Ranking) -> Ints:
    """Places in `ranking.entities`."""
    return ranking.entity_order()[:SHORTLIST]


def compare_shortlist(
    index: Index, encoder: Encoder, clues: Clues, code: CodeGraph, features: FeatureTable, ranking: Ranking
) -> Floats:
    """Return the cosine of each entity, from the worker that holds it."""
    ids = list(map(features.id_of, ranking.entities[shortlist(ranking)].tolist()))
    nodes, issue = code.nodes(ids), encoder.issue_vector(clues)
    passages = {n.id: passage_of(features, n.id, n.entity.name, index.lines(n.id.path)) for n in nodes}
    pool, identity = index.pool, encoder.identity
    shards = {entity: index.plan.file(entity.path).shard for entity in ids}
    replies = pool.ask_shards(
        dict.fromkeys(shards.values()),
        lambda held: Compare(identity, issue, [(one, passages[one]) for one in ids if shards[one] in held]),
    )
    cosines = dict(pair for _, reply in replies for pair in reply)
    return np.array([cosines[found] for found in ids])


def passage_of(features: FeatureTable, entity: EntityId, name: str, source: Sequence[str]) -> str:
    numbers = own_lines(source, features.rows_of(entity.path), entity.number)
    body = "\n".join(source[number - 1].strip() for number in numbers)
    heading = f"{entity.path} {name}" if entity.number else entity.path
    return f"{heading}\n{body[:MAX_CHARACTERS]}"


def weigh_meaning(
    features: FeatureTable, ranking: Ranking, cosines: Floats, strength: float = 1.0
) -> tuple[FeatureTable, Ranking]:
    """Return the table with the channel's feature, and the new probabilities."""
    rows, files, entities = shortlist(ranking), ranking.file_probabilities, ranking.entity_probabilities
    # Models differ in the range of their cosines, so the weights suit them only after this.
    scores = (cosines - cosines.mean()) / max(cosines.std(), 1e-6)
    feature = np.zeros(len(features.entity_rows))
    feature[ranking.entities[rows]] = scores.clip(0)
    read = structs.replace(features, entity_features=features.entity_features | {SIMILARITY: feature})
    moved = _shifted(entities, rows, strength * _ENTITY_WEIGHT * scores)

    # A file grows or shrinks as the sum of its entities would.
    owners, count = features.entity_files[ranking.entities], len(files)
    before = total_by(owners, entities, count)
    after = total_by(owners, _shifted(entities, rows, strength * _FILE_WEIGHT * scores), count)
    files = files * np.divide(after, before, out=np.ones(count), where=before > 0)
    return read, ranking.with_files(files / files.sum(), CHANNEL.name)._replace(entity_probabilities=moved)


def _shifted(probabilities: Floats, rows: Ints, log_odds: Floats) -> Floats:
    """The given rows share out their joint probability anew."""
    shifted, weights = probabilities.copy(), probabilities[rows] * np.exp(log_odds)
    shifted[rows] = weights * probabilities[rows].sum() / weights.sum()
    return shifted


def semantic_reasons(features: FeatureTable, entities: slice) -> list[Reason]:
    """Return the reason for one entity or a file's. Only those above the shortlist's mean have one."""
    scores = features.entity_features.get(SIMILARITY)
    if scores is None or not (own := scores[entities].max()):
        return []
    return [Reason(SIMILARITY, (1 + int((scores > own).sum()),))]
