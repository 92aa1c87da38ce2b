"""A topic's story as text for `topic`."""

import sys
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from trendtop.core.analysis.spread import ONE_POST
from trendtop.core.common.text import clean
from trendtop.core.exports.contents import interval, moment, period
from trendtop.core.model.snapshot import ShownPost
from trendtop.core.story.results import Share, Story, Stretch, Volume
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import brief
from trendtop.core.wording.numerals import counted, percent
from trendtop.tui.cli.tables import new_table, render
from trendtop.tui.console.draw.charts import columns

CHART_ROWS = 6
CHART_WIDTH = 72
SHOWN = 5
LONGEST_TEXT = 200
_PLAIN = str.maketrans("▁▂▃▄▅▆▇█─–", "...:::##--")


def story_text(story: Story) -> str:
    sections = {
        f"Posts per {story.volume.bin_in_words}": _volume(story),
        "Who drove it": _drivers(story),
        "Who cared": _communities(story),
        "How that moved": _phases(story),
        "Whom to read": _authorities(story),
    }
    parts: list[RenderableType] = [*_opening(story)]
    for title, section in sections.items():
        if lines := list(section):
            parts += ["", Text(title, "bold"), *(Padding.indent(line, 2) for line in lines)]
    text = render(*parts)
    return text if "█".encode(sys.stdout.encoding, "ignore") else text.translate(_PLAIN)


def _opening(story: Story) -> Iterator[RenderableType]:
    size = f"{counted(story.posts, 'post')} by {_people(story.authors)}"
    yield Text.assemble((clean(story.topic), "bold cyan"), f"  {size}, {period(story.start, story.end)}")
    yield _breadth(story)
    if story.namesakes:
        others = ", ".join(f"{other.topic} ({_people(other.authors)})" for other in story.namesakes)
        yield Text(clean(f"Also by that name: {others}."), "dim")
    if first := story.first_post:
        yield Text.assemble(("First post: ", "dim"), f"{first.time:%Y-%m-%d %H:%M:%S} ", _post(first))
    peak = f"{counted(story.peak.posts, 'post')} in the {story.volume.bin_in_words}"
    yield Text.assemble(("Peak: ", "dim"), f"{peak} from {_time(story.peak.start, story.volume)}")


def _breadth(story: Story) -> Text:
    originals = counted(story.originals, "distinct original")
    if not story.one_post:
        text = Text(f"Broad: {originals}" if story.originals > 1 else originals)
        if story.drivers and (chief := story.drivers[0]).share > 0.5:
            text += Text.assemble(
                ", though ",
                _account(chief.handle, chief.id),
                f" brought {percent(chief.share)} of its people",
            )
        return text + "."
    reach = story.leading_posts[0].reach / story.authors if story.leading_posts else 0
    # The post itself may be one that cannot be shown.
    share = percent(reach) if reach >= ONE_POST else "nearly all"
    return Text.assemble(("One post", "yellow"), f" brought {share} of its people; it has {originals}.")


def _volume(story: Story) -> Iterator[RenderableType]:
    volume = story.volume
    courses = [_course(volume, stretch) for stretch in volume.stretches]
    cell = max(1, min(3, CHART_WIDTH // max(map(len, courses))))
    for stretch, course in zip(volume.stretches, courses, strict=True):
        # A last column at the peak puts all the stretches on one scale.
        heights = [posts for posts in course for _ in range(cell)] + [story.peak.posts]
        rows = [row[:-1] for row in columns(heights, len(heights), CHART_ROWS)]
        yield from (Text(row, "cyan", no_wrap=True) for row in rows if row.strip())
        first, last = _time(stretch.start, volume), _time(stretch.end, volume)
        last = last.removeprefix(f"{stretch.start:%Y-%m-%d} ")
        yield Text(f"{first} {'─' * max(len(rows[0]) - len(first) - len(last) - 2, 1)} {last}", "dim")
    if volume.elsewhere:
        yield Text(f"and {counted(volume.elsewhere, 'post')} at other times", "dim")


def _course(volume: Volume, stretch: Stretch) -> list[int]:
    step = timedelta(seconds=volume.seconds)
    course = [0] * ((stretch.end - stretch.start) // step)
    for span in volume.within(stretch):
        course[(span.start - stretch.start) // step] = span.posts
    return course


def _drivers(story: Story) -> Iterator[RenderableType]:
    if not story.drivers:
        yield Text("No account that can be named brought anybody else.", "dim")
        return
    yield _table(
        ("Account", "People", "Share"),
        [
            (_account(driver.handle, driver.id), f"{driver.authors:,}", percent(driver.share))
            for driver in story.drivers[:SHOWN]
        ],
    )
    # A post that brought only its own writer led nobody.
    leading = [post for post in story.leading_posts[:SHOWN] if post.reach > 1] or story.leading_posts[:SHOWN]
    yield ""
    yield _table(
        ("People", "Leading posts", ""),
        [(f"{post.reach:,}", moment(post.time), _post(post)) for post in leading],
    )


def _communities(story: Story) -> Iterator[RenderableType]:
    background = "the baseline" if story.input.baseline else "everybody else"
    for circle in story.communities:
        yield Text(clean(circle.description[:1].upper() + circle.description[1:]), "magenta")
        yield Text(
            f"{circle.members:,} of the {circle.known:,} for whom it can be told: {percent(circle.support)} "
            f"({interval(circle.support, circle.known)}), against {percent(circle.expected)} of {background}"
        )
        if len(circle.facets) > 1:
            yield _shares(circle.facets)
    if story.communities:
        if others := [share for number, share in story.shares() if number is None]:
            yield from ("", Text("Its other commonest values:", "dim"), _shares(others))
        return
    if not story.makeup:
        yield Text("Too little is known about its people to say.")
        return
    if all(share.expected is None for share in story.makeup):
        yield Text(
            "It fills the input, so there is nobody to compare with; name another capture with --baseline."
        )
    else:
        yield Text(f"No community stands out from {background}. Its commonest values:")
    yield _shares(story.makeup)


def _shares(shares: Sequence[Share]) -> RenderableType:
    rows = [
        (
            brief({share.attribute: share.paths}),
            f"{share.authors:,} of {share.known:,}",
            _share(share),
            "" if share.expected is None else percent(share.expected),
        )
        for share in shares
    ]
    return _table(("Value", "People", "Share", "Background"), rows)


def _phases(story: Story) -> Iterator[RenderableType]:
    if not (story.phases and (story.communities or any(phase.community for phase in story.phases))):
        return
    anchor = story.communities[0].facets[0] if story.communities else None
    rows = [
        (
            period(phase.start, phase.end),
            f"{phase.authors:,}",
            _share(phase.anchor) if phase.anchor else "",
            phase.community.description if phase.community else Text("no community", "dim"),
        )
        for phase in story.phases
    ]
    heading = clean(brief({anchor.attribute: anchor.paths})) if anchor else ""
    yield _table(("Those who came", "People", heading, "Their community"), rows)


def _authorities(story: Story) -> Iterator[RenderableType]:
    rows = [
        (
            str(rank),
            _account(account.handle, account.id),
            "; ".join(filter(None, (account.reason, account.caution))),
        )
        for rank, account in enumerate(story.authorities, 1)
    ]
    if rows:
        yield _table(("#", "Account", "Why"), rows)
    if story.authority_note:
        yield Text(clean(story.authority_note), "dim")


def _table(headings: Sequence[str], rows: Sequence[Sequence[str | Text]]) -> RenderableType:
    built = new_table(headings)
    for column, heading in zip(built.columns, headings, strict=True):
        column.header = Text(heading)
    for row in rows:
        built.add_row(*(cell if isinstance(cell, Text) else Text(clean(cell)) for cell in row))
    return built


def _share(share: Share) -> str:
    return f"{percent(share.share)} ({interval(share.share, share.known)})"


def _post(post: ShownPost) -> Text:
    text = post.text if len(post.text) <= LONGEST_TEXT else post.text[: LONGEST_TEXT - 1] + "…"
    return Text.assemble(_account(post.handle, post.author_id), " ", clean(text))


def _account(handle: str, account_id: str) -> Text:
    return Text(clean(account_name(handle, account_id)), "green")


def _people(count: int) -> str:
    return counted(count, "person", "people")


def _time(time: datetime, volume: Volume) -> str:
    return moment(time) if volume.seconds >= 60 else f"{time:%Y-%m-%d %H:%M:%S}"
