"""One version of one file, as the kinds of finding read it: its definitions, and the uses of a name."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from coordinator.findings.lexing import code_only
from coordinator.retrieval.receivers import receiver_before
from domain_workers.languages import TEXT, language_of, outline_of
from domain_workers.languages.outline import Entity, Outline, last_name
from domain_workers.text.tokens import parts_of

# Languages of one family use each other's definitions directly. Any other language is a family of its own.
_FAMILIES = dict.fromkeys(("typescript", "tsx", "flow", "vue", "svelte"), "javascript")
_FAMILIES |= {"cpp": "c", "objc": "c", "kotlin": "java", "scala": "java"}
_BEFORE_A_USE = (
    "return|case|new|await|yield|throw|raise|assert|else|elif|if|while|in|is|not|and|or|of|default|typeof"
)
_BEFORE_A_USE += "|extends|implements|instanceof|throws|echo|defer|go|range|match|impl|dyn|ifdef|ifndef|print"
# What stands before and after a name where a variable, a parameter, a label or a macro gets it.
_DECLARING = re.compile(
    rf"(?:\b(?!(?:{_BEFORE_A_USE})\b)\w++(?:(?:[*&>]++|\[\])?[ \t]++| [*&]++)|\$"
    r"|\b(?:const|let|var) *+[{\[][^=;]*|\b(?:def|function|lambda)\b[^:{=]*[(,*] *+)$"
)
_DEFINING = re.compile(
    r"\b(?:let|var|const|val|mut|for|as|define|fn|def|func|function|class|struct|type) ++$"
)
_DEFINING_A_TYPE = re.compile(
    r"\b(?:class|struct|interface|enum|trait|type|record|object|module|protocol|impl\b.*)(?: ++[A-Z_]++)? ++$"
)
_ENDING_A_DECLARATOR = re.compile(r"\s*+(?:[,;)\]}\[]|=(?!=)|:(?!:))")
_ASSIGNED = re.compile(r"[ \t]*+:?=(?![=>~])")
_LABELLED = re.compile(r"\??:(?!:)|[\w ,]*+\)? *+=>")
_REACH = 200  # characters before a name that tell how it is used


def is_distinctive(name: str) -> bool:
    """Tell whether a name is a compound, which a library or another object is unlikely to have too."""
    return len(parts_of(name)) > 1 and len(name) > 5 and not name.startswith("__")


class Definition(NamedTuple):
    file: "SourceFile"
    entity: Entity

    @property
    def name(self) -> str:
        return last_name(self.entity.name)

    @property
    def owner(self) -> str:
        return last_name(self.entity.name.rpartition(".")[0])

    @property
    def offset(self) -> int:
        """Where its name stands, after any comment and annotation."""
        start, end = self.file.span_of(self.entity)
        offsets = self.file.offsets(self.name)
        return next((at for at in offsets if start <= at < end and self.file.code[at - 1] != "@"), start)

    @property
    def line(self) -> int:
        return self.file.line_at(self.offset)

    @property
    def head(self) -> str:
        """The code before its name: annotations, modifiers and keywords."""
        return self.file.code[self.file.span_of(self.entity)[0] : self.offset]

    @property
    def tail(self) -> str:
        return self.file.code[self.offset + len(self.name) : self.file.span_of(self.entity)[1]]


class Use(NamedTuple):
    file: "SourceFile"
    name: str
    offset: int

    @property
    def line(self) -> int:
        return self.file.line_at(self.offset)

    @property
    def before(self) -> str:
        """The code between the start of its line and the name."""
        return self.file.code[max(self.offset - _REACH, 0) : self.offset].rpartition("\n")[2]

    @property
    def end(self) -> int:
        return self.offset + len(self.name)

    @property
    def receiver(self) -> str | None:
        return receiver_before(self.before)

    @property
    def is_binding(self) -> bool:
        """Whether the name is given here to something of the file's own, such as a variable."""
        code, before = self.file.code, self.before
        if self.receiver is not None:
            return False
        is_first = not before.strip() or before.rstrip().endswith(("(", ",", "{"))
        return bool(
            _DEFINING.search(before)
            or (is_first and _ASSIGNED.match(code, self.end))
            or (is_first and self.name[0].islower() and _LABELLED.match(code, self.end))
            or (_ENDING_A_DECLARATOR.match(code, self.end) and _DECLARING.search(before))
        )

    @property
    def is_prototype(self) -> bool:
        """Whether a type stands before it, as in the declaration of a function."""
        return self.file.family in ("c", "java", "csharp") and bool(_DECLARING.search(self.before))


class SourceFile:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.language = language_of(path, text[:200].encode(errors="replace"))
        self.family = _FAMILIES.get(self.language.name, self.language.name)
        self._offsets: dict[str, list[int]] = {}

    @property
    def is_code(self) -> bool:
        """Whether it is in a language that has a grammar here. A notebook's code lies inside JSON."""
        return self.language is not TEXT and not self.language.is_prose and self.family != "notebook"

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def code(self) -> str:
        return code_only(self.text, self.family) if self.is_code else self.text

    @cached_property
    def outline(self) -> Outline:
        return outline_of(self.text.encode(errors="replace"), self.language) if self.is_code else Outline()

    @cached_property
    def definitions(self) -> list[Definition]:
        return [Definition(self, entity) for entity in self.outline.entities]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Return the offsets at which some lines start and end."""
        starts, count = self._line_starts, len(self.lines)
        return starts[min(first - 1, count)], starts[min(last, count)]

    def span_of(self, entity: Entity) -> tuple[int, int]:
        return self.span(entity.start_line, entity.end_line)

    def offsets(self, name: str) -> list[int]:
        """Return where the code has a name as a whole word."""
        if name not in self._offsets:
            spelling = re.escape(name)  # it comes first, since a literal start is quick to find
            found = re.finditer(rf"{spelling}(?<!\w{spelling})(?!\w)", self.code) if name in self.text else ()
            self._offsets[name] = [one.start() for one in found]
        return self._offsets[name]

    def defining(self, name: str) -> list[Definition]:
        return [one for one in self.definitions if one.name == name] if name in self.text else []

    def may_define_type(self, name: str) -> bool:
        """Tell, without parsing the file, whether a keyword that defines a type stands before the name."""
        starts = (self.code.rfind("\n", 0, offset) + 1 for offset in self.offsets(name))
        return any(
            map(
                _DEFINING_A_TYPE.search,
                (self.code[a:b] for a, b in zip(starts, self.offsets(name), strict=True)),
            )
        )

    def uses(self, name: str) -> list[Use]:
        """Return each mention of a name in the code, but for its definitions."""
        defined = {one.offset for one in self.defining(name)} if self.offsets(name) else set()
        return [Use(self, name, offset) for offset in self.offsets(name) if offset not in defined]

    def owners_at(self, line: int) -> set[str]:
        """Return the names of the classes that a line lies in, or that its method belongs to."""
        around = (one for one in self.definitions if one.entity.start_line <= line <= one.entity.end_line)
        return {one.name if one.entity.kind == "class" else one.owner for one in around} - {""}
