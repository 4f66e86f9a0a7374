"""A backlog's issues, from the exports that trackers write."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordinator.issue.forms import plain_text
from io_bounded.errors import WherefixError
from tests.wherefix.backlog.samples import ISSUES
from wherefix.backlog import exports
from wherefix.backlog.reading import issues_in_export

RECORDS = [
    {"number": 41, "title": "Größe, or size", "body": 'It doubles; see\n{"error": "levy"}'},
    {"number": 42, "title": "Wrong weight", "body": "It is off"},
]
READ = [(f"#{one['number']}", one["title"], f"{one['title']}\n\n{one['body']}") for one in RECORDS]


def read(content, notes=None):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    return issues_in_export(content, "x", pytest.fail if notes is None else notes.append)


def told(issues):
    return [(issue.key, issue.title, plain_text(issue.text)) for issue in issues]


def table(rows, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


@given(
    st.lists(st.text('a"\\[]{},\né\u2028', min_size=1), min_size=1, max_size=4),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_every_framing_reads_alike(titles, encoding):
    issues = [{"number": number, "title": f"x{title}", "body": ""} for number, title in enumerate(titles)]
    framings = [
        json.dumps(issues, indent=2).replace("\n", "\r\n"),
        "\n".join(json.dumps(issue, ensure_ascii=False) for issue in issues),
        "".join(json.dumps([issue]) for issue in issues),
        f"// exported\n```json\n{json.dumps(issues)}\n```\n",
        json.dumps({"total_count": 9, "items": issues}),
    ]
    for text in framings:
        assert [json.loads(issue.text) for issue in read(text.encode(encoding))] == issues


def test_damage_costs_one_issue():
    lines = [json.dumps(issue) for issue in ISSUES]
    pretty = json.dumps(ISSUES, indent=2).replace('"Negative postage"', "oops")
    for text in ("\n".join([lines[0], lines[1][:-9], *lines[2:]]), pretty):
        issues = read(text.encode())
        assert [issue.key for issue in issues] == ["#1", "item 2", "#3", "#4", "#5"]
        assert "damaged" in issues[1].error
    assert read([{"number": 12.0, "title": "x", "body": ""}])[0].key == "#12"
    assert "no title or body" in read([{"number": 1}])[0].error


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[]", "no issue"),
        (b"", "no issue"),
        (b"a,b\n1,2", "not JSON"),
        (b"{'title': 'x'}\n{'title': 'y'}", "no issue in 'x' can be read"),
        (b'{"data": null, "errors": [{"message": "Rate limit"}]}', "Rate limit"),
        (b'ID,Title\n1,"open\n2,b', "damaged in line 3"),
    ],
)
def test_what_is_no_backlog_is_refused(content, cause):
    with pytest.raises(WherefixError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "export",
    [
        {"data": {"repository": {"issues": {"nodes": RECORDS, "pageInfo": {"hasNextPage": False}}}}},
        {"data": {"mine": {"open": {"edges": [{"cursor": "a", "node": record} for record in RECORDS]}}}},
        [{"data": {"search": {"nodes": [record]}}} for record in RECORDS],
        [{"node": record} for record in RECORDS],
        {"items": [{"id": "PVTI_a", "title": record["title"], "content": record} for record in RECORDS]},
        {
            "value": [
                {
                    "id": one["number"],
                    "fields": {"System.Title": one["title"], "System.Description": one["body"]},
                }
                for one in RECORDS
            ]
        },
    ],
)
def test_an_envelope_loses_no_field(export):
    assert told(read(export)) == READ


@pytest.mark.parametrize(
    "mark",
    [
        {"pull_request": {"url": "x"}},
        {"type": "PullRequest"},
        {"__typename": "PullRequest"},
        {"url": "https://example.invalid/a/b/pull/43"},
    ],
)
def test_pull_requests_are_left_out_and_counted(mark):
    notes = []
    assert told(read([*RECORDS, {"number": 43, "title": "Mend it", "body": ""} | mark], notes)) == READ
    assert notes == ["left out 1 pull request"]


def test_an_export_without_bodies_gets_a_warning():
    read([{"number": 1, "title": "Slow"}], notes := [])
    assert "only the titles" in notes[0]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_reads_as_json_does(delimiter, encoding):
    rows = [
        ["Open issues"],
        [],
        ["Issue ID", "Title", "Description"],
        *(one.values() for one in RECORDS),
        [""] * 3,
    ]
    assert told(read(table(rows, delimiter=delimiter).encode(encoding))) == READ


def test_a_pasted_table_loses_its_fence():
    rows = [RECORDS[0].keys(), *(record.values() for record in RECORDS)]
    assert told(read(f"```csv\n{table(rows)}```\n".encode())) == READ


def test_a_jira_table_gives_its_keys_and_all_its_comments():
    rows = [
        ["Summary", "Issue id", "Issue key", "Description", "Comment", "Comment"],
        ["Slow", "9", "SH-1", "a", "b", "c"],
        [*"1234567"],
    ]
    good, bad = read(table(rows).encode())
    assert told([good]) == [("SH-1", "Slow", "Slow\n\na\n\nb\n\nc")] and "more cells" in bad.error


@given(st.integers(exports._FIRST_WINDOW - 120, exports._FIRST_WINDOW))
def test_a_long_record_is_whole_wherever_a_window_ends(length):
    record = {
        "title": "x",
        "body": "y" * length + "\U0001f600",
        "locked": False,
        "id": 12345,
        "score": -1.5e10,
    }
    assert [json.loads(issue.text) for issue in read([record])] == [record]


def test_damaged_lines_cost_in_proportion_to_their_number(monkeypatch):
    """The decoder's error counts the lines of all the text that it was given."""
    given_lengths, decode = [], exports._decode
    monkeypatch.setattr(exports, "_decode", lambda text: given_lengths.append(len(text)) or decode(text))
    lines = [str({"title": "x", "body": "word " * 400})] * 500 + [json.dumps(RECORDS[0])]
    issues = read("\n".join(lines).encode())
    assert "line 500 " in issues[499].error and issues[500].key == "#41"
    assert sum(given_lengths) <= len(lines) * exports._FIRST_WINDOW
