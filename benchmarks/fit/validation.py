"""Cross-validation: every case is scored with weights that never saw its repository."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from benchmarks.fit.corpus import Corpus
from benchmarks.fit.examples import Example
from benchmarks.fit.figures import ENTITY_CALIBRATION, outcome
from benchmarks.fit.omissions import Omission
from benchmarks.fit.stages import file_listings, fit_weights
from benchmarks.tables import gains, levels, markdown_table
from coordinator.ranking.decision import on_issue
from coordinator.ranking.fusion.inputs import file_inputs
from coordinator.ranking.fusion.methods import Fusion
from coordinator.ranking.fusion.model import Weights
from coordinator.ranking.fusion.support import role_share, source_share
from coordinator.ranking.omissions import omissions_of
from coordinator.settings import FusionName
from domain_workers.linear import ranked
from wherefix.evaluation.figures import CALIBRATION, Share, Shares
from wherefix.evaluation.scores import language_of_fix

Outcomes = dict[str, Shares]  # by case

COLUMNS = {
    "file@1": "file_acc@1",
    "recall@5": "file_recall@5",
    "any@15": "file_any@15",
    "set F1": "set_micro_f1",
    "hunk_first": "hunk_first",
    "candidates": "candidates",
    "calibration error": CALIBRATION,
    "of the entity": ENTITY_CALIBRATION,
    "`agree`": "gate_agree_share",
    "file@1 if so": "file_acc@1_agree",
    "set F1 if so": "set_micro_f1_agree",
    "else a right file in the prompt": "prompt_any",
    "at 2,000 tokens": "small_prompt_any",
    "share of a fix in the prompt": "prompt_recall",
    "pooled": "prompt_pooled_recall",
}
_OMISSION_COLUMNS = ("first", "recall@5", "co-change alone", "caught", "false alarms", CALIBRATION)
_COMPARED = {name: COLUMNS[name] for name in ("file@1", "recall@5", "set F1", "hunk_first", "candidates")}
_FEWEST_CASES = 20  # for a language to get a row


def folds_of(corpus: Corpus, folds: int) -> dict[str, int]:
    """Return each repository's fold. Those of one owner share code, and so a fold."""
    repos = [example.case.repo for example in corpus.examples]
    sizes, fold_of = [0] * folds, {}
    for owner, size in Counter(repo.split("/")[0] for repo in repos).most_common():
        fold_of[owner] = fold = sizes.index(min(sizes))
        sizes[fold] += size
    return {repo: fold_of[repo.split("/")[0]] for repo in repos}


def cross_validate(corpus: Corpus, folds: int) -> dict[str, Weights]:
    """Return, for each repository, weights that were fitted without it."""
    fold_of, listings = folds_of(corpus, folds), file_listings(corpus.examples)

    def fit_without(fold: int) -> Weights:
        return fit_weights(corpus.of(lambda repo: fold_of.get(repo) != fold), listings)

    fits = list(map(fit_without, range(folds)))
    return {repo: fits[fold] for repo, fold in fold_of.items()}


def report(corpus: Corpus, reported: Collection[str], weights: Mapping[str, Weights]) -> tuple[Outcomes, str]:
    """Return the outcome of each reported case, and tables of all figures. `weights` are by repository."""

    def score(example: Example, name: FusionName) -> Shares:
        fusion = Fusion(name, weights[example.case.repo])
        return outcome(example, fusion.rank(example.features), fusion)

    examples = [example for example in corpus.examples if example.case.instance_id in reported]
    outcomes = {example.case.instance_id: score(example, "fitted") for example in examples}
    rows = {"fitted": list(outcomes.values()), "`--fusion rrf`": [score(one, "rrf") for one in examples]}
    by_language = defaultdict(list)
    for example, shares in zip(examples, outcomes.values(), strict=True):
        by_language[language_of_fix(example.case.gold_files)].append(shares)
    rows |= {name: found for name, found in sorted(by_language.items()) if len(found) >= _FEWEST_CASES}
    tables = [_table(rows, COLUMNS), off_topic_line(corpus.off_topic, weights)]
    tables += [omissions_table(corpus.omissions, weights)] if corpus.omissions else []
    plain = {
        case: {n: Share(float(s.part), float(s.whole)) for n, s in o.items()} for case, o in outcomes.items()
    }
    return plain, "\n".join(tables)


def comparison(before: Outcomes, after: Outcomes) -> str:
    """Return a table of each figure's paired difference, with its interval."""
    cases = sorted(before.keys() & after.keys())
    differences = gains([before[case] for case in cases], [after[case] for case in cases], _COMPARED)
    return markdown_table([["cases", *_COMPARED], [str(len(cases)), *differences]])


def omission_shares(omission: Omission, weights: Weights) -> Shares:
    features, missing = omission.features, set(omission.missing)
    found = omissions_of(
        features, file_inputs(features), weights.files, weights.omission_models(omission.has_issue)
    )
    order = [features.paths[file] for file in ranked(found.probabilities)]
    shares = {CALIBRATION: Share(found.probabilities.max(), order[0] in missing)}
    if not missing:
        return shares | {"false alarms": Share(bool(found.warned))}
    together = features.ties.get("history.with_it", np.zeros((1, len(order)))).sum(axis=0)
    together = together * (source_share(features) * role_share(features) == 1)  # only source is ever withheld
    return shares | {
        "first": Share(order[0] in missing),
        "recall@5": Share(len(missing.intersection(order[:5])) / len(missing)),
        "co-change alone": Share(
            sum(features.paths[file] in missing for file in ranked(together)[:5] if together[file])
            / len(missing)
        ),
        "caught": Share(sum(features.paths[file] in missing for file in found.warned) / len(missing)),
    }


def omissions_table(omissions: Sequence[Omission], weights: Mapping[str, Weights]) -> str:
    rows = defaultdict(list)
    for found in omissions:
        if found.repo in weights and weights[found.repo].joins:
            given = "the issue and " * found.has_issue + ("a diff" if found.has_diff else "paths")
            rows[given].append(omission_shares(found, weights[found.repo]))
    labelled = {
        f"{name}, {sum('first' in s for s in own)} with a file missing": own
        for name, own in sorted(rows.items())
    }
    return _table(labelled, {name.replace("_", " "): name for name in _OMISSION_COLUMNS})


def off_topic_line(examples: Sequence[Example], weights: Mapping[str, Weights]) -> str:
    fusions = [(example.features, Fusion("fitted", weights[example.case.repo])) for example in examples]
    if not (
        gates := [on_issue(features, fusion.rank(features), fusion).gate for features, fusion in fusions]
    ):
        return ""
    sure, agreed = np.mean([(gate.confidence, gate.decision == "agree") for gate in gates], axis=0)
    return (
        f"{len(gates)} issues of other repositories: {sure:.1%} sure on average, and {agreed:.1%} `agree`\n"
    )


def _table(rows: Mapping[str, Sequence[Shares]], columns: Mapping[str, str]) -> str:
    cells = [[name, str(len(found)), *levels(found, columns)] for name, found in rows.items()]
    return markdown_table([["", "cases", *columns], *cells])
