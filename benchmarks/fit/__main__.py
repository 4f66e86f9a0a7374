"""Fits the fusion's weights on labelled cases, and reports on cases that were held out."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import structs

from benchmarks.fit.examples import Example, gather_examples, load_examples, read_cases
from benchmarks.fit.figures import HEADING, figures
from benchmarks.fit.spectra import fit_coverage
from benchmarks.fit.stages import fit_weights
from benchmarks.tables import markdown_table
from coordinator.executors.cores import usable_cores
from coordinator.fusion.model import SHIPPED, Weights

_ABLATED = ("symbol", "trace", "graph", "history")
_LANGUAGES = {"py": "Python", "go": "Go", "js": "JavaScript", "ts": "TypeScript", "tsx": "TypeScript"}


def report(examples: Sequence[Example], weights: Weights) -> str:
    """An ablation here drops a channel's features but keeps its candidates; `--without` drops both."""
    rows = [["", *HEADING], ["fitted", *figures(examples, lambda _: weights)]]
    rows.append(["rrf", *figures(examples, lambda _: weights, fitted=False)])
    for channel in _ABLATED:
        ablated = [structs.replace(e, findings=e.findings.without([channel])) for e in examples]
        rows.append([f"without {channel}", *figures(ablated, lambda _: weights)])
    return markdown_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit", description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+", help="case files to fit on")
    parser.add_argument("--shares", type=float, nargs="+", help="how much a case of each file counts")
    parser.add_argument("--repos", type=Path, required=True, help="holds each repository as owner__name")
    parser.add_argument("--examples", type=Path, required=True, help="keeps the features between runs")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--report", type=Path, help="a case file to report on")
    parser.add_argument("--spectra", type=Path, help="from collect_spectra, to fit coverage's weights too")
    arguments = parser.parse_args()

    def examples_of(path: Path) -> list[Example]:
        cases = read_cases(path)
        gather_examples(cases, arguments.repos, arguments.examples, usable_cores())
        return list(load_examples(cases, arguments.examples))

    shares = zip(arguments.cases, arguments.shares or [1.0] * len(arguments.cases), strict=True)
    weights = fit_weights(
        [structs.replace(e, weight=share) for path, share in shares for e in examples_of(path)]
    )
    if arguments.spectra:
        cases = [case for path in arguments.cases for case in read_cases(path)]
        weights, table = fit_coverage(
            cases + (read_cases(arguments.report) if arguments.report else []),
            arguments.repos,
            arguments.spectra,
            weights,
        )
        print(table)
    arguments.out.write_bytes(msgspec.json.format(msgspec.json.encode(weights), indent=1) + b"\n")
    if arguments.report:
        print(report(examples_of(arguments.report), weights))


if __name__ == "__main__":
    main()
