"""A renderer turns a result into one output format. Each is imported only when its format is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from io_bounded.errors import WherefixError
from wherefix.render.text import inert

if TYPE_CHECKING:
    from pathlib import Path

    from coordinator.result import Result
    from io_bounded.snapshot import Snapshot

__all__ = ["FORMATS", "inert", "render"]

FORMATS = ("text", "json", "markdown", "mermaid", "html")


def render(result: Result, format: str, root: Path | None = None, snapshot: Snapshot | None = None) -> str:
    """The whole output, ending in a newline and free of terminal escapes.

    The HTML page is headed with the name of `root`, and shows the code around suspect lines from `snapshot`.
    """
    match format:
        case "text":
            from wherefix.render.terminal import plain_text

            return plain_text(result)
        case "json":
            import json

            import msgspec

            # ASCII only, so that no control character in a string reaches a terminal as itself.
            return json.dumps(msgspec.to_builtins(result), indent=2, ensure_ascii=True) + "\n"
        case "markdown":
            from wherefix.render.markdown import markdown

            return markdown(result)
        case "mermaid":
            from wherefix.render.mermaid import mermaid

            return mermaid(result.graph)
        case "html":
            from wherefix.render.page import page

            return page(result, root, snapshot)
    raise WherefixError(f"unknown format {format!r}: use one of {', '.join(FORMATS)}")
