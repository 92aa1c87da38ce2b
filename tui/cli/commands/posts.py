"""Declares `trendtop posts`, which lists the saved posts that match a query."""

import sys
from itertools import islice
from pathlib import Path
from typing import get_args

import click

from trendtop.core.model.posts import PostOrder
from trendtop.core.model.query import parse_query
from trendtop.core.model.settings import Settings
from trendtop.tui.cli.options import SectionedCommand, choice, input_options, mute_options, paths_argument


@click.command(cls=SectionedCommand, short_help="The posts themselves: those that match a query.")
@paths_argument
@click.option("--match", "queries", metavar="QUERY", multiple=True, help="List only the posts that match.")
@click.option(
    "--order",
    type=choice(*get_args(PostOrder)),
    default="oldest",
    show_default=True,
    help="Which come first.",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="List only the first N.")
@click.option("--json", "as_json", is_flag=True, help="Write each post as a line of JSON.")
@mute_options
@input_options
def command(
    paths: tuple[str, ...],
    queries: tuple[str, ...],
    order: PostOrder,
    limit: int | None,
    as_json: bool,
    settings: Settings,
) -> None:
    """List the original posts in files, folders, archives, a store or a pipe, each with its reposts counted.

    A query is words that must all appear, in single quotes for the shell:

    \b
      "a phrase"   late OR delayed   -word   delay*   (brackets)
      @handle   #tag   sentiment:negative   language:pt

    Hidden, adult, muted and deleted posts are never listed.
    """
    for query in queries:
        parse_query(query)

    from trendtop.core.runs.post_search import search_input
    from trendtop.core.store.folder import is_store, read_manifest
    from trendtop.core.wording.numerals import counted
    from trendtop.core.wording.phrases import STOPPED_EARLY
    from trendtop.tui.cli.output import stop_on_signal, until_closed
    from trendtop.tui.cli.post_text import print_json, print_posts
    from trendtop.tui.cli.progress import note, progress_bar
    from trendtop.tui.console.mutes import with_remembered

    settings = with_remembered(settings)
    with stop_on_signal() as stopping, progress_bar() as on_progress:
        posts = search_input(
            paths,
            " ".join(queries),
            settings,
            order=order,
            on_note=note,
            on_progress=on_progress,
            stopping=stopping,
        )
    if stopping.is_set():
        note(STOPPED_EARLY)
    if any(is_store(path) and read_manifest(path).looks_up for path in map(Path, paths)):
        note("Only accounts that were looked up are listed, since the others may ask not to be shown.")
        posts = (post for post in posts if post.handle)
    with until_closed(sys.stdout):
        listed = (print_json if as_json else print_posts)(islice(posts, limit))
        sys.stdout.flush()
        if not (as_json and listed):
            note(f"Listed {counted(listed, 'post')}." if listed else "No post matches.")
