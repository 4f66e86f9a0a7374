"""Writes docs/cli.md from the commands' flags: `make docs`."""

from pathlib import Path

import typer

from wherefix.cli.app import app

PAGE = Path(__file__).parents[3] / "docs" / "cli.md"

_HEAD = """\
# Command reference

<!-- Generated from the flags by `make docs`. -->

`python -m wherefix` is the same program. Results go to stdout as UTF-8, and progress and errors to stderr.
[Usage](usage.md) has examples.

| exit status | meaning |
|---|---|
| 0 | found, or done |
| 1 | nothing matched; for `check`, a finding at or above `--fail-on` |
| 2 | error: one line on stderr names the cause and the cure |
| 128 + N | ended by signal N, after stopping its workers (130 for Ctrl-C) |
"""


def reference():
    program = typer.main.get_command(app)
    sections = [_section("wherefix", program)]
    sections += [_section(f"wherefix {name}", command) for name, command in program.commands.items()]
    return "\n".join([_HEAD, *sections])


def _section(name, command):
    rows = "".join(f"| {' | '.join(_cells(parameter))} |\n" for parameter in command.params)
    return f"## {name}\n\n{command.help}\n\n| argument | meaning | default |\n|---|---|---|\n{rows}"


def _cells(parameter):
    value = parameter.metavar or "\\|".join(getattr(parameter.type, "choices", ()))
    flag = parameter.opts[0] if parameter.param_type_name == "option" else ""
    has_default = parameter.default is not None and parameter.default is not False
    default = "required" if parameter.required else f"`{parameter.default}`" if has_default else ""
    return f"`{f'{flag} {value}'.strip()}`", parameter.help.replace("|", "\\|"), default


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
