"""Layout: which lines are the title, prose, code, output and boilerplate.

Fences are only a hint: tickets lose them, and a block labelled `python` often holds a traceback.
"""

import re
from itertools import groupby

from coordinator.issue.checklists import mark_checklists
from coordinator.issue.environment import is_environment, mark_environment_tables
from coordinator.issue.lines import HEAD, LIST_MARK, Kind, Line, Section
from coordinator.issue.messages import error_in
from coordinator.issue.patterns import lazy
from coordinator.issue.self_reports import mark_self_reports
from coordinator.issue.templates import (
    heading_of,
    is_template,
    is_template_heading,
    section_of,
)

_LONGEST_TITLE = 300  # a longer first line is a paragraph; trackers allow about 255
PROMPT = lazy(
    r"\s*+(?:>>>(?: |$)|In ?\[\d*+\]: ?|\$ |(?:PS )?[A-Z]:\\[^>]{0,200}> ?|\(Pdb\) "
    r"|\[?[\w.-]++@[\w.-]++[: ][^$#]{0,100}+[$#] )"
)
CONTINUATION = lazy(r"\s*+\.{3,5}+:?(?: |$)")
_HEADING_MARK = lazy(r"^(?:#{2,}|#(?![a-z\d\[!]))")  # but not the sign of `#[derive]`, `#include` or `#12`
_TITLE_LABEL = lazy(
    r"(?:(?:issue|bug) )?title[*_]{0,2}(?:\s*+[:\uff1a][*_]{0,2}\s*+|$|(?-i: (?=[A-Z*][a-z*])))",
    re.IGNORECASE,
)
_STATEMENT = lazy(
    r"(?:from [\w.]++ import |import [\w.]++(?:$|[,;]| as | from )|import [{*(\"']|(?:async )?def \w++ ?\("
    r"|class \w++ ?(?:[(:{]|extends)|(?:const|let|var) [\w{\[].{0,80}="
    r"|func(?:tion)?(?: \w++)? ?\(|#include|@[\w.]++(?:\(|$)"
    r"|(?:if|elif|for|while|with|try|else|except|finally)\b.{0,120}(?:[(\[=.]|\bin\b|(?<=try)|(?<=else)).{0,120}[:{]$"
    r"|(?:return|raise|assert|print|yield|await) \S++(?:$| [^a-zA-Z])|pass$|[)\]}]++[,;]?$"
    r"|[\w.\[\]'\"]++(?:, ?[\w.]++){0,9} ?(?:[-+*|:]?=) ?[^=\s]|['\"][^'\"]++['\"](?::|,$)"
    r"|\./\w\S*+ \S|(?:pip3?|python3?|npm) (?:-|install|\S+\.py)"
    r"|diff --git |@@ -\d|(?:---|\+\+\+) \S++(?:$|\t))"
)
_EXPRESSION = lazy(r"[\w.$]++[(\[].*(?:[()\[\],;{]|# .*)$|.*[;{]$|</?[a-z][^>]*+>")
_SCRIPT = lazy(r"(?:from [\w.]++ )?import \w|\w++ = [\w.]++\(")
_SPANNED_STATEMENT = lazy(r"`++[^`(=]++[(=][^`]*+`++")
_SETTING = lazy(r"(?:- )?[\w.\"'-]++:(?: \S|$)|\[[\w.:-]++\]$|\.\. \w")
_LOG = lazy(
    r"Out ?\[\d++\]:|(?:\[|[|-] )?(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|CRITICAL)\b"
    r"|(?:error|fatal|panic): "
)
_RUNNING_WORDS = lazy(r"(?<!\S)(?:[A-Za-z][a-z'\u2019]*+[,.]? ){4}[a-z]")
_STRING_OR_COMMENT = lazy(r"\"[^\"]*+\"|(?<![a-z])'[^']*+'|\s(?:#|//) .*")
_OUTPUT_LANGUAGES = frozenset(
    {"text", "txt", "log", "logs", "output", "console", "pytb", "traceback", "paste", ""}
)


def assign_kinds(lines: list[Line]) -> None:
    """Decides the kind and section of every line that the trace scanner left."""
    section = Section.OTHER
    for block, group in groupby(lines, key=lambda line: line.block):
        members = list(group)
        if block:
            _assign_block(members, section)
        else:
            section = _assign_text(members, section)
    mark_checklists(lines)
    mark_environment_tables(lines)
    mark_self_reports(lines)


def take_title(lines: list[Line]) -> str:
    """The first line of the author's own. A pasted trace or script keeps it, and it still serves as title."""
    for index, line in enumerate(lines):
        if line.kind is Kind.BOILERPLATE or not line.text.strip(" \t{[-"):
            continue
        if line.block or line.kind is not None:
            errors = (text for other in lines if error_in(text := other.text[:_LONGEST_TITLE].strip()))
            return next(errors, line.text.strip()[:_LONGEST_TITLE])
        text = _without_emphasis(_HEADING_MARK.sub("", line.text.strip()).strip())
        label = _TITLE_LABEL.match(text.lstrip("*_"))
        # Without a colon, "Title" is a label only in a heading.
        if label and (line.text.startswith("#") or not label[0].lower().endswith("title ")):
            text = _without_emphasis(text.lstrip("*_")[label.end() :])
        if not text or _is_label(line.text[:HEAD]):
            line.kind = Kind.BOILERPLATE
            continue
        if len(text) > _LONGEST_TITLE:
            cut = (
                text.find(". ", 0, _LONGEST_TITLE) + 1
                or text.rfind(" ", 0, _LONGEST_TITLE) + 1
                or _LONGEST_TITLE
            )
            lines.insert(index + 1, Line(text[cut:].strip()))
            text = text[:cut].strip()
        line.text, line.kind = text, Kind.TITLE
        return text
    return ""


def _is_label(text: str) -> bool:
    """An unmarked first line is the title, however little it says."""
    is_marked = text.lstrip().startswith(("#", "**", "__")) or text.endswith(":") or text == "Description"
    return is_marked and is_template_heading(heading_of(text))


def _without_emphasis(text: str) -> str:
    return text.strip("* ") if text.startswith("**") and text.endswith("**") else text


def is_sentence(text: str) -> bool:
    return bool(_RUNNING_WORDS.search(_STRING_OR_COMMENT.sub("", text)))


def _assign_text(lines: list[Line], section: Section) -> Section:
    previous = Kind.PROSE
    in_session = in_diff = False
    for line in lines:
        text = line.text[:HEAD]
        if line.kind is None and text:
            in_diff = text.startswith("@@ -") or (in_diff and text[0] in "+- \t")
            is_comment = previous is Kind.CODE and text.lstrip().startswith(("# ", "// "))
            if in_diff or is_comment or PROMPT.match(text) or (in_session and CONTINUATION.match(text)):
                line.kind = Kind.CODE
                in_session = not (in_diff or is_comment)
            elif heading := heading_of(text):
                section, line.is_heading = section_of(heading), True
                line.kind = Kind.BOILERPLATE if is_template_heading(heading) else Kind.PROSE
            else:
                section = Section.OTHER if section is Section.ENVIRONMENT and _SCRIPT.match(text) else section
                line.kind = _kind_by_shape(text, previous, section, in_session)
        line.kind = line.kind or Kind.PROSE
        line.section, previous = section, line.kind
        in_session = in_session and line.kind not in (Kind.PROSE, Kind.BOILERPLATE)
    return section


def _kind_by_shape(text: str, previous: Kind, section: Section, in_session: bool) -> Kind:
    stripped = text.strip()
    if error_in(stripped) or _LOG.match(stripped):
        return Kind.OUTPUT
    if is_template(stripped) or is_environment(stripped):
        return Kind.BOILERPLATE
    if is_sentence(stripped):
        is_remark = section is not Section.ENVIRONMENT or len(stripped.split()) > 9
        return Kind.PROSE if is_remark else Kind.BOILERPLATE
    if section is Section.ENVIRONMENT:
        return Kind.BOILERPLATE
    if in_session and not stripped.endswith(":"):
        return Kind.OUTPUT
    if _STATEMENT.match(stripped) or (_EXPRESSION.match(stripped) and not LIST_MARK.match(text)):
        return Kind.CODE
    if _SPANNED_STATEMENT.fullmatch(stripped):
        return Kind.CODE
    if text.startswith(("\t", "    ")) and not LIST_MARK.match(text):
        return Kind.OUTPUT if previous in (Kind.OUTPUT, Kind.TRACE) else Kind.CODE
    return Kind.PROSE


def _assign_block(lines: list[Line], section: Section) -> None:
    open_lines = [line for line in lines if line.kind is None and line.text]
    texts = [line.text[:HEAD].strip() for line in open_lines]
    is_dump = section is Section.ENVIRONMENT or 2 * sum(map(is_environment, texts)) > max(len(texts), 3)
    is_dump = is_dump and sum(bool(_SCRIPT.match(text)) for text in texts) < 3
    code_like = sum(bool(_STATEMENT.match(t) or _EXPRESSION.match(t) or _SETTING.match(t)) for t in texts)
    is_code = lines[0].language not in _OUTPUT_LANGUAGES or 5 * code_like >= 2 * len(texts)
    is_diff = any(text.startswith("@@ -") for text in texts)
    after_prompt = after_trace = False
    for line in lines:
        text = line.text[:HEAD].strip()
        line.section = section
        if line.kind is not None:
            after_trace = True
        elif error_in(text) or _LOG.match(text):
            line.kind = Kind.OUTPUT
        elif is_dump and not after_trace:
            line.kind = Kind.BOILERPLATE
        elif is_diff or PROMPT.match(text) or (after_prompt and CONTINUATION.match(text)):
            line.kind, after_prompt = Kind.CODE, True
        elif after_prompt:
            line.kind = Kind.OUTPUT
        elif after_trace:
            line.kind = Kind.CODE if _STATEMENT.match(text) else Kind.OUTPUT
        else:
            line.kind = Kind.CODE if is_code else Kind.OUTPUT
