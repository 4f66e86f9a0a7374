"""Pins as features: each lands on its file, and on the unit that its function or line names."""

from collections.abc import Sequence

import numpy as np

from domain_workers.analysis import Column
from domain_workers.arrays import Floats, Ints
from domain_workers.channels import Reading
from domain_workers.query import Pin
from domain_workers.scope import Scope
from domain_workers.tokens import key_of

_LINE_ONLY_SHARE = 0.5  # the reporter's version may differ, so a line says less than a name


def read_pins(scope: Scope, pins: Sequence[Pin], features: Sequence[str]) -> Reading:
    """Each feature is the weight of its heaviest pin."""
    files: dict[str, Floats] = {feature: np.zeros(len(scope.paths)) for feature in features}
    units: dict[str, Floats] = {feature: np.zeros(len(scope.units)) for feature in features}
    landed: list[tuple[int, Pin]] = []
    for pin in pins:
        file = scope.file_numbers.get(pin.path)
        if file is None or pin.feature not in files:
            continue
        unit, share = _landing(scope, file, pin)
        unit += scope.span(file).start
        files[pin.feature][file] = max(files[pin.feature][file], pin.weight)
        units[pin.feature][unit] = max(units[pin.feature][unit], pin.weight * share)
        landed.append((unit, pin))

    def reason(span: slice) -> str:
        inside = [pin for unit, pin in landed if span.start <= unit < span.stop]
        return max(inside, key=lambda pin: (bool(pin.line), pin.weight)).detail if inside else ""

    return Reading(files, units, reason)


def _landing(scope: Scope, file: int, pin: Pin) -> tuple[int, float]:
    units = scope.units[scope.span(file)]
    if named := _named_units(units, pin.function):
        starts, ends = units[named, Column.START], units[named, Column.END]
        distances = np.maximum(0, np.maximum(starts - pin.line, pin.line - ends))
        return named[int(distances.argmin())], 1.0
    index, number = scope.origins[file]
    owners = index.owners_of(number)
    if not 0 < pin.line <= len(owners):
        return 0, 1.0
    return int(owners[pin.line - 1]), _LINE_ONLY_SHARE if pin.function else 1.0


def _named_units(units: Ints, function: str) -> list[int]:
    """The units that a frame's function may be, innermost name first: a closure counts as its owner."""
    parts = function.split(".")
    for place in reversed(range(len(parts))):
        named = np.flatnonzero(units[:, Column.NAME] == key_of(parts[place]))
        owner_names = units[units[named, Column.PARENT], Column.NAME]
        owned = named[owner_names == key_of(parts[place - 1])] if place else named
        if len(named):
            found: list[int] = (owned if len(owned) else named).tolist()
            return found
    return []
