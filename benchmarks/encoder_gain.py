"""What an encoder adds to the fusion, paired by case, at several strengths. It reuses the fit's examples."""

import argparse
from functools import cache
from pathlib import Path

from benchmarks.fit.corpus import load_corpus
from benchmarks.fit.examples import Example, read_cases
from benchmarks.fit.figures import RANKING, outcome
from benchmarks.fit.folders import Folders
from benchmarks.fit.gathering import gather
from benchmarks.tables import gains, levels, markdown_table
from coordinator.cluster.executors.cores import usable_cores
from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.methods import Fusion
from coordinator.ranking.fusion.model import load_weights
from coordinator.ranking.semantic import passage_of, shortlist, weigh_meaning
from domain_workers.arrays import Floats
from domain_workers.channels.semantic import similarities
from domain_workers.index.analysis import analyse
from domain_workers.text.encoder import Encoder, identify, open_encoder
from io_bounded.reads import lines_in
from io_bounded.snapshot.repository import Repository
from wherefix.evaluation.cases import repository_of
from wherefix.evaluation.figures import Shares

_STRENGTHS = (0.0, 0.5, 1.0, 1.5, 2.0)  # multiples of the weights that a query uses


def cosines_of(example: Example, ranking: Ranking, encoder: Encoder, repos: Path) -> Floats:
    """Of the shortlist. An example keeps no text, so its entities are read from the repository."""
    features, repository = example.features, Repository(repository_of(example.case, repos))

    @cache
    def lines_and_names(path: str) -> tuple[list[str], list[str]]:
        content = repository.read_blob(path, example.frozen.files[features.paths.index(path)].blob, False)
        return lines_in(content), [entity.name for entity in analyse(path, content).structure.entities]

    passages = []
    for entity_id in map(features.id_of, ranking.entities[shortlist(ranking)].tolist()):
        source, names = lines_and_names(entity_id.path)
        passages.append(passage_of(features, entity_id, names[entity_id.number], source))
    issue = encoder.issue_vector(example.frozen.clues)
    return similarities(encoder, issue, passages, repository.cache, usable_cores())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.encoder_gain", description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--encoder", required=True)
    parser.add_argument("--repos", type=Path, required=True, help="holds each repository as owner__name")
    parser.add_argument("--examples", type=Path, required=True, help="shared with benchmarks.fit")
    parser.add_argument("--weights", type=Path, help="of a fusion that was not fitted on these cases")
    arguments = parser.parse_args()

    cases, fusion = read_cases(arguments.cases), Fusion("fitted", load_weights(arguments.weights)[0])
    gather(cases, arguments.repos, folders := Folders(arguments.examples), usable_cores())
    encoder = open_encoder(identify(arguments.encoder))
    outcomes: dict[float, list[Shares]] = {strength: [] for strength in _STRENGTHS}
    for example in load_corpus(cases, folders).examples:
        ranking = fusion.rank(example.features)
        cosines = cosines_of(example, ranking, encoder, arguments.repos)
        for strength, found in outcomes.items():
            features, shifted = weigh_meaning(example.features, ranking, cosines, strength)
            found.append(outcome(example._replace(features=features), shifted, fusion))
    rows = [
        [str(w), *levels(found, RANKING), *gains(outcomes[0], found, RANKING)]
        for w, found in outcomes.items()
    ]
    print(markdown_table([["strength", *RANKING, *(f"gain in {name}" for name in RANKING)], *rows]))


if __name__ == "__main__":
    main()
