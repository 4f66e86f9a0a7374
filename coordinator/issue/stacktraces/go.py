"""Go, which prints a call and then its place. The call's import path says whose code it is."""

import re

from coordinator.issue.stacktraces.format import NUMBER, Library, PrintedFrame, TraceFormat

_CALL = r"(?:created by (?P<creator>\S++)(?: in goroutine \d++)?|(?P<name>\S+)\([^()]*+\)|\S+\.\S+)$"
_PLACE = rf"(?P<path>\S.*\.(?:go|s)):(?P<line>{NUMBER})(?: \+0x\w++.*)?$"
_NOISE = r"\[[^\[\]]*+\]|[(*)]|\.(?:func|gowrap|deferwrap)\d[\d.]*+|-fm$"
_TOOLCHAIN = r"/(?:go[\d.-]*+|golang|libexec|toolchain@[^/]++|x64)"
_STANDARD = (
    "(?:archive|bufio|bytes|compress|container|context|crypto|database|debug|encoding|errors|expvar|flag|fmt|go"
    "|hash|html|image|internal|io|iter|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv"
    "|strings|sync|syscall|testing|text|time|unicode)"
)


def _read(text: str, following: str) -> PrintedFrame | None:
    place = re.match(_PLACE, following) if ".go:" in following or ".s:" in following else None
    if not (place and (call := re.match(_CALL, text))) or re.match(_PLACE, text):
        return None
    folders, slash, name = re.sub(_NOISE, "", call["creator"] or call["name"] or text).rpartition("/")
    last, _, function = name.partition(".")
    frame = PrintedFrame(place["path"], int(place["line"]), function or name, height=2)
    package = f"{folders}{slash}{last}".replace("%2e", ".").rpartition("/vendor/")[2].removesuffix("_test")
    file = re.split(r"[/\\]", frame.path)[-1]
    if "." in package.partition("/")[0]:
        frame.origin, frame.package, frame.inner = "dependency", package, file
    elif re.match(rf"{_STANDARD}(?:/|$)", package):
        frame.origin, frame.inner = "runtime", f"{package}/{file}"
    return frame


def profiled(symbol: str) -> PrintedFrame | None:
    """Return the frame of a function as pprof names it, such as `example.org/shop/cart.(*Cart).Total`."""
    if not re.fullmatch(r"(?:[\w.-]++/)*+[a-z]\w*+\.(?![a-z]++\.[a-zA-Z]++\.)[\w.()*\[\]-]++", symbol):
        return None
    name = re.sub(_NOISE, "", symbol).rpartition("/")[2]
    is_standard = re.match(rf"{_STANDARD}(?:/|\.(?!.*/))", symbol)
    return PrintedFrame("", 0, name.partition(".")[2], origin="runtime" if is_standard else "")


GO = TraceFormat(
    "go",
    _read,
    hints=(".", "panic("),
    ecosystem="go",
    libraries=(
        Library("runtime", rf"{_TOOLCHAIN}/src/(?={_STANDARD}/.*\.(?:go|s)$)"),
        Library("dependency", r"(?:^|/)pkg/mod/(?P<package>[^@]++)@[^/]++/"),
        Library("dependency", r"^(?P<package>[\w-]++\.[^@]++)@v[^/]++/(?=.*\.go$)"),  # built with -trimpath
    ),
    header=r"goroutine \d++ .{0,80}\]:|(?:Previous )?(?:[Rr]ead|[Ww]rite) at 0x\w++ by ",
    aside=r"goroutine \d++ [^\[]{0,80}+\[(?!running|syscall\]|syscall, locked)"
    r"|Goroutine \d++ \(\w++\) created at",
    handled=r"(?:runtime\.go)?panic\(",
)
