"""The table of commands, and the one place where a failure becomes a line and an exit status."""

import sys
from typing import Annotated

import typer

import wherefix
from io_bounded.errors import WherefixError
from wherefix.cli.bench import bench
from wherefix.cli.check import check
from wherefix.cli.evaluate import batch, evaluate
from wherefix.cli.locate import LocateCommand, locate
from wherefix.cli.streams import ERROR, emit, report
from wherefix.cli.triage import triage
from wherefix.cli.upkeep import cache, domains, index, mcp

app = typer.Typer(name="wherefix", context_settings={"help_option_names": ["-h", "--help"]})
app.command("locate", cls=LocateCommand)(locate)
app.command("check", cls=LocateCommand)(check)
app.command("triage")(triage)
app.command("batch")(batch)
app.command("eval")(evaluate)
app.command("bench")(bench)
app.command("index")(index)
app.command("domains")(domains)
app.command("cache")(cache)
app.command("mcp")(mcp)


def _show_version(asked: bool) -> None:
    if asked:
        emit(f"wherefix {wherefix.__version__}\n")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version and exit.", is_eager=True, callback=_show_version),
    ] = False,
) -> None:
    """Given an issue and a git repository, name the files, functions and lines that must change."""


def run() -> int:
    # typer works out the flags of every command that it knows, so it is told only of the one that is named.
    named = [command for command in app.registered_commands if [command.name] == sys.argv[1:2]]
    app.registered_commands = named or app.registered_commands
    try:
        return typer.main.get_command(app).main(prog_name="wherefix", standalone_mode=False) or 0
    except WherefixError as error:
        report(str(error))
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "wherefix")
        report(f"{error.format_message().rstrip('.')}; see `{command} --help`")
    except Exception:
        import traceback

        traceback.print_exc()  # Left alone, Python would exit with 1, which says that nothing matched.
    return ERROR
