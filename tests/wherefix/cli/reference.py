"""Writes docs/cli.md from reference_head.md and the commands' flags: `make docs`."""

from collections import Counter
from pathlib import Path

import typer

from wherefix.cli.app import app

PAGE = Path(__file__).parents[3] / "docs" / "cli.md"

_NOTICE = (
    "<!-- `make docs` generates this page from the flags and tests/wherefix/cli/reference_head.md. -->\n"
)
_SHARED = """\
## Shared options

Each command below says which of these it takes. If a command's own table lists one too, that meaning applies.
"""
_FEWEST_SHARERS = 3  # commands; a flag that only two have is easier to find beside each


def reference():
    program = typer.main.get_command(app)
    commands = {"wherefix": program} | {f"wherefix {name}": one for name, one in program.commands.items()}
    counts = Counter(row for command in commands.values() for row in map(_row, command.params))
    # Each command has formats of its own, even where some have the same.
    shared = [row for row, count in counts.items() if count >= _FEWEST_SHARERS and _flag(row) != "--format"]
    head = Path(__file__).with_name("reference_head.md").read_text(encoding="utf-8")
    sections = [_section(name, command, shared) for name, command in commands.items()]
    return "\n".join([_NOTICE, head, _SHARED, _table(shared), *sections])


def _section(name, command, shared):
    rows = list(map(_row, command.params))
    own = [row for row in rows if row not in shared]
    parts = [f"## {name}\n", f"{command.help}\n"]
    if own:
        parts.append(_table(own))
    if own != rows:
        parts.append(_shared_sentence(rows, shared))
    return "\n".join(parts)


def _shared_sentence(rows, shared):
    """Name the shared options that a command takes, or those that it does not if they are fewer."""
    taken = [f"`{_flag(row)}`" for row in shared if row in rows]
    flags = set(map(_flag, rows))  # one with a meaning of its own here is in the command's table
    others = [f"`{_flag(row)}`" for row in shared if _flag(row) not in flags]
    link = "[shared options](#shared-options)"
    if not others:
        return f"It takes all {link}.\n"
    if len(others) < len(taken):
        return f"It takes all {link} except {', '.join(others)}.\n"
    return f"It takes these {link}: {', '.join(taken)}.\n"


def _table(rows):
    lines = [("argument", "meaning", "default"), ("---",) * 3, *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _flag(row):
    return row[0].strip("`").split()[0]


def _row(parameter):
    value = parameter.metavar or "\\|".join(getattr(parameter.type, "choices", ()))
    flag = parameter.opts[0] if parameter.param_type_name == "option" else ""
    has_default = parameter.default is not None and parameter.default is not False
    default = "required" if parameter.required else f"`{parameter.default}`" if has_default else ""
    return f"`{f'{flag} {value}'.strip()}`", parameter.help.replace("|", "\\|"), default


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
