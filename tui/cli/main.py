"""Runs the `trendtop` command. Each subcommand is loaded only when it is wanted."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path

import click

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.common.memory import tune_memory
from trendtop.core.common.text import clean
from trendtop.tui.cli.config import option_defaults

COMMANDS = (
    "demo",
    "replay",
    "live",
    "serve",
    "attach",
    "report",
    "brief",
    "posts",
    "topic",
    "rings",
    "inspect",
    "infer",
    "compact",
    "rebuild",
    "lexica",
)
INTERRUPTED = 130
"""The exit code after Ctrl-C, by the shells' convention."""


class Commands(click.Group):
    """Finds each subcommand in the module of its name, under `commands/`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Name the subcommands, in the order in which `--help` lists them."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import a subcommand, or return None if there is none of that name."""
        return import_module(f"{__package__}.commands.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="trendtop", prog_name="trendtop")
@click.pass_context
def trendtop(context: click.Context) -> None:
    """top for social streams: what has happened, which community cares, and whom to read.

    Start with `trendtop demo`, which needs no network and no keys.
    """
    context.default_map = dict.fromkeys(COMMANDS, option_defaults())


def main() -> None:
    """Run the command line. A wrong call exits with 2 and a failure with 1, each after one line of text."""
    # The arrays here are too small to gain from threads, and the cores are wanted for decoding.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Otherwise the exit searches every table for cycles, which takes a third of a second.
    atexit.register(gc.freeze)
    tune_memory()
    if sys.stdout is None:  # It was closed before the start, which should cost no export.
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115 (it is needed until the exit)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(trendtop.main(prog_name="trendtop", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "trendtop"
        _fail(f"{error.format_message()} See `{command} --help`.", error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except TrendtopError as error:
        _fail(str(error), 2 if isinstance(error, SettingsError) else 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except click.Abort:
        sys.exit(INTERRUPTED)


def _fail(message: str, code: int) -> None:
    click.echo(f"trendtop: {clean(message)}", err=True)
    sys.exit(code)
