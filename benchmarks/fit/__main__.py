"""Fits the weights on labelled cases or, with --folds, tries a change by cross-validation."""

import argparse
from pathlib import Path

import msgspec

from benchmarks.fit.corpus import load_corpus
from benchmarks.fit.examples import read_cases
from benchmarks.fit.folders import Folders
from benchmarks.fit.gathering import gather
from benchmarks.fit.spectra import coverage_table
from benchmarks.fit.stages import fit_weights
from benchmarks.fit.validation import Outcomes, comparison, cross_validate, report
from coordinator.cluster.executors.cores import usable_cores
from coordinator.ranking.fusion.model import SHIPPED
from domain_workers.channels import CHANNELS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit", description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+", help="case files to fit on")
    parser.add_argument(
        "--commits", type=int, default=0, help="of each repository, to fit what a change omits"
    )
    parser.add_argument("--repos", type=Path, required=True, help="holds each repository as owner__name")
    parser.add_argument("--examples", type=Path, required=True, help="keeps the features between runs")
    parser.add_argument("--spectra", type=Path, help="from collect_spectra, to report what coverage adds")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--folds", type=int, help="write no weights, and report on the last case file")
    parser.add_argument("--save", type=Path, help="with --folds: where to keep each case's outcome")
    parser.add_argument("--against", type=Path, help="with --folds: saved outcomes to compare with")
    parser.add_argument("--without", nargs="+", default=(), choices=CHANNELS.names(), help="features to drop")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    case_files = list(map(read_cases, arguments.cases))
    cases, folders = [case for listed in case_files for case in listed], Folders(arguments.examples)
    gather(cases, arguments.repos, folders, usable_cores(), arguments.commits)
    corpus = load_corpus(cases, folders, arguments.without, with_omissions=arguments.commits > 0)
    if not arguments.folds:
        weights = fit_weights(corpus)
        arguments.out.write_bytes(msgspec.json.format(msgspec.json.encode(weights), indent=1) + b"\n")
        if arguments.spectra:
            print(coverage_table(cases, arguments.repos, arguments.spectra, weights))
        return
    fits = cross_validate(corpus, arguments.folds)
    outcomes, tables = report(corpus, {case.instance_id for case in case_files[-1]}, fits)
    print(tables)
    if arguments.against:
        print(comparison(msgspec.json.decode(arguments.against.read_bytes(), type=Outcomes), outcomes))
    if arguments.save:
        arguments.save.write_bytes(msgspec.json.encode(outcomes))


if __name__ == "__main__":
    main()
