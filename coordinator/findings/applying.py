"""A file's text on both sides of a patch, given its text on either side."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from io_bounded.credentials.masking import masked_text
from io_bounded.errors import WherefixError
from io_bounded.git.patches import FilePatch, Run

_MAX_DRIFT = 2000  # lines by which a run may have moved, as when the branch has gone on


class DoesNotApply(WherefixError):
    """A patch fits its file neither forwards nor backwards."""


def both_sides(patch: FilePatch, text: str | None) -> tuple[str | None, str | None]:
    """Return the text before and after. `text` is the snapshot's, which may be either."""
    if not patch.old:
        return None, "".join(f"{masked_text(line)}\n" for run in patch.runs for line in run.added)
    if text is None:
        return "".join(f"{masked_text(line)}\n" for run in patch.runs for line in run.removed), None
    if not patch.new:
        return text, None
    lines, undone = text.split("\n"), [_reversed(run) for run in patch.runs]
    forward, backward = list(_places(patch.runs, lines)), list(_places(undone, lines))
    # An insertion fits nearly anywhere, so the side that shows more of its lines is the one that stands.
    if None not in backward and (None in forward or _fit(undone, backward) > _fit(patch.runs, forward)):
        return _applied(undone, backward, lines), text
    if None in forward:
        line = patch.runs[forward.index(None)].old_line
        raise DoesNotApply(
            f"the diff does not apply to {patch.old!r} at line {line}: name its revision with --rev"
        )
    return text, _applied(patch.runs, forward, lines)


def _reversed(run: Run) -> Run:
    return structs.replace(
        run, old_line=run.new_line, new_line=run.old_line, removed=run.added, added=run.removed
    )


def _fit(runs: Sequence[Run], places: list[int | None]) -> tuple[int, int]:
    exact = sum(place == run.old_line - 1 for run, place in zip(runs, places, strict=True))
    return exact, sum(len(run.removed) for run in runs)


def _places(runs: Sequence[Run], lines: list[str]) -> Iterator[int | None]:
    """Yield the index at which each run's removed lines stand, or None and no more if they do not."""
    drift = floor = 0
    for run in runs:
        expected = run.old_line - 1 + drift
        near = (expected + sign * step for step in range(_MAX_DRIFT) for sign in (1, -1))
        last = len(lines) - len(run.removed)
        place = next((at for at in near if floor <= at <= last and _stands(run, lines, at)), None)
        yield place
        if place is None:
            return
        drift, floor = place - run.old_line + 1, place + len(run.removed)


def _stands(run: Run, lines: list[str], place: int) -> bool:
    end = place + len(run.removed)
    if not all(map(_is_same, run.removed, lines[place:end])):
        return False
    around = lines[max(place - 1, 0) : place] + lines[end : end + 1]
    if len(run.beside) == len(around):
        return all(map(_is_same, run.beside, around))
    return all(any(_is_same(shown, line) for line in around) for shown in run.beside)


def _is_same(shown: str, line: str) -> bool:
    """Tell whether a line that a diff shows may be this line of the snapshot.

    The snapshot's lines are masked and decoded, and a diff's may have lost their trailing blanks.
    """
    return shown.rstrip() == line.rstrip() or "****" in line or not (shown.isascii() or line.isascii())


def _applied(runs: Sequence[Run], places: list[int | None], lines: list[str]) -> str:
    result: list[str] = []
    done = 0
    for run, place in zip(runs, places, strict=True):
        result += lines[done:place] + list(run.added)
        done = (place or 0) + len(run.removed)
    return masked_text("\n".join(result + lines[done:]))
