"""Exports of issues and wherefix's own output, saved in the repository, are never the place to fix."""

import json
from pathlib import Path
from typing import get_args

import pytest

import wherefix
from domain_workers.index.reports import SAVED_ANSWER, SAVED_ISSUES, report_kind
from io_bounded.snapshot.repository import Repository
from tests.wherefix import program
from tests.wherefix.program import BODY, CULPRIT, ISSUE, SHOP, TITLE
from wherefix.backlog.forms import render_backlog
from wherefix.backlog.reading import Issue
from wherefix.backlog.table import backlog_of, row_of
from wherefix.evaluation.json_lines import encode_row
from wherefix.evaluation.predictions import prediction_of
from wherefix.render import Format, render

RECORD = {"number": 1, "title": TITLE, "body": BODY}
EXPORTS = {
    "issues.json": json.dumps([RECORD]).encode(),
    "windows.json": json.dumps([RECORD], indent=2).replace("\n", "\r\n").encode("utf-16"),
    "issues.jsonl": (json.dumps(RECORD) + "\n").encode() * 2,
    "issue.json": json.dumps({"body": BODY, "comments": [], "title": TITLE}).encode(),
    "search.json": json.dumps({"total_count": 1, "items": [RECORD]}).encode(),
    "graph.json": json.dumps({"data": {"repository": {"issues": {"nodes": [RECORD]}}}}).encode(),
    "gitlab.json": json.dumps([{"iid": 1, "title": TITLE, "description": BODY}]).encode(),
    "jira.json": json.dumps({"issues": [{"key": "SHOP-1", "fields": {"summary": TITLE}}]}).encode(),
    "jira.csv": f"Summary,Issue key,Status\n{TITLE},SHOP-1,Open\n".encode(),
    "cases.jsonl": json.dumps({"instance_id": "a", "problem_statement": ISSUE}).encode(),
}


def test_they_are_skipped_and_reported(shop):
    result, snapshot = wherefix.locate(ISSUE, shop.path, executor="local"), Repository(shop.path).snapshot()
    backlog = backlog_of([row_of(Issue("#1", ISSUE), result, "")])
    outputs = {f"answer.{form}": render(result, form) for form in get_args(Format)}
    for form in ("text", "json", "csv", "markdown", "html"):
        outputs[f"backlog.{form}"] = render_backlog(backlog, form, snapshot)
    table = outputs["backlog.csv"].removeprefix("\ufeff")
    outputs["resaved.csv"] = "\ufeffsep=;\n" + table.title().replace('"', "").replace(",", ";")
    outputs["found.jsonl"] = encode_row(prediction_of("a", result))
    outputs["prompt"] = program.wherefix(
        "locate", "--text", ISSUE, "--format", "prompt", cwd=shop.path
    ).stdout
    outputs["why.json"] = program.wherefix(
        "locate", "--text", ISSUE, "--format", "json", "--explain", CULPRIT, cwd=shop.path
    ).stdout
    shop.write(EXPORTS | {name: text.encode() for name, text in outputs.items()})

    again = wherefix.locate(ISSUE, shop.path, executor="local")
    expected = dict.fromkeys(EXPORTS, SAVED_ISSUES) | dict.fromkeys(outputs, SAVED_ANSWER)
    assert {one.path: one.reason for one in again.skipped} == expected
    assert again.files[0].path == CULPRIT and {file.path for file in again.files} <= set(SHOP)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([{"number": 1, "title": "Getting started", "description": "The first chapter"}]),
        json.dumps({"title": "Order shipped", "body": "Your parcel is on its way"}),
        json.dumps({"title": "Issue", "properties": {"number": {"type": "integer"}, "body": {}}}),
        "<h1>Search</h1>\nNothing found\n",
        'flowchart TD\n    n0["Order"] --> n1["Parcel"]\n',
        "number,title,price\n1,Tea,3\n",
        "# Shop\n\nWe triage with [wherefix](tools/wherefix).\n",
        (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8"),
    ],
    ids=[
        "chapters",
        "a notification",
        "a schema",
        "a template",
        "a diagram",
        "a table",
        "a link",
        "a manual that quotes an answer",
    ],
)
def test_a_projects_own_data_is_searched(content):
    assert report_kind(content.encode()) == ""
