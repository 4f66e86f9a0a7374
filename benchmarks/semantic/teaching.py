"""Contrastive training, on top of what word matching already gets right."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch.nn import functional

from benchmarks.semantic.courses import Course
from benchmarks.semantic.network import DEVICE, Network
from benchmarks.semantic.syllabus import Batch, deal

_SHARPNESS = 12.0
_OVERLAP_BATCHES = 60  # its few weights are fitted on so many
_WARM_UP = 0.05  # of the steps
_REPORTED = 50  # steps


@dataclass(frozen=True)
class Recipe:
    epochs: int
    rate: float
    issue_tokens: int
    passage_tokens: int
    batch: int  # lessons


def _loss(logits: torch.Tensor, batch: Batch) -> torch.Tensor:
    logits = logits.masked_fill(torch.from_numpy(batch.also_right).to(DEVICE), -torch.inf)
    return functional.cross_entropy(logits, torch.arange(len(logits), device=DEVICE))


def _overlap(batch: Batch) -> torch.Tensor:
    return torch.from_numpy(batch.overlap()).to(DEVICE)


def _fit_overlap(batches: Sequence[Batch]) -> torch.Tensor:
    """Without the network, so that word matching takes all the credit that it can."""
    features = list(map(_overlap, batches))
    weights = torch.zeros(features[0].shape[-1], device=DEVICE, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=40, line_search_fn="strong_wolfe")

    def mean_loss() -> torch.Tensor:
        optimiser.zero_grad()
        loss = torch.stack([_loss(x @ weights, b) for x, b in zip(features, batches, strict=True)]).mean()
        loss.backward()
        return loss

    optimiser.step(mean_loss)
    return weights.detach()


def teach(network: Network, courses: Sequence[Course], recipe: Recipe) -> None:
    random = Random(0)
    batches = [batch for _ in range(recipe.epochs) for batch in deal(courses, recipe.batch, random)]
    weights = _fit_overlap(batches[:_OVERLAP_BATCHES])
    optimiser = torch.optim.AdamW(network.model.parameters(), recipe.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * len(batches)), 1 - step / len(batches))
    )
    network.model.eval()  # no dropout: a lesson is seldom seen twice, and it is slow on a CPU
    start, gains = time.perf_counter(), []
    for step, batch in enumerate(batches, 1):
        issues = network.vectors(batch.issues, recipe.issue_tokens)
        cosines = issues @ network.vectors(batch.passages, recipe.passage_tokens).T
        known = _overlap(batch) @ weights
        loss = _loss(known + _SHARPNESS * cosines, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        gains.append(_loss(known, batch) - loss.detach())
        if step % _REPORTED == 0 or step == len(batches):
            mean, seconds = torch.stack(gains[-_REPORTED:]).mean(), time.perf_counter() - start
            print(f"step {step} of {len(batches)}: {mean:.3f} nats gained, {seconds:.0f} s", flush=True)
