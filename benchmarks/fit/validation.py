"""Cross-validation: every case is scored with weights that never saw its repository."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from msgspec import structs

from benchmarks.fit.corpus import Corpus
from benchmarks.fit.examples import Example
from benchmarks.fit.figures import outcome
from benchmarks.fit.omissions import Omission
from benchmarks.fit.stages import fit_weights
from benchmarks.tables import levels, markdown_table
from coordinator.ranking.decision import on_issue
from coordinator.ranking.fusion import ranked
from coordinator.ranking.fusion.methods import fusion_of
from coordinator.ranking.fusion.model import Weights
from coordinator.ranking.fusion.support import role_share, source_share
from coordinator.ranking.omissions import omissions_of
from coordinator.retrieval.features import FeatureTable
from coordinator.settings import FusionName
from domain_workers.channels import CHANNELS
from wherefix.evaluation.figures import CALIBRATION, Share, Shares
from wherefix.evaluation.scores import language_of_fix

COLUMNS = {
    "file@1": "file_acc@1",
    "recall@5": "file_recall@5",
    "any@15": "file_any@15",
    "set F1": "set_micro_f1",
    "hunk_first": "hunk_first",
    "calibration error": CALIBRATION,
    "`agree`": "gate_agree_share",
    "file@1 if so": "file_acc@1_agree",
    "else shortlisted": "shortlisted",
}
_OMISSION_COLUMNS = ("first", "recall@5", "co-change alone", "caught", "false alarms", CALIBRATION)
_ABLATED = [channel.name for channel in CHANNELS if channel.scale != "apart"]
_FEWEST_CASES = 20  # for a language to get a row


def folds_of(corpus: Corpus, folds: int) -> dict[str, int]:
    """By repository. Those of one owner share code, and so a fold."""
    repos = [example.case.repo for example in corpus.examples]
    sizes, fold_of = [0] * folds, {}
    for owner, size in Counter(repo.split("/")[0] for repo in repos).most_common():
        fold_of[owner] = fold = sizes.index(min(sizes))
        sizes[fold] += size
    return {repo: fold_of[repo.split("/")[0]] for repo in repos}


def cross_validate(corpus: Corpus, reported: Collection[str], folds: int) -> str:
    fold_of = folds_of(corpus, folds)
    fits = [fit_weights(corpus.of(lambda repo, k=k: fold_of.get(repo) != k)) for k in range(folds)]  # type: ignore[misc]
    return report(corpus, reported, {repo: fits[fold] for repo, fold in fold_of.items()})


def report(corpus: Corpus, reported: Collection[str], weights: Mapping[str, Weights]) -> str:
    """`weights` are by repository. An ablation drops features, but keeps the candidates and the weights."""

    def score(example: Example, features: FeatureTable, name: FusionName = "fitted") -> Shares:
        fusion = fusion_of(name, weights[example.case.repo])
        return outcome(structs.replace(example, features=features), fusion.rank(features), fusion)

    examples = [example for example in corpus.examples if example.case.instance_id in reported]
    variants = {"fitted": [score(e, e.features) for e in examples]}
    by_language = defaultdict(list)
    for example, shares in zip(examples, variants["fitted"], strict=True):
        by_language[language_of_fix(example.case.gold_files)].append(shares)
    variants["`--fusion rrf`"] = [score(e, e.features, "rrf") for e in examples]
    variants |= {f"without `{n}`": [score(e, e.features.without([n])) for e in examples] for n in _ABLATED}
    variants["without ties"] = [score(e, structs.replace(e.features, ties={})) for e in examples]
    common = {name: found for name, found in sorted(by_language.items()) if len(found) >= _FEWEST_CASES}
    tables = _table(variants, COLUMNS), _table(common, COLUMNS)
    return "\n".join(
        [*tables, omissions_table(corpus.omissions, weights), strays_line(corpus.strays, weights)]
    )


def omission_shares(omission: Omission, weights: Weights) -> Shares:
    features, missing = omission.features, set(omission.missing)
    found = omissions_of(features, omission.inputs, weights.files, weights.joins_for(omission.has_issue))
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


def strays_line(strays: Sequence[Example], weights: Mapping[str, Weights]) -> str:
    fusions = [(stray.features, fusion_of("fitted", weights[stray.case.repo])) for stray in strays]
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
