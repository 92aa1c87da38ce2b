"""Declares `trendtop lexica`, which downloads the optional age and gender lexica."""

import click

from trendtop.core.common.errors import TrendtopError
from trendtop.tui.cli.progress import note


@click.command(short_help="Download the lexica that tell age and gender from words.")
@click.option("--url", metavar="URL", help="A mirror: the folder that holds the two files.")
@click.option("--yes", "-y", is_flag=True, help="Accept their licence without being asked.")
def command(url: str | None, yes: bool) -> None:
    """Show the licence of the WWBP age and gender lexica, and download them if you accept it.

    They are for non-commercial use only, so trendtop comes without them. Once downloaded, they are
    used for authors whose profiles say nothing, and who have written enough English in the window.
    """
    from trendtop.core.enrich.attributes.lexica import download_folder
    from trendtop.core.enrich.attributes.lexica_download import ADDRESS, LICENCE, download

    click.echo(LICENCE + "\n", err=True)
    try:
        accepted = yes or click.confirm("Accept this licence and download the lexica?", err=True)
    except click.Abort:
        click.echo(err=True)
        accepted = False
    if not accepted:
        raise TrendtopError(
            "the licence was not accepted, so nothing was downloaded; answer y, or pass --yes"
        )
    folder = download_folder()
    download(folder, url or ADDRESS)
    note(f"The lexica are in {folder} and will be used from now on. Delete that folder to stop.")
