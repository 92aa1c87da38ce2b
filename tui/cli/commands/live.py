"""Declares `trendtop live`, and turns its options into the service to connect to."""

import os
import re
from collections.abc import Callable
from datetime import timedelta
from functools import reduce
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from trendtop.core.common.errors import SettingsError
from trendtop.core.live import services
from trendtop.core.live.services import (
    DEFAULT_BACKFILL,
    DEFAULT_BUDGET,
    DOLLARS_A_POST,
    LiveSource,
    Token,
    parse_address,
)
from trendtop.core.live.x_rules import rule_for_track
from trendtop.core.model.settings import Settings, parse_duration
from trendtop.core.store.folder import DEFAULT_KEEP, DEFAULT_MAX_BYTES, LEDGER, Part, StorePlan
from trendtop.tui.cli.config import config_path, read_config
from trendtop.tui.cli.options import (
    Decorator,
    SectionedCommand,
    SectionOption,
    analysis_options,
    choice,
    console_options,
)
from trendtop.tui.cli.parsing import Parsed

_BYTES_IN = {"k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_MIN_CAP = 10**6


def _bytes_in(text: str) -> int | None:
    size = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([kmgt])b", text.strip().lower())
    return max(1, int(float(size[1]) * _BYTES_IN[size[2]])) if size else None


def _parse_cap(text: str) -> int:
    if (size := _bytes_in(text) or 0) < _MIN_CAP:
        raise ValueError(f"{text!r} is not a size of 1MB or more; write it as 500MB or 20GB")
    return size


def _parse_rotation(text: str) -> int | timedelta:
    if size := _bytes_in(text):
        return size
    # 500M is a size to most people, and 500m is minutes here.
    if re.fullmatch(r"[\d.]+ ?[smhdw]|[\d.]+ ?[SHDW]", text.strip()):
        return parse_duration(text)
    raise ValueError(f"{text!r} is neither a size (500MB) nor a length of time (1h)")


def _parse_backfill(text: str) -> timedelta:
    return timedelta() if re.fullmatch("0[smh]?", text.strip()) else parse_duration(text)


def _parse_budget(text: str) -> int | None:
    digits = re.sub("[,_]", "", text.strip())
    if digits.lower() == "none":
        return None
    if not digits.isdecimal() or not int(digits):
        raise ValueError(f"{text!r} is not a number of posts above 0, or none")
    return int(digits)


def _only_for(service: str, flag: str, text: str, **details: Any) -> Decorator:
    """Declare an option of the services named, which the command refuses with the others."""
    return click.option(flag, cls=SectionOption, section=service, help=text, **details)


_NAMES = ("bluesky", "mastodon", "x")
_BACKFILL = f"How far back to start; 0 for now.  [default: {DEFAULT_BACKFILL.seconds // 60}m]"
_BUDGET = (
    f"The most to spend, in posts' worth (${DOLLARS_A_POST}); their authors and originals count too."
    f"  [default: {DEFAULT_BUDGET}, ${DEFAULT_BUDGET * DOLLARS_A_POST:.0f}]"
)
_RECORD = "Save the stream in a new file; .gz, .zst, .xz and .bz2 are compressed."
_TIMELINE = "Whose posts: all that the server sees, its own users', or the rest.  [default: public]"
_STORE = "Keep the stream and its results in this folder, and carry on from where it ends."
_KEEP = f"How far back the store goes.  [default: {DEFAULT_KEEP.days}d]"
_MAX_SIZE = f"The store's cap; its oldest posts go first.  [default: {DEFAULT_MAX_BYTES // 10**9}GB]"

_SOURCE_OPTIONS = (
    click.argument("name", type=choice(*_NAMES)),
    click.option(
        "--url", metavar="URL", help="Replaces the service's address; nothing else is then contacted."
    ),
    click.option("--record", type=click.Path(path_type=Path), metavar="FILE", help=_RECORD),
    click.option(
        "--rotate", type=Parsed("size|time", _parse_rotation), help="Start a new part every 500MB, or 1h."
    ),
    _only_for(
        "Bluesky and Mastodon",
        "--backfill",
        _BACKFILL,
        type=Parsed("time", _parse_backfill),
        default=DEFAULT_BACKFILL,
    ),
    _only_for("Bluesky", "--lookup-url", "Where to look up profiles and reposted posts.", metavar="URL"),
    _only_for(
        "Mastodon", "--server", "The server to read; with a token, the one that issued it.", metavar="HOST"
    ),
    _only_for(
        "Mastodon", "--timeline", _TIMELINE, type=choice("public", "local", "remote"), default="public"
    ),
    _only_for("Mastodon", "--hashtag", "Only the posts with this hashtag.", default="", metavar="TAG"),
    _only_for("X", "--budget", _BUDGET, type=Parsed("posts|none", _parse_budget), default=DEFAULT_BUDGET),
    _only_for("X", "--rule", "A rule in X's syntax, beside those that --track makes.", multiple=True),
    _only_for("X", "--sample", "The 1% sample, which needs Enterprise access.", is_flag=True),
    _only_for("X", "--politics", "Infer politics and interests, which X's terms restrict.", is_flag=True),
    click.option("--store", type=click.Path(path_type=Path), metavar="DIR", help=_STORE),
    click.option("--keep", type=Parsed("time", parse_duration), help=_KEEP),
    click.option("--max-size", type=Parsed("size", _parse_cap), help=_MAX_SIZE),
)


def source_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the argument and the options that `live_source` reads."""
    return reduce(lambda decorated, option: option(decorated), reversed(_SOURCE_OPTIONS), command)


@click.command(cls=SectionedCommand, short_help="The console on a live stream: bluesky, mastodon or x.")
@source_options
@analysis_options
@console_options
def command(settings: Settings, **options: Any) -> None:
    """Watch a live stream. Bluesky needs no key, and nor does a Mastodon server with an open timeline.

    Other Mastodon servers need TRENDTOP_MASTODON_TOKEN and X needs TRENDTOP_X_TOKEN, or mastodon_token and
    x_token in the config file. X bills for every post.
    """
    from trendtop.tui.cli.launch import show

    show(*live_source(settings, options), **{key: options[key] for key in ("as_json", "theme", "ascii_only")})


def live_source(settings: Settings, options: dict[str, Any]) -> tuple[LiveSource, Settings]:
    """Turn the values of `source_options` into a source, and the settings that its service allows."""
    from trendtop.core.live.recorder import RecordingPlan

    name, record, rotate, folder = (options[key] for key in ("name", "record", "rotate", "store"))
    _refuse_misplaced_options(name)
    if rotate and not (record or folder):
        raise click.UsageError("--rotate needs --record FILE or --store DIR.")
    if record and folder:
        raise click.UsageError("--store has a recording of its own; leave out --record.")
    if (options["keep"] or options["max_size"]) and not folder:
        raise click.UsageError("--keep and --max-size need --store DIR.")
    service, plan = _service(name, settings, options), None
    restricted = ("politics", "interest") if name == "x" and not options["politics"] else ()
    if folder:
        store = StorePlan(folder, options["keep"] or DEFAULT_KEEP, options["max_size"] or DEFAULT_MAX_BYTES)
        plan = RecordingPlan(Part(1, folder).path, rotate, restricted, store)
    elif record:
        plan = RecordingPlan(record, rotate, restricted)
        plan.check()
    without = tuple(dict.fromkeys(settings.without + restricted))
    return LiveSource(service, plan), settings.changed(without=without)


def _refuse_misplaced_options(name: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        owners = [word for word in getattr(option, "section", "").lower().split() if word in _NAMES]
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and owners and name not in owners:
            commands = " and ".join(f"`{context.info_name} {owner}`" for owner in owners)
            raise click.UsageError(f"{option.opts[0]} is for {commands} only.")


def _service(name: str, settings: Settings, options: dict[str, Any]) -> services.Service:
    url = None if options["url"] is None else parse_address(options["url"], "--url")
    if name == "bluesky":
        lookup_url = options["lookup_url"] and parse_address(options["lookup_url"], "--lookup-url")
        likes = "interest" not in settings.without
        return services.Bluesky(url=url, lookup_url=lookup_url, backfill=options["backfill"], likes=likes)
    if name == "mastodon":
        # There is no default: a token must go to no server but its own.
        server = options["server"] or _configured("mastodon_server")
        if not (url or server):
            raise SettingsError("name the Mastodon server to read: --server HOST")
        if options["hashtag"] and options["timeline"] == "remote":
            raise click.UsageError("--hashtag goes with --timeline public or local.")
        return services.Mastodon(
            url=url or parse_address(server, "--server"),
            may_delegate=url is None,
            token=Token(_configured("mastodon_token")),
            timeline=options["timeline"],
            hashtag=options["hashtag"].strip().removeprefix("#"),
            backfill=options["backfill"],
        )
    token = Token(_configured("x_token") or _configured("x_bearer_token"))
    if not token:
        raise SettingsError(f"X needs a bearer token: set TRENDTOP_X_TOKEN, or x_token in {config_path()}")
    if options["sample"] and options["rule"]:
        raise click.UsageError("--sample takes no --rule.")
    tracked = (rule_for_track(text, required=not options["rule"]) for text in filter(None, settings.track))
    rules = () if options["sample"] else (*filter(None, tracked), *options["rule"])
    ledger = options["store"] and options["store"] / LEDGER
    return services.X(
        token=token, url=url, rules=rules, sample=options["sample"], budget=options["budget"], ledger=ledger
    )


def _configured(key: str) -> str:
    return os.environ.get(f"TRENDTOP_{key.upper()}") or str(read_config().get(key, ""))
