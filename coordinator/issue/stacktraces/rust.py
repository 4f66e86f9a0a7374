"""Rust: the place of a panic, and its backtrace."""

import re

from coordinator.issue.stacktraces.format import (
    FILE,
    NUMBER,
    Library,
    PrintedFrame,
    TraceFormat,
    matching,
    without_generics,
)
from coordinator.issue.stacktraces.symbols import RUST_HASH, counted_names

_CALL = r"\d{1,4}: ++(?:0x[0-9a-f]++ - )?(?P<name>[\w<].*)"
_PLACE = rf"at (?P<path>\S.*\.rs):(?P<line>{NUMBER})(?::\d++)?$"
_PANIC = rf"thread '[^']*+'(?: \(\d++\))? panicked at (?:'.*', )?(?P<path>{FILE}):(?P<line>{NUMBER})"
_ESCAPES = {"$LT$": "<", "$GT$": ">", "$u20$": " ", "$RF$": "", "..": "::"}


def _read(text: str, following: str) -> PrintedFrame | None:
    if not (call := re.match(_CALL, text)):
        return None
    name = call["name"]
    if place := re.match(_PLACE, following):
        return PrintedFrame(place["path"], int(place["line"]), frame_of(name).function, height=2)
    is_path = "::" in name and (" " not in name or " as " in name)
    return frame_of(name) if is_path or (name.startswith("_ZN") and is_symbol(name)) else None


def is_symbol(name: str) -> bool:
    """Tell a Rust function from a C++ one: it ends in a hash, or has no arguments after its path."""
    if name.startswith("_Z"):
        return bool(re.search(rf"17{RUST_HASH}E", name))
    return "::" in name and bool(re.search(rf"::{RUST_HASH}$|^[a-z_][\w:{{}}]*+$", name))


def _demangled(symbol: str) -> str:
    names = (re.sub(r"^_(?=\$)", "", name) for name in counted_names(symbol, len("_ZN"), is_swift=False))
    path = "::".join(names)
    for escape, sign in _ESCAPES.items():
        path = path.replace(escape, sign)
    return path


def frame_of(symbol: str) -> PrintedFrame:
    """Return the frame of a function that is known only by its symbol, mangled or not."""
    name = _demangled(symbol) if symbol.startswith("_ZN") else symbol
    if name.startswith("<") and " as " in name:  # <Type as Trait>::method
        name = name[1:].partition(" as ")[0] + name.rpartition(">")[2]
    parts = [part for part in without_generics(name).split("::") if part.isidentifier()]
    if parts and re.fullmatch(RUST_HASH, parts[-1]):
        parts.pop()
    names = 2 if len(parts) > 1 and parts[-2][0].isupper() else 1
    function, modules = ".".join(parts[-names:]), parts[:-names]
    if not modules or modules[0] in ("std", "core", "alloc"):
        return PrintedFrame("", 0, function, origin="runtime")
    return PrintedFrame(
        "", 0, function, origin="dependency", package=modules[0], module="/".join(modules[1:])
    )


_BACKTRACE = TraceFormat(
    "rust",
    _read,
    hints=(": ",),
    first_frame="0: ",
    extensions="rs",
    ecosystem="cargo",
    libraries=(
        Library("runtime", r"(?:^/rustc/\w++/+|/rustlib/src/rust/|^(?=library/(?:std|core|alloc)/))\w++/"),
        Library(
            "dependency", r"(?:cargo/registry/src/[^/]++|^/rust/deps)/(?P<package>[\w-]+?)-\d++\.[^/]++/"
        ),
        Library("dependency", r"cargo/git/checkouts/(?P<package>[^/]+)-\w++/\w++/"),
    ),
    header="[Ss]tack backtrace:",
)
FORMATS = (TraceFormat("rust panic", matching(_PANIC), "alone", hints=("panicked at",)), _BACKTRACE)
