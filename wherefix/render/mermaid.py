"""The causal graph as a Mermaid flowchart."""

import re
from collections.abc import Sequence

from coordinator.result import CausalGraph, CausalNode
from domain_workers.index.reports import MARKER
from wherefix.render.text import clip, clip_start

_LABEL_WIDTH = 60  # Mermaid shrinks the whole chart to fit its widest row
_NOTE_WIDTH = 300  # Mermaid wraps a label between words
_SHAPES = {"sub_issue": '(["{}"])', "symptom": '{{{{"{}"}}}}', "step": '["{}"]', "cause": '[["{}"]]'}
# Even inside quotes Mermaid reads Markdown, HTML, icons, formulas, directives and `direction TB`. So only
# letters, digits and punctuation between them pass as they are, and all else becomes a character code.
_UNSAFE = re.compile(r"[^\w .,/]|(?<![^\W_])_|_(?![^\W_])|(?<=\d)\.|(?<=[wW]{3})\.|(?<=direction) |^ ")


def mermaid(graph: CausalGraph, notes: Sequence[str] = ()) -> str:
    """Return the chart. With `notes`, which stand in a box, it is a whole answer and carries the marker."""
    names = {node.id: f"n{number}" for number, node in enumerate(graph.nodes)}
    lines = [names[node.id] + _SHAPES[node.role].format(_label(node)) for node in graph.nodes]
    for edge in graph.edges:
        words = _quote(clip(edge.detail or edge.kind, _LABEL_WIDTH))
        lines.append(f'{names[edge.source]} -->|"{words}"| {names[edge.target]}')
    if causes := [names[node.id] for node in graph.nodes if node.role == "cause"]:
        lines += ["classDef cause stroke:#d1452e,stroke-width:3px", f"class {','.join(causes)} cause"]
    lines = lines or ['n0["No causal path found"]']
    if notes:
        lines.insert(0, f"%% {MARKER}")
        lines.append(f'note["{"<br>".join(_quote(clip(note, _NOTE_WIDTH)) for note in notes)}"]')
    return "flowchart TD\n" + "".join(f"    {line}\n" for line in lines)


def _label(node: CausalNode) -> str:
    label = _quote(clip(node.label, _LABEL_WIDTH))
    if not node.path:
        return label
    place = f"{node.path}:{node.line}" if node.line else node.path
    return f"{label}<br>{_quote(clip_start(place, _LABEL_WIDTH))}"


def _quote(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"#{ord(found[0])};", text or " ")
