"""Declares `trendtop infer`, which tries one attribute on lines of text."""

import sys

import click


@click.command(short_help="Try one attribute on lines of text.")
@click.argument("attribute", type=click.Choice(["location", "sentiment", "device"], case_sensitive=False))
def command(attribute: str) -> None:
    """For each line of standard input, write one JSON path, or [] if it is unknown.

    A line is a profile's location, a post's text or a posting app's name.

    \b
      echo "Ottawa, ON" | trendtop infer location
      ["CA","Ontario","Ottawa"]
    """
    from trendtop.core.enrich.attributes.device import device_of
    from trendtop.core.enrich.attributes.location import location_of
    from trendtop.core.enrich.attributes.sentiment import sentiment_of
    from trendtop.tui.cli.output import write_json

    infer = location_of if attribute == "location" else device_of if attribute == "device" else sentiment_of
    # Bytes, so that only a line feed ends a line, whatever the locale.
    for line in sys.stdin.buffer:
        write_json(infer(line.decode("utf-8-sig", "replace").strip()))
