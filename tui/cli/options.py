"""Declares the options that several commands share, and gathers their values into one `Settings`."""

from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any, get_args

import click

from trendtop.core.common.errors import SettingsError
from trendtop.core.model.authority_weights import resolve_weights
from trendtop.core.model.settings import Policy, Ranking, Settings, parse_window
from trendtop.core.model.tracks import tracks_of
from trendtop.core.wording.zones import showing_zone
from trendtop.tui.cli.moments import Relative, parse_moment, with_moments
from trendtop.tui.cli.parsing import Parsed, parse_pair, parse_speed, parse_weight

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

CONFIGURABLE: dict[str, tuple[str, bool]] = {}
"""For each key of the config file, the name of its option's parameter and whether that takes a list."""
_DEFAULTS = Settings()
_RELATIVE = "trendtop.relative"
"""The key in a context's `meta` of the settings that depend on when the input ends."""


class SectionOption(click.Option):
    """Adds to an option the `section` of `--help` in which a `SectionedCommand` lists it."""

    def __init__(self, *args: Any, section: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section


class SectionedCommand(click.Command):
    """Lists its options in `--help` under their sections, and completes its `settings`."""

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, once the times that count back from the end of its input are known."""
        if relative := ctx.meta.pop(_RELATIVE, None):
            paths = ctx.params.get("paths", ())
            ctx.params["settings"] = _in_order(with_moments(ctx.params["settings"], relative, paths))
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the options without a section first, then each section in order of first use."""
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=24)


def choice(*names: str) -> click.Choice[str]:
    """Make the type of an option that takes one of `names`, in any case."""
    return click.Choice(names, case_sensitive=False)


def _option(section: str, flags: str, kind: Any, text: str, *aliases: str, **extra: Any) -> Decorator:
    """Declare an option that a variable or the config file can also set.

    `flags` is the flag, then its parameter's name if that differs. If the name is a field of `Settings`, the
    option takes its default from there, repeats if that is a tuple, and goes into the command's `settings`.
    """
    flag, _, name = flags.partition(" ")
    key = flag.removeprefix("--").replace("-", "_")
    name = name or key
    default = getattr(_DEFAULTS, name, None)
    details: dict[str, Any] = {"envvar": f"TRENDTOP_{key.upper()}", "metavar": "N" if kind is int else None}
    if name in Settings.__struct_fields__:
        details |= {"default": default, "show_default": True, "callback": _store, "expose_value": False}
    CONFIGURABLE[key] = (name, default == ())
    details |= {"is_flag": True} if kind is bool else {"type": kind, "multiple": default == ()}
    return click.option(
        flag, *aliases, name, cls=SectionOption, section=section, help=text, **details | extra
    )


def _store(context: click.Context, option: click.Parameter, value: Any) -> None:
    """Check one option's value, and put it into the `settings` that the command will be given."""
    if isinstance(value, Relative) and option.name in ("start", "end"):
        context.meta.setdefault(_RELATIVE, {})[option.name], value = value, None
    try:
        settings = context.params.get("settings", _DEFAULTS).changed(**{str(option.name): value})
        resolve_weights(settings.weights)
        tracks_of(settings.track)
    except SettingsError as error:
        raise click.BadParameter(f"{error}.".removeprefix(f"{option.name}: ").replace("`", "")) from None
    context.params["settings"] = _in_order(settings)


def _in_order(settings: Settings) -> Settings:
    if settings.start and settings.end and settings.start >= settings.end:
        raise click.UsageError("--from is not before --to.")
    return settings


def _show_zone(context: click.Context, _: click.Parameter, name: str | None) -> None:
    if name:
        context.with_resource(showing_zone(name))


def _all_of(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


_general, _input, _attribute, _tuning, _console = (
    partial(_option, section) for section in ("Options", "Input", "Attributes", "Tuning", "Console")
)
_FILE, _FOLDER = click.Path(exists=True, dir_okay=False), click.Path(exists=True, file_okay=False)
_PATH, _NAME, _TIME = click.Path(exists=True), Parsed("name"), Parsed("time", parse_moment)
_LANGUAGE = Parsed("code", lambda code: ("language", (code.strip().lower(),)) if code.strip() else None)
_COLUMN, _WEIGHT = Parsed("role=name", parse_pair), Parsed("feature=n", parse_weight)

# It is read first, since a time that names no zone is in this one.
timezone_option = _general(
    "--timezone",
    _NAME,
    "Show times in this zone: local, Europe/Lisbon, +05:30. JSON stays in UTC.",
    callback=_show_zone,
    expose_value=False,
    is_eager=True,
)
input_options = _all_of(
    timezone_option,
    _input("--from start", _TIME, "Skip posts before this time, or this long before the end: 8h.", "--since"),
    _input("--to end", _TIME, "Skip posts from this time on, or from this long before the end."),
    _input("--column columns", _COLUMN, "Which column or JSON field has a role: text=body."),
    _input("--topic-column topic_columns", _NAME, "A column whose values are topics."),
    _input("--attribute-column attribute_columns", _NAME, "A column that is an attribute."),
    _input("--mention-topics", bool, "Make @mentions topics too."),
    _input("--date-order", choice("dmy", "mdy"), "Day or month first, where no date settles it."),
    _input("--encoding", _NAME, "The encoding of files that are not Unicode: cp1252, shift_jis."),
    _input("--workers", int, "Decoding processes; by default as the machine and input suit."),
    _attribute("--without", Parsed("attribute"), "An attribute to turn off."),
    _attribute("--accounts", _FILE, "CSV of accounts, and the values that their audiences lean to."),
    _attribute("--profiles", _FILE, "CSV of authors, and their own values."),
    _attribute("--lexica", _FOLDER, "Folder of the age and gender lexica."),
)
"""Adds the options that say how input is read, and passes their values as `settings`."""

_WINDOW = _general(
    "--window", Parsed("size", parse_window), "Posts (500000, the default) or stream time (15m)."
)
mute_options = _all_of(
    _general("--mute", Parsed("topic"), "A topic, or a ring's id, to leave out."),
    _general("--mute-account mute_accounts", Parsed("handle"), "An account never to name."),
)
_HIDING = _all_of(mute_options, _general("--adult", bool, "List adult topics and interest groups too."))

analysis_options = _all_of(
    _general("--top", int, "Storylines, topics and rings listed; 0 for all."),
    _WINDOW,
    _general("--rank", choice(*get_args(Ranking)), "List single topics, in this order.", show_default=False),
    _general("--track", Parsed("query"), "A phrase, a query or NAME=QUERY: a topic that is always listed."),
    _HIDING,
    _general("--lang group", _LANGUAGE, "List the topics of one language's writers: ja, pt."),
    _general("--follows", _FILE, "Two account ids a row: the first follows the second."),
    _general("--baseline", _PATH, "A capture to compare topics with, instead of the window."),
    input_options,
    _tuning("--min-authors", int, "Authors that a topic needs.  [default: 10; 50 in a full window]"),
    _tuning("--epsilon", float, "ε: how far from perfectly focused a community may be."),
    _tuning("--support", float, "ξ: the least share of a topic that a community has."),
    _tuning("--samples", int, "k: seeds for each attribute."),
    _tuning("--success", float, "Set k from this chance of seeding a community: 0.99."),
    _tuning("--policy", choice(*get_args(Policy)), "How a seed climbs."),
    _tuning("--count", choice("authors", "posts"), "One vote for each author, or for each post."),
    _tuning("--seed", int, "For all sampling."),
    _tuning("--weight weights", _WEIGHT, "An authority feature's weight: topical_signal=2."),
    _tuning("--authority-rank", choice("gaussian", "list"), "How authorities are ordered."),
    _tuning("--criterion", choice("bic", "aic"), "How the mixture's size is chosen."),
)
"""Adds every option that can change a result, and passes their values as `settings`."""

ring_options = _all_of(_WINDOW, _HIDING, input_options)
"""Adds the options that bear on which rings are listed, and passes their values as `settings`."""


def export_options(text: str) -> Decorator:
    """Add `--export`, with `text` as its help, and `--force`. They are passed as `exports` and `force`."""
    path = click.Path(dir_okay=False, path_type=Path)
    return _all_of(
        click.option("--export", "exports", type=path, multiple=True, help=text),
        click.option("--force", is_flag=True, help="Let --export replace a file."),
    )


json_option = click.option(
    "--json", "as_json", is_flag=True, help="Write snapshots as JSON Lines on standard output."
)
speed_option = _general("--speed", Parsed("n|max", parse_speed), "Stream seconds a second, or max.")
paths_argument = click.argument("paths", nargs=-1, required=True, metavar="PATH...")

console_options = _all_of(
    json_option,
    _console("--theme", choice("dark", "light", "terminal", "mono"), "Colours."),
    _console("--ascii ascii_only", bool, "Draw with ASCII only."),
)
"""Adds the options that `launch.show` takes: `as_json`, `theme` and `ascii_only`."""
