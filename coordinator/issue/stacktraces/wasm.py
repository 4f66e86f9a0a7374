"""WebAssembly, whose frames keep the symbols of the language that was compiled: mostly Rust or C++."""

import re

from coordinator.issue.stacktraces import rust
from coordinator.issue.stacktraces.format import NUMBER, PrintedFrame, TraceFormat, first_match
from coordinator.issue.stacktraces.symbols import native_frame

_FRAMES = (
    r"\d{1,4}: ++(?:0x[0-9a-f]++ - )?[^\s!]++!(?P<symbol>\S.*)",  # Wasmtime
    r"at (?P<symbol>.+?) \(\S*?(?:wasm-function)?\[\d++\]:0x[0-9a-f]++\)$",  # V8 and Wasmer
    r"at ++(?P<symbol>)\S*?wasm-function\[\d++\]",
    r"(?P<symbol>[^@]*+)@\S*?wasm-function\[\d++\]",  # Firefox
    r"\S*?wasm-function\[(?P<symbol>.+)\]@\[wasm code\]$",  # Safari
    r"\$?(?P<symbol>[^@]+?)\s++@\s++\S+\.wasm:0x[0-9a-f]++$",  # Chrome's console
)
_PLACE = rf"at (?P<path>\S.*?\.\w++):(?P<line>{NUMBER})(?::\d++)?$"
_MODULE = r"^[\w-]++\.wasm\."


def _read(text: str, following: str) -> PrintedFrame | None:
    is_likely = "wasm" in text or "0x" in text or text[0].isdigit()
    if not (is_likely and (match := first_match(text, *_FRAMES))):
        return None
    symbol = re.sub(_MODULE, "", match["symbol"])
    frame = rust.frame_of(symbol) if rust.is_symbol(symbol) else native_frame(symbol)
    # Only Wasmtime numbers its frames and adds their places. In a browser, that line is a script's frame.
    if text[0].isdigit() and (place := re.match(_PLACE, following)):
        return PrintedFrame(place["path"], int(place["line"]), frame.function, height=2)
    return frame


WASM = TraceFormat(
    "wasm",
    _read,
    hints=("wasm", "]:0x", "!"),
    first_frame="0: ",
    extensions="rs c cc cpp h hpp zig",
    ecosystem="cargo",
)
