"""Each channel's raw features and evidence, in whole queries."""

import pytest

from domain_workers.channels import CHANNELS
from domain_workers.reasons import channel_of
from io_bounded.coverage import FileSpectrum, Spectrum
from tests.repos import Repo
from tests.sample_project import (
    COMMITS,
    HISTORY_ISSUE,
    INVOICE,
    LABELS,
    MESSAGE_ISSUE,
    MONEY,
    STOCK,
    TAX,
    TRACE_ISSUE,
    details,
    entity_scores,
    file_scores,
    gathered,
    leader,
    listed,
    locate,
)

# One failing and four passing tests. Only the failing one ran `round_cents`, and it did the importing.
SPECTRUM = Spectrum(
    {
        MONEY: FileSpectrum([1, 5, 6], [1, 1, 1], [0, 0, 3], [True, False, False]),
        LABELS: FileSpectrum([1, 5], [1, 1], [0, 0], [True, True]),
        STOCK: FileSpectrum([3], [1], [3], [False]),
    },
    ["tests/test_tax.py::test_compute_tax"],
    4,
    "",
    [],
)


def test_frames_land_on_their_functions(sample):
    features = gathered(sample, TRACE_ISSUE).features
    assert entity_scores(features, "trace.depth") == {(TAX, 6): 1, (INVOICE, 12): 0.5}
    result = locate(sample, TRACE_ISSUE)
    assert result.channels["trace"].note == "2 of 3 frames are in this repository"
    assert details(listed(result, TAX))["trace"] == "a stack trace ends in `compute_tax`"


def test_a_windows_frame_of_another_version_goes_by_its_name(sample):
    frame = r'  File "C:\Users\someone\shop\shop\billing\tax.py", line 2, in is_exempt'
    issue = f"Crash\n\nTraceback (most recent call last):\n{frame}\nAttributeError: charity\n"
    assert entity_scores(gathered(sample, issue).features, "trace.depth") == {(TAX, 11): 1}


def test_a_failing_tests_traceback_counts_like_the_issues(sample):
    spectrum = Spectrum({}, ["test"], 0, TRACE_ISSUE.split("```")[1], [])
    assert "trace" in details(listed(locate(sample, "Wrong total", spectrum), TAX))


@pytest.mark.parametrize(
    ("issue", "feature", "entity_ids"),
    [
        ("`Pallet.reserve` forgets", "symbol.qualified", [(STOCK, 13)]),
        ("`reserve()` forgets", "symbol.defined", [(STOCK, 2), (STOCK, 13)]),
        ("`round_cents` is off", "symbol.calls", [(TAX, 6)]),
        ("`RATES` lacks one", "symbol.field", [(TAX, 0)]),
        ("The grand total is off", "symbol.like_title", [(INVOICE, 12)]),
        ("Passing --keep-drafts does nothing", "symbol.option", [("shop/cli.py", 4)]),
        ("Broken: `shop.core.money`", "symbol.module", [(MONEY, 0)]),
        ("Look at warehouse/labels.py", "symbol.path", [(LABELS, 0)]),
        (f"Typo\n\nhttps://github.com/a/b/blob/main/{MONEY}#L9-L10", "symbol.line", [(MONEY, 9)]),
        (f"Typo at {STOCK}:9", "symbol.line", [(STOCK, 8)]),
        (MESSAGE_ISSUE, "lexical.message_runs", [(STOCK, 2)]),
        ("Night\n\nValueError: Cannot reserve 3 units of pear\n", "lexical.message_pairs", [(STOCK, 2)]),
    ],
)
def test_a_clue_points_at_exactly_its_entities(sample, issue, feature, entity_ids):
    assert list(entity_scores(gathered(sample, issue, without=("history",)).features, feature)) == entity_ids


def test_a_word_that_only_a_path_holds_finds_the_file(sample):
    features = gathered(sample, "The labels are wrong", without=("history",)).features
    assert list(file_scores(features, "lexical.title_path")) == [LABELS]


def test_routing_passes_over_domains_that_share_nothing(sample):
    statuses = {domain.name: domain.status for domain in locate(sample, MESSAGE_ISSUE).domains}
    assert (statuses["warehouse"], statuses["web"]) == ("searched", "passed over")
    assert {domain.status for domain in locate(sample, MESSAGE_ISSUE, routing=False).domains} == {"searched"}


def test_history_finds_a_function_that_no_text_matches(sample):
    assert list(entity_scores(gathered(sample, HISTORY_ISSUE).features, "history.similar_10")) == [
        (LABELS, 5)
    ]
    result = locate(sample, HISTORY_ISSUE)
    assert "Stop the scanner rejecting barcodes" in details(listed(result, LABELS))["history"]
    assert result.channels["history"].note == f"{COMMITS} commits"
    assert result.channels["lexical"].status == "idle"


def test_history_follows_a_moved_file(project):
    project.git("mv", LABELS, "shop/core/codes.py")
    project.commit("Move", {})
    features = gathered(project, HISTORY_ISSUE).features
    assert list(entity_scores(features, "history.similar_10")) == [("shop/core/codes.py", 5)]


def test_hidden_commits_bring_in_nothing(sample):
    hidden = tuple(sample.git("log", "--format=%H", "--grep=scanner").split())
    assert locate(sample, HISTORY_ISSUE, hidden_commits=hidden).files == []


def test_a_shallow_history_is_flagged_until_it_is_deepened(sample, tmp_path):
    clone = Repo(tmp_path / "clone")
    clone.git("pull", "-q", "--depth=4", sample.path.as_uri(), "main")
    result = locate(clone, HISTORY_ISSUE)
    assert (result.channels["history"].status, result.files) == ("thin", [])
    assert "git fetch --unshallow" in result.channels["history"].note
    clone.git("fetch", "-q", "--unshallow", sample.path.as_uri(), "main")
    assert locate(clone, HISTORY_ISSUE) == locate(sample, HISTORY_ISSUE)


def test_missing_blobs_are_reported_and_the_rest_is_used(project):
    for name in (f"HEAD~6:{STOCK}", f"HEAD:{MONEY}"):
        blob = project.git("rev-parse", name)
        (project.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    result = locate(project, HISTORY_ISSUE, rev="HEAD")
    note = f"{COMMITS} commits; the clone lacks objects for 2 of the patches that were read"
    assert result.channels["history"].note == note
    assert {file.path: file.reason for file in result.skipped}[MONEY] == "missing from the object store"
    assert "history" in details(listed(result, LABELS))
    assert locate(project, HISTORY_ISSUE, rev="HEAD") == result


def test_coverage_finds_a_file_that_no_text_matches_and_discounts_imports(sample):
    issue = "Something is amiss"
    assert gathered(sample, issue).features is None
    features = gathered(sample, issue, SPECTRUM).features
    assert file_scores(features, "coverage.ochiai") == pytest.approx({MONEY: 1, STOCK: 0.5, LABELS: 0.1})
    assert leader(entity_scores(features, "coverage.ochiai")) == (MONEY, 4)
    result = locate(sample, issue, SPECTRUM, top=100)
    assert details(listed(result, MONEY))["coverage"].startswith(
        "line 5 ran in 1 of 1 failing tests and in 0"
    )
    assert "coverage" not in details(listed(result, LABELS))
    assert result.channels["coverage"].note == "1 failing and 4 passing tests"


def test_skipped_files_and_idle_channels_are_reported(sample):
    result = locate(sample, "The shelf is empty")
    assert {file.path: file.reason for file in result.skipped} == {
        "docs/logo.png": "media or compiled file",
        "shop/core/table.dat": "binary",
        "vendor/left_pad.py": "vendored",
    }
    assert list(result.channels) == CHANNELS.names()
    assert result.channels["trace"].note == "the issue has no stack trace"
    assert result.channels["coverage"].note == "no failing test was given"


@pytest.mark.parametrize("channel", CHANNELS.names())
def test_a_channel_that_is_off_leaves_no_mark(sample, channel):
    features = gathered(sample, TRACE_ISSUE, SPECTRUM, without=(channel,)).features
    assert channel not in map(channel_of, features.file_features | features.entity_features | features.links)
    for fusion in ("fitted", "rrf"):
        result = locate(sample, TRACE_ISSUE, SPECTRUM, without=(channel,), fusion=fusion)
        assert result.channels[channel].status == "off"
        assert channel not in listed(result, TAX).support
        assert not any(channel in details(candidate) for candidate in result.files + result.entities)
        assert channel not in [edge.kind for edge in result.graph.edges] + result.gate.backing


@pytest.mark.parametrize("channel", ["lexical", "symbol", "trace", "history", "coverage"])
def test_one_channel_alone_answers(sample, channel):
    result = locate(sample, TRACE_ISSUE, SPECTRUM, without=tuple(set(CHANNELS.names()) - {channel}))
    assert {name for file in result.files for name in details(file)} - {"change"} == {channel}


def test_with_every_channel_off_nothing_is_found(sample):
    result = locate(sample, TRACE_ISSUE, SPECTRUM, without=CHANNELS.names())
    assert (result.files, result.entities, result.change_set) == ([], [], [])
    assert {status.status for status in result.channels.values()} == {"off"}
