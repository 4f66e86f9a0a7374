"""Contrastive training: in a batch from one repository, each issue must pick a function that it changed."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import NamedTuple

import torch
from torch.nn import functional

from benchmarks.semantic.courses import Course
from benchmarks.semantic.network import DEVICE, Network

_FORMS = 3  # of an issue: see `_forms`
_FORM_SHARES = (0.55, 0.25, 0.2)
_SHARPNESS = 20.0
_WARM_UP = 0.05  # of the steps
_REPORTED = 100  # steps


@dataclass(frozen=True)
class Recipe:
    epochs: int
    rate: float
    issue_tokens: int
    passage_tokens: int
    batch: int  # lessons


class Batch(NamedTuple):
    issues: torch.Tensor  # [lesson]: rows of `Syllabus.issues`
    passages: torch.Tensor  # rows of `Syllabus.passages`; each lesson's answer is at its own place
    also_right: torch.Tensor  # [lesson, passage]: other functions that the fix changed, and other versions


class Syllabus:
    """Courses, with their texts numbered as one list."""

    def __init__(self, courses: Sequence[Course]) -> None:
        self._courses = courses
        self.passages = [passage for course in courses for passage in course.passages]
        self.issues = [form for c in courses for lesson in c.lessons for form in _forms(lesson.issue)]
        self._first_passages = [0, *accumulate(len(course.passages) for course in courses)]
        self._first_lessons = [0, *accumulate(len(course.lessons) for course in courses)]

    def epoch(self, size: int, random: Random) -> list[tuple[int, list[int]]]:
        """For each batch, a course and some of its lessons."""
        groups = []
        for number, course in enumerate(self._courses):
            lessons = random.sample(range(len(course.lessons)), len(course.lessons))
            count = round(len(lessons) / size)
            groups += [(number, lessons[start::count]) for start in range(count)]
        return random.sample(groups, len(groups))

    def batch(self, number: int, places: list[int], random: Random) -> Batch:
        course = self._courses[number]
        lessons = [course.lessons[place] for place in places]
        passages = [random.choice(lesson.changed) for lesson in lessons]
        passages += [random.choice(others) for x in lessons for others in (x.siblings, x.rivals) if others]
        entities = torch.tensor([course.entities[passage] for passage in passages])
        most = max(len(lesson.changed) for lesson in lessons)
        changed = torch.tensor([[course.entities[p] for p in (x.changed * most)[:most]] for x in lessons])
        also_right = (changed[:, :, None] == entities).any(dim=1).fill_diagonal_(False)
        forms = torch.tensor(random.choices(range(_FORMS), _FORM_SHARES, k=len(places)))
        issues = (self._first_lessons[number] + torch.tensor(places)) * _FORMS + forms
        return Batch(issues, self._first_passages[number] + torch.tensor(passages), also_right)


def _forms(issue: str) -> Iterator[str]:
    """Whole, the title alone, and without it: a commit's subject names its module, as few users do."""
    title, story, code = issue.split("\n")
    yield issue
    yield title
    yield f"{story}\n{code}" if len(story) + len(code) > len(title) else issue


def teach(network: Network, syllabus: Syllabus, recipe: Recipe) -> None:
    random = Random(0)
    torch.manual_seed(0)
    issues = network.tokens(syllabus.issues, recipe.issue_tokens)
    passages = network.tokens(syllabus.passages, recipe.passage_tokens)
    groups = [group for _ in range(recipe.epochs) for group in syllabus.epoch(recipe.batch, random)]
    optimiser = torch.optim.AdamW(network.model.parameters(), recipe.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * len(groups)), 1 - step / len(groups))
    )
    network.model.eval()  # no dropout: a lesson is seldom seen twice, and it is slow on a CPU
    start, losses = time.perf_counter(), []
    for step, group in enumerate(groups, 1):
        batch = syllabus.batch(*group, random)
        cosines = network.vectors(issues[batch.issues]) @ network.vectors(passages[batch.passages]).T
        logits = (_SHARPNESS * cosines).masked_fill(batch.also_right.to(DEVICE), -torch.inf)
        loss = functional.cross_entropy(logits, torch.arange(len(logits), device=DEVICE))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(loss.detach())
        if step % _REPORTED == 0 or step == len(groups):
            mean, seconds = torch.stack(losses[-_REPORTED:]).mean(), time.perf_counter() - start
            print(f"step {step} of {len(groups)}: loss {mean:.3f}, {seconds:.0f} s", flush=True)
