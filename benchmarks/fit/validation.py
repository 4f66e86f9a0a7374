"""Cross-validation: every case is scored with weights that never saw its repository."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import structs

from benchmarks.fit.examples import Example
from benchmarks.fit.figures import HEADING, figures
from benchmarks.fit.stages import fit_weights
from benchmarks.tables import markdown_table
from coordinator.fusion.model import Weights
from domain_workers.parsing import language_of

_ABLATED = ("lexical", "symbol", "trace", "graph", "history")
_FEWEST_CASES = 20  # for a language to get a row


def cross_validate(groups: Sequence[Sequence[Example]], folds: int) -> str:
    """Ablations on the last group, and all groups by language.

    An ablation drops a channel's features but keeps its candidates and the weights.
    """
    examples = [example for group in groups for example in group]
    fold_of = {
        repository: place % folds
        for group in groups
        for place, (repository, _) in enumerate(Counter(e.case.repo for e in group).most_common())
    }
    fits = [fit_weights([e for e in examples if fold_of[e.case.repo] != fold]) for fold in range(folds)]

    def weights_for(example: Example) -> Weights:
        return fits[fold_of[example.case.repo]]

    rows = [["", *HEADING], ["fitted", *figures(groups[-1], weights_for)]]
    rows.append(["`--fusion rrf`", *figures(groups[-1], weights_for, fitted=False)])
    for channel in _ABLATED:
        ablated = [structs.replace(e, findings=e.findings.without([channel])) for e in groups[-1]]
        rows.append([f"without {channel}", *figures(ablated, weights_for)])

    by_language = defaultdict(list)
    for example in examples:
        languages = Counter(
            language_of(path).replace("tsx", "typescript") for path in example.case.gold_files
        )
        by_language[languages.most_common(1)[0][0]].append(example)
    common = {name: found for name, found in sorted(by_language.items()) if len(found) >= _FEWEST_CASES}
    by_name = [[name, *figures(found, weights_for)] for name, found in common.items()]
    return markdown_table(rows) + "\n" + markdown_table([["language", *HEADING], *by_name])
