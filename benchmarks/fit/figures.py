"""The prediction that a query would make for an example, scored by `wherefix eval`'s own figures."""

import numpy as np

from benchmarks.fit.examples import Example
from benchmarks.fit.labels import entity_labels
from coordinator.explain.shortlist import mapped_files
from coordinator.ranking.decision import Decision, on_issue
from coordinator.ranking.fusion import Ranking
from coordinator.ranking.fusion.methods import Fusion
from coordinator.ranking.gate import entity_confidence
from coordinator.ranking.rerank.file_map import fitting_map
from coordinator.ranking.rerank.prompt import issue_and_room
from coordinator.settings import DEFAULT_TOKENS
from domain_workers.channels.lines import line_order
from domain_workers.index.analysis import ENTITY_KINDS, Column
from wherefix.evaluation.figures import Share, Shares, shares_of
from wherefix.evaluation.gold import Gold, hunks_of
from wherefix.evaluation.predictions import TOP, Place, Prediction, entity_names

RANKING = {"file@1": "file_acc@1", "file@5": "file_acc@5", "function@10": "function_acc@10"}
ENTITY_CALIBRATION = "entity_calibration_error"
_SMALL_PROMPT = 2000  # tokens, which a model on a CPU reads in good time
_OFFERED = {"change_set", "gate", "confidence", "found_lines"}


def outcome(example: Example, ranking: Ranking, fusion: Fusion) -> Shares:
    case, features = example.case, example.features
    decision, leaders = on_issue(features, ranking, fusion), ranking.entities[ranking.entity_order()[:TOP]]
    prediction = Prediction(
        case.instance_id,
        found_files=[features.paths[file] for file in ranking.file_order()],
        found_entities=entity_names(_place(example, entity) for entity in leaders),
        change_set=[features.paths[file] for file in decision.change_set],
        gate=decision.gate.decision,
        confidence=decision.gate.confidence,
        found_lines=[_first_line(example, leaders[0], fusion)],
    )
    gold = Gold(case.gold_files, case.gold_functions, [], hunks_of(case.patch, case.gold_files))
    shares = shares_of(prediction, gold, None, _OFFERED)
    shares["candidates"] = Share(np.isin(case.gold_files, features.paths).mean())
    first = ranking.led_by_first_file(features.entity_files)
    is_right = entity_labels(example)[first.entities[first.entity_order()[0]]]
    shares[ENTITY_CALIBRATION] = Share(entity_confidence(features, first, decision.gate.confidence), is_right)
    return shares | _prompt_shares(example, decision)


def _prompt_shares(example: Example, decision: Decision) -> Shares:
    """Return how much of the fix the prompts show. Definitions give way first, so none need be listed."""
    gold, paths = set(example.case.gold_files), example.features.paths
    mapped = dict.fromkeys((paths[file] for file in mapped_files(decision)), ())

    def right_files(tokens: int) -> int:
        _, room = issue_and_room(example.frozen.clues.text(), tokens)
        return len(gold.intersection(fitting_map(mapped, room).files.values()))

    shown = right_files(DEFAULT_TOKENS)
    shares = {"prompt_recall": Share(shown / len(gold)), "prompt_pooled_recall": Share(shown, len(gold))}
    if decision.gate.decision == "disagree":
        shares |= {"prompt_any": Share(shown > 0), "small_prompt_any": Share(right_files(_SMALL_PROMPT) > 0)}
    return shares


def _place(example: Example, entity: int) -> Place:
    """An example keeps the names in gold files only, which is all that scoring needs."""
    path, number = example.features.id_of(entity)
    name = example.frozen.names[path][number] if path in example.frozen.names else str(number)
    return Place(path, name, ENTITY_KINDS[example.features.entity_rows[entity, Column.KIND]], [])


def _first_line(example: Example, entity: int, fusion: Fusion) -> str:
    """It keeps the lines of edited entities only. Of another, the middle one stands in."""
    path, number = example.features.id_of(entity)
    for edited in example.lines:
        if (edited.path, edited.entity) == (path, number):
            order = line_order(fusion.weights.lines.scores(edited.inputs), edited.numbers)
            return f"{path}:{edited.numbers[order[0]]}"
    return f"{path}:{int(np.mean(example.features.entity_rows[entity, [Column.START, Column.END]]))}"
