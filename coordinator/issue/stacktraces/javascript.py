"""JavaScript: V8, Firefox and Safari, their consoles, Vitest, and React's component stacks."""

import re

from coordinator.issue.stacktraces.format import NUMBER, Library, PrintedFrame, TraceFormat, first_match

_EXTENSIONS = "ts tsx mts cts js jsx mjs cjs vue svelte"
_NAME = r"(?:async )?(?:new )?(?P<name>(?:[^\s(]++ ){0,2}?[^\s(]++)(?: \[as (?P<alias>[^\]]++)\])?"
_FRAMES = (
    rf"at (?!0x){_NAME} ?\((?P<place>.+)\)",
    r"at (?:async )?(?P<place>[/\\A-Z].*?\.\w++:\d++:\d++|\S++)",
    r"(?P<name>(?:(?:async|get|set|global|module) )?[\w$.<>/*]*+|\(anonymous(?: function)?\))"
    r"(?:@|\s++[@\u2014]\s++)(?P<place>\S+:\d+|\[native code\])$",
    rf"\u276f (?:{_NAME} )?(?P<place>\S+:\d+:\d+)$",
)
_PLACE = rf"(?P<path>.+?):(?P<line>{NUMBER})(?::\d++)?\)?,?$"
_SERVER = r"(?:https?|webpack|webpack-internal|file)://[^/]*+/(?:\./|@fs(?=/))?"
# The engine names the receiver, which for a plain function is one of its own objects.
_RECEIVERS = ("Object", "Module", "Function", "Proxy", "exports", "module", "prototype")
_BUILT = (
    r"(?P<home>(?:.*?/)??)(?:dist|build|out|lib|esm?|cjs)/(?:(?:esm?\d*+|cjs|commonjs|src)/)*+"
    r"(?P<module>(?!(?:.*/)?dist/).+?)\.(?:[cm]?js|d\.ts)$"
)
_BUNDLE = (
    r"(?i)(?:^|[/._-])(?:js)?(?:bundle|chunks?|min|umd)(?:[/._-]|$)|\.esm\.|(?:^|/)(?:static|assets)/"
    r"|[.-](?=[a-z]*\d)\w{8,20}\.js$|(?:^|/)(?:dist|build|out)/(?:\w++/)?(?:index|main|app)\.[cm]?js$"
)
_FOREIGN_BUNDLE = r"(?i)(?:vendors?|polyfills?|jquery|react-dom|zone)\b[^/]*+$"
_COMPONENT = r"(?:at|in) (?P<name>[A-Z][\w$]*+)(?P<owner> \((?:created by [^\s]++|at \S+:\d++\)))?$"
_PACKAGE = r"(?P<package>(?:@[^/]++/)?[^/@.][^/@]*+)"


def _function(name: str, alias: str) -> str:
    name = re.sub(r"\b(?:[gs]et|async) |^(?:global|module) code$|^\(anonymous.*", "", name)
    if alias and name.rpartition(".")[2] in ("get", "set", "<anonymous>", "<computed>"):
        name = f"{name.rpartition('.')[0]}.{alias}"
    names = re.split(r"[./#*]", name)
    return ".".join(n for n in names if n.replace("$", "_").isidentifier() and n not in _RECEIVERS)


def _read(text: str, following: str) -> PrintedFrame | None:
    if not (match := first_match(text, *_FRAMES)):
        return None
    fields = match.groupdict("")
    where, function = fields["place"], _function(fields.get("name", ""), fields.get("alias", ""))
    if where in ("<anonymous>", "anonymous", "native", "[native code]") or re.fullmatch(r"index \d++", where):
        return PrintedFrame("", 0, function, origin="runtime")
    place = re.match(_PLACE, where.rpartition(" (")[2] if where.startswith("eval at") else where)
    if not place or not re.search(r"[A-Za-z]", place["path"]) or not re.search(r"[./:<]", place["path"]):
        return None
    path = place["path"].split("?")[0].replace("\\", "/")
    if path.endswith((".cs", ".rs")):  # Mono's frames look the same, and the places in a Rust program's log
        return None
    if server := re.match(_SERVER, path):
        path = ("/" if path.startswith("file") else "") + path[server.end() :]
    return with_source(PrintedFrame(path, int(place["line"]), function))


def with_source(frame: PrintedFrame) -> PrintedFrame:
    """Return the frame with what its path says of its source: the module it was built from, or a bundle."""
    path = frame.path
    library = next(filter(None, (re.search(one.pattern, path) for one in _LIBRARIES)), None)
    inside = path[library.end() :] if library else path
    if not re.search(_BUNDLE, inside):
        frame.module = f"{built['home']}src/{built['module']}" if (built := re.match(_BUILT, inside)) else ""
    elif not library and not re.search(_FOREIGN_BUNDLE, path):
        frame.origin = "bundle"
    return frame


def _read_component(text: str, following: str) -> PrintedFrame | None:
    """The place that React adds is where the component was used, not where it is defined."""
    if not (match := re.match(_COMPONENT, text)):
        return None
    return PrintedFrame("", 0, match["name"], origin="bundle", is_doubtful=not match["owner"])


_LIBRARIES = (
    Library("runtime", r"^(?:node:|ext:|internal/(?=.*\.js$))"),
    Library("dependency", r"node_modules/\.vite/deps/(?P<package>[^/]+)(?=\.js$)"),
    Library("dependency", rf"^(?:.*/)?node_modules/{_PACKAGE}/"),
    Library("dependency", r"(?:^|/)node_modules/"),
    Library("dependency", rf"^(?:npm/)?{_PACKAGE}@[\d^~l][^/]*+/(?=.*js$)"),  # as CDNs serve it
)
SCRIPT = TraceFormat(
    "javascript",
    _read,
    hints=("at ", "@", "\u2014", "\u276f"),
    extensions=_EXTENSIONS,
    ecosystem="npm",
    libraries=_LIBRARIES,
    cause=r"\[cause\]: ",
    filler=r"\.\.\. \d++ lines matching|>? ?\d++ ?\||\w++(?:\.then)? \(async\)$",
)
_REACT = TraceFormat(
    "react",
    _read_component,
    hints=("at ", "in "),
    extensions=_EXTENSIONS,
    filler=r"(?:at|in) [a-z]\w*+(?: \((?:created by|at) \S++)?$",  # an element of the page
)
FORMATS = (SCRIPT, _REACT)
