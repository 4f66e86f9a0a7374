"""What an encoder adds to the fusion, paired by case, at several strengths. It reuses the fit's examples."""

import argparse
from pathlib import Path

from benchmarks.fit.examples import load_examples, read_cases
from benchmarks.fit.figures import RANKING, gains, levels, outcome
from benchmarks.fit.reading import Reader
from benchmarks.tables import markdown_table
from coordinator.fusion.fitted import fuse_fitted
from coordinator.fusion.model import load_weights
from coordinator.semantic import weigh_meaning
from wherefix.evaluation.figures import Shares

_STRENGTHS = (0.0, 0.4, 0.6, 0.8, 1.0, 1.2)  # multiples of the weights that a query uses


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.encoder_gain", description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--encoder", help="default: the shipped one")
    parser.add_argument("--repos", type=Path, required=True, help="holds each repository as owner__name")
    parser.add_argument("--examples", type=Path, required=True, help="as benchmarks.fit left it")
    parser.add_argument("--weights", type=Path, help="of a fusion that was not fitted on these cases")
    arguments = parser.parse_args()

    reader, weights = Reader(arguments.repos, arguments.encoder), load_weights(arguments.weights)
    cases = [case for case in read_cases(arguments.cases) if case.instance_id not in reader.taught]
    outcomes: dict[float, list[Shares]] = {strength: [] for strength in _STRENGTHS}
    for example in load_examples(cases, arguments.examples):
        fused = fuse_fitted(example.findings, weights)
        cosines = reader.cosines(example, fused)
        for strength, found in outcomes.items():
            found.append(
                outcome(example, *weigh_meaning(example.findings, fused, cosines, strength), weights)
            )
    rows = [
        [str(w), *levels(found, RANKING), *gains(outcomes[0], found, RANKING)]
        for w, found in outcomes.items()
    ]
    print(markdown_table([["strength", *RANKING, *(f"gain in {name}" for name in RANKING)], *rows]))


if __name__ == "__main__":
    main()
