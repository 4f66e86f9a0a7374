"""wherefix's own earlier answers in an issue's comments. Read as clues, they would confirm themselves.

The wording is that of every release, not only of today's `wherefix.render`: old comments stay in trackers.
"""

import re
from itertools import groupby

_FIGURE = "% likely to be the file to change"
_TELLING_WORDS = (_FIGURE, "sure of the first file", "Nothing matched", "Look first at", "Change set")
_QUOTE = r"(?: {0,3}>(?!99%) ?)*+"
_HEADING = r"(?:#++ )?Where to fix(?::|$)"
_VERDICT = r"\**+[<>]?\d{1,3}% sure of the first file\b|Nothing matched(?: well)?\. Add an error message"
_OPEN = r"\**+Open .*:\d"
_SECTION = (
    r"(?:#++ |<details> ?<summary>)?(?:Change set|Look first at|Then at|Other (?:files|candidates)"
    r"|Tests to update|Changelog|Warnings|Skipped files|Idle channels(?: and skipped files)?"
    r"|(?:May c|C)hange with it(?: \(\d++ files\))?|Also in doubt|If not there|Other places"
    r"|Similar fixes|Owners|Main authors .*|Related commits"
    r"|Suspects among .*|From symptom to cause)(?:</summary>)?$"
)
# The first line of a paragraph without a heading.
_PARAGRAPH = (
    r"\**+(?:Why there|Test|Changelog|Related commit|Similar fix|Owners"
    r"|(?:Recent|Main) authors[^:]*+|Warning|Note):"
    r"|An? .* would help most|The last version that worked would|No evidence from |More with --verbose"
    r"|[\d,]++ (?:files? skipped|more warning)"
)
_ITEM = r"- (?:\[?`|Note: |Warning: |Channel |Skipped \d)|\*\*`.*`\*\* in `"
_FENCES = ("```", "{code", "{noformat")
_STATEMENT = r"\d++ \|"
_TRIMMING = r"</?details>$|_Cut to fit in a comment\."
# What follows the heading of a section that was quoted alone, and that people do not write.
_FIRST_ITEM = r"\*\*`.*`\*\* in `|\S++  ++\S|- `[^`]++`: (?:shares|holds|defines|the (?:issue|trace)) "


def without_answers(text: str) -> str:
    if not any(words in text for words in _TELLING_WORDS):
        return text
    title = text.partition("\n")[0].strip("# ")
    kept: list[str] = []
    # An answer ends with its quotation.
    for _, quoted in groupby(text.split("\n"), key=lambda line: _quote_of(line).count(">")):
        lines = list(quoted)
        bare = [line[len(_quote_of(line)) :].strip() for line in lines]
        position = 0
        while position < len(lines):
            end = _end_of_answer(bare, position)
            if end == position:
                kept.append(lines[position])
            elif above := _title_above(bare[max(position - min(len(kept) - 1, 3), 0) : position], title):
                del kept[-above:]
            position = max(end, position + 1)
    return "\n".join(kept)


def _quote_of(line: str) -> str:
    quote = re.match(_QUOTE, line)
    return quote[0] if quote else ""


def _title_above(lines: list[str], title: str) -> int:
    """How many of the last lines repeat the issue's title, with which the terminal form opens."""
    for start in range(len(lines)):
        words = " ".join(lines[start:]).removesuffix(" ").removesuffix("…").strip()
        if lines[start] and words and " ".join(title.split()).startswith(words):
            return len(lines) - start
    return 0


def _opens_verdict(lines: list[str], start: int) -> bool:
    return bool(re.match(_OPEN, _next_text(lines, start))) and _FIGURE in " ".join(lines[start : start + 4])


def _end_of_paragraph(lines: list[str], start: int) -> int:
    ends = (end for end in range(start, len(lines)) if not lines[end] or lines[end].startswith(_FENCES))
    return next(ends, len(lines))


def _end_of_answer(lines: list[str], start: int) -> int:
    """The place after the answer that starts at `start`, which is `start` if none does."""
    first = lines[start]
    is_headed = re.match(_HEADING, first)
    if is_headed and (re.match(_VERDICT, _next_text(lines, start + 1)) or _opens_verdict(lines, start + 1)):
        position = _after_blanks(lines, start + 1) + 1
    elif first and _opens_verdict(lines, start):
        position = _end_of_paragraph(lines, start)
    elif re.match(_VERDICT, first):
        position = start + 1
    elif first.endswith(("Change set", "Look first at")) and re.match(_SECTION, first):
        position = start
        if not re.match(_FIRST_ITEM, _next_text(lines, start + 1)):
            return start
    else:
        return start
    while (end := _end_of_block(lines, block := _after_blanks(lines, position))) > block:
        position = end
    return position


def _end_of_block(lines: list[str], start: int) -> int:
    """Of a section with its list, of one entity, or of a fenced block. `start` for any other text."""
    line = _next_text(lines, start)
    if re.match(_SECTION, line):
        is_markdown = line[0] in "#<"
        end = _after_blanks(lines, start + 1) if is_markdown else start + 1
        while end < len(lines) and lines[end] and not lines[end].startswith(_FENCES):
            if is_markdown and not re.match(_ITEM, lines[end]):
                break
            end += 1
        return end
    if re.match(_PARAGRAPH, line):
        return _end_of_paragraph(lines, start)
    if line == "```mermaid" or (line == "```" and re.match(_STATEMENT, _next_text(lines, start + 1))):
        return next((end + 1 for end in range(start + 1, len(lines)) if lines[end] == "```"), len(lines))
    return start + bool(re.match(_TRIMMING, line) or (line.startswith("**`") and re.match(_ITEM, line)))


def _after_blanks(lines: list[str], position: int) -> int:
    while position < len(lines) and not lines[position]:
        position += 1
    return position


def _next_text(lines: list[str], position: int) -> str:
    position = _after_blanks(lines, position)
    return lines[position] if position < len(lines) else ""
