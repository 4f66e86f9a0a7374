"""The grammars, and the scripts that need preparing for one: Flow, and the components of Vue and Svelte."""

import re
from dataclasses import replace

from domain_workers.languages.javascript.grammar import script_grammar
from domain_workers.languages.outline import Outline
from domain_workers.languages.syntax.lines import blanked

JAVASCRIPT = script_grammar("tree_sitter_javascript.language", "javascript", "jsx")
TYPESCRIPT = script_grammar("tree_sitter_typescript.language_typescript", "typescript")
TSX = script_grammar("tree_sitter_typescript.language_tsx", "typescript", "jsx")

# Patterns are compiled on first use, by `re`'s own cache.
_PRAGMA_BYTES = 4000  # room for a licence above it
_TYPED_LINE = (
    rb"\n(?:import type(?:of)? [\w{*]|(?:export )?(?:opaque )?type \w++ ?[=<]"
    rb"|(?:export )?(?:default )?(?:async )?function \w++(?:<|\(\s*+\w++\??:)"
    rb"|(?:export )?const \w++ = \(\w++:)"
)
# What Flow has and TypeScript lacks, and what is read in its place. A few of its types remain, on which
# TypeScript's grammar fails and may then lose the definition around one.
_FLOW_REPAIRS = (
    (rb"(?m)^((?:export )?(?:default )?)(?:component|hook)(?= \w++[(<])", rb"\1function"),
    (rb"(?m)^((?:declare )?(?:export )?)opaque (type \w++)(?:: [\w.]++)?", rb"\1\2"),
    (rb"(?m)^declare export ", b"export "),
    (rb"([{,;\n][ \t]*+(?:static )?)[+-](?=[\w$]++\??:|\[\w++:)", rb"\1"),  # variance
    (rb"(?<=[<,])( ?)[+-](?=[A-Z]\w*+[>,:])", rb"\1"),
    (rb"\.\.\.(?=,?\s*+\})", b""),  # an inexact object
    (rb"\{\|", b"{"),
    (rb"\|\}", b"}"),
    (rb"(?<=\w)<>(?![<\n])", b""),
    (rb"(?<=[=:] )interface (?=\{)", b""),
    (rb"(for \((?:const|let) \w++): [\w.<>]++(?= of )", rb"\1"),
    (rb" %checks\b", b""),
    (rb"(?<=[:<|=] )\?(?=[\w({$'])|(?<=[<(])\?(?=[A-Za-z$])", b""),  # a maybe type
)
_TAG = rb"""<!--|<script(?=[\s>])((?:[^<>"']|"[^"]{0,500}+"|'[^']{0,500}+'){0,2000}+)>"""


def is_flow(content: bytes) -> bool:
    return bool(
        re.search(rb"@(?:no)?flow\b", content[:_PRAGMA_BYTES]) or re.search(_TYPED_LINE, b"\n" + content)
    )


def _as_typescript(content: bytes) -> bytes:
    for pattern, replacement in _FLOW_REPAIRS:
        content = re.sub(pattern, replacement, content)
    return content


FLOW = replace(TSX, repair=_as_typescript)


def component_outline(content: bytes) -> Outline:
    """Of the `<script>` elements, each left on its own lines."""
    pieces, grammar, position, start = [], JAVASCRIPT, 0, 0
    while tag := re.compile(_TAG).search(content, start):
        end = content.find(b"-->" if tag[1] is None else b"</script", tag.end())
        start = len(content) if end < 0 else end
        if tag[1] is None or re.search(rb"""\btype=["']?[\w/+-]*json""", tag[1]):
            continue
        if written_in := re.search(rb"""\blang=["']?(tsx?|typescript)\b""", tag[1]):
            grammar = TSX if written_in[1] == b"tsx" else TYPESCRIPT
        source = re.search(rb"""\bsrc=("[^"\n]*+"|'[^'\n]*+')""", tag[1])
        pieces += [blanked(content[position : tag.end()]), b"import %b;" % source[1] if source else b""]
        pieces += [content[tag.end() : start], b";"]
        position = start
    return grammar(b"".join(pieces))
