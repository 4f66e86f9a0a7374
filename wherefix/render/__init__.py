"""A renderer turns a result into one output format. Each is imported only when its format is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from wherefix.render.text import json_text

if TYPE_CHECKING:
    from pathlib import Path

    from coordinator.result import Result
    from io_bounded.snapshot.repository import Snapshot

Format = Literal["text", "json", "markdown", "mermaid", "html", "quickfix", "sarif"]


def render(result: Result, format: Format, root: Path | None = None, snapshot: Snapshot | None = None) -> str:
    """The whole output, ending in a newline and free of terminal escapes.

    The page is headed with the name of `root`. `snapshot` gives it the code, and places their links.
    """
    match format:
        case "text":
            from wherefix.render.screen import plain
            from wherefix.render.terminal import screen

            return plain(screen(result))
        case "json":
            return json_text(result)
        case "markdown":
            from wherefix.render.hosts import Links
            from wherefix.render.markdown import markdown

            return markdown(result, Links(snapshot))
        case "mermaid":
            from wherefix.render.mermaid import mermaid
            from wherefix.render.wording import triage_lines, verdict_lines

            return mermaid(result.graph, verdict_lines(result) + triage_lines(result))
        case "html":
            from wherefix.render.page import page

            return page(result, root, snapshot)
        case "quickfix":
            from wherefix.render.editors import quickfix

            return quickfix(result, snapshot.repository.work_tree if snapshot else None)
        case "sarif":
            from wherefix.render.editors import sarif

            return sarif(result, snapshot)
