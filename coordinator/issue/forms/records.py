"""A tracker's JSON: the reply of its API or command, or its webhook's payload."""

import json
import re

from coordinator.issue.forms.atlassian import is_document
from coordinator.issue.forms.events import headline_of, other_fields, printed_errors
from coordinator.issue.forms.fields import Record, first_text, record_of, records_of, text_of
from coordinator.issue.patterns import lazy
from io_bounded.errors import WherefixError

TITLE_KEYS = ("title", "summary", "subject", "system.title")
BODY_KEYS = (
    *("body", "description", "content", "problemstatement"),
    *("system.description", "microsoft.vsts.tcm.reprosteps"),
)
_COMMENT_KEYS = ("comments", "comment", "notes", "journals")
# Where an envelope holds the issue, the likeliest first: a comment's webhook also has `object_attributes`.
_ENVELOPE_KEYS = (
    *("issue", "pullrequest", "mergerequest", "discussion", "objectattributes", "fields", "event", "error"),
    *(
        "data",
        "resource",
        "repository",
        "project",
        "node",
        "issues",
        "items",
        "nodes",
        "edges",
        "bugs",
        "value",
    ),
)
# A record with one of these is a tracker's, whose other fields are bookkeeping.
_TRACKER_KEYS = frozenset(
    {"number", "iid", "htmlurl", "weburl", "nodeid", "labels", "assignees", "assignee", "issuetype"}
    | {"reporter", "milestone", "createdat", "comments", "eventid", "instanceid", "system.title"}
)
_WRAPPING = lazy(r"(?:(?://.*+|```(?:json)?)\s++)++")  # a remark or a fence above a pasted export
_OPENING = lazy(r'(?:\[\s*+)?\{\s*+"|\[\s*+\]$')
_ISSUE_KEY = r'"(?:title|summary)": ?"'
_BODY_KEY = r'"(?:body|description)": ?["{]'
_decode = json.JSONDecoder(strict=False).raw_decode


def from_json(text: str) -> str:
    """The title, the body and the comments. Text that is no such record is returned as it is."""
    wrapping = _WRAPPING.match(text)
    start = wrapping.end() if wrapping else 0
    if not _OPENING.match(text, start):
        return text
    try:
        value, end = _decode(text, start)
        rest = text[end:].lstrip().removesuffix("```")
        if rest and not (_OPENING.match(rest) and _is_ticket(record_of(value))):
            return text  # a log, or a report that opens with a sample
        return _written(value, is_followed=bool(rest)) or text
    except json.JSONDecodeError as error:
        if re.search(_ISSUE_KEY, text) and re.search(_BODY_KEY, text):
            raise WherefixError(
                f"the issue's JSON is damaged or cut short at line {error.lineno}, column {error.colno}:"
                " export it again, or give the title and body as plain text"
            ) from error
        return text
    except (ValueError, RecursionError):  # a number too long or a nesting too deep for any tracker
        return text


def _written(value: object, is_followed: bool) -> str:
    envelope = record_of(value)
    issues = _issues_in(value)
    if len(issues) > 1 or is_followed:
        raise WherefixError(
            f"the JSON holds {'several' if is_followed else len(issues)} issues: pick one, as `jq '.[0]'`"
            " does from a list, or give them all to `wherefix triage`"
        )
    if value == [] or any(envelope.get(key) == [] for key in ("issues", "items", "bugs")):
        raise WherefixError("the JSON holds an empty list of issues: export one issue")
    if not issues and envelope.keys() & {"documentationurl", "errormessages"}:
        raise WherefixError("the JSON is a tracker's refusal, not an issue: check the number and your access")
    record = issues[0] if issues else envelope
    errors = printed_errors(record)
    if not (issues or errors or any(key in record for key in BODY_KEYS)):
        return ""
    told = [first_text(record, *TITLE_KEYS), *(text_of(record.get(key)) for key in BODY_KEYS)]
    told += [text_of(field) for key, field in record.items() if "customfield" in key and is_document(field)]
    if _TRACKER_KEYS.isdisjoint(record) and "fields" not in envelope:
        errors += other_fields(record, (*TITLE_KEYS, *BODY_KEYS, *_COMMENT_KEYS))
    if not any(told):
        told = [headline_of(errors)]
    printed = ["\n".join(["````", *dict.fromkeys(errors), "````"])] if errors else []
    comments = dict.fromkeys(_comments(record) + _comments(envelope))
    # A space, so that an issue with empty fields is refused as empty and not read as text.
    return "\n\n".join(filter(None, [*told, *printed, *comments])) or " "


def _issues_in(value: object) -> list[Record]:
    if isinstance(value, list):
        return [issue for item in value for issue in _issues_in(item)]
    record = record_of(value)
    if any(isinstance(record.get(key), str) for key in TITLE_KEYS) or "problemstatement" in record:
        return [record]
    return next(filter(None, (_issues_in(record[key]) for key in _ENVELOPE_KEYS if key in record)), [])


def _is_ticket(record: Record) -> bool:
    return bool(first_text(record, *TITLE_KEYS)) and any(key in record for key in BODY_KEYS)


def _comments(record: Record) -> list[str]:
    """A webhook has the one new comment beside the issue. GitLab's `system` notes only log changes."""
    listed = [comment for key in _COMMENT_KEYS for comment in records_of(record.get(key))]
    listed += [record_of(record.get(key)) for key in ("comment", "objectattributes")]
    return [
        first_text(comment, "body", "note", "notes", "text", "content")
        for comment in listed
        if comment.get("system") is not True
    ]
