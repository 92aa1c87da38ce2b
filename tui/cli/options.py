"""The options that several commands share, and how they become `Settings`."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, get_args

import click

from trendtop.core.common.errors import SettingsError
from trendtop.core.model.settings import Policy, Ranking, Settings, parse_window
from trendtop.tui.cli.parsing import Parsed, parse_moment, parse_pair, parse_speed, parse_weight

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

CONFIGURABLE: dict[str, tuple[str, bool]] = {}
"""By key in the config file: the parameter's name, and whether it takes a list."""
_DEFAULTS = Settings()


class SectionOption(click.Option):
    def __init__(self, *args: Any, section: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section


class SectionedCommand(click.Command):
    """Lists its options in `--help` under their sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=24)


def _option(section: str, flag: str, text: str, name: str = "", **details: Any) -> Decorator:
    key = flag.removeprefix("--").replace("-", "_")
    name = name or key
    CONFIGURABLE[key] = (name, details.get("multiple", False))
    if isinstance(default := getattr(_DEFAULTS, name, None), str | int | float) and not details.get(
        "is_flag"
    ):
        text += f"  [default: {default}]"
    return click.option(
        flag, name, cls=SectionOption, section=section, envvar=f"TRENDTOP_{key.upper()}", help=text, **details
    )


def _choice(names: Sequence[str]) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


_general, _input, _attribute, _tuning, _console = (
    partial(_option, section) for section in ("Options", "Input", "Attributes", "Tuning", "Console")
)
_FILE = click.Path(exists=True, dir_okay=False)
_LISTING = [
    _general("--top", "Topics listed; 0 for all.", type=int, metavar="N"),
    _general(
        "--window", "Posts (500000, the default) or stream time (15m).", type=Parsed("size", parse_window)
    ),
    _general("--rank", "How topics are ordered.", type=_choice(get_args(Ranking))),
    _general("--track", "A phrase that is a topic, and always listed.", type=Parsed("phrase"), multiple=True),
    _general("--mute", "A topic to leave out.", type=Parsed("topic"), multiple=True),
    _general(
        "--mute-account", "An account never to name.", "mute_accounts", type=Parsed("handle"), multiple=True
    ),
    _general("--lang", "List the topics of one language's writers: ja, pt.", type=Parsed("code")),
    _general("--follows", "Two account ids a row: the first follows the second.", type=_FILE, multiple=True),
    _general(
        "--baseline",
        "A capture to compare topics with, instead of the window.",
        type=click.Path(exists=True),
        multiple=True,
    ),
]
_INPUT = [
    _input(
        "--from",
        "Skip posts before this time (ISO 8601; UTC unless it says).",
        "start",
        type=Parsed("time", parse_moment),
    ),
    _input("--to", "Skip posts from this time on.", "end", type=Parsed("time", parse_moment)),
    _input(
        "--column",
        "Which column of a table has a role: text=body.",
        "columns",
        type=Parsed("role=name", parse_pair),
        multiple=True,
    ),
    _input(
        "--topic-column",
        "A column whose values are topics.",
        "topic_columns",
        type=Parsed("name"),
        multiple=True,
    ),
    _input(
        "--attribute-column",
        "A column that is an attribute.",
        "attribute_columns",
        type=Parsed("name"),
        multiple=True,
    ),
    _input("--mention-topics", "Make @mentions topics too.", is_flag=True, default=None),
    _input("--date-order", "Day or month first, where no date settles it.", type=_choice(["dmy", "mdy"])),
    _input(
        "--workers", "Decoding processes; by default as the machine and input suit.", type=int, metavar="N"
    ),
    _attribute("--without", "An attribute to turn off.", type=Parsed("attribute"), multiple=True),
    _attribute(
        "--accounts",
        "CSV of accounts, and the values that their audiences lean to.",
        type=_FILE,
        multiple=True,
    ),
    _attribute("--profiles", "CSV of authors, and their own values.", type=_FILE, multiple=True),
    _attribute(
        "--lexica", "Folder of the age and gender lexica.", type=click.Path(exists=True, file_okay=False)
    ),
]
_TUNING = [
    _tuning(
        "--min-authors",
        "Authors that a topic needs.  [default: 10; 50 in a full window]",
        type=int,
        metavar="N",
    ),
    _tuning("--epsilon", "ε: how far from perfectly focused a community may be.", type=float),
    _tuning("--support", "ξ: the least share of a topic that a community has.", type=float),
    _tuning("--samples", "k: seeds for each attribute.", type=int, metavar="N"),
    _tuning("--success", "Set k from this chance of seeding a community: 0.99.", type=float),
    _tuning("--policy", "How a seed climbs.", type=_choice(get_args(Policy))),
    _tuning("--count", "One vote for each author, or for each post.", type=_choice(["authors", "posts"])),
    _tuning("--seed", "For all sampling.", type=int, metavar="N"),
    _tuning(
        "--weight",
        "An authority feature's weight: topical_signal=2.",
        "weights",
        type=Parsed("feature=n", parse_weight),
        multiple=True,
    ),
    _tuning("--authority-rank", "How authorities are ordered.", type=_choice(["gaussian", "list"])),
    _tuning("--criterion", "How the mixture's size is chosen.", type=_choice(["bic", "aic"])),
]
_CONSOLE = [
    _console("--theme", "Colours.", type=_choice(["dark", "light", "terminal", "mono"])),
    _console("--ascii", "Draw with ASCII only.", "ascii_only", is_flag=True),
]

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Write snapshots as JSON Lines on standard output."
)
speed_option = _general("--speed", "Stream seconds a second, or max.", type=Parsed("n|max", parse_speed))
paths_argument = click.argument("paths", nargs=-1, required=True, metavar="PATH...")


def _apply(options: Sequence[Decorator], command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(options):
        command = option(command)
    return command


def _gathering(options: Sequence[Decorator]) -> Decorator:
    """Adds the options, and passes their values as one `settings`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def with_settings(**values: Any) -> Any:
            given = {name: values.pop(name) for name in Settings.__struct_fields__ if name in values}
            if language := values.pop("lang", None):
                given["group"] = ("language", (language.lower(),))
            return command(
                settings=_checked({name: value for name, value in given.items() if value is not None}),
                **values,
            )

        return _apply(options, with_settings)

    return decorate


def _checked(given: dict[str, Any]) -> Settings:
    try:
        settings = _DEFAULTS.changed(**given)
    except SettingsError as error:
        name, _, problem = str(error).partition(":")
        raise click.UsageError(f"--{name.replace('_', '-')}:{problem.replace('`', '')}.") from None
    if settings.start and settings.end and settings.start >= settings.end:
        raise click.UsageError("--from is not before --to.")
    if settings.weights:
        from trendtop.core.model.authority_weights import resolve_weights

        resolve_weights(settings.weights)
    return settings


analysis_options = _gathering([*_LISTING, *_INPUT, *_TUNING])
input_options = _gathering(_INPUT)


def console_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes `as_json`, `theme` and `ascii_only`, which `launch.show` takes."""
    return _apply([json_option, *_CONSOLE], command)
