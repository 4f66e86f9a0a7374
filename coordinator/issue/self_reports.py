"""What a program says about itself: the output of its `version`, `info`, `doctor` or `about` command.

Templates ask for it whatever is wrong, and the code that prints it holds every one of its labels.
"""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from coordinator.issue.lines import HEAD, Kind, Line
from coordinator.issue.messages import error_in
from coordinator.issue.names import is_compound
from coordinator.issue.patterns import lazy
from domain_workers.text.tokens import parts_of

_COMMANDS = ("version", "info", "doctor", "about", "env", "diagnostics", "bugreport", "checkhealth")
_COMMAND = rf"(?:--)?(?:{'|'.join(_COMMANDS)})"
# The command as it was typed, or a label that asks for it.
_ANNOUNCEMENT = lazy(
    rf"(?i)(?:(?:\S*+ )?[$>%\u276f] (?:[\w./:-]++ ){{1,3}}|[#*\s]*+(?:[\w./-]++ ){{1,2}}(?=doctor|--)"
    rf"|(?:[#*].{{0,40}}?|.{{0,40}}?(?:output|result) (?:of|from) )?`(?:[\w./:-]++ ){{0,3}}"
    rf"|.{{0,40}}?output (?:of|from) (?:[\w./:-]++ ){{1,3}})"
    rf"{_COMMAND}(?: -[\w-]++){{0,3}}[`*:?.\s]*+$"
)
_PROMPT = lazy(r"(?:\S*+ )?[$>%\u276f] \w")
_SUBJECT = lazy(
    rf"(?i)--version|\bdoctor\b|`(?:[\w./-]++ )?{_COMMAND}(?: -[\w-]++)?`|\b{_COMMAND}['\"]? "
    r"(?:(?:sub-?)?command|output|table|screen|dialog|shows|prints|reports|says|lists|displays|omits)\b"
    rf"|\boutput of (?:\S++ ){{0,2}}{_COMMAND}\b"
)
# A label and its value: in a table, after a colon or a row of dots, or in aligned columns.
_FIELD = lazy(
    r"(?:[|│┃║*•+`\s-]|\[.\])*+(?P<key>[A-Za-z][\w/()-]*+(?:[ .][\w/()-]++){0,4}+)[*`]*+"
    r"(?:\s*+(?:[|│┃║]|=>?|:(?![:/])|\.{3,}+)|\s\s|\t)[*\s\"]*+(?P<value>.*)"
)
_FACT_TEXT = """
arch architecture branch build built channel commit compiled compiler cpu cpus distro edition hash kernel
locale memory os platform release rev revision runtime sha shell system target terminal toolchain triple
uptime version
"""
_FACT_WORDS = frozenset(_FACT_TEXT.split())
_FACT_VALUE = lazy(
    r"(?i)(?:[a-z]++ ?)?\d++\.\d++\.\d++(?![.:]\d)|(?=[a-f]*+\d)[0-9a-f]{7,40}\b|20\d\d-\d\d-\d\d"
    r"|(?:linux|darwin|macos|windows|ubuntu|x86.64|amd64|aarch64|arm64)\b"
)
# Even among the facts, such a line says where the fault is, or what it is.
_TELLING = lazy(r"(?i)\W*+(?:component|module|area|command|message|error|fatal|panic)\W*?[:|\]]")
_OUTPUT_LABELS = ("", "text", "txt", "console", "shell", "sh", "bash", "output", "log")
_FEWEST_FACTS = 3
_LONGEST_KEY = 40  # characters, with the margin
_MOST_REPORTS = 20  # each is compared with all of the prose


def mark_self_reports(lines: list[Line]) -> None:
    """Make such output boilerplate, unless the issue is about it."""
    for report in list(islice(_reports(lines), _MOST_REPORTS)):
        kind = Kind.OUTPUT if _is_subject(report, lines) else Kind.BOILERPLATE
        for line in report:
            is_telling = _TELLING.match(line.text) or error_in(line.text[:HEAD].strip())
            if line.kind is not Kind.TRACE and not is_telling:
                line.kind = kind


def _reports(lines: list[Line]) -> Iterator[list[Line]]:
    label = ""
    shown = (line for line in lines if line.text and line.kind is not Kind.TITLE)
    for block, group in groupby(shown, key=lambda line: line.block):
        members = list(group)
        has_facts = _has_fact_words(members)
        for run in _commands(members) if block else _runs_of_fields(members) if has_facts else []:
            is_announced = block and (_announces(run[0].text) or (run[0] is members[0] and _announces(label)))
            if is_announced or (has_facts and run[0].language in _OUTPUT_LABELS and _lists_facts(run)):
                yield run
        label = "" if block else members[-1].text


def _has_fact_words(lines: list[Line]) -> bool:
    """Tell whether the lines may list facts about the reporter's system. Most text fails this quick test."""
    text = " ".join(line.text[:_LONGEST_KEY] for line in lines).lower()
    return len(lines) > _FEWEST_FACTS and sum(word in text for word in _FACT_WORDS) > 1


def _commands(block: list[Line]) -> list[list[Line]]:
    """Divide a fenced block before each prompt."""
    runs: list[list[Line]] = []
    for line in block:
        if not runs or _PROMPT.match(line.text[:HEAD]):
            runs.append([])
        runs[-1].append(line)
    return runs


def _runs_of_fields(lines: list[Line]) -> list[list[Line]]:
    def is_row(line: Line) -> bool:
        is_rule = not re.search(r"\w", line.text)
        return not line.is_heading and (is_rule or bool(_FIELD.match(line.text[:HEAD])))

    return [list(run) for is_run, run in groupby(lines, is_row) if is_run]


def _announces(text: str) -> bool:
    lowered = text[:HEAD].lower()
    return any(command in lowered for command in _COMMANDS) and bool(_ANNOUNCEMENT.match(lowered.strip()))


def _lists_facts(run: list[Line]) -> bool:
    """Tell whether most lines are fields, and many of those state a fact of a build or a machine.

    Configuration has such labels too, so some of the values must also look the part.
    """
    texts = [line.text[:HEAD] for line in run if re.search(r"\w", line.text)]
    fields = list(filter(None, map(_FIELD.match, texts))) if len(texts) > _FEWEST_FACTS else []
    if 3 * len(fields) < 2 * len(texts) or any(len(field["value"].split()) > 12 for field in fields):
        return False
    by_value = {field for field in fields if _FACT_VALUE.match(field["value"])}
    by_key = {field for field in fields if not _FACT_WORDS.isdisjoint(parts_of(field["key"]))}
    facts = len(by_value | by_key)
    return len(by_value) > 1 and len(by_key) > 1 and facts >= _FEWEST_FACTS and 3 * facts >= len(fields)


def _is_subject(report: list[Line], lines: list[Line]) -> bool:
    """Tell whether the title speaks of such a command, or a sentence of one of the output's labels."""
    title = next((line.text for line in lines if line.kind is Kind.TITLE), "")
    own = set(map(id, report))
    prose = [line.text for line in lines if line.kind is Kind.PROSE and id(line) not in own]
    spoken = set(re.findall(r"\w+", " ".join([title, *prose])))
    keys = [field["key"] for line in report if (field := _FIELD.match(line.text[:HEAD]))]
    facts = [key for key in keys if len(parts_of(key)) > 1 and not _FACT_WORDS.isdisjoint(parts_of(key))]
    is_named = any((is_compound(key) and key in spoken) or key.lower() in title.lower() for key in facts)
    return is_named or bool(_SUBJECT.search(title))
