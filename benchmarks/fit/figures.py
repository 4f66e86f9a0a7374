"""The figures of a fusion on examples, as the shared scorer defines them, without running any query."""

from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.fit.examples import Example
from coordinator.change_set import choose_files
from coordinator.fusion import Fused
from coordinator.fusion.fitted import fuse_fitted
from coordinator.fusion.model import Weights
from coordinator.fusion.opinions import file_opinions
from coordinator.fusion.rrf import fuse_by_rank
from coordinator.gate import decide
from domain_workers.analysis import UNIT_KINDS, Column

HEADING = ["cases", "file@1", "file@5", "function@10", "set F1", "agree", "file@1 if agree"]
_NOT_CODE = (UNIT_KINDS.index("module"), UNIT_KINDS.index("section"))


def holds(found: Sequence[str], gold: set[str], k: int) -> bool:
    return len(gold.intersection(found[:k])) == min(k, len(gold))


def entity_names(example: Example, fused: Fused) -> list[str]:
    """Only the gold files' names are kept, which is all that scoring needs."""
    findings, names = example.findings, []
    for unit in fused.units[fused.unit_order()[:30]].tolist():
        if findings.units[unit, Column.KIND] not in _NOT_CODE:
            path, place = findings.site(unit)
            name = example.names[path][place] if path in example.names else place
            names.append(f"{path}:{name}".removesuffix(".__init__"))
    return list(dict.fromkeys(names))


def figures(
    examples: Sequence[Example], weights_for: Callable[[Example], Weights], fitted: bool = True
) -> list[str]:
    first, top_five, functions, agreed = [], [], [], []
    right = sizes = 0
    for example in examples:
        findings, weights, gold = example.findings, weights_for(example), set(example.case.gold_files)
        fused = fuse_fitted(findings, weights) if fitted else fuse_by_rank(findings)
        files = [findings.paths[file] for file in fused.file_order()]
        first.append(holds(files, gold, 1))
        top_five.append(holds(files, gold, 5))
        if wanted := {name.removesuffix(".__init__") for name in example.case.gold_functions}:
            functions.append(holds(entity_names(example, fused), wanted, 10))
        chosen = [
            findings.paths[file] for file in choose_files(findings, fused, weights.change if fitted else None)
        ]
        right, sizes = right + len(gold.intersection(chosen)), sizes + len(gold) + len(chosen)
        confidence = weights.confidence if fitted else weights.rrf_confidence
        agreed.append(decide(findings, fused, file_opinions(findings), confidence).decision == "agree")
    shares = (first, top_five, functions, [2 * right / sizes], agreed, np.array(first)[agreed].tolist())
    return [str(len(examples)), *(f"{100 * np.mean(values):.1f}" if values else "" for values in shares)]
