"""What an encoder adds to the fusion, paired by case, for several weights. It reuses the fit's examples."""

import argparse
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.fit.examples import Example, load_examples, read_cases
from benchmarks.tables import markdown_table
from coordinator.fusion import Fused
from coordinator.fusion.fitted import fuse_fitted
from coordinator.fusion.model import load_weights
from coordinator.intake import read_clues
from coordinator.rerank.consultation import issue_text
from coordinator.semantic import SHORTLIST, blend, passage, standardised
from domain_workers.analysis import MODULE_NAME, UNIT_KINDS, Column
from domain_workers.arrays import Floats
from domain_workers.channels.semantic import similarities
from domain_workers.channels.semantic.encoder import Encoder, identify, open_encoder
from domain_workers.parsing import language_of, outline_of
from io_bounded.cache import Cache, cache_root, folder_name
from io_bounded.repository import Repository
from wherefix.evaluation.cases import repository_of
from wherefix.evaluation.figures import Share, Shares, figure_of, ranking_shares
from wherefix.evaluation.predictions import fold_constructor

_WEIGHTS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.2)
_FIGURES = ("file_acc@1", "file_acc@5", "file_mrr", "function_acc@10", "function_mrr")
_NOT_CODE = (UNIT_KINDS.index("module"), UNIT_KINDS.index("section"))


class Trial(NamedTuple):
    example: Example
    fused: Fused
    scores: Floats  # of the shortlist

    def shares(self, weight: float) -> Shares:
        findings, names, case = self.example.findings, self.example.names, self.example.case
        fused = blend(findings, self.fused, self.fused.unit_order()[:SHORTLIST], weight * self.scores)
        units = fused.units[fused.unit_order()[:100]].tolist()
        sites = (findings.site(unit) for unit in units if findings.units[unit, Column.KIND] not in _NOT_CODE)
        # An example keeps the names in gold files only, which is all that scoring needs.
        entities = (f"{path}:{names[path][unit] if path in names else unit}" for path, unit in sites)
        files = [findings.paths[file] for file in fused.file_order()]
        return ranking_shares("file", files, set(case.gold_files)) | ranking_shares(
            "function", _folded(entities), set(_folded(case.gold_functions))
        )


def _folded(entities: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(fold_constructor, entities)))


def try_encoder(encoder: Encoder, repository: Repository, example: Example, fused: Fused) -> Trial:
    findings, blobs = example.findings, dict(zip(example.findings.paths, example.blobs, strict=True))

    @cache
    def read(path: str) -> tuple[list[str], list[str]]:
        """A file's lines, and the names of its units."""
        content = repository.read_blob(path, blobs[path], False)
        definitions = outline_of(content, language_of(path, content[:200])).definitions
        names = [MODULE_NAME, *(found.name for found in definitions if found.kind != "field")]
        return content.decode("utf-8-sig", "replace").split("\n"), names

    passages = []
    for unit in fused.units[fused.unit_order()[:SHORTLIST]].tolist():
        path, place = findings.site(unit)
        passages.append(passage(findings, unit, read(path)[1][place], lambda path: read(path)[0]))
    issue = encoder.issue_vector(issue_text(read_clues(example.case.problem_statement)))
    cosines = similarities(encoder, issue, passages, Cache(cache_root() / folder_name(repository.common_dir)))
    return Trial(example, fused, standardised(cosines))


def report(trials: list[Trial]) -> str:
    plain, rows = [trial.shares(0) for trial in trials], [["weight", *_FIGURES]]
    rows.append(["cases", *(str(sum(name in shares for shares in plain)) for name in _FIGURES)])
    for weight in _WEIGHTS:
        blended, cells = [trial.shares(weight) for trial in trials], []
        for name in _FIGURES:
            pairs = [(old[name], new[name]) for old, new in zip(plain, blended, strict=True) if name in old]
            level = figure_of([new for _, new in pairs])
            gain = figure_of([Share(float(new.part - old.part)) for old, new in pairs])
            cells.append(f"{level.value:.1f}, {gain.value:+.1f} ({gain.low:+.1f} to {gain.high:+.1f})")
        rows.append([str(weight), *cells])
    return markdown_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.encoder_gain", description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--encoder", required=True)
    parser.add_argument("--repos", type=Path, required=True, help="holds each repository as owner__name")
    parser.add_argument("--examples", type=Path, required=True, help="as benchmarks.fit left it")
    parser.add_argument("--weights", type=Path, help="of a fusion that was not fitted on these cases")
    parser.add_argument("--every", type=int, default=1, help="take one case in this many")
    arguments = parser.parse_args()

    encoder, weights = open_encoder(identify(arguments.encoder)), load_weights(arguments.weights)
    repository_at, start = cache(Repository), time.process_time()
    trials = [
        try_encoder(
            encoder,
            repository_at(repository_of(example.case, arguments.repos)),
            example,
            fuse_fitted(example.findings, weights),
        )
        for example in load_examples(read_cases(arguments.cases)[:: arguments.every], arguments.examples)
    ]
    print(f"{len(trials)} cases in {time.process_time() - start:.0f} CPU seconds\n\n{report(trials)}")


if __name__ == "__main__":
    main()
