"""Which executor to start. Ray takes seconds to start, so `auto` uses it only where it wins them back."""

import os

from coordinator.executors import Executor
from coordinator.executors.local import LocalExecutor
from coordinator.settings import Settings

RAY_PAYS_ABOVE_FILES = 10_000  # files to analyse that other workers would take off this process


def worker_count(settings: Settings) -> int:
    return settings.workers or len(os.sched_getaffinity(0))


def wants_ray(settings: Settings, files_to_analyse: int) -> bool:
    if settings.executor != "auto":
        return settings.executor == "ray"
    shared_out = files_to_analyse * (1 - 1 / worker_count(settings))
    return settings.ray_address is not None or shared_out > RAY_PAYS_ABOVE_FILES


def start_executor(settings: Settings, on_ray: bool) -> Executor:
    if not on_ray:
        return LocalExecutor()
    from coordinator.executors.ray_actors import RayExecutor

    return RayExecutor(settings)
