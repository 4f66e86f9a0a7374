"""What the trainer is fed. None of this needs torch."""

from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.semantic.courses import Course, Lesson
from benchmarks.semantic.overlap import Overlap
from benchmarks.semantic.syllabus import deal

ENTITIES = 12
# Two versions of each function.
PASSAGES = [f"file{n % ENTITIES // 4} : name{n % ENTITIES} : version{n}" for n in range(2 * ENTITIES)]
places = st.integers(0, len(PASSAGES) - 1)
groups = st.tuples(st.lists(places, min_size=1, max_size=3), *[st.lists(places, max_size=2)] * 2)


def course_of(grouped):
    lessons = [Lesson(f"issue{number} .\n .\n", *group) for number, group in enumerate(grouped)]
    return Course(PASSAGES, [place % ENTITIES for place in range(len(PASSAGES))], lessons)


def lesson_number(issue):
    return int(issue.split()[0].removeprefix("issue"))


@given(st.lists(groups, min_size=4, max_size=30), st.integers(0, 99))
def test_each_issue_has_one_answer_and_nothing_that_it_changed_counts_against_it(grouped, seed):
    course = course_of(grouped)
    batches = deal([course], 4, Random(seed))
    assert sorted(lesson_number(issue) for b in batches for issue in b.issues) == list(range(len(grouped)))
    for batch in batches:
        shown = [PASSAGES.index(passage) for passage in batch.passages]
        for row, issue in enumerate(batch.issues):
            changed = course.lessons[lesson_number(issue)].changed
            assert shown[row] in changed
            entities = {place % ENTITIES for place in changed}
            masked = [column != row and place % ENTITIES in entities for column, place in enumerate(shown)]
            assert batch.also_right[row].tolist() == masked


def test_a_batch_holds_fixes_to_neighbouring_code():
    course = course_of([([place], [], []) for place in Random(0).sample(range(ENTITIES), ENTITIES)])
    files = [{passage.split()[0] for passage in batch.passages} for batch in deal([course], 4, Random(0))]
    assert sorted(map(sorted, files)) == [["file0"], ["file1"], ["file2"]]


def test_overlap_tells_the_parts_apart_and_favours_rare_words():
    passages = [
        "shop cart : total : sum prices",
        "shop labels : label : print prices",
        "shop tax : rate : vat",
    ]
    issues = ["carts .\nwrong sum prices .\n", "zebra .\n .\n"]
    (title_place, title_name, _, _, _, _, body, _, length), unrelated = (
        Overlap(passages).features(issues, passages).transpose(0, 2, 1)
    )
    assert (title_place > 0).tolist() == [True, False, False]
    assert not title_name.any()
    assert body[0] > 2 * body[1] > body[2] == 0
    assert np.allclose(length, np.log1p([2, 2, 1]))
    assert not unrelated[:-1].any()
