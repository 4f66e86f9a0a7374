"""The course of one mined repository: each fix's message stands in for an issue."""

from collections.abc import Sequence

import numpy as np

from benchmarks.semantic.courses import RIVALS, Course, Lesson
from benchmarks.semantic.pairs import Fix, Function
from benchmarks.semantic.rivals import lexical_scores
from domain_workers.arrays import best
from domain_workers.channels.semantic.gist import entity_gist, issue_gist
from domain_workers.clues import Clues


def mined_course(fixes: Sequence[Fix]) -> Course:
    fixes = sorted(fixes, key=lambda fix: (fix.time, fix.commit))
    latest: dict[tuple[str, str], Function] = {}
    first_seen: dict[Function, int] = {}
    siblings = []
    for fix in fixes:
        latest |= {_entity(found): found for found in fix.changed}
        # Any version of an unchanged function will do, and reusing one halves the course.
        siblings.append([latest.setdefault(_entity(found), found) for found in fix.siblings])
        for found in (*fix.changed, *siblings[-1]):
            first_seen.setdefault(found, fix.time)

    functions = sorted(first_seen, key=lambda found: (_entity(found), first_seen[found]))
    places = {found: place for place, found in enumerate(functions)}
    numbers = {entity: number for number, entity in enumerate(sorted(latest))}
    entities = np.array([numbers[_entity(found)] for found in functions])
    times = np.array([first_seen[found] for found in functions])

    lessons, issues = [], list(map(_clues, fixes))
    for fix, clues, unchanged, scores in zip(
        fixes, issues, siblings, lexical_scores(issues, functions), strict=True
    ):
        changed = [places[found] for found in fix.changed]
        # A later function may be the fix's own work, which is no negative.
        scores = scores * (times <= fix.time) * ~np.isin(entities, entities[changed])
        leading = best(scores, 8 * RIVALS)
        rivals = leading[np.sort(np.unique(entities[leading], return_index=True)[1])][:RIVALS]
        gist = issue_gist(clues)
        lessons.append(Lesson(gist, changed, [places[found] for found in unchanged], rivals.tolist()))
    passages = [entity_gist(found.path, found.name, found.body) for found in functions]
    return Course(passages, entities.tolist(), lessons)


def _entity(function: Function) -> tuple[str, str]:
    """Without its folders, so that a function stays itself when its package moves."""
    return function.path.rpartition("/")[2], function.name


def _clues(fix: Fix) -> Clues:
    title, _, body = fix.message.partition("\n")
    return Clues(title, prose=f"{fix.changelog_text}\n{body}", code=fix.test_text)
