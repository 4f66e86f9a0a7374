"""The functions behind the symbols of native code: C, C++, Objective-C and Swift, mangled or not."""

import re

from coordinator.issue.stacktraces.format import PrintedFrame, Reader, first_match, without_generics

EXTENSIONS = "c cc cpp cxx h hh hpp cu m mm swift rs"
RUST_HASH = r"h[0-9a-f]{16}"  # the last name in a symbol
_SYSTEM = (
    r"(?:^|/)(?:lib(?:c|m|dl|pthread|stdc\+\+|c\+\+\w*+|gcc_s|[atlm]san|ubsan|objc|system\w*+|dispatch|dyld|swift\w++"
    r"|python[\d.]*+\w?|ffi|art)|ld|dyld|vgpreload\w*+|ntdll|kernel32|(?:Core|UIKit|AppKit|Swift|Graphics)[A-Za-z]*+"
    r"|Foundation|QuartzCore|python[\d.]*+)(?:[.-][^/]*+)?$"
)
_SWIFT_WRAPPING = r"^(?:(?:implicit )?closure #\d++ .*?in |specialized |static |@objc |partial apply for )++"


def function_of(symbol: str) -> str:
    if method := re.search(r"[-+]\[(\w++)(?:\(\w*+\))? (\w++(?:[\w:]*:)?)", symbol):
        return f"{method[1]}.{method[2]}"
    if mangled := re.match(r"_?_Z(N?)[KL]?(?=\d)|_?\$[sS](?=\d)", symbol):
        names = counted_names(symbol, mangled.end(), is_swift=mangled[1] is None)
        names = [name for name in names if name.isidentifier() and not re.fullmatch(RUST_HASH, name)]
        return ".".join(names[:1] if mangled[1] == "" else names[-2:])
    signature = without_generics(re.sub(_SWIFT_WRAPPING, "", symbol).replace("(anonymous namespace)::", ""))
    # The last word before the arguments: a template's signature starts with its return type.
    words = re.sub(r" \+ \d.*| \[.*| : .*", "", signature.partition("(")[0]).strip().rpartition(" ")[2]
    name = re.match(r"(?!0x|_Z)[\w:~.]++", words)
    parts = re.split(r"::|\.", name[0]) if name else []
    # Compilers add these to a property's accessors and to the copies of a function that they optimise.
    added = ("getter", "setter", "didset", "cold", "part", "isra", "constprop")
    return ".".join([part for part in parts if part and part not in added and not part.isdigit()][-2:])


def counted_names(symbol: str, position: int, is_swift: bool) -> list[str]:
    """Both manglings put a length before each name. Swift's marks a type with a letter after it."""
    names = []
    while length := re.match(r"[1-9]\d{0,2}", symbol[position:]):
        start = position + length.end()
        position = start + int(length[0])
        names.append(symbol[start:position])
        if is_swift and len(names) > 1:
            if symbol[position : position + 1] not in ("C", "V", "O"):
                break
            position += 1
    if symbol.startswith(("C1", "C2"), position):  # a constructor
        names += names[-1:]
    return names[is_swift:]


def native_frame(symbol: str, path: str = "", line: str = "", binary: str = "") -> PrintedFrame:
    """At a place in the source if that is known, or else somewhere in a binary."""
    if path:
        return PrintedFrame(path, int(line or 0), function_of(symbol))
    is_system = re.search(_SYSTEM, binary) or re.match(r"(?:\w++ )?(?:std::|__(?!\d|Z))|_ZN?K?S", symbol)
    return PrintedFrame(binary, 0, function_of(symbol), origin="runtime" if is_system else "bundle")


def symbolic(*patterns: str) -> Reader:
    """Reads frames of one line, from the groups `symbol`, `binary`, `path` and `line`."""

    def read(text: str, following: str) -> PrintedFrame | None:
        return native_frame(**match.groupdict("")) if (match := first_match(text, *patterns)) else None

    return read
