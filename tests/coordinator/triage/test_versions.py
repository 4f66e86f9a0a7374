import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordinator.triage.releases import choose_span, releases_of, tells_of_regression
from coordinator.triage.versions import read_claims

VERSIONS = ["2.1.0", "2.2.0", "2.2.1", "2.3.0", "2.3.1", "2.4.0", "3.0.0"]
TAGS = [f"v{version}" for version in VERSIONS] + ["v2.4.0-rc1", "nightly"]


def span(report, tags=TAGS):
    claims = read_claims(report)
    found = tells_of_regression(claims) and choose_span(claims, releases_of(tags), {"shop"})
    return "..".join(found) if found else ""


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("This worked in 2.3.0.", "v2.3.0.."),
        ("It works in 2.2 but fails in 2.4", "v2.2.0..v2.4.0"),
        ("Works with Shop v2.1, 2.2 and 2.3, but not with 2.4.0", "v2.3.0..v2.4.0"),
        ("In 2.2, this worked. In 2.3, it crashes.", "v2.2.0..v2.3.0"),
        ("Hangs since the upgrade from 2.2 to 2.3", "v2.2.0..v2.3.0"),
        ("After upgrading `shop` 2.2.1 -> 2.4.0 it hangs", "v2.2.1..v2.4.0"),
        ("Downgrading to shop==2.3.1 fixes it", "v2.3.1.."),
        ("Regression in 2.3.1: totals are off", "v2.3.0..v2.3.1"),
        ("After updating to 2.3.1, totals are off", "v2.2.1..v2.3.1"),
        ("It crashes since 3.0", "v2.4.0..v3.0.0"),
        ("This is a regression from 2.2", "v2.2.0.."),
        ("It worked until 2.3", "v2.2.1.."),
        ("It fails in 2.4.0. It does not happen in 2.3.1.", "v2.3.1..v2.4.0"),
        ("Upgrading from 2.1 to 2.x broke it", "v2.1.0..v2.4.0"),
        ("This changed between versions 2.2 and 2.3", "v2.2.0..v2.3.0"),
        ("### Version\n\n2.4.0\n\n### Last working version\n\n2.2.1\n", "v2.2.1..v2.4.0"),
        ("**Last known good version:** v2.3.0", "v2.3.0.."),
        ("On Python 3.0 it is slow. It worked in shop 2.2.", "v2.2.0.."),
        ("It worked with numpy 2.2 but fails with 2.3", ""),
        ("It broke when we upgraded node from 2.2 to 2.3", ""),
        ("After the Gradle upgrade from 2.2 to 2.3 it fails", ""),
        ("It worked with version 2.2 of lodash", ""),
        ("It works in 2.4 but fails in 2.2", ""),
        ("The old call works in 2.3, but the new one is slow", ""),
        ("This should work in 2.3", ""),
        ("The option exists since 2.3", ""),
        ("It worked in 2.3 s", ""),
        ("We have checks as of 2.3, though there is one more problem", ""),
        ("It crashes since 4.0.30", ""),
        ("We recently upgraded from 2.1 => 2.3", "v2.1.0..v2.3.0"),
        ("It worked in 9.9", ""),
        ("The page gives a 404 in 2.4.0 but works in 2.3.1", "v2.3.1..v2.4.0"),
        ("It was fine on 2.2.1, whereas on 2.3.0 the list is empty", "v2.2.1..v2.3.0"),
        ("The list is empty in 2.2 but it works in 2.3", ""),
        ("It works in 2.2, but the list is empty with numpy 2.3", ""),
        ("Version: 2.3.0\nIt crashes.", ""),
    ],
)
def test_the_range_of_a_report(report, expected):
    assert span(report) == expected


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "v{}",
        "shop@{}",
        "shop-{}",
        "release/{}",
        "shop-v{}",
        "rel/v{}.Final",
        "shop=={}",
        "v{}-ee",
        "shop{}",
        "v{}+build1",
    ],
)
def test_forms_of_tags(form):
    tags = [form.format(version) for version in VERSIONS] + ["other-2.3.0"]
    assert span("Worked in 2.3.0", tags) == form.format("2.3.0") + ".."


@pytest.mark.parametrize(
    ("report", "form"),
    [
        ("It worked in go2.2.0 but fails in go2.3.0", "go{}"),
        ("It worked in v2.2.0-ee but fails in v2.3.0-ee", "v{}-ee"),
        ("It worked in cart==2.2.0 but fails in cart==2.3.0", "cart=={}"),
        ("It worked in cart 2.2.0 but fails in 2.3.0", "sdk/cart/v{}"),
        ("It worked in sdk/cart/v2.2.0 but fails in sdk/cart/v2.3.0", "sdk/cart/v{}"),
        ("It worked in example.org/shop/sdk/cart v2.2.0 but fails in v2.3.0", "sdk/cart/v{}"),
    ],
)
def test_a_report_may_spell_a_version_as_its_tag_does(report, form):
    tags = [f"sdk/other/v{version}" for version in VERSIONS] + [form.format(version) for version in VERSIONS]
    assert span(report, tags) == f"{form}..{form}".format("2.2.0", "2.3.0")


def test_editions_are_releases_and_previews_are_not():
    tags = ["v1.0.0-ee", "v1.0.0", "v1.1.0-rc42-ee", "v1.1.0-beta.1", "v1.1.0.M2", "go1.1rc1", "v1.1.0b1"]
    assert releases_of(tags) == {"": {(1, 0, 0, 0): "v1.0.0"}}


def test_a_monorepos_package_has_its_own_releases():
    tags = [*TAGS, "@shop/cart@2.2.0", "@shop/cart@2.3.0", "shop-util-2.2.0"]
    assert (
        span("It worked in @shop/cart@2.2.0, and fails in 2.3.0", tags)
        == "@shop/cart@2.2.0..@shop/cart@2.3.0"
    )
    assert span("It worked in shop_util 2.2", tags) == "shop-util-2.2.0.."
    assert span("It worked in 2.2", tags) == "v2.2.0.."


WORDS = ["worked", "fails", "in", "since", "not", "but", ",", "from", "to", "upgrade", "\n", "(", "v2", "2.x"]


@given(st.lists(st.sampled_from(WORDS + VERSIONS), max_size=14).map(" ".join))
def test_a_range_always_rises(report):
    good, _, bad = span(report).partition("..")
    assert not bad or TAGS.index(good) < TAGS.index(bad)
