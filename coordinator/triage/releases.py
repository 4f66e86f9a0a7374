"""Releases: the tags that name versions, and the two between which a report says that the fault came in."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from coordinator.triage.versions import Claim

Numbers = tuple[int, ...]
Releases = dict[Numbers, str]  # the tags of one package

_EDITION = r"[._-](?:final|ga|release|stable|lts|ee|ce|oss|enterprise|community|incubating)|\+[\w.]++"
_TAG = (
    r"(?i)(?P<name>.*?)(?:(?<![a-z])[vr]|(?<![\d.]))"
    r"(?P<number>\d{1,8}(?:(?:\.\d{1,8}){1,3}|(?:_\d{1,8}){1,3})|(?<=v)(?<![a-z]v)\d{1,3})"
    rf"(?P<edition>{_EDITION})?"
)
_FIRST = ("first bad", "changed", "upgraded to")
_NO_PACKAGE = ("", "release", "releases", "rel", "version", "ver", "tags", "stable")


class Span(NamedTuple):
    good: str
    bad: str  # empty if the report names none that has a tag


def releases_of(tags: Iterable[str]) -> dict[str, Releases]:
    """By the package that their tags name, which is "" for plain ones. Pre-releases are left out."""
    packages: dict[str, Releases] = defaultdict(dict)
    matches = filter(None, (re.fullmatch(_TAG, tag) for tag in tags))
    # A plain tag goes before an edition of the same version, such as `-ee`.
    for found in sorted(matches, key=lambda found: bool(found["edition"])):
        name = found["name"].lower().rstrip("-_/@= ").removeprefix("release/")
        numbers = tuple(map(int, re.split("[._]", found["number"])))
        packages["" if name in _NO_PACKAGE else plain_name(name)].setdefault(_padded(numbers), found[0])
    return dict(packages)


def plain_name(name: str) -> str:
    return re.sub(r"[-_.]|\.js$", "", name.lower().lstrip("@"))


def tells_of_regression(claims: Sequence[Claim]) -> bool:
    """Most reports name only the version in use, and then no tag need be read."""
    verdicts = {claim.verdict for claim in claims}
    return bool(verdicts & {"good", *_FIRST}) or ("works" in verdicts and len(verdicts) > 1)


def choose_span(
    claims: Sequence[Claim], packages: dict[str, Releases], project: Collection[str]
) -> Span | None:
    """`project` holds the plain names that the repository as a whole goes by."""
    named = [_package_meant(plain_name(claim.name), packages) for claim in claims]
    wholes = ["", *sorted(project)]
    # A version without a name is of a package that the report names elsewhere, or of the main one.
    main = [name for name in wholes if name in packages] or sorted(packages, key=lambda p: -len(packages[p]))[
        :1
    ]
    for package in dict.fromkeys([*(name for name in named if name and name in packages), *main]):
        names = {package, "", *(project if package in main else ())}
        own = [claim for claim, name in zip(claims, named, strict=True) if name in names]
        # A project that changed the form of its tags has its releases under both.
        releases = {
            n: t for name in (main if package in main else [package]) for n, t in packages[name].items()
        }
        if span := _span(own, releases):
            return span
    return None


def _package_meant(name: str, packages: Collection[str]) -> str:
    """Return the one package that a name stands for, or else the name itself.

    A tag may have the package's folder, `sdk/cart`, and a report its last part or its import path.
    """
    if not name or name in packages:
        return name
    fitting = [
        one for one in packages if one and (f"/{one}".endswith(f"/{name}") or name.endswith(f"/{one}"))
    ]
    return fitting[0] if len(fitting) == 1 else name


def _span(claims: Sequence[Claim], releases: Releases) -> Span | None:
    def latest(claim: Claim) -> Numbers:
        """`2.x` may fail only in the last of its series."""
        is_series = claim.version.endswith(("x", "*")) and claim.verdict not in ("good", "works")
        series = [one for one in releases if one[: len(claim.numbers)] == claim.numbers] if is_series else []
        return max(series, default=_padded(claim.numbers))

    def said(*verdicts: str) -> list[Numbers]:
        return sorted(latest(claim) for claim in claims if claim.verdict in verdicts)

    failing = [numbers for numbers in said("bad", "first bad", "upgraded to") if numbers not in said("good")]
    # "Works" alone is often said of a workaround, in the version that has the fault.
    works = [numbers for numbers in said("works") if numbers < max(failing + said("in use"), default=())]
    goods = [numbers for numbers in said("good") + works if not failing or numbers < failing[0]]
    good = max(goods) if goods else _release_before(claims, releases)
    if good not in releases:
        return None
    bad = next((numbers for numbers in failing or said("in use") if numbers > good), ())
    return Span(releases[good], releases.get(bad, ""))


def _release_before(claims: Sequence[Claim], releases: Releases) -> Numbers:
    """Whoever upgraded to 2.3.4 may have come from 2.2, and not from 2.3.3."""
    firsts = [
        _padded(claim.numbers[: 2 if claim.verdict == "upgraded to" else None])
        for claim in claims
        if claim.verdict in _FIRST
    ]
    first = min(firsts, default=None)
    if not first or not (any(numbers[:2] == first[:2] for numbers in releases) or _is_next(first, releases)):
        return ()
    return max((numbers for numbers in releases if numbers < first), default=())


def _is_next(numbers: Numbers, releases: Releases) -> bool:
    """A fault may be reported against a version that is not tagged yet."""
    major, minor = max((one for one in releases if one < numbers), default=(-2, -2))[:2]
    return numbers[:3] in ((major, minor + 1, 0), (major + 1, 0, 0))


def _padded(numbers: Numbers) -> Numbers:
    return (*numbers, 0, 0, 0)[:4]
