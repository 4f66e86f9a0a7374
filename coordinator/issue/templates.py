"""What an issue template adds to the author's words: headings and stock lines."""

from coordinator.issue.lines import Section
from coordinator.issue.patterns import lazy

_HEADING = lazy(
    r" {0,3}(?:#{1,6}+\s++(?P<atx>.+)|#{2,6}+(?P<tight>\w.*)|h[1-6]\. ?(?P<jira>.+)"
    r"|={1,4} (?P<trac>.+) ={1,4}$"
    r"|\*\*(?P<bold>[^*]{2,90}+)\*\*:?$|__(?P<underlined>[A-Z][^_]{1,90}+)__:?$"
    r"|\*(?P<jira_bold>[A-Z][a-zA-Z -]{2,40}+:?)\*:?$)"
)
_WORD = lazy(r"[a-z]+")
# A heading made only of these words says nothing about its issue.
_HEADING_TEXT = """
a about acceptance actual actually additional affected alternatives an and any anything are asking
background be before behavior behaviour bug can case cause change changes checklist clear code comments
complete component concise conduct configuration considered context criteria current d define describe
description desired detail details did do does else enhancement environment error errors example examples
existing expect expectation expected extra feature fix for further goal happen happened happens have how i
idea if impact implementation improvement info information instead is issue it justify know like link links
log logs mcve message minimal more motivation name need new note notes observed of opportunity or other
outcome output overview please possible problem project proposal proposed question references related
relevant report repro reproduce reproducible reproducing reproduction request result results same sample
scope screenshot screenshots search see should snippet solution solve stack statement step steps success
suggested suggestion summary the there this title to trace traceback type use ve verifiable want was we what
why workaround would you your
"""
_HEADING_WORDS = frozenset(_HEADING_TEXT.split())
_ENVIRONMENT_TOPIC = (
    r"(?:versions?|show_versions|environment|os|operating system|system (?:info\w*|details)|installation"
    r"|platform|browsers?|package manager|issue type|checklist|existing issue|before asking"
    r"|pip (?:freeze|list))"
)
# "Shop version" and a form's question about it, but not "Version check is wrong".
_ENVIRONMENT_HEADING = lazy(
    rf"\W*+(?:\S++ ){{0,2}}{_ENVIRONMENT_TOPIC}(?: (?:info\w*|details|output|method|used))?(?: [|(/].*|\W*+)$"
    rf"|(?:what|which|is there|output of)\b.*\b{_ENVIRONMENT_TOPIC}\b"
)
_CHECKLIST_HEADING = lazy(
    r"\W*+(?:validations?|prerequisites|code of conduct|commit to help|(?:first|self|sanity)[ -]checks?"
    r"|pre-?(?:flight|submi\w+|checks?)\b.*"
    r"|(?:my actions )?before (?:you )?(?:submit|fil|open|post|rais|creat).*"
    r"|please (?:complete|confirm|check|verify) the following.*|are you (?:willing|interested)\b.*)\W*+"
)
_STEPS_HEADING = lazy(r"\b(?:repro\w*|recreat\w+|replicate|steps?|what did you do)\b")
_COMPONENT_HEADING = lazy(r"(?:affected )?(?:component|module|plugin|package)s?(?: names?)?")
_TEMPLATE_LINE = lazy(
    r"(?:[-*] \[ \] .{0,30}$|[-*] \[[ xX]\] (?:I\b|I'|My |This (?:issue|is)"
    r"|.{0,80}(?:search|latest|duplicate))"
    r"|_No response_$|\(last modified by |[-=_*]{3,}+$|!\[[^\]]*+\]\([^)]*+\)$|<img [^>]*+>$"
    r"|A clear and concise description|Add any other context|If applicable, add screenshots"
    r"|No (?:response|description provided)\.?$|Reproducible: (?:Always|Sometimes|Didn't try)$)"
)


def heading_of(text: str) -> str:
    """The words of a heading, or nothing. A bare line counts only if it is a template's."""
    if match := _HEADING.match(text):
        return match[match.lastindex or 0].strip("*#: \t")
    bare = text.strip().removesuffix(":")
    is_label = text.endswith(":") or len(bare.split()) <= 3
    if is_label and bare[:1].isupper() and len(bare) < 50 and bare.replace(" ", "").isalpha():
        is_versions = (
            text.endswith(":") and len(bare.split()) <= 2 and section_of(bare) is Section.ENVIRONMENT
        )
        return bare if is_versions or _has_only_template_words(bare) else ""
    return ""


def _has_only_template_words(heading: str) -> bool:
    words = _WORD.findall(heading.lower())
    return bool(words) and _HEADING_WORDS.issuperset(words)


def is_template_heading(heading: str) -> bool:
    return _has_only_template_words(heading) or section_of(heading) in (
        Section.ENVIRONMENT,
        Section.COMPONENT,
        Section.CHECKLIST,
    )


def section_of(heading: str) -> Section:
    lowered = heading.lower()
    if _STEPS_HEADING.search(lowered):
        return Section.STEPS
    if _COMPONENT_HEADING.fullmatch(lowered):
        return Section.COMPONENT
    if _CHECKLIST_HEADING.fullmatch(lowered):
        return Section.CHECKLIST
    return Section.ENVIRONMENT if _ENVIRONMENT_HEADING.match(lowered) else Section.OTHER


def is_template(text: str) -> bool:
    return bool(_TEMPLATE_LINE.match(text))
